"""Microsoft Excel output: writes xls files, whatever their extension.

>>> show(grid("name", ["Ann"]), step("ExcelOutput", file={"name": "out", "extention": "xls"}, header=True))
name
Ann
>>> import xlrd
>>> xlrd.open_workbook("out.xls").sheet_by_name("Sheet1").col_values(0)
['name', 'Ann']
"""

import re
from typing import cast

from pykitchen.api import Batch, Column, Field, File, Tags, Type, tag
from pykitchen.formats.excel.book import XLS, Book, Cells, Format
from pykitchen.formats.excel.cells import cells_of, texts_of
from pykitchen.formats.excel.xls import XlsBook
from pykitchen.toolkit.excel.looks import USUAL_ROW_HEIGHT, Looks
from pykitchen.toolkit.excel.writing import BookName, BookOutput, BookSettings, Placed

_NAME_KEYS = {
    "add_copy": "STEP_NR_IN_FILENAME",
    "add_date": "DATE_IN_FILENAME",
    "add_time": "TIME_IN_FILENAME",
    "own_format": "DATE_FORMAT_SPECIFIED",
    "open_late": "DONT_OPEN_NEW_FILE",
    "fit_columns": "AUTOSIZE_COLUMNS",
    "protect": "PROTECT",
}
_KEYS = {
    "header": "HEADER_ENABLED",
    "footer": "FOOTER_ENABLED",
    "to_result": "FILENAME_TO_RESULT",
    "use_template": "TEMPLATE",
    "template": "TEMPLATE_FILENAME",
}
_IN_EXCEL = {"a": "AM/PM", "EEEE": "dddd", "E": "ddd", "S": "0", "k": "h", "K": "h"}
"""The letters of Java's date masks that Excel spells otherwise."""


class Name(BookName, inject=_NAME_KEYS):
    null_is_blank: bool = tag("nullisblank", "A null is an empty cell either way.", inject="NULL_AS_BLANK")
    use_temporary: bool = tag("usetempfiles", "Rows spill to disk either way.", inject="USE_TEMPFILES")
    temporary_folder: str = tag("tempdirectory", "They go to the system's folder for that.", inject="TEMPDIR")


class WrittenField(Tags):
    name: str = tag("name", "The field.", inject="NAME")
    type: str = tag("type", "Only Spoon shows it: the field's own type counts.", inject="TYPE")
    format: str = tag("format", "Its number or date mask.", inject="FORMAT")


class Settings(BookSettings, inject=_KEYS):
    file: Name = tag("file", "The file and the sheet.")
    append: bool = tag("append", "Add to a file that exists.", inject="APPEND")
    below_template: bool = tag("template/append", "Rows go below the template's either way.", inject="TEMPLATE_APPEND")
    encoding: str = tag("encoding", "Text is Unicode either way.", inject="ENCODING")
    looks: Looks = tag("custom", "Fonts and colours.")
    fields: tuple[WrittenField, ...] = tag("fields/field", "The fields to write; without any, all.")

    @property
    def adds_rows(self) -> bool:
        return self.append


class ExcelOutput(BookOutput[Settings]):
    comment = "This file was created with an Excel output step by Pentaho Data Integration"

    @property
    def format(self) -> Format:
        return XLS

    def start(self) -> None:
        super().start()
        if not self.settings.file.open_late:
            self.prepare()

    def adds_to(self, file: File) -> bool:
        return self.settings.append and file.exists()

    def written(self, batch: Batch) -> list[Column]:
        return [batch[each.name] for each in self.settings.fields] or batch.columns

    def cells(self, position: int, column: Column) -> Cells:
        return texts_of(column) if column.field.type == Type.BOOLEAN else cells_of(column)

    def fill(self, file: File, count: int) -> Book:
        settings = self.settings
        appends = self.adds_to(file)
        book = cast(XlsBook, self.opened(file))
        position = book.find(settings.file.sheet)
        if position is None:
            book.new_sheet(settings.file.sheet, 0 if settings.use_template else None)
            if len(book.names) == 1:
                book.activate()
        else:
            book.open_sheet(position)
        top = book.sheet.filled_height
        header = count > 0 and (position is None or (settings.header and not appends))
        if header and settings.looks.header_height > 0 and settings.looks.header_height != USUAL_ROW_HEIGHT:
            book.sheet.set_height(top, settings.looks.header_height)
        self.write(book, top, 0, self._columns(book), count, header)
        return book

    def _columns(self, book: XlsBook) -> list[Placed]:
        settings = self.settings
        titles = book.own_style(settings.looks.of_header())
        rows = book.own_style(settings.looks.of_rows())
        wanted = [(each.name, each.format) for each in settings.fields] or [(name, "") for name in self.layout.names]
        columns = []
        for name, mask in wanted:
            number_format = _number_format(self.layout.named(name), mask) if self.layout else ""
            columns.append(Placed(name, number_format, titles, book.styled(rows, number_format)))
        return columns


def _number_format(field: Field, mask: str) -> str:
    """A Java mask in Excel's notation."""

    def piece(found: re.Match[str]) -> str:
        text, letter = found.group(0, 1)
        if text.startswith("'"):
            return f'"{text[1:-1]}"'
        if field.type != Type.DATE:
            return "E+" if text == "E" else text
        spelled = _IN_EXCEL.get(text) or _IN_EXCEL.get(letter)
        if not spelled:
            return text.lower()
        return spelled * len(text) if letter in "SkK" else spelled

    if field.type != Type.DATE and not field.type.is_numeric:
        return ""
    default = "M/d/yy H:mm" if field.type == Type.DATE else "#,###.00"
    return re.sub(r"'[^']*'|([A-Za-z])\1*", piece, mask or default)
