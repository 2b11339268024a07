"""XML text as the nodes that `runtime/xml.js` works on."""

import re
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

_DECLARATION = re.compile(r"\A\ufeff?\s*<\?xml\s[^>]*\?>")


def parsed(source: str, namespace: str, trims: bool) -> list[dict[str, Any]]:
    """The text may hold any number of elements. A DOCTYPE is an error, as in Rhino, so no entity is ever fetched."""
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False, huge_tree=True)
    try:
        root = etree.fromstring(f"<all xmlns={quoteattr(namespace)}>{_DECLARATION.sub('', source)}</all>", parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"The XML is malformed: {error.msg}") from None
    return _children(root, {}, trims)


def _children(parent: Any, declared: dict[str | None, str], trims: bool) -> list[dict[str, Any]]:
    def text_node(written: str | None) -> list[dict[str, Any]]:
        written = written.strip(" \t\r\n") if written and trims else written
        return [{"text": written}] if written else []

    nodes = text_node(parent.text)
    for element in parent:
        known = element.nsmap
        node = _named(element.tag, element.prefix) | {
            "declared": {prefix or "": uri for prefix, uri in known.items() if declared.get(prefix, "") != uri},
            "attributes": [_named(name, _prefix(name, known)) | {"text": value} for name, value in element.items()],
            "children": _children(element, known, trims),
        }
        nodes += [node, *text_node(element.tail)]
    return nodes


def _named(name: str, prefix: str | None) -> dict[str, Any]:
    uri, _, local = name.rpartition("}")
    return {"uri": uri[1:], "name": local, "prefix": prefix}


def _prefix(name: str, known: dict[str | None, str]) -> str | None:
    if not name.startswith("{"):
        return None
    return next((prefix for prefix, uri in known.items() if prefix and name.startswith(f"{{{uri}}}")), "xml")
