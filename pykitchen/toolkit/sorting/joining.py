"""The join of any number of streams, in whatever order their rows come, and in bounded memory."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from pykitchen.api import Batch, Column, Field, Fields, KettleError, Step, Trim, Type
from pykitchen.rows.matching import run_starts
from pykitchen.rows.merging import LEAST_WINDOW, aligned
from pykitchen.rows.order import key_frame, sort_order
from pykitchen.rows.sorting import Sorter
from pykitchen.toolkit.sorting.inputs import Ordered, in_order
from pykitchen.values.exact import row_numbers
from pykitchen.values.keys import comparable, under

_PLACE = Field("", Type.INTEGER)
"""Goes along with each row of the first side: its place in that stream."""
_LAST_PLACE = 2**63 - 1


class Side(NamedTuple):
    step: str
    keys: Sequence[str]
    required: bool
    """A key that this side lacks gives no row."""


def joined(step: Step[Any], sides: Sequence[Side], first_varies_fastest: bool = False) -> Iterator[Batch]:
    """The rows in key order or, if the first side does not come in that, in its own with the other rows last.

    Those of one key are combined as by nested loops, the first side outermost.
    """
    inputs, rules = _opened(step, sides)
    fields = Fields.of(field for each in inputs for field in each.fields)
    sorter = None if inputs[0].ordered.came_so else Sorter([len(fields)], step.resources)
    nesting = list(range(len(sides)))
    if first_varies_fastest:
        nesting.reverse()
    yield Batch.nulls(fields)
    for parts in _matched(inputs, rules, nesting, max(step.batch_rows, LEAST_WINDOW)):
        columns = []
        for part, each in zip(parts, inputs, strict=True):
            columns += part.columns[: len(each.fields)]
        if sorter:
            places = parts[0].columns[-1].stored.fill_null(_LAST_PLACE)
            sorter.add(Batch.of([*columns, Column(_PLACE, places)]))
        else:
            yield Batch.of(columns, len(parts[0]))
    for batch in sorter or ():
        yield batch.select(range(len(fields)))


class _Input(NamedTuple):
    ordered: Ordered
    fields: Fields
    """Its own, without those that go along for the join."""
    keys: Sequence[int]
    required: bool


def _opened(step: Step[Any], sides: Sequence[Side]) -> tuple[list[_Input], list[Field]]:
    """The sides in key order, and the rules by which their keys compare."""
    streams = [map(step.used_from_here.of, step.read(side.step)) for side in sides]
    firsts = [next(stream) for stream in streams]
    rules = _key_fields(sides, firsts)
    inputs: list[_Input] = []
    for side, first, stream in zip(sides, firsts, streams, strict=True):
        keyed = _Keyed(first.fields, side.keys if len(first) else (), rules)
        batches: Iterator[Batch] = map(keyed.rows, chain([first], stream))
        if not inputs:
            batches = _numbered(batches)
        ordered = in_order(step, side.step, batches, keyed.positions)
        inputs.append(_Input(ordered, first.fields, keyed.positions, side.required))
    return inputs, rules


def _matched(inputs: Sequence[_Input], rules: Sequence[Field], nesting: list[int], size: int) -> Iterator[list[Batch]]:
    """For up to `size` joined rows at a time, what each input gives to them."""
    keys = [each.keys for each in inputs]
    descending = [rule.descending for rule in rules]
    present = [pl.col(f"count{number}").is_not_null() for number, each in enumerate(inputs) if each.required]
    for nested in aligned([inputs[number].ordered.cursor for number in nesting], as_product=True):
        parts = [nested[nesting.index(number)] for number in range(len(inputs))]
        if not any(map(len, parts)):
            continue
        runs = _runs(parts, keys, descending).filter(True, *present)
        for rows in _combinations(runs, nesting, size):
            yield [part.take(rows[f"row{number}"]) for number, part in enumerate(parts)]


def _numbered(batches: Iterator[Batch]) -> Iterator[Batch]:
    count = 0
    for batch in batches:
        yield batch.add(Column(_PLACE, pl.int_range(count, count + len(batch), eager=True)))
        count += len(batch)


def _key_fields(sides: Sequence[Side], firsts: Sequence[Batch]) -> list[Field]:
    """How the keys compare: as those of the first side that has rows, except that unlike numbers are not rounded."""
    keyed = []
    for side, first in zip(sides, firsts, strict=True):
        if len(first):
            keyed.append([first.slice(0, 0)[name] for name in side.keys])
    if len(set(map(len, keyed))) > 1:
        found = " and ".join(f"[{side.step}] has {len(side.keys)}" for side in sides)
        raise KettleError(f"All inputs need the same number of keys, but {found}")
    common = (reduce(lambda one, other: comparable(one, other)[0], columns) for columns in zip(*keyed, strict=True))
    return [column.field for column in common]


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
    distinct = []
    starts_by_part = []
    for part, key in zip(parts, keys, strict=True):
        frame = key_frame(part, key)
        starts = run_starts(frame).arg_true()
        starts_by_part.append(starts)
        if len(part):
            distinct.append(frame[starts])
    ranks, total = _ranks(pl.concat(distinct), descending)
    columns = {}
    offset = 0
    for number, (part, starts) in enumerate(zip(parts, starts_by_part, strict=True)):
        own_ranks = ranks.slice(offset, len(starts))
        offset += len(starts)
        counts = starts.shift(-1, fill_value=len(part)) - starts
        columns[f"start{number}"] = starts.clear(total).scatter(own_ranks, starts)
        columns[f"count{number}"] = starts.clear(total).scatter(own_ranks, counts)
    return pl.DataFrame(columns).cast(pl.Int64)


def _ranks(keys: pl.DataFrame, descending: Sequence[bool]) -> tuple[pl.Series, int]:
    """The place of each row's key among the distinct keys in order, and the number of those."""
    order = sort_order(keys, descending)
    sorted_ranks = run_starts(keys[order]).cum_sum() - 1
    return row_numbers(len(order)).scatter(order, sorted_ranks), sorted_ranks[-1] + 1


def _combinations(runs: pl.DataFrame, nesting: Sequence[int], size: int) -> Iterator[pl.DataFrame]:
    """The row of each side for every joined row, `size` at a time: a key's rows are counted off as digits."""
    counts = [pl.col(f"count{side}").fill_null(1) for side in nesting]
    product = math.prod(counts, start=pl.lit(1, pl.Int64))
    runs = runs.with_columns(end=product.cum_sum(), begin=product.cum_sum() - product)
    digits = {}
    for depth, side in enumerate(nesting):
        digit = pl.col("turn") // math.prod(counts[depth + 1 :]) % counts[depth]
        digits[f"row{side}"] = (pl.col(f"start{side}") + digit).cast(pl.UInt32)
    total = runs["end"][-1] if len(runs) else 0
    for first in range(0, total, size):
        numbers = pl.int_range(first, min(first + size, total), eager=True)
        own = runs[runs["end"].search_sorted(numbers, "right")]
        yield own.with_columns(turn=numbers - own["begin"]).select(**digits)
