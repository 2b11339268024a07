"""An input in key order, for the steps that match streams."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pykitchen.api import Batch, Fields, Step, differences
from pykitchen.rows.merging import Cursor
from pykitchen.rows.sorting import Sorter


class Ordered(NamedTuple):
    cursor: Cursor
    came_so: bool


def in_order(step: Step[Any], source: str, batches: Iterable[Batch], keys: Sequence[int]) -> Ordered:
    """Rows straight from a Sort rows step with these keys stream through. Any others are all read and sorted first."""
    batches = iter(batches)
    first = next(batches)
    if _comes_sorted(step, source, first.fields, keys):
        return Ordered(Cursor(chain([first], batches), keys), True)
    sorter = Sorter(keys, step.resources)
    for batch in chain([first], batches):
        sorter.add(batch)
    if not sorter.came_in_order:
        step.log.detailed(f"{differences.ON_PURPOSE}an input that is not sorted is sorted first")
    return Ordered(Cursor(sorter, keys), sorter.came_in_order)


def _comes_sorted(step: Step[Any], source: str, fields: Fields, keys: Sequence[int]) -> bool:
    producers: list[Step[Any]] = [copy.step for copy in step.context.copies_of(source)]
    return len(producers) == 1 and producers[0].sorts_by(fields, keys)
