"""Many stylesheets say version 2.0 and need only 1.0. These run, with the one rule of 2.0 that they could notice."""

import re
from typing import Any

from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.formats.xml import xpath

XSL = "{http://www.w3.org/1999/XSL/Transform}"

_ATTRIBUTES = {
    "stylesheet": "version id extension-element-prefixes exclude-result-prefixes",
    "transform": "version id extension-element-prefixes exclude-result-prefixes",
    "import": "href",
    "include": "href",
    "strip-space": "elements",
    "preserve-space": "elements",
    "output": "method version encoding omit-xml-declaration standalone doctype-public doctype-system "
    "cdata-section-elements indent media-type",
    "key": "name match use",
    "decimal-format": "name decimal-separator grouping-separator infinity minus-sign NaN percent per-mille "
    "zero-digit digit pattern-separator",
    "namespace-alias": "stylesheet-prefix result-prefix",
    "attribute-set": "name use-attribute-sets",
    "template": "match name priority mode",
    "apply-templates": "select mode",
    "apply-imports": "",
    "call-template": "name",
    "variable": "name select",
    "param": "name select",
    "with-param": "name select",
    "value-of": "select disable-output-escaping separator",
    "copy-of": "select",
    "copy": "use-attribute-sets",
    "number": "level count from value format lang letter-value grouping-separator grouping-size",
    "for-each": "select",
    "sort": "select lang data-type order case-order",
    "if": "test",
    "choose": "",
    "when": "test",
    "otherwise": "",
    "element": "name namespace use-attribute-sets",
    "attribute": "name namespace",
    "text": "disable-output-escaping",
    "comment": "",
    "processing-instruction": "name",
    "message": "terminate",
    "fallback": "",
}
"""The elements of XSLT 1.0. libxslt passes over any other, and over unknown attributes."""
_VALUE_TEMPLATE = re.compile(r"""\{\{|\{((?:[^}'"]|'[^']*'|"[^"]*")+)\}""")


def _joined(_: object, value: Any, separator: str) -> Any:
    return separator.join(map(xpath.string, value)) if isinstance(value, list) else value


FUNCTIONS = {("http://www.w3.org/XML/1998/namespace", "joined"): _joined}
"""Under the prefix `xml`, which every stylesheet has without declaring it."""


def lower(root: etree._Element, name: str) -> None:
    """Make the stylesheet one of 1.0, in which the text of several nodes is that of all, not of the first."""
    root.set("version" if root.tag.startswith(XSL) else f"{XSL}version", "1.0")
    for element in root.iter(etree.Element):
        if not element.tag.startswith(XSL):
            for attribute, value in element.items():
                element.set(attribute, _VALUE_TEMPLATE.sub(_joining, str(value)))
            continue
        _require_version_1(element, name)
        if element.tag == f"{XSL}value-of" and element.get("select"):
            separator = str(element.attrib.pop("separator", " "))
            quote = '"' if "'" in separator else "'"
            element.set("select", f"xml:joined({element.get('select')}, {quote}{separator}{quote})")


def _joining(template: re.Match[str]) -> str:
    return f"{{xml:joined({template[1]}, ' ')}}" if template[1] else template[0]


def _require_version_1(element: etree._Element, name: str) -> None:
    tag = element.tag.removeprefix(XSL)
    known = _ATTRIBUTES.get(tag)
    unknown = [each for each in map(str, element.keys()) if each[0] != "{" and each not in (known or "").split()]
    if known is None or unknown:
        what = f"xsl:{tag}" if known is None else f"[{unknown[0]}] of xsl:{tag}"
        raise KettleError(f"{name}, line {element.sourceline}: {what} needs XSLT 2.0; only 1.0 is supported")
