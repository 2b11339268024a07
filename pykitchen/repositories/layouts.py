"""Which tag each attribute of a step or entry stands for, worked out from its settings class.

By rule, the code of `a/b/c` is `a_b_c`, `b_c`, `c`, `a_c` or `field_c`, give or take underscores. Where several tags
could claim a code, that order decides. Every other code is declared with its setting.
"""

import functools
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

from pykitchen.model.codes import Code
from pykitchen.model.tags import PATH_LISTS, ConnectionName, Declared, Tags, declared

LIST = "[]"
"""Behind an element of a path that is repeated."""
CONDITION = "id_condition"
CONNECTION_IDS = ("id_connection", "id_database")


class Leaf(NamedTuple):
    """A tag that holds a value."""

    path: tuple[str, ...]
    code: Code
    is_connection: bool = False
    is_number: bool = False
    is_setting: bool = True

    @property
    def tags(self) -> list[str]:
        return [part.removesuffix(LIST) for part in self.path]

    @property
    def depth(self) -> int:
        """How many lists it lies in."""
        return sum(1 for part in self.path if part.endswith(LIST) or "{" in part)


class Reading(NamedTuple):
    leaf: Leaf
    places: tuple[int, ...]
    """In each of the lists that it lies in."""
    rank: int
    """Of several attributes for one tag, the lowest counts."""


class Layout:
    def __init__(self, leaves: list[Leaf]) -> None:
        self.leaves = leaves
        self._plain: dict[str, tuple[Leaf, int]] = {}
        self._loose: dict[str, tuple[Leaf, int]] = {}
        """By the code without its underscores."""
        self._indexed: list[tuple[re.Pattern[str], Leaf]] = []
        for leaf in leaves:
            for rank, name in enumerate(filter(None, leaf.code.name.lower().split("|"))):
                if "{" in name:
                    self._indexed.append((re.compile(re.sub(r"\{(\d)\}", r"(?P<_\1>\\d+)", name)), leaf))
                else:
                    self._plain.setdefault(name, (leaf, rank))
        claims = [(*claim, leaf) for leaf in leaves if not leaf.code.name for claim in _by_rule(leaf)]
        for rank, name, leaf in sorted(claims, key=lambda claim: claim[0]):
            self._plain.setdefault(name, (leaf, rank))
            self._loose.setdefault(name.replace("_", ""), (leaf, rank))

    def reading(self, code: str, number: int) -> Reading | None:
        """For a row's `CODE` in lower case, and its `NR`. None if no tag is known for it."""
        if claim := self._plain.get(code) or self._loose.get(code.replace("_", "")):
            leaf, rank = claim
            is_misplaced = number > 0 and leaf.path and not leaf.depth
            return None if is_misplaced else Reading(leaf, _places(leaf, number, {}), rank)
        for pattern, leaf in self._indexed:
            if found := pattern.fullmatch(code):
                in_code = {int(name.removeprefix("_")): int(place) for name, place in found.groupdict().items()}
                return Reading(leaf, _places(leaf, number, in_code), 0)
        return None


def _places(leaf: Leaf, number: int, in_code: dict[int, int]) -> tuple[int, ...]:
    """`NR` is the place in the innermost list that the code does not tell of."""
    untold = [level for level in range(leaf.depth) if level not in in_code]
    places = in_code | dict.fromkeys(untold[-1:], number)
    return tuple(places.get(level, 0) for level in range(leaf.depth))


def _by_rule(leaf: Leaf) -> Iterator[tuple[int, str]]:
    """The codes that a tag may have, each with its rank."""
    *above, own = leaf.tags
    if leaf.is_connection:
        yield from ((0, name) for name in CONNECTION_IDS)
    yield 1, "_".join(leaf.tags)
    if above:
        yield 2, f"{above[-1]}_{own}"
        yield (4 if leaf.depth else 3), own
        yield from ((5, f"{ancestor}_{own}") for ancestor in above[:-1])
    if leaf.depth:
        yield 6, f"field_{own}"


@functools.cache
def layout_of(settings: Any) -> Layout:
    leaves: dict[tuple[str, ...], Leaf] = {}
    for leaf in _leaves(settings):
        leaves.setdefault(tuple(leaf.tags), leaf if leaf.is_setting or leaf.depth else _repeatable(leaf))
    return Layout(list(leaves.values()))


def _leaves(cls: Any) -> list[Leaf]:
    own = list(_of_settings(cls))
    lists = {tuple(leaf.tags[:end]) for leaf in own for end, part in enumerate(leaf.path, 1) if part.endswith(LIST)}
    listed = [path for name in PATH_LISTS if name != "outdated" for path in getattr(cls, name) if "*" not in path]
    own += [Leaf(_marked(path, lists), Code(), is_setting=False) for path in listed]
    by_path = {leaf.path: leaf for leaf in reversed(own)}
    told = []
    for written, code in _codes(cls).items():
        path = _marked(written, lists)
        told.append(_coded(by_path.get(path, Leaf(path, Code())), _code(code)))
    return told + own


def _coded(leaf: Leaf, code: Code) -> Leaf:
    is_number = leaf.is_number if code.is_number is None else code.is_number
    return leaf._replace(
        code=code, is_connection=leaf.is_connection or code.name in CONNECTION_IDS, is_number=is_number
    )


def _codes(cls: Any) -> Mapping[str, str | Code]:
    """Those of the class, and those that it inherits."""
    codes: dict[str, str | Code] = {}
    for base in reversed(cls.__mro__):
        codes |= vars(base).get("stored_as", {})
    return codes


def _of_settings(cls: Any) -> Iterator[Leaf]:
    for setting in declared(cls):
        code = _code(setting.tag.code)
        for written in setting.tag.path.lower().split("|"):
            path = _as_list(setting, _parts(written)) if setting.repeated else _parts(written)
            if issubclass(setting.kind, Tags) and code.name != CONDITION:
                yield from (leaf._replace(path=path + leaf.path) for leaf in _leaves(setting.kind))
            elif "@" not in written and path:
                yield _coded(Leaf(path, code, setting.kind is ConnectionName, _is_number(setting)), code)


def _is_number(setting: Declared) -> bool:
    if issubclass(setting.kind, Enum):
        return all(str(member.value).removeprefix("-").isdecimal() for member in setting.kind)
    return setting.kind in (int, float) and not setting.tag.variables


def _as_list(setting: Declared, path: tuple[str, ...]) -> tuple[str, ...]:
    """Texts at `fields/field/name` are one to a `field`."""
    place = len(path) - 1 if issubclass(setting.kind, Tags) else min(len(path) - 1, 1)
    return (*path[:place], path[place] + LIST, *path[place + 1 :])


def _repeatable(leaf: Leaf) -> Leaf:
    """Of a tag that is no setting, nothing tells whether there can be several."""
    *above, own = leaf.path
    return leaf._replace(path=(*above, own + LIST))


def _marked(path: str, lists: set[tuple[str, ...]]) -> tuple[str, ...]:
    """With the marks of the lists that the settings declare."""
    parts = _parts(path.lower())
    tags = [part.removesuffix(LIST) for part in parts]
    return tuple(tag + LIST if tuple(tags[: end + 1]) in lists else parts[end] for end, tag in enumerate(tags))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if part not in ("", "."))


def _code(declaration: str | Code) -> Code:
    return Code(declaration) if isinstance(declaration, str) else declaration
