"""XPath as Kettle evaluates it: from any node, and with the names that the document itself spells."""

import functools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from lxml import etree

from pykitchen.core.errors import KettleError

Node = Any
"""An element, or the text or attribute that an XPath gave."""

_NAME = r"[^\W\d][\w.\-·]*"
_TOKEN = re.compile(
    rf"""\s*("[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|\.\.|::|//|!=|<=|>=|\$?{_NAME}(?::(?:{_NAME}|\*))?|\S)""", re.DOTALL
)
_BEFORE_OPERAND = {"", "@", "::", "(", "[", ",", "/", "//", "|", "+", "-", "=", "!=", "<", "<=", ">", ">="}
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")


class Token(NamedTuple):
    text: str
    is_element_name: bool
    is_attribute_name: bool
    starts_path: bool
    """It begins a path that starts from the context node, outside any predicate."""


class Names(NamedTuple):
    """How the names in a path meet those of one document."""

    prefixes: tuple[tuple[str, str], ...] = ()
    """Those that the root declares. Any other matches as it is spelled."""
    any_default: bool = False
    """A name without a prefix matches in a default namespace too."""

    @classmethod
    def of(cls, root: etree._Element, any_default: bool) -> "Names":
        return cls(tuple((prefix, uri) for prefix, uri in root.nsmap.items() if prefix), any_default)


def tokens(path: str) -> Iterator[Token]:
    texts = _TOKEN.findall(path)
    before = ""
    depth = 0
    on_attribute = False
    for text, after in zip(texts, [*texts[1:], ""], strict=False):
        is_operand = before in _BEFORE_OPERAND
        is_word = text == "*" or bool(re.match(_NAME, text))
        is_function = after == "(" and text not in _NODE_TESTS
        is_step = is_operand and (text in (".", "..", "@") or (is_word and not is_function))
        is_name = is_operand and is_word and after not in ("(", "::")
        starts = is_step and not depth and before not in ("@", "::", "/", "//")
        yield Token(text, is_name and not on_attribute, is_name and on_attribute, starts)
        on_attribute = text == "@" or (text == "attribute" and after == "::") or (on_attribute and text == "::")
        if text == "[":
            depth += 1
        elif text == "]":
            depth -= 1
        before = "+" if is_word and not is_operand else text  # a word behind an operand is an operator


@functools.lru_cache(maxsize=4096)
def adapted(path: str, names: Names, start: str = "") -> str:
    """start: the way from where the path is evaluated to its real context, such as `/`."""
    parts = []
    for text, is_element, is_attribute, starts in tokens(path):
        prefix, colon, local = text.partition(":")
        if (is_element or is_attribute) and colon and prefix not in (*dict(names.prefixes), "xml"):
            text = f"*[starts-with(name(),'{prefix}:')]" if local == "*" else f"*[name()='{text}']"
        elif is_element and not colon and text != "*" and names.any_default:
            text = f"*[name()='{text}']"
        parts.append(start + text if starts else text)
    return " ".join(parts)


class Compiler:
    """Compiled paths are kept. They belong to one step, since threads cannot share them."""

    def __init__(self) -> None:
        self.compiled = functools.lru_cache(maxsize=4096)(self._compiled)

    def evaluate(self, path: str, names: Names, element: etree._Element, start: str = "", **variables: Any) -> Any:
        try:
            return self.compiled(adapted(path, names, start), names)(element, **variables)
        except etree.XPathError as error:
            raise KettleError(f"The XPath [{path}] cannot be evaluated: {error}") from None

    def _compiled(self, path: str, names: Names) -> etree.XPath:
        functions = {(None, name): function for name, function in _FUNCTIONS.items()}
        return etree.XPath(path, namespaces=dict(names.prefixes), extensions=functions, regexp=False)


def context(node: Node) -> tuple[etree._Element, str]:
    """An element, and the way from it to this node."""
    if not isinstance(node, str):
        return node, ""
    found: Any = node
    parent = found.getparent()
    if found.is_attribute:
        number = list(parent.attrib).index(found.attrname) + 1
        return parent, f"@*[{number}]/"
    return parent, "following-sibling::text()[1]/" if found.is_tail else "text()[1]/"


def string(result: Any) -> str:
    """A result as text; of several nodes, the first."""
    if isinstance(result, list):
        result = result[0] if result else ""
    if isinstance(result, bool):
        return str(result).lower()
    if isinstance(result, float):
        return _number_text(result)
    if isinstance(result, tuple):  # a namespace
        return str(result[1])
    if isinstance(result, str):
        return str(result)
    return str(result.xpath("string()") if isinstance(result.tag, str) else result.text)


def _number_text(number: float) -> str:
    return format(Decimal(repr(number + 0.0)).normalize(), "f")


_FUNCTIONS = {
    "lower-case": lambda context, value: string(value).lower(),
    "upper-case": lambda context, value: string(value).upper(),
    "ends-with": lambda context, value, end: string(value).endswith(string(end)),
}
"""Those that Kettle's library adds to XPath 1.0."""
