"""Writes xls files by changing only the records concerned, so that formulas, charts and pictures are kept."""

import io
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import olefile
import polars as pl
import xlwt
from xlwt import BIFFRecords
from xlwt.CompoundDoc import XlsDoc

from pykitchen.core.errors import KettleError
from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.biff import Id, omit, patched, positions, record, split, text_at, word
from pykitchen.formats.excel.book import XLS, Block, Book, Cells, Kind, next_format_number, password_hash
from pykitchen.formats.excel.xls_sheet import PLAIN_STYLE, XlsSheet, select

_EXCEL_97 = 0x600
_MISSING_FONT = 4
"""The format has no font of this number."""
_NAMED_STYLE = 4
"""The flag of a style that is no cell's, but the parent of others. Below it are those for protection."""
_BLUE = 12
_NUM_ERROR = 0x24
_LONGEST_LINK = 2079
_USE_XLSX = "Use xlsx for this."


class XlsBook(Book):
    format = XLS
    position: int
    """That of the open sheet."""
    sheet: XlsSheet

    def __init__(self, content: bytes | None) -> None:
        stream = _stream_of(content) if content else _blank()
        records = list(split(stream))
        if word(records[0], 4) != _EXCEL_97 or positions(records, Id.FILE_PASSWORD):
            raise ValueError("it has a password, or is older than Excel 97")
        self.entries = [records[position] for position in positions(records, Id.SHEET)] if content else []
        self.sheets = [list(split(stream, struct.unpack_from("<I", entry, 4)[0])) for entry in self.entries]
        self.globals = omit(records, (Id.STRING_INDEX, Id.STYLE_CHECKSUM))
        self.from_1904 = any(word(records[position], 4) for position in positions(records, Id.DATE_1904))
        self.strings = BIFFRecords.SharedStringTable("utf-8")
        self.first_string = struct.unpack_from("<I", self.globals[positions(self.globals, Id.STRINGS)[0]], 8)[0]
        self.uncalculated = False

    @property
    def names(self) -> list[str]:
        return [text_at(entry, 11, entry[10]) for entry in self.entries]

    def open_sheet(self, position: int) -> None:
        if self.entries[position][9]:
            raise KettleError(f"The sheet [{self.names[position]}] is a chart or a macro, which has no cells")
        self.position = position
        self.sheet = XlsSheet(self.sheets[position])

    def new_sheet(self, name: str, like: int | None = None) -> None:
        if like is None:
            blank = _blank()
            records = list(split(blank, sum(map(len, split(blank)))))
        else:
            records = list(self.sheets[like])
            if positions(records, Id.OBJECT):
                raise KettleError(f"The sheet [{self.names[like]}] has drawings, so it cannot be copied. {_USE_XLSX}")
        select(records, False)
        position = self.find(name)
        if position is None:
            position = len(self.entries)
        self.entries[position : position + 1] = [BIFFRecords.BoundSheetRecord(0, 0, name).get()]
        self.sheets[position : position + 1] = [records]
        self.open_sheet(position)

    def hide(self, position: int) -> None:
        self.entries[position] = patched(self.entries[position], 8, 1)
        if word(self.globals[positions(self.globals, Id.WINDOW)[0]], 14) == position:
            self.activate()

    def activate(self) -> None:
        for records in self.sheets:
            select(records, False)
        select(self.sheet.tail, True)
        window = positions(self.globals, Id.WINDOW)[0]
        self.globals[window] = patched(self.globals[window], 14, self.position)

    def protect(self, password: str) -> None:
        self.sheet.protect(password_hash(password))

    def recalculate(self) -> None:
        self.uncalculated = True

    @property
    def height(self) -> int:
        return self.sheet.height

    def height_at(self, position: int) -> int:
        records = self.sheets[position]
        return max((word(records[at], 4) + 1 for at in positions(records, Id.ROW, Id.BLANK, Id.BLANKS)), default=0)

    def push(self, row: int, count: int) -> None:
        if any(positions(records, Id.FORMULA) for records in self.sheets):
            raise KettleError(f"Rows cannot be pushed down in an xls workbook that has formulas. {_USE_XLSX}")
        self.sheet.push(row, count)

    def style_at(self, cell: Address) -> int | None:
        position = self.find(cell.sheet) if cell.sheet else self.position
        if position is None:
            return None
        sheet = self.sheet if position == self.position else XlsSheet(self.sheets[position])
        found = sheet.cell(cell)
        return None if found is None else word(found, 8)

    def styled(self, base: int | None, number_format: str = "") -> int:
        if base is None:
            base = self._derived(PLAIN_STYLE, 6, 0)
        if not number_format:
            return base
        known = {text_at(each, 8, word(each, 6)): word(each, 4) for each in self._all(Id.FORMAT)}
        if number_format not in known:
            known[number_format] = next_format_number(known.values())
            self._listed(BIFFRecords.NumberFormatRecord(known[number_format], number_format).get())
        return self._derived(base, 6, known[number_format])

    def own_style(self, look: Any) -> int:
        """A style from xlwt's description of one."""
        font = self._font(look.font.get_biff_record().get())
        parts = (font, 0, look.alignment, look.borders, look.pattern, look.protection)
        return self._listed(BIFFRecords.XFRecord(parts).get())

    def link_style(self, base: int) -> int:
        number = word(self._all(Id.STYLE)[base], 4)
        position = number - 1 if number > _MISSING_FONT else number
        blue = patched(self._all(Id.FONT)[position], 8, _BLUE)
        underlined = blue[:14] + b"\1" + blue[15:]
        return self._derived(base, 4, self._font(underlined))

    def put(self, left: int, blocks: Iterable[Block], styles: Sequence[int]) -> None:
        for block in blocks:
            rows = pl.int_range(block.rows.start, block.rows.stop, eager=True)
            records = [
                self._records(rows, column, cells, style)
                for column, (cells, style) in enumerate(zip(block.columns, styles, strict=True), left)
            ]
            for row, of_row in enumerate(zip(*records, strict=True), block.top):
                self.sheet.write(row, left, of_row, self.keep_styles)
            self.sheet.width = max(self.sheet.width, left + len(styles))

    def link(self, cell: Address, target: str) -> None:
        if len(target) > _LONGEST_LINK:
            raise KettleError(f"The link in {cell} is longer than the {_LONGEST_LINK:,} characters that Excel allows")
        self.sheet.link(cell, target)

    def comment(self, cell: Address, text: str, author: str) -> None:
        """As in Kettle, only xlsx files get comments."""

    def set_width(self, column: int, characters: int) -> None:
        self.sheet.set_width(column, characters)

    def save(self, stream: BinaryIO) -> None:
        self.sheets[self.position] = self.sheet.records()
        if self.uncalculated:
            for records in self.sheets:
                records[:] = omit(records, (Id.UNCALCULATED, Id.INDEX, Id.ROW_INDEX))
                records.insert(1, record(Id.UNCALCULATED, bytes(2)))
        sheets = [b"".join(omit(records, (Id.INDEX, Id.ROW_INDEX))) for records in self.sheets]
        XlsDoc().save(stream, b"".join(self._globals_before(sheets) + sheets))

    def _globals_before(self, sheets: list[bytes]) -> list[bytes]:
        """The globals, with an entry for each sheet that says where in the stream it starts."""
        records = self._with_strings()
        for position in positions(records, Id.SHEET_IDS):
            records[position] = BIFFRecords.TabIDRecord(len(sheets)).get()
        at = positions(records, Id.SHEET)[0]
        records = omit(records, [Id.SHEET])
        offset = sum(map(len, records + self.entries))
        for position, (entry, sheet) in enumerate(zip(self.entries, sheets, strict=True), at):
            records.insert(position, entry[:4] + struct.pack("<I", offset) + entry[8:])
            offset += len(sheet)
        return records

    def _records(self, rows: pl.Series, column: int, cells: Cells, style: int) -> list[bytes]:
        """A record for each cell of a column."""
        blank = struct.Struct("<5H").pack
        top = rows[0]
        found: list[bytes | None] = [None] * len(rows)
        for kind, values in cells.items():
            own = rows.filter(values.is_not_null()).to_list()
            for row, cell in zip(own, self._of_kind(kind, own, column, style, values.drop_nulls()), strict=True):
                found[row - top] = cell
        return [cell or blank(Id.BLANK, 6, row, column, style) for row, cell in enumerate(found, top)]

    def _of_kind(self, kind: Kind, rows: list[int], column: int, style: int, values: pl.Series) -> Iterator[bytes]:
        if kind == Kind.FORMULA:
            pairs = zip(rows, values, strict=True)
            return (_formula(Address(row, column), style, text) for row, text in pairs)
        if kind == Kind.NUMBER:
            identity = Id.NUMBER
            layout = struct.Struct("<5Hd")
        elif kind == Kind.TEXT:
            identity = Id.TEXT
            layout = struct.Struct("<5HI")
            values = pl.Series(list(map(self.strings.add_str, values.to_list())), dtype=pl.Int64) + self.first_string
        else:
            identity = Id.BOOLEAN
            layout = struct.Struct("<5HH")
            values = values.cast(pl.Int64) * (1 if kind == Kind.BOOLEAN else 0x100 | _NUM_ERROR)
        pack = layout.pack
        size = layout.size - 4
        number = int(identity)
        return (
            pack(number, size, row, column, style, value) for row, value in zip(rows, values.to_list(), strict=True)
        )

    def _with_strings(self) -> list[bytes]:
        """The globals, with the new strings behind those that the table had."""
        records = list(self.globals)
        first, *more = split(self.strings.get_biff_record())
        start = positions(records, Id.STRINGS)[0]
        if not self.first_string:
            return [*records[:start], first, *more, *records[start + 1 :]]
        end = start + 1
        while word(records[end]) == Id.CONTINUE:
            end += 1
        table = records[start]
        old_uses, old_strings = struct.unpack_from("<II", table, 4)
        new_uses, new_strings = struct.unpack_from("<II", first, 4)
        records[start] = table[:4] + struct.pack("<II", old_uses + new_uses, old_strings + new_strings) + table[12:]
        if first[12:]:
            more.insert(0, record(Id.CONTINUE, first[12:]))
        records[end:end] = more
        return records

    def _all(self, kind: Id) -> list[bytes]:
        return [self.globals[position] for position in positions(self.globals, kind)]

    def _listed(self, wanted: bytes) -> int:
        """The position of a font, format or style, which is added unless it is there."""
        kind = Id(word(wanted))
        if wanted not in self._all(kind):
            before = positions(self.globals, kind) or positions(self.globals, Id.FONT)
            self.globals.insert(before[-1] + 1, wanted)
        return self._all(kind).index(wanted)

    def _font(self, font: bytes) -> int:
        """The number of a font, which is added unless it is there."""
        position = self._listed(font)
        return position + 1 if position >= _MISSING_FONT else position

    def _derived(self, base: int, offset: int, value: int) -> int:
        """A style with another font or format, marked as differing from its parent in all respects."""
        style = patched(self._all(Id.STYLE)[base], offset, value)
        if word(style, 8) & _NAMED_STYLE:
            style = patched(style, 8, word(style, 8) & (_NAMED_STYLE - 1))
        return self._listed(style[:13] + b"\xfc" + style[14:])


def _blank() -> bytes:
    book = xlwt.Workbook()
    sheet = book.add_sheet("blank")
    sheet.header_str = sheet.footer_str = b""
    sheet.print_centered_horz = False
    return bytes(book.get_biff_data())


def _stream_of(content: bytes) -> bytes:
    with olefile.OleFileIO(io.BytesIO(content)) as compound:
        if any(len(path) > 1 and path[0].startswith(("_VBA", "MBD", "_SX")) for path in compound.listdir()):
            raise KettleError(f"Its macros, pivot tables or embedded objects would be lost. {_USE_XLSX}")
        if not compound.exists("Workbook"):
            raise ValueError("it has a password, or is older than Excel 97")
        return bytes(compound.openstream("Workbook").read())


def _formula(cell: Address, style: int, text: str) -> bytes:
    try:
        formula = xlwt.Formula(text)
    except Exception:  # xlwt raises the base class
        raise KettleError(f"The formula [{text}] in {cell} is not one that xls files know") from None
    if any(formula.get_references()):
        raise KettleError(f"The formula [{text}] in {cell} refers to another sheet or an add-in. {_USE_XLSX}")
    return bytes(BIFFRecords.FormulaRecord(cell.row, cell.column, style, formula.rpn(), calc_flags=3).get())
