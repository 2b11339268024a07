"""Properties output: rows as the entries of a Java properties file."""

import re

import javaproperties
import polars as pl

from pykitchen.api import UNKNOWN, BadRows, Batch, Effects, Failure, File, FileWriter, Tags, locate, tag
from pykitchen.core import system
from pykitchen.toolkit.files.file_names import OutputName


class Settings(Tags):
    key_field: str = tag("keyfield", "The field with the key. Of equal keys, the first is kept.")
    value_field: str = tag("valuefield", "The field with the value.")
    comment: str = tag("comment", "The file's first line.", variables=True)
    file: OutputName = tag("file", "The file's name.")
    name_in_field: bool = tag("fileNameInField", "Each row names its file.")
    name_field: str = tag("fileNameField", "The field that does.", variables=True)
    append: bool = tag("file/append", "Keep an existing file's other entries.")
    make_folder: bool = tag("file/create_parent_folder", "Create its folder.")
    to_result: bool = tag("file/AddToResult", "Add it to the result files.")


class PropertyOutput(FileWriter[Settings]):
    error_code = "PROPSOUTPUTO001"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(writes_files=[UNKNOWN if s.name_in_field else s.file.name])

    def start(self) -> None:
        self.files: dict[str, dict[str, str]] = {}

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        needed = {
            field: batch[field].texts().fill_null("") for field in (s.key_field, *[s.name_field] * s.name_in_field)
        }
        for field, texts in needed.items():
            if (texts == "").any():
                raise BadRows([Failure(row, "It may not be empty", field) for row in (texts == "").arg_true()])
        names = needed[s.name_field] if s.name_in_field else [""] * len(batch)
        new = []
        for name, key, value in zip(names, needed[s.key_field], batch[s.value_field].texts(), strict=True):
            entries = self.files.setdefault(name, {})
            new.append(key not in entries)
            entries.setdefault(key, value or "")
        self.counts.output += sum(new)
        return batch.filter(pl.Series(new, dtype=pl.Boolean))

    def finish(self) -> tuple[()]:
        for name, entries in self.files.items():
            self._write(locate(name or self.settings.file.full(self.copy)), entries)
        return ()

    def _write(self, file: File, entries: dict[str, str]) -> None:
        s = self.settings
        if s.append and file.exists():
            entries = system.read_properties(file.read_bytes(), file) | entries
        if s.make_folder:
            file.parent.make_folder()
        content = javaproperties.dumps(entries, comments=s.comment or None)
        with file.replace() as stream:
            stream.write(re.sub(r"\\(?:u(....)|.)", _in_capitals, content).encode("iso-8859-1"))
        if s.to_result:
            self.add_result_file(file, comment="File was created by a Property Output step")


def _in_capitals(escape: re.Match[str]) -> str:
    return f"\\u{escape[1].upper()}" if escape[1] else escape[0]
