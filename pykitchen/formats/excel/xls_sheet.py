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
_SELECTED = 0x600
_LINK_CLASS = uuid.UUID("79eac9d0-baf9-11ce-8c82-00aa004ba90b").bytes_le
_URL_CLASS = uuid.UUID("79eac9e0-baf9-11ce-8c82-00aa004ba90b").bytes_le


class XlsSheet:
    def __init__(self, records: list[bytes]) -> None:
        records = omit(records, (Id.INDEX, Id.ROW_INDEX))  # optional, and full of offsets
        size = positions(records, Id.DIMENSIONS)[0]
        self.width = word(records.pop(size), 14)
        start = positions(records, *_CELLS, *_RUNS, Id.ROW, Id.DRAWING, Id.OBJECT, Id.MERGED, Id.SHEET_WINDOW, Id.EOF)[
            0
        ]
        self.head, self.tail = records[:start], list[bytes]()
        self.rows: dict[int, bytes] = {}
        self.cells: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        row = column = 0
        for each in records[start:]:
            kind = word(each)
            if self.tail or not (kind in _CELLS or kind in _RUNS or kind in _PARTS_OF_A_CELL or kind == Id.ROW):
                self.tail.append(each)
            elif kind == Id.ROW:
                self.rows[word(each, 4)] = each
            elif kind in _PARTS_OF_A_CELL:
                self.cells[row][column] += each
            else:
                for cell in _single_cells(each):
                    row, column = word(cell, 4), word(cell, 6)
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
            existing[column] = patched(
                old if word(cell) == Id.BLANK else cell, 8, word(old if keep_styles else cell, 8)
            )

    def push(self, top: int, count: int) -> None:
        def moved(row: int) -> int:
            return min(row + count * (row >= top), 0xFFFF)

        self.rows = {moved(row): patched(each, 4, moved(row)) for row, each in self.rows.items()}
        for row in sorted((row for row in self.cells if row >= top), reverse=True):
            self.cells[moved(row)] = {at: patched(cell, 4, moved(row)) for at, cell in self.cells.pop(row).items()}
        for position in positions(self.tail, Id.MERGED, Id.LINK, Id.NOTE):
            each = self.tail[position]
            starts = range(6, len(each), 8) if word(each) == Id.MERGED else [4]
            for offset in [4] if word(each) == Id.NOTE else [start + n for start in starts for n in (0, 2)]:
                each = patched(each, offset, moved(word(each, offset)))
            self.tail[position] = each

    def protect(self, password_hash: int) -> None:
        self.head = omit(self.head, (Id.PROTECT, Id.PASSWORD))
        at = [*positions(self.head, Id.DEFAULT_WIDTH, Id.COLUMN), len(self.head)][0]
        self.head[at:at] = [record(Id.PROTECT, b"\1\0"), record(Id.PASSWORD, struct.pack("<H", password_hash))]

    def set_height(self, row: int, twips: int) -> None:
        self.rows[row] = record(Id.ROW, struct.pack("<6HI", row, 0, 0, twips, 0, 0, 0x140 | PLAIN_STYLE << 16))

    def set_width(self, column: int, characters: int) -> None:
        """A run of columns that this one is in is cut around it."""
        own, runs = record(Id.COLUMN, struct.pack("<6H", 0, 0, 0, PLAIN_STYLE, 0, 0)), []
        for run in (self.head[position] for position in positions(self.head, Id.COLUMN)):
            first, last = word(run, 4), word(run, 6)
            own = run if first <= column <= last else own
            pieces = (first, min(last, column - 1)), (max(first, column + 1), last)
            runs += [patched(run, 4, *piece) for piece in pieces if piece[0] <= piece[1]]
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
            table += [patched(self.rows.get(row, plain), 6, 0, self.width), *(cells[at] for at in sorted(cells))]
        return [*self.head, *table, *self.tail]


def select(records: list[bytes], selected: bool) -> None:
    for position in positions(records, Id.SHEET_WINDOW)[:1]:
        records[position] = patched(
            records[position], 4, word(records[position], 4) & ~_SELECTED | _SELECTED * selected
        )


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
