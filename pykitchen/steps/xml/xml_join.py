"""XML join: puts the XML of each source row into the document of the first target row."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from pykitchen.api import NOTHING, Batch, Column, Field, Info, KettleError, Step, Tags, always, tag
from pykitchen.formats.xml import documents, markup, xpath
from pykitchen.values import text

_BY_KEY = re.compile(r"""([^?|]*[^?|/])\[\s*(@?[\w.\-]+)\s*=\s*(['"])\?\3\s*\]((?:/[\w.\-]+)*)""")
"""The usual complex join, such as `//order[@id='?']/lines`."""
_PLACEHOLDER = re.compile(r"""'[^']*'|"[^"]*"|\?""")


class Settings(Tags):
    target_step: Info = tag("targetXMLstep", "The step that gives the document.", inject="TARGET_XML_STEP")
    target: str = tag("targetXMLfield", "Its field.", inject="TARGET_XML_FIELD")
    source_step: Info = tag("sourceXMLstep", "The step that gives the pieces.", inject="SOURCE_XML_STEP")
    source: str = tag("sourceXMLfield", "Its field.", inject="SOURCE_XML_FIELD")
    path: str = tag("targetXPath", "The element that gets them.", inject="TARGET_XPATH")
    by_key: bool = tag("complexJoin", "`?` in that path stands for a value.", inject="COMPLEX_JOIN")
    key: str = tag("joinCompareField", "The source's field with that value.", inject="JOIN_COMPARE_FIELD")
    result: str = tag("valueXMLfield", "The field to add.", inject="VALUE_XML_FIELD")
    encoding: str = tag("encoding", "The charset that the declaration names.", inject="ENCODING")
    omit_header: bool = tag("omitXMLHeader", "Write no declaration.", inject="OMIT_XML_HEADER")
    omit_nulls: bool = tag("omitNullValues", "Remove empty elements.", inject="OMIT_NULL_VALUES")


class XmlJoin(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        s = self.settings
        firsts = [batch.slice(0, 1) for batch in self.read(s.target_step)]
        target = next(filter(len, firsts), None)
        if target is None:
            yield from (batch.add(Column.of(Field(s.result), [])) for batch in firsts[:1])
            return
        tree = documents.parse(target[s.target].texts()[0] or "")
        self.root, self.xpath = tree.getroot(), xpath.Compiler()
        self.names = xpath.Names.of(self.root, any_default=True)
        parent_of = self._finder()
        for batch in filter(len, self.read(s.source_step)):
            keys = batch[s.key].java_texts().fill_null("") if s.by_key else [""] * len(batch)
            for piece, key in zip(batch[s.source].texts(), keys, strict=True):
                self.stop.check()
                parent = parent_of(key)
                parent.append(documents.piece(piece or "", parent))
        yield target.add(Column.of(Field(s.result), [self._written(tree)]))

    def _finder(self) -> Callable[[str], etree._Element]:
        s = self.settings
        if not s.by_key:
            parent = self._first(self._nodes(s.path), "")
            return lambda key: parent
        index = dict[str, etree._Element]()
        if usual := _BY_KEY.fullmatch(s.path):
            for element in self._nodes(usual[1]):
                for parent in self.xpath.evaluate(f".{usual[4]}", self.names, element)[:1]:
                    for value in self.xpath.evaluate(usual[2], self.names, element):
                        index.setdefault(xpath.string(value), parent)
        return lambda key: index[key] if key in index else self._first(self._nodes(_filled(s.path, key), key=key), key)

    def _nodes(self, path: str, **variables: str) -> Any:
        return self.xpath.evaluate(path, self.names, self.root, "/", **variables)

    def _first(self, found: Any, key: str) -> etree._Element:
        if isinstance(found, list) and found and isinstance(found[0], etree._Element):
            return found[0]
        path = self.settings.path.replace("?", key) if self.settings.by_key else self.settings.path
        raise KettleError(f"The XPath [{path}] finds no element in the target document")

    def _written(self, tree: etree._ElementTree) -> str:
        s = self.settings
        for element in reversed(list(self.root.iter(etree.Element))):
            attributes = element.items()
            if attributes != (ordered := sorted(attributes)):  # Java's documents keep them in order
                element.attrib.clear()
                element.attrib.update(dict(ordered))
            if s.omit_nulls and not (attributes or len(element) or element.text) and element is not self.root:
                _remove(element)
        content = markup.declaration(s.encoding) * (not s.omit_header) + etree.tostring(tree, encoding="unicode")
        return markup.within(content, text.charset(s.encoding or "UTF-8"))


def _remove(element: etree._Element) -> None:
    """The text behind it stays."""
    parent, before = element.getparent(), element.getprevious()
    assert parent is not None
    if element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def _filled(path: str, key: str) -> str:
    """Inside quotes the value is a variable, so that it cannot leave them. Elsewhere it is a piece of XPath."""

    def fill(found: re.Match[str]) -> str:
        text, quote = found[0], found[0][0]
        if text == "?":
            return key
        return "concat(" + text.replace("?", f"{quote},$key,{quote}") + ")" if "?" in text else text

    return _PLACEHOLDER.sub(fill, path)
