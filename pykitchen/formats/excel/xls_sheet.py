"""One sheet of an xls file: its cells, and the records around them."""

import struct
import uuid
from collections import defaultdict
from collections.abc import Iterator

from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.biff import Id, omit, patched, positions, record, word

PLAIN_STYLE = 15

_CELLS = {Id.FORMULA, Id.RICH_LABEL, Id.TEXT, Id.BLANK, Id.NUMBER, Id.LABEL, Id.BOOLEAN, Id.SHORT_NUMBER}
_RUNS = {Id.NUMBERS: (Id.SHORT_NUMBER, 6), Id.BLANKS: (Id.BLANK, 2)}
"""Records of several cells: what each becomes, and its bytes."""
_PARTS_OF_A_CELL = {Id.FORMULA_TEXT, Id.ARRAY, Id.DATA_TABLE, Id.SHARED_FORMULA, Id.CONTINUE}
_TABLE = {*_CELLS, *_RUNS, *_PARTS_OF_A_CELL, Id.ROW}
_BEHIND_THE_HEAD = {*_CELLS, *_RUNS, Id.ROW, Id.DRAWING, Id.OBJECT, Id.MERGED, Id.SHEET_WINDOW, Id.EOF}
_SELECTED = 0x600
_LINK_CLASS = uuid.UUID("79eac9d0-baf9-11ce-8c82-00aa004ba90b").bytes_le
_URL_CLASS = uuid.UUID("79eac9e0-baf9-11ce-8c82-00aa004ba90b").bytes_le


class XlsSheet:
    def __init__(self, records: list[bytes]) -> None:
        records = omit(records, (Id.INDEX, Id.ROW_INDEX))  # optional, and full of offsets
        size = positions(records, Id.DIMENSIONS)[0]
        self.width = word(records.pop(size), 14)
        start = positions(records, *_BEHIND_THE_HEAD)[0]
        self.head = records[:start]
        self.tail: list[bytes] = []
        self.rows: dict[int, bytes] = {}
        self.cells: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        self._sort_in(records[start:])

    def _sort_in(self, records: list[bytes]) -> None:
        """Each record goes to the rows or the cells, until one begins the tail."""
        row = column = 0
        for each in records:
            kind = word(each)
            if self.tail or kind not in _TABLE:
                self.tail.append(each)
            elif kind == Id.ROW:
                self.rows[word(each, 4)] = each
            elif kind in _PARTS_OF_A_CELL:
                self.cells[row][column] += each
            else:
                for cell in _single_cells(each):
                    row = word(cell, 4)
                    column = word(cell, 6)
                    self.cells[row][column] = cell

    @property
    def height(self) -> int:
        return max([*self.rows, *self.cells], default=-1) + 1

    @property
    def filled_height(self) -> int:
        """The rows down to the last one that holds a value."""
        filled = (row for row, cells in self.cells.items() if any(word(cell) != Id.BLANK for cell in cells.values()))
        return max(filled, default=-1) + 1

    def cell(self, address: Address) -> bytes | None:
        return self.cells.get(address.row, {}).get(address.column)

    def write(self, row: int, left: int, cells: tuple[bytes, ...], keep_styles: bool) -> None:
        if row not in self.cells:
            self.cells[row] = {left: b"".join(cells)}
            return
        existing = self.cells[row]
        for column, cell in enumerate(cells, left):
            old = existing.get(column, cell)
            if word(cell) != Id.BLANK and Id.SHARED_FORMULA in _kinds(old):
                raise ValueError(f"the formula in {Address(row, column)} is shared with other cells")
            with_value = old if word(cell) == Id.BLANK else cell
            with_style = old if keep_styles else cell
            existing[column] = patched(with_value, 8, word(with_style, 8))

    def push(self, top: int, count: int) -> None:
        def moved(row: int) -> int:
            return min(row + count if row >= top else row, 0xFFFF)

        self.rows = {moved(row): patched(each, 4, moved(row)) for row, each in self.rows.items()}
        for row in sorted((row for row in self.cells if row >= top), reverse=True):
            self.cells[moved(row)] = {at: patched(cell, 4, moved(row)) for at, cell in self.cells.pop(row).items()}
        for position in positions(self.tail, Id.MERGED, Id.LINK, Id.NOTE):
            each = self.tail[position]
            for offset in _offsets_of_rows(each):
                each = patched(each, offset, moved(word(each, offset)))
            self.tail[position] = each

    def protect(self, password_hash: int) -> None:
        self.head = omit(self.head, (Id.PROTECT, Id.PASSWORD))
        widths = positions(self.head, Id.DEFAULT_WIDTH, Id.COLUMN)
        at = widths[0] if widths else len(self.head)
        self.head[at:at] = [record(Id.PROTECT, b"\1\0"), record(Id.PASSWORD, struct.pack("<H", password_hash))]

    def set_height(self, row: int, twips: int) -> None:
        self.rows[row] = record(Id.ROW, struct.pack("<6HI", row, 0, 0, twips, 0, 0, 0x140 | PLAIN_STYLE << 16))

    def set_width(self, column: int, characters: int) -> None:
        """A run of columns that this one is in is cut around it."""
        own = record(Id.COLUMN, struct.pack("<6H", 0, 0, 0, PLAIN_STYLE, 0, 0))
        runs = []
        for run in (self.head[position] for position in positions(self.head, Id.COLUMN)):
            first = word(run, 4)
            last = word(run, 6)
            if first <= column <= last:
                own = run
            if first < column:
                runs.append(patched(run, 4, first, min(last, column - 1)))
            if last > column:
                runs.append(patched(run, 4, max(first, column + 1), last))
        runs.append(patched(own, 4, column, column, characters * 256))
        self.head = omit(self.head, [Id.COLUMN]) + sorted(runs, key=lambda run: word(run, 4))

    def link(self, cell: Address, target: str) -> None:
        text = f"{target}\0".encode("utf-16-le")
        if target.startswith("'"):
            where = struct.pack("<II", 0x08, len(text) // 2) + text
        else:
            where = struct.pack("<I", 0x03) + _URL_CLASS + struct.pack("<I", len(text)) + text
        area = struct.pack("<4H", cell.row, cell.row, cell.column, cell.column)
        self.tail.insert(-1, record(Id.LINK, area + _LINK_CLASS + struct.pack("<I", 2) + where))

    def records(self) -> list[bytes]:
        table = [record(Id.DIMENSIONS, struct.pack("<IIHHH", 0, self.height, 0, self.width, 0))]
        for row in sorted({*self.rows, *self.cells}):
            cells = self.cells.get(row, {})
            plain = record(Id.ROW, struct.pack("<6HI", row, 0, 0, 255, 0, 0, 0x100 | PLAIN_STYLE << 16))
            table.append(patched(self.rows.get(row, plain), 6, 0, self.width))
            table += [cells[column] for column in sorted(cells)]
        return [*self.head, *table, *self.tail]


def select(records: list[bytes], selected: bool) -> None:
    for position in positions(records, Id.SHEET_WINDOW)[:1]:
        flags = word(records[position], 4)
        flags = flags | _SELECTED if selected else flags & ~_SELECTED
        records[position] = patched(records[position], 4, flags)


def _offsets_of_rows(content: bytes) -> list[int]:
    """Where a note, a link or a list of merged areas names rows."""
    if word(content) == Id.NOTE:
        return [4]
    if word(content) == Id.LINK:
        return [4, 6]
    offsets = []
    for area in range(6, len(content), 8):
        offsets += [area, area + 2]
    return offsets


def _single_cells(cells: bytes) -> Iterator[bytes]:
    if word(cells) not in _RUNS:
        yield cells
        return
    kind, size = _RUNS[Id(word(cells))]
    for column, offset in enumerate(range(8, len(cells) - 2, size), word(cells, 6)):
        yield record(kind, struct.pack("<HH", word(cells, 4), column) + cells[offset : offset + size])


def _kinds(cell: bytes) -> Iterator[int]:
    while cell:
        yield word(cell)
        cell = cell[4 + word(cell, 2) :]
