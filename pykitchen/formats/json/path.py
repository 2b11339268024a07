"""The moves of a JSONPath, as Jayway's library makes them. Each is made for the values of many documents at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, compress, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec.structs import astuple

from pykitchen.values.python import flattened


class Move:
    def find(self, value: Any, root: Any) -> Sequence[Any]:
        raise NotImplementedError


@dataclass(frozen=True)
class Keys(Move):
    names: tuple[str, ...]
    is_last: bool = False
    null_if_missing: bool = False

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        if type(value) is not dict:
            return ()
        names = self.names if self.null_if_missing else [name for name in self.names if name in value]
        if self.is_last and len(self.names) > 1:
            return [{name: value.get(name) for name in names}]
        return [value.get(name) for name in names]


@dataclass(frozen=True)
class Member(Move):
    """A name, in objects that were read into a `Shape`."""

    attribute: str


@dataclass(frozen=True)
class All(Move):
    def find(self, value: Any, root: Any) -> Sequence[Any]:
        if type(value) is list:
            return value
        return list(value.values()) if type(value) is dict else ()


@dataclass(frozen=True)
class Indexes(Move):
    numbers: tuple[int, ...]

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        if type(value) is not list:
            return ()
        return [value[number] for number in self.numbers if -len(value) <= number < len(value)]


@dataclass(frozen=True)
class Slice(Move):
    start: int | None
    end: int | None

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        if type(value) is not list:
            return ()
        if self.start is None or self.end is None:
            return value[self.start : self.end]
        return [value[number] for number in range(max(self.start, -len(value)), min(self.end, len(value)))]


@dataclass(frozen=True)
class Filter(Move):
    accepts: Callable[[Any, Any], bool]
    """Is given an item and its whole document."""

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        if type(value) is list:
            return [item for item in value if self.accepts(item, root)]
        return [value] if type(value) is dict and self.accepts(value, root) else []


@dataclass(frozen=True)
class Containers(Move):
    """`..`: a value and all objects and arrays in it, outer ones first."""

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        found = []
        waiting = [value] if type(value) in (dict, list) else []
        while waiting:
            value = waiting.pop()
            found.append(value)
            for item in reversed(value.values() if type(value) is dict else value):
                if type(item) is dict or type(item) is list:
                    waiting.append(item)
        return found


@dataclass(frozen=True)
class Only(Move):
    """Keeps the values that pass a test."""

    accepts: Callable[[Any, Any], bool]

    def find(self, value: Any, root: Any) -> Sequence[Any]:
        return [value] if self.accepts(value, root) else ()


Path = tuple[Move, ...]


def matches(path: Path, value: Any, root: Any) -> list[Any]:
    """What a path finds from one value."""
    values = [value]
    for move in path:
        values = [found for value in values for found in move.find(value, root)]
    return values


class Matches(NamedTuple):
    values: list[Any]
    bounds: list[int]
    """Where those of each document start, and where the last end."""


class Documents:
    """Paths that start alike share that part of the work."""

    def __init__(self, roots: list[Any]) -> None:
        self._roots = roots
        self._known: dict[Path, Matches] = {(): Matches(roots, list(range(len(roots) + 1)))}
        self._ends: dict[Path, list[int]] = {}
        """Where the matches start and end that each value gave to a path's last move, unless each gave one."""
        self._by_attribute: dict[Path, dict[str, list[Any]]] = {}

    def matches(self, path: Path) -> Matches:
        if path not in self._known:
            self._known[path] = self._moved(path)
        return self._known[path]

    def last_branching(self, path: Path) -> Path:
        """The path without its last moves that have found one match for each value."""
        self.matches(path)
        while path and path not in self._ends:
            path = path[:-1]
        return path

    def counts(self, start: Path, path: Path) -> list[int]:
        """How many matches a path has in each match of its start."""
        bounds: Iterable[int] = range(len(self.matches(start).values) + 1)
        for length in range(len(start), len(self.last_branching(path))):
            if ends := self._ends.get(path[: length + 1]):
                bounds = map(ends.__getitem__, bounds)
        return [end - begin for begin, end in pairwise(bounds)]

    def _moved(self, path: Path) -> Matches:
        values, bounds = self.matches(path[:-1])
        move = path[-1]
        if isinstance(move, Member):
            return Matches(self._members(path[:-1]).get(move.attribute, []), bounds)
        if isinstance(move, Indexes) and len(move.numbers) == 1 and set(map(type, values)) == {list}:
            with suppress(IndexError):
                return Matches(list(map(itemgetter(move.numbers[0]), values)), bounds)
        if isinstance(move, Keys) and len(move.names) == 1:
            return self._by_name(path, move.names[0], move.null_if_missing)
        groups = list(map(move.find, values, self._root_of_each(bounds)))
        return self._branched(path, flattened(groups), map(len, groups))

    def _members(self, path: Path) -> dict[str, list[Any]]:
        """Of all the objects that a path finds in a `Shape`. Taking them together is twice as quick."""
        if path not in self._by_attribute:
            objects = self.matches(path).values
            names = objects[0].__struct_fields__ if objects else ()
            cells = flattened(map(astuple, objects))
            self._by_attribute[path] = {name: cells[place :: len(names)] for place, name in enumerate(names)}
        return self._by_attribute[path]

    def _by_name(self, path: Path, name: str, null_if_missing: bool) -> Matches:
        values, bounds = self.matches(path[:-1])
        with suppress(AttributeError, KeyError, TypeError):  # unless some value is no object, or lacks the name
            found = [each.get(name) for each in values] if null_if_missing else [each[name] for each in values]
            return Matches(found, bounds)
        has_match = [type(each) is dict and (null_if_missing or name in each) for each in values]
        return self._branched(path, [each.get(name) for each in compress(values, has_match)], has_match)

    def _branched(self, path: Path, found: list[Any], sizes: Iterable[int]) -> Matches:
        """sizes: how many matches each value gave to the path's last move."""
        ends = list(accumulate(sizes, initial=0))
        self._ends[path] = ends
        bounds = self.matches(path[:-1]).bounds
        return Matches(found, [ends[bound] for bound in bounds])

    def _root_of_each(self, bounds: list[int]) -> Iterator[Any]:
        spans = zip(self._roots, bounds, bounds[1:], strict=False)
        return chain.from_iterable([root] * (end - start) for root, start, end in spans)
