"""The join of any number of streams, in whatever order their rows come, and in bounded memory."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from pykitchen.api import Batch, Column, Field, Fields, KettleError, Step, Trim, Type
from pykitchen.rows.matching import run_starts
from pykitchen.rows.sorting import LEAST_WINDOW, Sorter, aligned, key_frame, sort_order
from pykitchen.toolkit.sorting.inputs import Ordered, in_order
from pykitchen.values.exact import row_numbers
from pykitchen.values.keys import comparable, under

_PLACE, _LAST_PLACE = Field("", Type.INTEGER), 2**63 - 1


class Side(NamedTuple):
    step: str
    keys: Sequence[str]
    required: bool
    """A key that this side lacks gives no row."""


def joined(step: Step[Any], sides: Sequence[Side], first_varies_fastest: bool = False) -> Iterator[Batch]:
    """The rows in key order or, if the first side does not come in that, in its own with the other rows last.

    Those of one key are combined as by nested loops, the first side outermost.
    """
    streams = [step.read(side.step) for side in sides]
    firsts = [next(stream) for stream in streams]
    rules = _key_fields(sides, firsts)
    keyed = [
        _Keyed(rows.fields, side.keys if len(rows) else (), rules) for side, rows in zip(sides, firsts, strict=True)
    ]
    inputs: list[Ordered] = []
    for side, own, first, stream in zip(sides, keyed, firsts, streams, strict=True):
        batches: Iterator[Batch] = map(own.rows, chain([first], stream))
        inputs.append(in_order(step, side.step, batches if inputs else _numbered(batches), own.positions))
    fields = Fields.of(field for first in firsts for field in first.fields)
    sorter = None if inputs[0].came_so else Sorter([len(fields)], step.resources)
    nesting = list(range(len(sides)))[:: -1 if first_varies_fastest else 1]
    yield Batch.nulls(fields)
    for nested in aligned([inputs[n].cursor for n in nesting], as_product=True):
        parts = [nested[nesting.index(n)] for n in range(len(sides))]
        if not any(map(len, parts)):
            continue
        runs = _runs(parts, [own.positions for own in keyed], [rule.descending for rule in rules])
        runs = runs.filter(True, *(pl.col(f"count{n}").is_not_null() for n, s in enumerate(sides) if s.required))
        for rows in _combinations(runs, nesting, max(step.batch_rows, LEAST_WINDOW)):
            taken = [part.take(rows[f"row{n}"]).columns for n, part in enumerate(parts)]
            columns = [column for own, first in zip(taken, firsts, strict=True) for column in own[: len(first.fields)]]
            if sorter:
                sorter.add(Batch.of([*columns, Column(_PLACE, taken[0][-1].stored.fill_null(_LAST_PLACE))]))
            else:
                yield Batch.of(columns, len(rows))
    for batch in sorter or ():
        yield batch.select(range(len(fields)))


def _numbered(batches: Iterator[Batch]) -> Iterator[Batch]:
    count = 0
    for batch in batches:
        yield batch.add(Column(_PLACE, pl.int_range(count, count + len(batch), eager=True)))
        count += len(batch)


def _key_fields(sides: Sequence[Side], firsts: Sequence[Batch]) -> list[Field]:
    """How the keys compare: as those of the first side that has rows, except that unlike numbers are not rounded."""
    keyed = [
        [rows.slice(0, 0)[name] for name in side.keys] for side, rows in zip(sides, firsts, strict=True) if len(rows)
    ]
    if len(set(map(len, keyed))) > 1:
        found = " and ".join(f"[{side.step}] has {len(side.keys)}" for side in sides)
        raise KettleError(f"All inputs need the same number of keys, but {found}")
    return [reduce(lambda a, b: comparable(a, b)[0], columns).field for columns in zip(*keyed, strict=True)]


class _Keyed:
    """Puts one side's keys under the common rules. Those of another type or trimming go into extra fields."""

    def __init__(self, fields: Fields, names: Sequence[str], rules: Sequence[Field]) -> None:
        self.positions: list[int] = []
        self._converted: list[tuple[int, Field]] = []
        marked = list(fields)
        for position, rule in zip(map(fields.position, names), rules, strict=False):
            trimmed_alike = rule.type != Type.STRING or rule.trim in (Trim.NONE, fields[position].trim)
            if fields[position].type == rule.type and trimmed_alike:
                order = {"ignore_case": rule.ignore_case, "descending": rule.descending, "collation": rule.collation}
                marked[position] = fields[position].but(**order)
                self.positions.append(position)
            else:
                self.positions.append(len(fields) + len(self._converted))
                self._converted.append((position, rule.but(lazy=False)))
        self._fields = Fields(marked)

    def rows(self, batch: Batch) -> Batch:
        rows = Batch(self._fields, batch.frame)
        extra = [under(rule, batch[position]) for position, rule in self._converted]
        return rows.add(*extra) if extra else rows


def _runs(parts: Sequence[Batch], keys: Sequence[Sequence[int]], descending: Sequence[bool]) -> pl.DataFrame:
    """A row for each key, in order, with where its rows start in each part and their count; null if it has none."""
    distinct, starts = [], []
    for part, key in zip(parts, keys, strict=True):
        frame = key_frame(part, key)
        starts.append(run_starts(frame).arg_true())
        distinct += [frame[starts[-1]]] if len(part) else []
    every = pl.concat(distinct)
    order = sort_order(every, descending)
    numbers = run_starts(every[order]).cum_sum() - 1
    total, numbers = numbers[-1] + 1, row_numbers(len(order)).scatter(order, numbers)
    columns, offset = {}, 0
    for n, (part, start) in enumerate(zip(parts, starts, strict=True)):
        own, offset = numbers.slice(offset, len(start)), offset + len(start)
        columns[f"start{n}"] = start.clear(total).scatter(own, start)
        columns[f"count{n}"] = start.clear(total).scatter(own, start.shift(-1, fill_value=len(part)) - start)
    return pl.DataFrame(columns).cast(pl.Int64)


def _combinations(runs: pl.DataFrame, nesting: Sequence[int], size: int) -> Iterator[pl.DataFrame]:
    """The row of each side for every joined row, `size` at a time: a key's rows are counted off as digits."""
    counts = [pl.col(f"count{n}").fill_null(1) for n in nesting]
    product = math.prod(counts, start=pl.lit(1, pl.Int64))
    runs = runs.with_columns(end=product.cum_sum(), begin=product.cum_sum() - product)
    digits = {
        f"row{n}": (pl.col(f"start{n}") + pl.col("turn") // math.prod(counts[at + 1 :]) % counts[at]).cast(pl.UInt32)
        for at, n in enumerate(nesting)
    }
    total = runs["end"][-1] if len(runs) else 0
    for first in range(0, total, size):
        numbers = pl.int_range(first, min(first + size, total), eager=True)
        own = runs[runs["end"].search_sorted(numbers, "right")]
        yield own.with_columns(turn=numbers - own["begin"]).select(**digits)
