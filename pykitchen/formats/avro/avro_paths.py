"""Paths into Avro values, such as `$.orders[*].lines[0].price` or `$.tags[colour]`."""

import functools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl

from pykitchen.core.errors import KettleError

_PART = re.compile(r"\[([^\]]*)\]|([^.\[]+)")


class Part(NamedTuple):
    text: str
    bracketed: bool
    """An array's index or a map's key, not a record's field."""


_EACH = Part("*", True)


@functools.lru_cache(maxsize=1024)
def parts(path: str) -> tuple[Part, ...]:
    return tuple(Part(name or key, not name) for key, name in _PART.findall(path.removeprefix("$")))


class Paths:
    """Makes rows of values. Paths may share one `[*]`, which gives a row for each element there."""

    def __init__(self, paths: tuple[str, ...], allow_missing: bool) -> None:
        self.paths = [parts(path) for path in paths]
        self.allow_missing = allow_missing
        stems = {path[: path.index(_EACH)] for path in self.paths if _EACH in path}
        if len(stems) > 1 or any(path.count(_EACH) > 1 for path in self.paths):
            raise KettleError("The paths may hold [*] only once each, and all at the same array or map")
        self.stem = next(iter(stems), None)

    def rows(self, value: Any) -> Iterator[list[Any]]:
        row = [None if _EACH in path else self._at(value, path) for path in self.paths]
        elements = None if self.stem is None else self._at(value, self.stem)
        if self.stem is None or not elements:
            yield row
            return
        if not isinstance(elements, list | dict):
            raise KettleError("What stands before [*] in the paths is no array or map")
        if isinstance(elements, dict):
            elements = elements.values()
        inside = len(self.stem) + 1
        for element in elements:
            yield [
                self._at(element, path[inside:]) if _EACH in path else shared
                for path, shared in zip(self.paths, row, strict=True)
            ]

    def _at(self, value: Any, path: tuple[Part, ...]) -> Any:
        for text, bracketed in path:
            if isinstance(value, dict):
                if text not in value and not (bracketed or self.allow_missing):
                    raise missing(text, list(value))
                value = value.get(text)
            elif isinstance(value, list):
                if not re.fullmatch(r"\s*-?\d+\s*", text):
                    raise KettleError(f"[{text}] in a path is not the index of an array")
                value = value[int(text)] if 0 <= int(text) < len(value) else None
            else:
                return None
        return value


class Int32(int):
    """Stands for a number of days when it is read as a date."""


class Float32(float):
    pass


def missing(name: str, present: list[str]) -> KettleError:
    return KettleError(f"The Avro record has no field [{name}]; it has: {', '.join(present)}")


def by_type(values: list[Any]) -> Iterator[tuple[list[int], pl.Series]]:
    """Values as fastavro gives them, in one column for each branch of a union, with their positions."""
    kinds = set(map(type, values)) - {type(None)}
    for kind in kinds:
        rows = [row for row, value in enumerate(values) if type(value) is kind]
        found = [values[row] for row in rows]
        if kind in (dict, list):
            yield rows, pl.Series(dtype=pl.List(pl.Null))
        elif kind is Decimal:
            yield rows, pl.Series([format(value, "f") for value in found])
        elif kind.__name__ == "UUID":
            yield rows, pl.Series(list(map(str, found)))
        else:
            yield rows, pl.Series(found, dtype={Int32: pl.Int32, Float32: pl.Float32}.get(kind))
