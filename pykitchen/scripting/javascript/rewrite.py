"""Turns a Rhino script into one that means the same to V8, line for line. `$k` is the runtime's helper."""

import functools
import json
import re
from enum import Enum, auto
from typing import Any

from tree_sitter import Node

from pykitchen.scripting.javascript.syntax import parse
from pykitchen.scripting.trees import Edits, field, first_fault, parts, text, walk

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_PRIMITIVES = ("string", "number", "null", "true", "false", "unary_expression", "binary_expression")
_LISTS_KEYS = re.compile(r"\bfor\b[^;{]*\bin\b|\b(?:stringify|keys|eval|LoadScriptFile)\b")
_OF_WORDS = re.compile(r"\\[wWbB]")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")


class Use(Enum):
    ONCE = auto()
    FOR_EACH_ROW = auto()
    """The code gives a function, which V8 can optimise. Its variables stay global."""
    FOR_ITS_VALUE = auto()
    """The code leaves the value of its last expression statement in `$k.last`."""


def may_list_keys(scripts: str) -> bool:
    return bool(_LISTS_KEYS.search(scripts))


@functools.lru_cache(maxsize=256)
def rewritten(name: str, script: str, use: Use, notes_keys: bool = True) -> dict[str, Any]:
    """What `runScript` takes. A script with a syntax error is passed on, for V8 to refuse.

    With `notes_keys`, the code tells `runtime/keys.js` of the keys that it adds to objects.
    """
    source, root = parse(script)
    fault = first_fault(root)
    calls_eval = any(node.type == "identifier" and text(node) == "eval" for node in walk(root))
    in_function = use == Use.FOR_EACH_ROW and not calls_eval and not fault
    rewriter = _Rewriter(name, source, use, in_function, notes_keys)
    code = rewriter.code(root)
    if rewriter.in_function:
        exports = "".join(f"{function} = {function}$;" for function in rewriter.functions)
        code = f"(function () {{ {exports} {code}\n}})"
    line = fault.start_point.row + 1 if fault else None
    repeats = use == Use.FOR_EACH_ROW and not rewriter.in_function
    return {"name": name, "code": code, "variables": rewriter.variables, "faultLine": line, "repeats": repeats}


def _is_regex(node: Node) -> bool:
    maker = node.child_by_field_name("constructor") or node.child_by_field_name("function")
    return node.type == "regex" or text(maker) == "RegExp"


class _Rewriter:
    def __init__(self, name: str, source: bytes, use: Use, in_function: bool, notes_keys: bool) -> None:
        self.name = name
        self.source = source
        self.use = use
        self.in_function = in_function
        self.notes_keys = notes_keys
        self.edits = Edits(source)
        self.variables: list[str] = []
        self.functions: list[str] = []
        self.regex_names: set[str] = set()
        """The variables that are given a regular expression, which Rhino lets a script call."""
        self.function_end = 0
        """The end of the outermost function of the user's that was entered last."""

    def code(self, root: Node) -> str:
        assignments = (node for node in walk(root) if node.type in ("variable_declarator", "assignment_expression"))
        self.regex_names = {text(node.children[0]) for node in assignments if _is_regex(node.children[-1])}
        for node in walk(root):
            handler = getattr(self, f"on_{node.type}", None)
            if handler and not node.has_error:
                handler(node)
            if node.type in _FUNCTIONS:
                self.function_end = max(self.function_end, node.end_byte)
        return self.edits.applied().decode()

    def is_global(self, node: Node) -> bool:
        return node.start_byte >= self.function_end

    def is_hoisted(self, keyword: Node) -> bool:
        """Whether the declaration's variables must be made outside the function that wraps the code."""
        return self.in_function and self.is_global(keyword) and keyword.type != "let"

    def declare(self, keyword: Node, targets: list[Node]) -> None:
        """Rhino's `const` has the scope of a `var`."""
        if self.is_hoisted(keyword):
            self.edits.replace(keyword, "")
            for target in targets:
                self.variables += [text(node) for node in walk(target) if node.type in _NAMES]
        elif keyword.type != "let":
            self.edits.replace(keyword, "var")

    def on_variable_declaration(self, node: Node) -> None:
        targets = [field(declarator, "name") for declarator in parts(node)]
        self.declare(node.children[0], targets)
        if self.is_hoisted(node.children[0]) and targets[0].type != "identifier":
            self.edits.wrap(targets[0], "0, ", "")  # a leading bracket would continue the line before

    on_lexical_declaration = on_variable_declaration

    def on_function_declaration(self, node: Node) -> None:
        if self.in_function and node.parent and node.parent.type == "program":
            self.functions.append(text(field(node, "name")))
            self.edits.wrap(field(node, "name"), "", "$")

    def on_for_in_statement(self, node: Node) -> None:
        if kind := node.child_by_field_name("kind"):
            self.declare(kind, [field(node, "left")])
        if node.children[1].type == "await":
            self.edits.replace(node.children[1], "")
            self.edits.replace(field(node, "operator"), "of")
            self.edits.wrap(field(node, "right"), " $k.values(", ")")
        elif field(node, "operator").type == "in":
            self.edits.wrap(field(node, "right"), " $k.inOrder((", "))")

    def on_assignment_expression(self, node: Node) -> None:
        target = field(node, "left")
        if not self.notes_keys:
            return
        if target.type == "member_expression":
            self.edits.wrap(field(target, "object"), " $k.adding(", f', "{text(field(target, "property"))}")')
        elif target.type == "subscript_expression":
            self.edits.wrap(target, " $k.adding(", "")
            self.edits.span(field(target, "object").end_byte, field(target, "index").start_byte, ", (")
            self.edits.replace(target.children[-1], "))[$k.added]")

    def on_object(self, node: Node) -> None:
        keys = [text(pair.child_by_field_name("key")).strip("'\"") for pair in parts(node)]
        if self.notes_keys and any(key.isdecimal() for key in keys):
            self.edits.wrap(node, " $k.literal(", f", {json.dumps(keys)})")

    def on_expression_statement(self, node: Node) -> None:
        expression = parts(node)[0]
        if text(expression)[1:-1] == "use strict":
            self.edits.wrap(expression, "0, ", "")
        elif self.use == Use.FOR_ITS_VALUE and self.is_global(node):
            self.edits.wrap(expression, " $k.last = (", ")")

    def on_throw_statement(self, node: Node) -> None:
        self.edits.wrap(parts(node)[0], " $k.thrown((", f"), {json.dumps(self.name)}, {node.start_point.row + 1})")

    def on_binary_expression(self, node: Node) -> None:
        operator = field(node, "operator")
        if operator.type not in ("==", "!="):
            return
        if field(node, "left").type not in _PRIMITIVES and field(node, "right").type not in _PRIMITIVES:
            self.edits.wrap(node, " $k.equal(" if operator.type == "==" else " !$k.equal(", ")")
            self.edits.replace(operator, ",")

    def on_call_expression(self, node: Node) -> None:
        function = field(node, "function")
        name = function.child_by_field_name("property")
        if name and text(name) == "replace" and len(parts(field(node, "arguments"))) == 3:
            self.edits.replace(name, "$replace")
        elif name and text(name) in ("match", "search") and not text(field(node, "arguments")).startswith("(/"):
            self.edits.replace(name, f"${text(name)}")
        elif name and text(name) == "toFixed" and not re.fullmatch(r"\(\s*\d*\s*\)", text(field(node, "arguments"))):
            self.edits.replace(name, "$toFixed")
        elif _is_regex(function) or text(function) in self.regex_names:
            self.edits.wrap(function, " $k.callable(", ")")
        elif text(function) == "eval" and (arguments := parts(field(node, "arguments"))):
            self.edits.wrap(arguments[0], " $k.evaluated(", ")")

    def on_identifier(self, node: Node) -> None:
        if text(node) == "RegExp" and node.parent and node.parent.type in ("new_expression", "call_expression"):
            self.edits.replace(node, "$k.regex")

    def on_regex(self, node: Node) -> None:
        pattern = text(field(node, "pattern"))
        if _OF_WORDS.search(pattern):
            flags = text(node.child_by_field_name("flags"))
            self.edits.replace(node, f' $k.regex({json.dumps(pattern)}, "{flags}")')

    def on_jsx_element(self, node: Node) -> None:
        """An XML literal becomes a sum of its text and the expressions in it."""
        if node.parent and node.parent.type == "jsx_element":
            return
        inside = walk(node, lambda each: each.type != "jsx_expression")
        holes = [each for each in inside if each.type == "jsx_expression"]
        position = node.start_byte
        before = " $k.XML("
        for hole in holes:
            helper = "xmlAttribute" if hole.parent and hole.parent.type == "jsx_attribute" else "xmlContent"
            literal = self.literal(position, hole.start_byte)
            self.edits.span(position, hole.start_byte + 1, f"{before}{literal} + $k.{helper}(")
            position = hole.end_byte - 1
            before = ") + "
        self.edits.span(position, node.end_byte, f"{before}{self.literal(position, node.end_byte)})")

    on_jsx_self_closing_element = on_jsx_element

    def literal(self, start: int, end: int) -> str:
        return json.dumps(self.source[start:end].decode().removeprefix("}").replace("<>", "").replace("</>", ""))
