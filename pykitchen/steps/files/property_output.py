"""Properties output: rows as the entries of a Java properties file.

>>> output = step("PropertyOutput", keyfield="key", valuefield="value", file={"name": "app.properties"})
>>> show(grid("key, value", [("colour", "red")]), output)
key | value
colour | red
>>> cat("app.properties")
#...
colour=red
"""

import re

import javaproperties
import polars as pl

from pykitchen.api import UNKNOWN, BadRows, Batch, Effects, Failure, File, FileWriter, Tags, locate, tag
from pykitchen.core import system
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.values.key_index import KeyIndex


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
    files: dict[str, dict[str, str]]
    """The entries, by the name that the rows give their file."""
    seen: KeyIndex

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[UNKNOWN if settings.name_in_field else settings.file.name])

    def start(self) -> None:
        self.files = {}
        self.seen = KeyIndex()

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        keys = batch[settings.key_field].texts().fill_null("")
        names = (
            batch[settings.name_field].texts().fill_null("")
            if settings.name_in_field
            else pl.repeat("", len(batch), eager=True)
        )
        _refuse_empty(keys, settings.key_field)
        if settings.name_in_field:
            _refuse_empty(names, settings.name_field)
        entries = pl.DataFrame({"name": names, "key": keys, "value": batch[settings.value_field].texts()})
        _, is_new = self.seen.add(entries.drop("value"))
        for name, key, value in entries.filter(is_new).iter_rows():
            self.files.setdefault(name, {})[key] = value or ""
        self.counts.output += int(is_new.sum())
        return batch.filter(is_new)

    def finish(self) -> tuple[()]:
        for name, entries in self.files.items():
            self._write(locate(name or self.settings.file.full(self.copy)), entries)
        return ()

    def _write(self, file: File, entries: dict[str, str]) -> None:
        settings = self.settings
        if settings.append and file.exists():
            entries = system.read_properties(file.read_bytes(), file) | entries
        if settings.make_folder:
            file.parent.make_folder()
        content = javaproperties.dumps(entries, comments=settings.comment or None)
        with file.replace() as stream:
            stream.write(re.sub(r"\\(?:u(....)|.)", _in_capitals, content).encode("iso-8859-1"))
        if settings.to_result:
            self.add_result_file(file, comment="File was created by a Property Output step")


def _refuse_empty(texts: pl.Series, field: str) -> None:
    is_empty = texts == ""
    if is_empty.any():
        raise BadRows([Failure(row, "It may not be empty", field) for row in is_empty.arg_true()])


def _in_capitals(escape: re.Match[str]) -> str:
    return f"\\u{escape[1].upper()}" if escape[1] else escape[0]
