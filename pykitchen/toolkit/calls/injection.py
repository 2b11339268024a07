"""Writes values into a transformation's XML, at the tags that the steps' settings declare for each injection key."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lxml import etree

from pykitchen.api import Column, Tags, Type, Unsupported, settings_class, step_class
from pykitchen.model import xml
from pykitchen.model.definitions import Part
from pykitchen.model.tags import declared

Element = etree._Element


class Place(NamedTuple):
    """Where the values of a key go."""

    entries: tuple[str, ...]
    """The path of the element that repeats, if the key belongs to a list."""
    path: tuple[str, ...]
    """From there, or else from the step."""
    kind: Any

    def texts(self, column: Column) -> list[str | None]:
        if self.kind is bool:
            flag = column.field.but(type=Type.BOOLEAN, length=1, lazy=False)
            return Column(flag, column.to(Type.BOOLEAN)).texts().to_list()
        return (column.texts() if issubclass(self.kind, str) else column.java_texts()).to_list()


def place_of(step: Part, key: str) -> Place | None:
    """None for a key that has no effect."""
    component: Any = step_class(step.type)
    if key in component.ignored_injection_keys:
        return None
    places = dict(_places(settings_class(component), (), ()))
    if key.upper() not in places and not key.isupper():  # one of Kettle 4.1, which later versions pass over
        return None
    if key.upper() not in places:
        known = f"Supported are: {', '.join(places)}" if places else "No key is"
        raise Unsupported(f"Injecting [{key}] into the step [{step.name}] ({step.type}) is not supported. {known}")
    return places[key.upper()]


def _places(cls: Any, entries: tuple[str, ...], prefix: tuple[str, ...]) -> Iterator[tuple[str, Place]]:
    for setting in declared(cls):
        usual_path = setting.tag.path.split("|")[0].lower()
        path = (*prefix, *(tag for tag in usual_path.split("/") if tag != "."))
        nested = issubclass(setting.kind, Tags)
        if not setting.repeated:
            place = Place(entries, path, setting.kind)
        elif entries:
            continue
        else:
            cut = -1 if len(path) > 2 and not nested else len(path)  # in `fields/field/name` it is `field` that repeats
            place = Place(path[:cut], path[cut:], setting.kind)
        yield from ((key.upper(), place) for key in setting.tag.inject.split("|") if key)
        if nested and setting.kind is not cls:
            yield from _places(setting.kind, place.entries, place.path)


class Template:
    """A transformation's XML, while values are written into it."""

    def __init__(self, root: xml.Node) -> None:
        self.root = xml.editable(root)
        self._emptied: set[tuple[Part, tuple[str, ...]]] = set()

    def write(self, step: Part, place: Place, texts: Sequence[str | None], constant: bool = False) -> None:
        """A list takes a text for each entry, or a constant for all. Any other setting takes the first text.

        With the newer way of injecting, a null leaves the template's own value.
        """
        element = next(each for each in self.root.iterfind("step") if each.findtext("name") == step.name)
        replaces = step_class(step.type).injection_replaces_lists
        if not place.entries:
            if texts[0] or replaces:
                _set(element, place, texts[0])
            return
        parent = _descend(element, place.entries[:-1])
        tag = place.entries[-1]
        if replaces and not constant and (step, place.entries) not in self._emptied:
            self._emptied.add((step, place.entries))
            parent[:] = [child for child in parent if child.tag != tag]
        entries = parent.findall(tag)
        entries += [etree.SubElement(parent, tag) for _ in range(len(texts) - len(entries))]
        if constant:
            texts = [texts[0]] * len(entries)
        for entry, text in zip(entries, texts, strict=False):
            if text or replaces:
                _set(entry, place, text)

    def content(self, name: str | None = None) -> bytes:
        if name:
            _descend(self.root, ("info", "name")).text = name
        return etree.tostring(self.root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _set(element: Element, place: Place, text: str | None) -> None:
    leaf = _descend(element, place.path)
    if issubclass(place.kind, Tags):  # such as a condition, which is given as XML
        leaf[:] = list(xml.editable(xml.parse(text.encode(), "The injected text"))) if text else []
    else:
        leaf.text = text


def _descend(element: Element, path: Sequence[str]) -> Element:
    for tag in path:
        child = element.find(tag)
        element = etree.SubElement(element, tag) if child is None else child
    return element
