"""Plain paths, such as `$.orders[*].id`, as a shape that the parser fills directly. It skips all else."""

from collections.abc import Container, Sequence
from typing import Any

import msgspec

from pykitchen.formats.json import reading
from pykitchen.formats.json.path import All, Documents, Keys, Member, Move, Path

_DOUBLE = float | str | bool | None


class _NotPlain(Exception):
    pass


class Shape:
    def __init__(self, paths: Sequence[Path], to_doubles: Container[Path] = ()) -> None:
        """to_doubles: the paths whose numbers are only wanted as doubles, which are quicker to read."""
        self._attributes: dict[str, str] = {}
        self._to_doubles = to_doubles
        self.paths: list[Path] = []
        try:
            self._decode = reading.decoder(self._type(paths))
        except (_NotPlain, ValueError):
            return
        self.paths = [tuple(map(self._in_shape, path)) for path in paths]

    def documents(self, texts: Sequence[str | bytes]) -> Documents | None:
        """For `self.paths` to search. None unless the paths are plain and every text is strict JSON of their shape."""
        if not self.paths:
            return None
        try:
            return Documents(list(map(self._decode, texts)))
        except reading.NOT_STRICT:
            return None

    def _in_shape(self, move: Move) -> Move:
        return Member(self._attributes[move.names[0]]) if isinstance(move, Keys) else move

    def _type(self, paths: Sequence[Path], depth: int = 0) -> Any:
        """Of what the paths have reached with so many moves."""
        have_ended = [len(path) == depth for path in paths]
        if all(have_ended):
            return _DOUBLE if paths and all(path in self._to_doubles for path in paths) else Any
        if any(have_ended):
            raise _NotPlain
        if all(isinstance(path[depth], All) for path in paths):
            return list[self._type(paths, depth + 1)]  # type: ignore[misc]
        by_name: dict[str, list[Path]] = {}
        optional: set[str] = set()
        for path in paths:
            move = path[depth]
            if not isinstance(move, Keys) or len(move.names) > 1:
                raise _NotPlain
            by_name.setdefault(move.names[0], []).append(path)
            if move.null_if_missing:
                optional.add(move.names[0])
        members: list[Any] = []
        for name, through in by_name.items():
            attribute = self._attributes.setdefault(name, f"m{len(self._attributes)}")
            member = msgspec.field(name=name, default=None) if name in optional else msgspec.field(name=name)
            members.append((attribute, self._type(through, depth + 1), member))
        return msgspec.defstruct("Object", members, kw_only=True, gc=False)
