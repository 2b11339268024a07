"""XML join: puts the XML of each source row into the document of the first target row.

>>> order = grid("order", ["<order/>"], "order")
>>> lines = grid("line", ["<nut/>", "<bolt/>"], "lines")
>>> sides = dict(targetXMLstep="order", targetXMLfield="order", sourceXMLstep="lines", sourceXMLfield="line")
>>> join = step("XMLJoin", **sides, targetXPath="/order", valueXMLfield="whole", omitXMLHeader=True)
>>> show(order, lines, join, hops=["order > XMLJoin", "lines > XMLJoin"])
order | whole
<order/> | <order><nut/><bolt/></order>
"""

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
        settings = self.settings
        firsts = [batch.slice(0, 1) for batch in self.read(settings.target_step)]
        target = next(filter(len, firsts), None)
        if target is None:
            yield from (batch.add(Column.of(Field(settings.result), [])) for batch in firsts[:1])
            return
        tree = documents.parse(target[settings.target].texts()[0] or "")
        self.root = tree.getroot()
        self.xpath = xpath.Compiler()
        self.names = xpath.Names.of(self.root, any_default=True)
        parent_of = self._finder()
        for batch in filter(len, self.read(settings.source_step)):
            keys = batch[settings.key].java_texts().fill_null("") if settings.by_key else [""] * len(batch)
            for piece, key in zip(batch[settings.source].texts(), keys, strict=True):
                self.stop.check()
                parent = parent_of(key)
                parent.append(documents.piece(piece or "", parent))
        yield target.add(Column.of(Field(settings.result), [self._written(tree)]))

    def _finder(self) -> Callable[[str], etree._Element]:
        settings = self.settings
        if not settings.by_key:
            parent = self._first(self._nodes(settings.path), "")
            return lambda key: parent
        index = self._parents_by_key()

        def parent_of(key: str) -> etree._Element:
            if key in index:
                return index[key]
            return self._first(self._nodes(_filled(settings.path, key), key=key), key)

        return parent_of

    def _parents_by_key(self) -> dict[str, etree._Element]:
        """Empty unless the path has the usual form."""
        usual = _BY_KEY.fullmatch(self.settings.path)
        if not usual:
            return {}
        to_owners, to_key, _quote, to_parent = usual.groups()
        index: dict[str, etree._Element] = {}
        for owner in self._nodes(to_owners):
            if parents := self.xpath.evaluate(f".{to_parent}", self.names, owner):
                for key in self.xpath.evaluate(to_key, self.names, owner):
                    index.setdefault(xpath.string(key), parents[0])
        return index

    def _nodes(self, path: str, **variables: str) -> Any:
        return self.xpath.evaluate(path, self.names, self.root, "/", **variables)

    def _first(self, found: Any, key: str) -> etree._Element:
        if isinstance(found, list) and found and isinstance(found[0], etree._Element):
            return found[0]
        path = self.settings.path.replace("?", key) if self.settings.by_key else self.settings.path
        raise KettleError(f"The XPath [{path}] finds no element in the target document")

    def _written(self, tree: etree._ElementTree) -> str:
        settings = self.settings
        for element in reversed(list(self.root.iter(etree.Element))):
            attributes = element.items()
            ordered = sorted(attributes)
            if attributes != ordered:  # Java's documents keep them in order
                element.attrib.clear()
                element.attrib.update(dict(ordered))
            if settings.omit_nulls and not (attributes or len(element) or element.text) and element is not self.root:
                _remove(element)
        content = etree.tostring(tree, encoding="unicode")
        if not settings.omit_header:
            content = markup.declaration(settings.encoding) + content
        return markup.within(content, text.charset(settings.encoding or "UTF-8"))


def _remove(element: etree._Element) -> None:
    """The text behind it stays."""
    parent = element.getparent()
    before = element.getprevious()
    assert parent is not None
    if element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def _filled(path: str, key: str) -> str:
    """Inside quotes the value is a variable, so that it cannot leave them. Elsewhere it is a piece of XPath."""

    def fill(found: re.Match[str]) -> str:
        text = found[0]
        if text == "?":
            return key
        if "?" not in text:
            return text
        quote = text[0]
        return "concat(" + text.replace("?", f"{quote},$key,{quote}") + ")"

    return _PLACEHOLDER.sub(fill, path)
