"""Microsoft Excel writer: writes xlsx or xls files, also into templates and into workbooks that exist.

>>> writer = step("TypeExitExcelWriterStep", file={"name": "out", "extention": "xlsx"}, startingCell="B3")
>>> show(grid("name", ["Ann"]), writer)
name
Ann
>>> import openpyxl
>>> openpyxl.load_workbook("out.xlsx")["Sheet1"]["B3"].value
'Ann'
"""

import polars as pl

from pykitchen.api import Batch, Column, File, KettleError, Tags, Unsupported, Uses, tag
from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.book import XLS, XLSX, Book, Cells, Format, Kind
from pykitchen.formats.excel.cells import cells_of, texts_of
from pykitchen.toolkit.excel.writing import BookName, BookOutput, BookSettings, Placed

_NAME_KEYS = {
    "split_every": "SPLIT_EVERY_DATA_ROWS",
    "add_copy": "INCLUDE_STEPNR_IN_FILENAME",
    "add_date": "INCLUDE_DATE_IN_FILENAME",
    "add_time": "INCLUDE_TIME_IN_FILENAME",
    "own_format": "SPECIFY_DATE_TIME_FORMAT",
    "mask": "DATE_TIME_FORMAT",
    "open_late": "WAIT_FOR_FIRST_ROW",
    "fit_columns": "AUTO_SIZE_COLUMNS",
    "protect": "PROTECT_SHEET",
}
_KEYS = {
    "header": "WRITE_HEADER",
    "footer": "WRITE_FOOTER",
    "to_result": "ADD_FILENAMES_TO_RESULT",
    "use_template": "USE_TEMPLATE_FOR_NEW_FILES",
    "template": "TEMPLATE_FILE",
}


class Name(BookName, inject=_NAME_KEYS):
    if_file_exists: str = tag("if_file_exists", "new replaces it, reuse adds to it.", inject="IF_OUTPUT_FILE_EXISTS")
    if_sheet_exists: str = tag("if_sheet_exists", "The same for the sheet.", inject="IF_SHEET_EXISTS_IN_OUTPUT")
    make_folder: bool = tag("create_parent|create_parent_folder", "Create the folder.", inject="CREATE_PARENT_FOLDERS")
    outdated = ("createparentfolder",)  # as the Zip file step spells it
    keep_nulls: bool = tag(
        "retain_null_values", "Off, a null is empty text.", default=True, inject="RETAIN_NULL_VALUES"
    )
    stream: bool = tag("stream_data", "Rows are streamed either way.", inject="STREAM_XSLX_DATA")
    protected_by: str = tag("protected_by", "Kettle does not write it either.", inject="PROTECTED_BY_USER")


class WrittenField(Tags):
    name: str = tag("name", "The field.", inject="NAME")
    type: str = tag("type", "Only Spoon shows it: the field's own type counts.", inject="TYPE")
    format: str = tag("format", "Its number format, in Excel's notation.", inject="FORMAT")
    style_cell: str = tag("styleCell", "A cell to take its style from.", inject="STYLE_FROM_CELL")
    title: str = tag("title", "Its title, if not its name.", inject="TITLE")
    title_style_cell: str = tag("titleStyleCell", "A cell for the title's.", inject="HEADERFOOTER_STYLE_FROM_CELL")
    is_formula: bool = tag("formula", "Its values are formulas.", inject="CONTAINS_FORMULA")
    link_field: str = tag("hyperlinkField", "The field with each cell's link.", inject="HYPERLINK")
    comment_field: str = tag("commentField", "The field with its comment; xlsx only.", inject="CELL_COMMENT")
    author_field: str = tag("commentAuthorField", "The field with the author.", inject="CELL_COMMENT_AUTHOR")


class Settings(BookSettings, inject=_KEYS):
    file: Name = tag("file", "The file and the sheet.")
    activate: bool = tag("makeSheetActive", "The workbook opens on this sheet.", inject="MAKE_SHEET_ACTIVE")
    use_sheet_template: bool = tag(
        "template/sheet_enabled", "A new sheet starts as a copy of another.", inject="USE_TEMPLATE_FOR_NEW_SHEETS"
    )
    sheet_template: str = tag("template/sheetname", "That sheet.", variables=True, inject="TEMPLATE_SHEET")
    hide_template: bool = tag("template/hidden", "Hide it.", inject="HIDE_TEMPLATE_SHEET", code="template_sheet_hidden")
    start: str = tag("startingCell", "The first cell.", default="A1", variables=True, inject="START_WRITING_AT_CELL")
    method: str = tag("rowWritingMethod", "overwrite, or push what is there down.", inject="WHEN_WRITING_ROWS")
    append: bool = tag("appendLines", "In a sheet that exists, start at the end.", inject="START_WRITING_AT_SHEET_END")
    offset: int = tag("appendOffset", "There, start this many rows lower.", inject="OFFSET_BY_ROWS")
    empty_rows: int = tag("appendEmpty", "There, begin with empty rows.", inject="BEGIN_BY_WRITING_EMPTY_LINES")
    omit_header: bool = tag("appendOmitHeader", "There, write no header.", inject="OMIT_HEADER")
    keep_styles: bool = tag("leaveExistingStylesUnchanged", "Cells keep their styles.", inject="LEAVE_STYLES_UNCHANGED")
    recalculate: bool = tag("forceFormulaRecalculation", "Work out all formulas afresh.", inject="FORCE_FORMULA_RECALC")
    extend: bool = tag("extend_data_validation", "Refused with a template or a sheet that is kept.")
    fields: tuple[WrittenField, ...] = tag("fields/field", "The fields to write; without any, all.")

    @property
    def keeps_sheet(self) -> bool:
        return "new" not in (self.file.if_file_exists, self.file.if_sheet_exists)

    def validate(self) -> None:
        if self.extend and (self.use_template or self.use_sheet_template or self.keeps_sheet):
            raise Unsupported("Extending data validations to new rows (<extend_data_validation>) is not supported")

    @property
    def adds_rows(self) -> bool:
        return self.keeps_sheet and (self.append or self.method == "push")


class ExcelWriter(BookOutput[Settings]):
    injection_replaces_lists = True
    comment = "This file was created with an Excel writer step by Pentaho Data Integration"

    @staticmethod
    def uses(settings: Settings) -> Uses | None:
        names = []
        for each in settings.fields:
            names += [each.name, each.link_field, each.comment_field, each.author_field]
        return Uses(names) if names else None

    @property
    def format(self) -> Format:
        return XLSX if self.settings.file.extension.lower() == "xlsx" else XLS

    @property
    def part_size(self) -> int:
        return 0 if self.settings.append else super().part_size

    def adds_to(self, file: File) -> bool:
        return self.settings.file.if_file_exists != "new" and file.exists()

    def written(self, batch: Batch) -> list[Column]:
        fields = self.settings.fields
        for each in fields:
            for name in filter(None, (each.link_field, each.comment_field, each.author_field)):
                batch.fields.position(name)  # fails if it is missing
        return [batch[each.name] for each in fields] or batch.columns

    def cells(self, position: int, column: Column) -> Cells:
        fields = self.settings.fields
        if fields and fields[position].is_formula:
            return texts_of(column, Kind.FORMULA)
        cells = cells_of(column)
        if self.settings.file.keep_nulls:
            return cells
        texts = pl.when(column.values.is_null()).then(pl.lit("")).otherwise(cells.get(Kind.TEXT))
        return {**cells, Kind.TEXT: pl.select(texts).to_series()}

    def fill(self, file: File, count: int) -> Book:
        settings = self.settings
        book = self.opened(file)
        continued = self._choose_sheet(book) and self.adds_to(file)
        book.keep_styles = settings.keep_styles
        header = settings.header and not (continued and settings.omit_header)
        top, left = self._place(book, continued, count + self.frame_rows(header))
        if settings.recalculate:
            book.recalculate()
        self.write(book, top, left, self._columns(book, top, left, header), count, header)
        self.counts.output += self.frame_rows(header)
        return book

    def annotate(self, book: Book, batch: Batch, top: int, left: int) -> None:
        for column, field in enumerate(self.settings.fields, left):
            if field.link_field:
                for row, target in enumerate(batch[field.link_field].texts(), top):
                    if target:
                        book.link(Address(row, column), target)
            if field.comment_field:
                authors = batch[field.author_field].texts() if field.author_field else ["Kettle PDI"] * len(batch)
                comments = zip(batch[field.comment_field].texts(), authors, strict=True)
                for row, (text, author) in enumerate(comments, top):
                    if text:
                        book.comment(Address(row, column), text, author or "")

    def _choose_sheet(self, book: Book) -> bool:
        """Whether it is one that was there."""
        settings = self.settings
        position = book.find(settings.file.sheet)
        like = None
        kept = position is not None and settings.file.if_sheet_exists != "new"
        if position is not None and kept:
            book.open_sheet(position)
        else:
            if settings.use_sheet_template and (book.names or settings.file.if_sheet_exists == "new"):
                like = book.find(settings.sheet_template)
                if like is None or like == position:
                    raise KettleError(f"It has no other sheet [{settings.sheet_template}] to use as a template")
            book.new_sheet(settings.file.sheet, like)
        if like is not None and settings.hide_template:
            book.hide(like)
        if settings.activate or len(book.names) == 1:
            book.activate()
        return kept

    def _place(self, book: Book, continued: bool, count: int) -> tuple[int, int]:
        """Where `count` rows go, once room is made for them."""
        settings = self.settings
        top, left, _ = Address.of(settings.start)
        pushes = settings.method == "push"
        gap = 0
        if continued:
            gap = max(settings.empty_rows, 0)
            if settings.append:
                top = book.height
            top += settings.offset
        if top < 0:
            raise KettleError(f"The offset of {settings.offset} rows leads above the first row")
        if pushes and top < book.height:
            self.require_room(book.height + gap + count, 0)
            book.push(top, gap + count)
        if settings.append or not pushes:
            top += gap
        return top, left

    def _columns(self, book: Book, top: int, left: int, header: bool) -> list[Placed]:
        """As in Kettle, the style of a column's first cell runs on down."""
        settings = self.settings
        first_row = top + 1 if header else top

        def style(source: str, row: int, column: int, number_format: str = "") -> int:
            base = book.style_at(Address.of(source)) if source else None
            if base is None and not settings.keep_styles:
                base = book.style_at(Address(row, column))
            return book.styled(base, number_format)

        if not settings.fields:
            names = enumerate(self.layout.names, left)
            return [Placed(name, "", style("", top, column), style("", first_row, column)) for column, name in names]
        columns = []
        for column, field in enumerate(settings.fields, left):
            number_format = "" if field.format.startswith("Image") else field.format
            own = style(field.style_cell, first_row, column, number_format)
            title_style = style(field.title_style_cell, top, column)
            if field.link_field:
                own = book.link_style(own)
            columns.append(Placed(field.title or field.name, number_format, title_style, own))
        return columns
