"""Plain paths, such as `$.orders[*].id`, as a shape that the parser fills directly. It skips all else."""

from collections.abc import Sequence
from typing import Any

import msgspec

from pykitchen.formats.json import reading
from pykitchen.formats.json.path import All, Documents, Keys, Member, Move, Path


class _NotPlain(Exception):
    pass


class Shape:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._attributes: dict[str, str] = {}
        self.paths: list[Path] = []
        try:
            self._decode = reading.decoder(self._type(paths))
        except (_NotPlain, ValueError):
            return
        self.paths = [tuple(map(self._in_shape, path)) for path in paths]

    def documents(self, texts: Sequence[str]) -> Documents | None:
        """For `self.paths` to search. None unless the paths are plain and every text is strict JSON of their shape."""
        if not self.paths:
            return None
        try:
            return Documents(list(map(self._decode, texts)))
        except reading.NOT_STRICT:
            return None

    def _in_shape(self, move: Move) -> Move:
        return Member(self._attributes[move.names[0]]) if isinstance(move, Keys) else move

    def _type(self, paths: Sequence[Path]) -> Any:
        if not any(paths):
            return Any
        if not all(paths):
            raise _NotPlain
        if all(isinstance(path[0], All) for path in paths):
            return list[self._type([path[1:] for path in paths])]  # type: ignore[misc]
        by_name: dict[str, list[Path]] = {}
        optional: set[str] = set()
        for move, *rest in paths:
            if not isinstance(move, Keys) or len(move.names) > 1:
                raise _NotPlain
            by_name.setdefault(move.names[0], []).append(tuple(rest))
            if move.null_if_missing:
                optional.add(move.names[0])
        members: list[Any] = []
        for name, rests in by_name.items():
            attribute = self._attributes.setdefault(name, f"m{len(self._attributes)}")
            member = msgspec.field(name=name, default=None) if name in optional else msgspec.field(name=name)
            members.append((attribute, self._type(rests), member))
        return msgspec.defstruct("Object", members, kw_only=True, gc=False)
