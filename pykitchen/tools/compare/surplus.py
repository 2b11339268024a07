"""Counts the rows that only one side has, and sets a few side by side. Hashes go to disk, so memory stays flat."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pykitchen.tools.compare.rows import Detail, Rows, View

EXAMPLES = 5
BUCKET_ROWS = 250_000
_MOST_REMEMBERED = 100_000
_SCHEMA = {"hash": pl.UInt64, "side": pl.Int32}


class Pair(NamedTuple):
    """A row of each side, as its cells; None where that side has none like the other's."""

    kettle: list[str] | None
    pykitchen: list[str] | None


class Surplus(NamedTuple):
    only_kettle: int
    only_pykitchen: int
    examples: list[Pair]


class _Side:
    """The rows that one side has more often than the other."""

    def __init__(self, rows: Rows, view: View) -> None:
        self._rows = rows
        self._view = view
        self.count = 0
        self._hashes = pl.Series(dtype=pl.UInt64)
        self._is_complete = True

    def add(self, excess: pl.DataFrame) -> None:
        self.count += int(excess["side"].abs().sum())
        room = _MOST_REMEMBERED - len(self._hashes)
        self._is_complete &= len(excess) <= room
        self._hashes = pl.concat([self._hashes, excess["hash"].head(room)])

    def first(self) -> list[list[str]]:
        found: list[list[str]] = []
        for cells in self._blocks(all_rows=False):
            found += map(_listed, cells.head(EXAMPLES).rows())
            if len(found) >= EXAMPLES:
                break
        return found[:EXAMPLES]

    def nearest(self, others: list[list[str]]) -> list[list[str] | None]:
        """For each of the other side's rows, the one with the most equal cells, if that is at least half of them."""
        compared = [position for position, detail in enumerate(self._view) if detail == Detail.EXACT] or [0]
        best: list[tuple[float, list[str] | None]] = [(len(compared) // 2 - 0.5, None)] * len(others)
        for cells in self._blocks(all_rows=not self._is_complete) if others else ():
            for number, other in enumerate(others):
                equal = (pl.nth(position) == other[position] for position in compared if position < len(other))
                scores = cells.select(pl.sum_horizontal(pl.lit(0), *equal)).to_series()
                place = scores.arg_max()
                if place is not None and scores[place] > best[number][0]:
                    best[number] = scores[place], _listed(cells.row(place))
        return [row for _, row in best]

    def _blocks(self, all_rows: bool) -> Iterator[pl.DataFrame]:
        layout = self._rows.layout
        for lines in self._rows.blocks() if self.count else ():
            if not all_rows:
                lines = lines.filter(layout.hashes(lines, [self._view])[0].is_in(self._hashes.implode()))
            if len(lines):
                yield layout.cells(lines)


def _listed(cells: tuple[str | None, ...]) -> list[str]:
    return [cell for cell in cells if cell is not None]


def surplus(kettle: Rows, pykitchen: Rows, view: View, row_count: int, scratch: Path) -> Surplus:
    of_kettle = _Side(kettle, view)
    of_pykitchen = _Side(pykitchen, view)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        buckets = row_count // BUCKET_ROWS + 1
        _deal(kettle, view, 1, buckets, Path(folder))
        _deal(pykitchen, view, -1, buckets, Path(folder))
        for bucket in sorted(Path(folder).iterdir()):
            balance = pl.read_csv(bucket.read_bytes(), has_header=False, schema=_SCHEMA).group_by("hash").sum()
            of_kettle.add(balance.filter(pl.col("side") > 0))
            of_pykitchen.add(balance.filter(pl.col("side") < 0))
    return Surplus(of_kettle.count, of_pykitchen.count, _examples(of_kettle, of_pykitchen))


def _deal(rows: Rows, view: View, side: int, buckets: int, folder: Path) -> None:
    for lines in rows.blocks():
        hashes = rows.layout.hashes(lines, [view])[0].alias("hash").to_frame()
        dealt = hashes.with_columns(side=side, bucket=pl.col("hash") % buckets)
        for (bucket,), part in dealt.partition_by("bucket", as_dict=True, include_key=False).items():
            with (folder / str(bucket)).open("ab") as file:
                file.write(part.write_csv(include_header=False).encode())


def _examples(kettle: _Side, pykitchen: _Side) -> list[Pair]:
    missed = kettle.first()
    pairs: list[Pair] = []
    for row, nearest in zip(missed, pykitchen.nearest(missed), strict=True):
        is_taken = any(pair.pykitchen == nearest for pair in pairs)
        pairs.append(Pair(row, None if is_taken else nearest))
    paired = [pair.pykitchen for pair in pairs]
    return [*pairs, *(Pair(None, row) for row in pykitchen.first() if row not in paired)][:EXAMPLES]


def first_out_of_order(kettle: Rows, pykitchen: Rows, view: View) -> tuple[int, Pair]:
    """The number of the first line in which two files with the same lines differ, and that line of each."""
    lines = zip(_hashed_lines(kettle, view), _hashed_lines(pykitchen, view), strict=True)
    number, (one, other) = next((number, pair) for number, pair in enumerate(lines, 1) if pair[0][0] != pair[1][0])
    separator = kettle.layout.separator
    return number, Pair(one[1].split(separator), other[1].split(separator))


def _hashed_lines(rows: Rows, view: View) -> Iterator[tuple[int, str]]:
    for lines in rows.blocks():
        yield from zip(rows.layout.hashes(lines, [view])[0], lines, strict=True)
