"""Short columns that differ only in their names, worked on as one long column.

Each call of Polars has a fixed cost, which a few rows of a wide table would pay hundreds of times.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.values.column import Column

MOST_ROWS = 1000
"""Longer columns pay for their own calls."""
FEWEST_COLUMNS = 4

H = TypeVar("H", bound=Hashable)


def stacked(work: Callable[[Column, H], pl.Series], columns: Sequence[Column], options: Sequence[H]) -> list[pl.Series]:
    """`map(work, columns, options)`, for columns of one length.

    `work` must give a result for each value that depends neither on other values nor on the field's name.
    """

    def work_as(position: int, values: pl.Series) -> pl.Series:
        return work(Column(columns[position].field, values), options[position])

    kinds = ((column.field.form, option) for column, option in zip(columns, options, strict=True))
    return stacked_by(kinds, work_as, [column.stored for column in columns])


def stacked_by(
    kinds: Iterable[Hashable], work: Callable[..., pl.Series], *sides: Sequence[pl.Series]
) -> list[pl.Series]:
    """For each position, `work` of it and of each side's series there. Positions of one kind may share a call."""
    if is_worth_stacks(sides[0]):
        with suppress(KettleError):  # it is raised again below, with its own field and row
            return _together(kinds, work, sides)
    return [work(position, *given) for position, given in enumerate(zip(*sides, strict=True))]


def is_worth_stacks(series: Sequence[pl.Series]) -> bool:
    return len(series) >= FEWEST_COLUMNS and len(series[0]) <= MOST_ROWS


def _together(
    kinds: Iterable[Hashable], work: Callable[..., pl.Series], sides: Sequence[Sequence[pl.Series]]
) -> list[pl.Series]:
    stacks: dict[Hashable, list[int]] = {}
    for position, kind in enumerate(kinds):
        stacks.setdefault(kind, []).append(position)
    results = list(sides[0])
    height = len(results[0])
    for positions in stacks.values():
        result = work(positions[0], *(_stack(side, positions) for side in sides))
        for number, position in enumerate(positions):
            results[position] = result.slice(number * height, height)
    return results


def _stack(series: Sequence[pl.Series], positions: list[int]) -> pl.Series:
    if len(positions) == 1:
        return series[positions[0]]
    return pl.concat([series[position] for position in positions], rechunk=True)
