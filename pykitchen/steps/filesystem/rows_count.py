r"""Get files rows count: how often a separator occurs.

>>> write("in.txt", "a\nb\nc\n")
>>> count = dict(rowseparator_format="LINEFEED", rows_count_fieldname="rows")
>>> show(step("GetFilesRowsCount", file={"name": "in.txt"}, **count))
rows
3
"""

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
    separator: bytes

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.names_in_field))

    def start(self) -> None:
        settings = self.settings
        self.separator = _SEPARATORS.get(settings.kind.upper(), settings.custom[:1]).encode()
        if not self.separator:
            raise KettleError("The row separator is empty")
        if not settings.names_in_field:
            self.listed = settings.files.at_least_one()

    def run(self) -> Iterator[Output]:
        if self.listed is None:
            yield from self.each_file(self.settings.name_field)
        else:
            self.counts.input = len(self.listed)
            rows = sum(map(self._count, self.listed))
            yield self._row(ONE_ROW, rows, files=len(self.listed), height=1)

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        if file is None:
            return self._row(row, rows=0, files=0, height=0)
        return self._row(row, rows=self._count(file), files=self.counts.input + 1, height=1)

    def _row(self, row: Batch, rows: int, files: int, height: int) -> Batch:
        settings = self.settings
        columns = [numbered(settings.count_field, rows, height)]
        if settings.add_files:
            columns.append(numbered(settings.files_field, files, height))
        return beside(row, columns, height)

    def _count(self, file: File) -> int:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by a Get Files Rows Count step")
        status = file.status()
        if status is None or status.is_folder:
            return 0
        size = len(self.separator)
        count = 0
        end = b""  # the last bytes read, which may begin a separator
        with file.read() as stream:
            while block := stream.read(BLOCK_BYTES):
                self.stop.check()
                count += (end[len(end) - size + 1 :] + block).count(self.separator)
                end = (end + block[-size:])[-size:]
        if self.settings.count_last and end not in (b"", self.separator):
            count += 1
        return count
