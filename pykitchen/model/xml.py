"""Kettle's XML as a small immutable tree."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from pykitchen.core.errors import LoadError

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
"""A database repository can hold these. In a file, Kettle's way to write one is `$[01]`."""


class Node(NamedTuple):
    """An element. As in Kettle, tags ignore case (they are kept in lower case), and empty is as missing."""

    tag: str
    text: str = ""
    children: tuple["Node", ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()

    def all(self, path: str) -> list["Node"]:
        """The elements at a path such as `fields/field`; `.` is this one."""
        found = [self]
        for tag in path.lower().split("/"):
            if tag != ".":
                found = [child for node in found for child in node.children if child.tag == tag]
        return found

    def first(self, path: str) -> "Node":
        if "/" in path or path == ".":
            return next(iter(self.all(path)), ABSENT)
        tag = path.lower()
        for child in self.children:
            if child.tag == tag:
                return child
        return ABSENT

    def get(self, path: str) -> str:
        """The text at a path, which may end in an `@attribute`."""
        path, _, attribute = path.partition("@")
        node = self.first(path.rstrip("/") or ".")
        return dict(node.attributes).get(attribute, "") if attribute else node.text

    def flag(self, path: str, default: bool = False) -> bool:
        text = self.get(path).strip()
        return is_yes(text) if text else default

    def but(self, *children: "Node") -> "Node":
        """With these children in place of those with their tags."""
        replaced = {child.tag for child in children}
        return self._replace(children=(*(child for child in self.children if child.tag not in replaced), *children))


ABSENT = Node("")


def is_yes(text: str) -> bool:
    return text.upper() in ("Y", "YES", "T", "TRUE", "1")


def branch(tag: str, /, **children: str) -> Node:
    """An element whose children hold these texts."""
    return Node(tag, children=tuple(Node(name, text) for name, text in children.items()))


def element(tag: str, below: Iterable[Node], /, **children: str) -> Node:
    """A `branch` that has further elements after its texts."""
    return Node(tag, children=(*branch(tag, **children).children, *below))


def parse(content: bytes, origin: object) -> Node:
    """No entity is resolved and nothing is fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, huge_tree=False
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise LoadError(f"{origin} is not well-formed XML: {error.msg}") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise LoadError(f"{origin} uses an XML entity of its own, and those are not read")
    return _node(root)


def _node(parsed: etree._Element) -> Node:
    attributes = tuple((str(name), str(value)) for name, value in parsed.items()) if parsed.attrib else ()
    if len(parsed):
        return Node(parsed.tag.lower(), "", tuple(map(_node, parsed)), attributes)
    return Node(parsed.tag.lower(), parsed.text or "", (), attributes)


def serialized(node: Node, declaration: bool = True) -> bytes:
    """A document that Kettle reads as it would the one that `node` came from."""
    return etree.tostring(editable(node), encoding="UTF-8", xml_declaration=declaration, pretty_print=True)


def editable(node: Node) -> etree._Element:
    """A copy of the tree that may be changed."""
    copy = etree.Element(node.tag, dict(node.attributes))
    copy.text = _NOT_IN_XML.sub(lambda found: f"$[{ord(found[0]):02X}]", node.text) or None
    copy.extend(map(editable, node.children))
    return copy
