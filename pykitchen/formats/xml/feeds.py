"""The items of RSS 1.0, RSS 2.0 and Atom feeds, with the texts that Kettle's feed library makes of them."""

import html.entities
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import lxml.html
from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.formats.xml.documents import text_in

Element = etree._Element

_DUBLIN_CORE_DATE = "{http://purl.org/dc/elements/1.1/}date"
_KEPT_TAGS = {
    **dict.fromkeys(("strong", "cite", "em", "p", "div", "br", "ul", "ol", "li", "table", "tr", "td", "th"), ()),
    "img": ("alt", "height", "src", "title", "width"),
    "a": ("href", "title"),
}
"""The HTML elements that a description keeps, each with its attributes."""
_ENTITIES = {code: f"&{name};" for code, name in html.entities.codepoint2name.items()}


class NoFeed(KettleError):
    pass


class Item(NamedTuple):
    title: str | None
    link: str | None
    html: str | None
    comments: str | None
    guid: str | None
    published: datetime | None

    @property
    def text(self) -> str | None:
        return self.html and _plain(self.html)


def items(root: Element) -> Iterator[Item]:
    """As in Kettle, one without a title or a link is left out."""
    match etree.QName(root).localname:
        case "rss":
            found = map(_rss_2_item, root.iterfind("{*}channel/{*}item"))
        case "RDF":
            found = map(_rss_1_item, root.iterfind("{*}item"))
        case "feed":
            found = map(_atom_entry, root.iterfind("{*}entry"))
        case other:
            raise NoFeed(f"It is no RSS or Atom feed: its root element is <{other}>")
    return (item for item in found if item.title and item.link)


def _rss_2_item(item: Element) -> Item:
    guid = _child(item, "guid")
    link = _text(item, "link")
    if guid is not None and guid.get("isPermaLink") == "true":
        link = _text(item, "guid") or link
    description = _text(item, "description")
    published = _moment(_text(item, "pubDate"))
    return Item(
        _text(item, "title"), link, _tidied(description), _text(item, "comments"), _text(item, "guid"), published
    )


def _rss_1_item(item: Element) -> Item:
    about = item.get("{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about")
    description = _encoded(_text(item, "description") or "") or None
    published = _moment(item.findtext(_DUBLIN_CORE_DATE))
    return Item(_text(item, "title"), _text(item, "link"), description, None, about, published)


def _atom_entry(entry: Element) -> Item:
    links = [link.get("href") for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    descriptions = [_atom_html(entry, "summary"), _atom_html(entry, "content")]
    dates = (_text(entry, name) for name in ("modified", "issued", "published", "updated"))
    return Item(
        title=_plain(_atom_html(entry, "title")),
        link=links[-1] if links else None,
        html=max(descriptions, key=len) or None,
        comments=None,
        guid=_text(entry, "id"),
        published=_moment(next(filter(None, dates), None)),
    )


def _atom_html(entry: Element, name: str) -> str:
    element = _child(entry, name)
    if element is None:
        return ""
    kind = element.get("type", "text")
    if "xhtml" in kind:
        return _tidied("".join(etree.tostring(child, encoding="unicode") for child in element)) or ""
    text = _text(entry, name) or ""
    return (_tidied(text) or "") if "html" in kind else _encoded(text)


def _child(parent: Element, name: str) -> Element | None:
    """In the parent's namespace, so that no extension's element is taken for it."""
    return parent.find(etree.QName(etree.QName(parent).namespace, name).text)


def _text(parent: Element, name: str) -> str | None:
    element = _child(parent, name)
    if element is None:
        return None
    return _single_spaced(text_in(element)) or None


def _single_spaced(text: str) -> str:
    return re.sub(r"[ \t\r\n\f]+", " ", text).strip(" ")


def _moment(text: str | None) -> datetime | None:
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        try:
            moment = read((text or "").strip())
        except ValueError:
            continue
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _encoded(text: str) -> str:
    return text.translate(_ENTITIES)


def _fragment(markup: str) -> Element:
    element: Element = lxml.html.fragment_fromstring(markup, create_parent="span")
    return element


def _tidied(markup: str | None) -> str | None:
    if not markup:
        return None
    return _content(_fragment(markup)) or None


def _content(element: Element) -> str:
    return _encoded(element.text or "") + "".join(_written(child) + _encoded(child.tail or "") for child in element)


def _written(element: Element) -> str:
    if not isinstance(element.tag, str):  # a comment
        return ""
    content = _content(element)
    if element.tag not in _KEPT_TAGS:
        return content
    values = {name: element.get(name) for name in _KEPT_TAGS[element.tag]}
    start = element.tag + "".join(f' {name}="{_encoded(value)}"' for name, value in values.items() if value)
    return f"<{start}>{content}</{element.tag}>" if content else f"<{start} />"


def _plain(markup: str) -> str:
    return _single_spaced(" ".join(map(str, _fragment(markup).itertext()))) if markup else ""
