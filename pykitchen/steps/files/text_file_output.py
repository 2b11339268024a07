"""Text file output: delimited or fixed-width lines."""

import codecs
from enum import Enum

from pykitchen.api import Batch, File, KettleError, Operator, Tags, locate, tag
from pykitchen.steps.files.delimited import Delimited
from pykitchen.steps.files.file_names import Stamp
from pykitchen.values import text


class LineEnd(Enum):
    DOS = "DOS"
    UNIX = "UNIX"
    CR = "CR"
    NONE = "None"


class Settings(Tags):
    name: str = tag("file/name", "The file, without its extension.", variables=True)
    extension: str = tag("file/extention", "Its extension.", variables=True)
    stamp: Stamp = tag("file", "The date and time in its name.")
    add_copy: bool = tag("file/split", "Add the step's copy number to the name.")
    append: bool = tag("file/append", "Add to an existing file.")
    open_late: bool = tag("file/do_not_open_new_file_init", "Create the file only when a row arrives.")
    make_folder: bool = tag("create_parent_folder", "Create its folder.", default=True)
    to_result: bool = tag("file/add_to_result_filenames", "Add it to the result files.", default=True)
    layout: Delimited = tag(".", "The fields and what stands between them.")
    header: bool = tag("header", "Start with the fields' names.")
    footer: bool = tag("footer", "End with them.")
    last_line: str = tag("endedLine", "A last line.", variables=True)
    line_end: LineEnd = tag("format", "The line end.")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True)


class TextFileOutput(Operator[Settings]):
    file: File | None = None

    def start(self) -> None:
        s = self.settings
        self.line_end = {LineEnd.DOS: "\r\n", LineEnd.UNIX: "\n", LineEnd.CR: "\r", LineEnd.NONE: ""}[s.line_end]
        self.encoder = codecs.getincrementalencoder(text.charset(s.encoding))(text.bad_character_rule())
        self.header: str | None = None
        if not s.open_late:
            self._open()

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            s = self.settings
            lines = s.layout.lines(batch)
            if self.header is None:
                self.header = s.layout.header(batch) + self.line_end
                is_new = not self._open() if self.file is None else False
                if s.header and (is_new or not s.append):
                    self._write(self.header, 1)
            self._write(lines.str.join(self.line_end).item() + self.line_end, len(lines))
        return batch

    def finish(self) -> tuple[()]:
        if self.settings.footer and self.header:
            self._write(self.header, 1)
        if self.settings.last_line.strip():
            if self.file is None:
                self._open()
            self._write(self.settings.last_line, 1)
        return ()

    def _open(self) -> bool:
        """Gives whether the file was there."""
        s = self.settings
        self.file = locate(
            s.name + s.stamp.text() + f"_{self.copy.number}" * s.add_copy + (s.extension and f".{s.extension}")
        )
        existed = self.file.exists()
        if s.make_folder:
            self.file.parent.make_folder()
        self.stream = self.resources.enter_context(self.file.write(s.append))
        if s.to_result:
            self.add_result_file(self.file)
        return existed

    def _write(self, content: str, lines: int) -> None:
        try:
            self.stream.write(self.encoder.encode(content))
        except UnicodeEncodeError as error:
            raise KettleError(f"{self.file}: {text.explain(error, self.settings.encoding)}") from None
        self.counts.output += lines
