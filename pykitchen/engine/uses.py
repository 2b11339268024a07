"""Which fields later steps use, so that a step need not parse or hold the others.

An unused field keeps its place and its metadata. Only its values go, for a column of Polars' type Null, which takes no
memory and no time to move.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column

_SUFFIX = re.compile(r"_\d+$")
"""What a field gets if its name is taken."""


class Uses(NamedTuple):
    """What a step does with the values that come in."""

    fields: Sequence[str] = ()
    """All that it reads, converts or renames, of any of its inputs."""
    passes_on: bool = True
    """The other fields leave it under their names."""


class Used:
    """The names of the fields whose values someone needs. None stands for all."""

    def __init__(self, names: Iterable[str] | None) -> None:
        self._names = None if names is None else {former for name in names for former in _former_names(name)}

    def __contains__(self, name: object) -> bool:
        return self._names is None or str(name).lower() in self._names

    def of(self, batch: Batch) -> Batch:
        """The batch without the values of any other field."""
        if all(field.name in self for field in batch.fields):
            return batch
        nothing = pl.Series(dtype=pl.Null).clear(len(batch))
        return Batch.of(each if each.field.name in self else Column(each.field, nothing) for each in batch.columns)


def _former_names(name: str) -> Iterator[str]:
    """`id_1` may have been `id` in an earlier step."""
    name = name.lower()
    yield name
    while suffix := _SUFFIX.search(name):
        name = name[: suffix.start()]
        yield name
