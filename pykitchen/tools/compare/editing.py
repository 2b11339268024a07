"""A copy of a job's or transformation's XML that may be changed."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Job, Part
from pykitchen.model.tags import Declared, Tags, declared

Element = etree._Element


class Draft:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.root = xml.editable(definition.root)
        path = "entries/entry" if isinstance(definition, Job) else "step"
        self._parts = dict(zip(map(id, definition.root.all(path)), self.root.findall(path), strict=True))

    def __getitem__(self, part: Part) -> Element:
        return self._parts[id(part.node)]

    @property
    def header(self) -> Element:
        return self.root if isinstance(self.definition, Job) else child(self.root, "info")

    def hops(self, source: str | None = None, target: str | None = None) -> list[Element]:
        """Of a transformation: those between these steps, where None is any."""
        return [
            hop
            for hop in self.root.findall("order/hop")
            if source is None or names(hop.find("from"), source)
            if target is None or names(hop.find("to"), target)
        ]

    def add_step(self, name: str, kind: str, settings: dict[str, Any]) -> None:
        step = {"name": name, "type": kind, "copies": "1", "GUI": {"xloc": "0", "yloc": "0", "draw": "Y"}}
        fill(etree.SubElement(self.root, "step"), step | settings)

    def add_hop(self, source: str, target: str) -> None:
        fill(etree.SubElement(child(self.root, "order"), "hop"), {"from": source, "to": target, "enabled": "Y"})

    def content(self) -> bytes:
        return etree.tostring(self.root, encoding="UTF-8", xml_declaration=True)


def names(element: Element | None, name: str) -> bool:
    return element is not None and (element.text or "").lower() == name.lower()


def child(parent: Element, tag: str) -> Element:
    """It is made if it is missing."""
    found = parent.find(tag)
    return etree.SubElement(parent, tag) if found is None else found


def fill(parent: Element, content: dict[str, Any]) -> None:
    """Set the children: a text, a dict for one with children, or a list of dicts for several that are added."""
    for tag, value in content.items():
        if isinstance(value, list):
            for each in value:
                fill(etree.SubElement(parent, tag.lower()), each)
        elif isinstance(value, dict):
            fill(child(parent, tag.lower()), value)
        else:
            child(parent, tag.lower()).text = value


def settings_in(element: Element, kind: type[Tags]) -> Iterator[tuple[Declared, Element]]:
    """Each element that holds a value, with its declaration."""
    for setting in declared(kind):  # type: ignore[arg-type]
        for path in setting.tag.path.lower().split("|"):
            for found in element.findall(path) if "@" not in path else ():
                if issubclass(setting.kind, Tags):
                    yield from settings_in(found, setting.kind)
                elif found.text:
                    yield setting, found
