"""Get files rows count: how often a separator occurs."""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, File, KettleError, Output, Tags, named, tag
from pykitchen.formats.text.lines import BLOCK_BYTES
from pykitchen.toolkit.files.selection import FileList, beside
from pykitchen.toolkit.files.whole_files import WholeFiles, numbered
from pykitchen.values.batch import ONE_ROW

_SEPARATORS = {"CARRIAGERETURN": "\r", "LINEFEED": "\n", "CRLF": "\r\n", "TAB": "\t", "CR": "\n", "LF": "\r"}
"""Old files have the names CR and LF the wrong way round."""


class Settings(Tags):
    files: FileList = tag("file", "The files, which give one row together.")
    names_in_field: bool = tag("filefield", "Rows name the files instead, and each gets its own count.")
    name_field: str = tag("filename_Field", "The field with the name.")
    kind: str = tag("rowseparator_format", "The separator's name, or CUSTOM.")
    custom: str = tag("row_separator", "The custom one. Only its first character counts.", variables=True)
    count_last: bool = tag("smartCount", "Also count a last row that no separator ends.")
    count_field: str = tag("rows_count_fieldname", "Field for the number of rows.", variables=True)
    add_files: bool = tag("files_count", "Add the number of files.")
    files_field: str = tag("files_count_fieldname", "The field for it.", variables=True)
    to_result: bool = tag("isaddresult", "Add the files to the result.", default=True)


class GetFilesRowsCount(WholeFiles[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(*s.files.names, unknown=s.names_in_field))

    def start(self) -> None:
        s = self.settings
        self.separator = _SEPARATORS.get(s.kind.upper(), s.custom[:1]).encode()
        if not self.separator:
            raise KettleError("The row separator is empty")
        if not s.names_in_field:
            self.listed = s.files.select().require()
            if not self.listed:
                raise KettleError(f"No file was found at: {', '.join(s.files.names)}")

    def run(self) -> Iterator[Output]:
        if self.listed is None:
            yield from self.each_file(self.settings.name_field)
        else:
            self.counts.input = len(self.listed)
            yield self._row(ONE_ROW, sum(map(self._count, self.listed)), len(self.listed), 1)

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        return self._row(row, self._count(file), self.counts.input + 1, 1) if file else self._row(row, 0, 0, 0)

    def _row(self, row: Batch, rows: int, files: int, height: int) -> Batch:
        s = self.settings
        columns = [numbered(s.count_field, rows, height), *[numbered(s.files_field, files, height)] * s.add_files]
        return beside(row, columns, height)

    def _count(self, file: File) -> int:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by a Get Files Rows Count step")
        status, count, end, size = file.status(), 0, b"", len(self.separator)
        if status is None or status.is_folder:
            return 0
        with file.read() as stream:
            while block := stream.read(BLOCK_BYTES):
                self.stop.check()
                count += (end[len(end) - size + 1 :] + block).count(self.separator)
                end = (end + block[-size:])[-size:]
        return count + (self.settings.count_last and end not in (b"", self.separator))
