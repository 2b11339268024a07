"""Walking and editing the syntax trees of tree-sitter."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node, name: str) -> Node:
    """A part that the grammar requires."""
    found = node.child_by_field_name(name)
    assert found, f"a {node.type} has no {name}"
    return found


def parts(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def walk(root: Node, enters: Callable[[Node], bool] = lambda node: True) -> Iterator[Node]:
    """The nodes in the order of the text. It does not recurse, since long sums make deep trees."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if enters(node):
            pending += reversed(node.children)


def first_fault(root: Node) -> Node | None:
    for node in walk(root, lambda node: node.has_error):
        if node.is_error or node.is_missing:
            return node
    return None


class _Edit(NamedTuple):
    start: int
    rank: int
    """Orders the edits of one place: closing texts, innermost first, and then the others as they were made."""
    end: int
    replacement: str


class Edits:
    """Changes to a text. Those of an outer node must be made before those of the nodes in it."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._edits: list[_Edit] = []

    def span(self, start: int, end: int, replacement: str) -> None:
        """Line breaks are kept, so that errors name the user's lines."""
        line_breaks = "\n" * self._source.count(b"\n", start, end)
        self._edits.append(_Edit(start, len(self._edits), end, replacement + line_breaks))

    def replace(self, node: Node, replacement: str) -> None:
        self.span(node.start_byte, node.end_byte, replacement)

    def wrap(self, node: Node, before: str, after: str) -> None:
        self.span(node.start_byte, node.start_byte, before)
        self._edits.append(_Edit(node.end_byte, -len(self._edits), node.end_byte, after))

    def applied(self) -> bytes:
        pieces = []
        position = 0
        for start, _, end, replacement in sorted(self._edits):
            pieces += [self._source[position:start], replacement.encode()]
            position = max(position, end)
        return b"".join([*pieces, self._source[position:]])
