"""Turns the attribute rows of a step or entry into the tags that its file would have."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pykitchen.core.errors import Unsupported
from pykitchen.engine import registry
from pykitchen.engine.component import settings_class
from pykitchen.model.codes import UNREAD
from pykitchen.model.tags import Tags
from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories.layouts import CONDITION, LIST, Layout, Leaf, Reading, layout_of
from pykitchen.repositories.tables import Row

_GROUPED = "_ATTR_\t"
"""Starts the codes of Spoon's and the plug-ins' own attributes; a group and a key follow."""


class Attributes:
    """Those of one job, transformation, entry or step. Codes ignore case."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = {(row.text("CODE").lower(), row.number("NR")): row for row in rows}

    def text(self, code: str, number: int = 0) -> str:
        return self.rows.get((code.lower(), number), Row()).text("VALUE_STR")

    def number(self, code: str) -> str:
        return self.rows.get((code.lower(), 0), Row()).text("VALUE_NUM")

    def numbers(self, code: str) -> list[int]:
        """The `NR`s that a code has."""
        return sorted(number for own, number in self.rows if own == code.lower())

    def groups(self) -> Node:
        """As `<attributes>`."""
        groups: dict[str, list[Node]] = {}
        for row in self.rows.values():
            if row.text("CODE").startswith(_GROUPED):
                group, _, key = row.text("CODE").removeprefix(_GROUPED).partition("\t")
                groups.setdefault(group, []).append(branch("attribute", key=key, value=row.text("VALUE_STR")))
        return element("attributes", [element("group", members, name=name) for name, members in groups.items()])


class Links(NamedTuple):
    """What attributes refer to by id."""

    connections: Mapping[int, Node]
    conditions: Mapping[int, Node]

    def connection_name(self, number: int) -> str:
        return self.connections[number].get("name") if number in self.connections else ""


class _Unknown(Tags):
    """The settings of a type that is not supported."""


class _Element:
    """An element that is being built."""

    def __init__(self) -> None:
        self.content = Node("")
        self.children: dict[str, dict[int, _Element]] = {}

    def at(self, path: tuple[str, ...], places: tuple[int, ...]) -> "_Element":
        found = self
        remaining = iter(places)
        for part in path:
            place = next(remaining) if part.endswith(LIST) else 0
            tag = part.removesuffix(LIST).format(*places)
            found = found.children.setdefault(tag, {}).setdefault(place, _Element())
        return found

    def reached(self, path: tuple[str, ...]) -> list["_Element"]:
        """The elements at a path, for each item that its lists have."""
        found = [self]
        for part in path:
            if part.endswith(LIST):
                found = [item for each in found for item in each.children.get(part.removesuffix(LIST), {}).values()]
            else:
                found = [each.at((part,), ()) for each in found]
        return found

    def nodes(self) -> list[Node]:
        return [items[place].node(tag) for tag, items in self.children.items() for place in sorted(items)]

    def node(self, tag: str) -> Node:
        if not self.children:
            return self.content._replace(tag=tag)
        below = self.nodes()
        attributes = tuple((node.tag.removeprefix("@"), node.text) for node in below if node.tag.startswith("@"))
        return Node(tag, "", tuple(node for node in below if not node.tag.startswith("@")), attributes)


def settings(group: str, type_id: str, attributes: Attributes, links: Links, common: Iterable[str] = ()) -> list[Node]:
    """The tags of a step or entry of this type, but for the `common` codes. The rest goes below `UNREAD`."""
    cls = _settings_class(group, type_id)
    layout = layout_of(cls)  # type: ignore[arg-type]
    passed_over = (_GROUPED.lower(), *common)
    readings: list[tuple[Reading, Row]] = []
    unread: list[Node] = []
    for (code, number), row in attributes.rows.items():
        if reading := layout.reading(code, number):
            readings.append((reading, row))
        elif not code.startswith(passed_over) and _value(row):
            tag = re.sub(r"^(?![a-z])|[^a-z0-9_]", "_", code)
            unread.append(Node(tag, _value(row), attributes=(("nr", str(number)),)))
    tags = cls.from_repository(element("", _built(layout, readings, links))).children
    return [*tags, element(UNREAD, unread)] if unread else list(tags)


def is_known(group: str, part: Node) -> bool:
    """False for a step or entry that has attributes, but a type that no tags are known for."""
    return not part.all(UNREAD) or _settings_class(group, part.get("type")) is not _Unknown


def _settings_class(group: str, type_id: str) -> type[Tags]:
    try:
        return settings_class(registry.find(group, type_id))
    except Unsupported:  # it is refused if it is to run
        return _Unknown


def _built(layout: Layout, readings: list[tuple[Reading, Row]], links: Links) -> list[Node]:
    top = _Element()
    for (leaf, places, _), row in sorted(readings, key=lambda each: each[0].rank):
        target = top.at(leaf.path, places)
        if not (target.content.text or target.content.children):
            target.content = _content(leaf, row, links)
    for leaf in layout.leaves:
        _complete(top, leaf)
    return top.nodes()


def _complete(top: _Element, leaf: Leaf) -> None:
    """Add what a file has although nothing is stored. Spoon needs the element around a list even if that is empty."""
    if len(leaf.path) > 1 and leaf.path[1].endswith(LIST):
        top.reached(leaf.path[:1])
    for target in top.reached(leaf.path) if leaf.code.absent else ():
        if not target.content.text:
            target.content = Node("", leaf.code.absent)


def _content(leaf: Leaf, row: Row, links: Links) -> Node:
    number = row.number("VALUE_NUM")
    if leaf.code.name == CONDITION:
        return links.conditions.get(number, Node(""))
    if leaf.is_connection:
        return Node("", links.connection_name(number) or row.text("VALUE_STR"))
    stored = row.text("VALUE_STR") if leaf.code.is_number is False else _value(row, leaf.is_number)
    return Node("", leaf.code.form(stored) if stored else "")


def _value(row: Row, is_number: bool = False) -> str:
    """The column that is not in use holds null or 0."""
    return row.text("VALUE_STR") or (row.text("VALUE_NUM") if is_number or row.get("VALUE_NUM") else "")
