"""Parses Java expressions, and finds the classes and methods in them that are not available."""

import functools
import re
from collections.abc import Iterable

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.scripting.java import date_methods, decimal_methods, number_methods, text_methods  # noqa: F401
from pykitchen.scripting.java.library import CONSTANTS, METHODS
from pykitchen.scripting.trees import field, first_fault, parts, text, walk

LANGUAGE = Language(tree_sitter_java.language())
OF_EVERY_OBJECT = ("equals", "toString")

_IMPORTS = re.compile(r"\A(?:\s*import\s+[\w.*\s]+;)+")
_CLASS = re.compile(r"((?:java|javax|org|com|net)(?:\.[a-z]\w*)*\.)?([A-Z]\w*)")
_OUR_PACKAGES = re.compile(
    r"(?!java\.sql\.(?!Timestamp))(?:java|javax\.xml\.bind|org\.apache\.commons\.lang3?|org\.pentaho\.di\.core)\."
)
_CLASSES = {*METHODS, *(name.partition(".")[0] for name in CONSTANTS), "Object"}
"""Importing the modules of methods has filled the library."""
_LACKING = {
    "array_creation_expression": "new arrays",
    "class_body": "anonymous classes",
    "class_literal": ".class",
    "update_expression": "++ and --",
}


@functools.lru_cache(maxsize=4096)
def parse(expression: str) -> Node:
    root = Parser(LANGUAGE).parse(f"Object it = ({_IMPORTS.sub('', expression)}\n);".encode()).root_node
    if fault := first_fault(root):
        where = f" at [{text(fault)}]" if text(fault) else ""
        raise KettleError(f"The expression {expression} cannot be read{where}")
    value = field(field(root.children[0], "declarator"), "value")
    if root.child_count > 1 or value.type != "parenthesized_expression":
        raise KettleError(f"The parentheses of the expression {expression} do not match")
    return value


def class_named(path: str) -> str | None:
    """The name under which the library has a class, if the path is that of one."""
    found = _CLASS.fullmatch(path)
    if not found or (found[1] and not _OUR_PACKAGES.match(path)):
        return None
    name = found[2].replace("StringBuffer", "StringBuilder")
    return name if name in _CLASSES else None


def check(expression: str) -> None:
    if names := _missing(expression):
        raise Unsupported(f"The expression {expression} uses Java that is not available: {', '.join(names)}")


@functools.lru_cache(maxsize=4096)
def _missing(expression: str) -> tuple[str, ...]:
    try:
        root = parse(expression)
    except KettleError:  # Kettle finds it when the first row arrives
        return ()
    imported = re.findall(r"import\s+([\w.]+\.([A-Z]\w*))\s*;", expression)
    used = {text(node) for node in walk(root) if node.type == "identifier"}
    classes = [path for path, name in imported if name in used and not class_named(path)]
    return tuple(dict.fromkeys([*classes, *filter(None, map(_lacking, walk(root)))]))


def _lacking(node: Node) -> str | None:
    """A plain name may be a field, whose type is not known yet."""
    owner = text(node.child_by_field_name("object"))
    known = class_named(owner)
    is_class = "." in owner and _CLASS.fullmatch(owner)
    match node.type:
        case "object_creation_expression":
            path = text(field(node, "type"))
            return None if _is_offered(node, "new", [class_named(path) or ""]) else f"new {path}"
        case "method_invocation":
            name = text(field(node, "name"))
            is_general = name in OF_EVERY_OBJECT and not is_class and len(parts(field(node, "arguments"))) <= 1
            if is_general or (known, name) == ("String", "format"):
                return None
            if not _is_offered(node, name, [known or ""] if is_class else METHODS):
                return f"{owner}.{name}()" if is_class or known else f"{name}()"
        case "field_access" if is_class or known:
            return None if f"{known}.{text(field(node, 'field'))}" in CONSTANTS else text(node)
        case "array_creation_expression" if node.parent and node.parent.type == "argument_list":
            method = parts(node.parent.parent or node)[1]
            return None if text(method) == "format" else "new arrays"
        case "assignment_expression" if _is_read_later(node):
            return f"the use of {text(field(node, 'left'))} after an assignment to it"
    return _LACKING.get(node.type)


def _is_offered(call: Node, name: str, classes: Iterable[str]) -> bool:
    """Whether one of the classes has the method, for that many arguments."""
    count = len(parts(field(call, "arguments")))
    for owner in classes:
        methods = METHODS.get(owner, {}).get(name, ())
        if any(len(method.parameters) == count for method in methods):
            return True
    return False


def _mentions(root: Node, name: str) -> bool:
    return any(node.type == "identifier" and text(node) == name for node in walk(root))


def _is_read_later(assignment: Node) -> bool:
    """The other branch of a conditional does not come later."""
    name = text(field(assignment, "left"))
    node = assignment
    while parent := node.parent:
        is_branch = parent.type == "ternary_expression" and node != field(parent, "condition")
        later = [] if is_branch else [each for each in parent.children if each.start_byte >= node.end_byte]
        if any(_mentions(sibling, name) for sibling in later):
            return True
        node = parent
    return False
