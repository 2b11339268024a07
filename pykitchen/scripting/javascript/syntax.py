"""Parses Rhino's JavaScript. Its own syntax is first spelled, token by token, in a form that today's grammar has."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from pykitchen.scripting.trees import Edits, text, walk

_LANGUAGE = Language(tree_sitter_javascript.language())
_WHOLE_TOKENS = ("string", "regex", "comment", "number", "jsx_text")
_RESERVED = ("class", "enum", "export", "extends", "import", "super")
_MAY_NEED_RESPELLING = re.compile(rf"@|\b(?:{'|'.join(_RESERVED)})\b")
_NAME = re.compile(r"[^\W\d][\w$]*|\$[\w$]*")
_UNSEEN = re.compile("|".join("\xad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufeff").encode())
"""Characters that come with text pasted from web pages. Rhino skips them."""
_XML_LITERAL = re.compile(rb"(?:[=(,]|\breturn)\s*<([\w:.-]+)[\s>].*?</\1\s*>", re.DOTALL)
_XML_PART = re.compile(
    rb"(?P<comment><!--.*?-->)|<!\[CDATA\[(?P<data>.+?)\]\]>|<[^<>]*>|\{[^{}]*\}|(?P<sign>>)", re.DOTALL
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse(script: str) -> tuple[bytes, Node]:
    """The respelled text and its tree. In it `for each` is `for await`; `runtime/xml.js` explains E4X's operators."""
    source = re.sub(r"\r\n?", "\n", script).encode(errors="replace")
    root = Parser(_LANGUAGE).parse(source).root_node
    if unseen := [found.span() for found in _UNSEEN.finditer(source) if not _is_quoted(root, *found.span())]:
        edits = Edits(source)
        for span in unseen:
            edits.span(*span, "")
        source = edits.applied()
        root = Parser(_LANGUAGE).parse(source).root_node
    if root.has_error and _XML_LITERAL.search(source):
        source = _with_plain_xml(source, root)
        root = Parser(_LANGUAGE).parse(source).root_node
    if root.has_error or _MAY_NEED_RESPELLING.search(script):
        source = _Respelling(source, root).result()
        root = Parser(_LANGUAGE).parse(source).root_node
    return source, root


def _is_quoted(root: Node, start: int, end: int) -> bool:
    node = root.descendant_for_byte_range(start, end)
    return node is not None and node.type in ("string_fragment", "regex_pattern")


def _with_plain_xml(source: bytes, root: Node) -> bytes:
    """The grammar knows XML literals without comments, CDATA sections and a bare `>`."""
    edits = Edits(source)
    for literal in _XML_LITERAL.finditer(source):
        if _is_quoted(root, literal.start(), literal.start() + 1):
            continue
        for part in _XML_PART.finditer(source, *literal.span()):
            if part["comment"]:
                edits.span(*part.span(), "")
            elif (content := part["data"] or part["sign"]) is not None:
                edits.span(*part.span(), re.sub(r"[<>&{}\n]", lambda sign: f"&#{ord(sign[0])};", content.decode()))
    return edits.applied()


def _tokens(root: Node) -> Iterator[Node]:
    for node in walk(root, lambda node: node.type not in _WHOLE_TOKENS):
        is_token = node.type in _WHOLE_TOKENS or not node.children
        if is_token and node.type != "comment" and node.end_byte > node.start_byte:
            yield node


class _Respelling:
    def __init__(self, source: bytes, root: Node) -> None:
        self.edits = Edits(source)
        self.tokens = list(_tokens(root))
        self.words = [text(token) for token in self.tokens] + [""] * 6
        self.closer: dict[int, int] = {}
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(at)
            elif opened and word == _CLOSERS[self.words[opened[-1]]]:
                self.closer[opened.pop()] = at

    def result(self) -> bytes:
        at = 0
        while at < len(self.tokens):
            at += self.respell(at) or 1
        return self.edits.applied()

    def put(self, first: int, count: int, replacement: str) -> int:
        self.edits.span(self.tokens[first].start_byte, self.tokens[first + count - 1].end_byte, replacement)
        return count

    def respell(self, at: int) -> int | None:
        """Returns how many tokens it has replaced."""
        match self.words[at : at + 6]:
            case ["for", "each", "(", *_]:
                return self.put(at, 2, "for await")
            case ["catch", "(", name, "if", *_]:
                self.conditional_catch(at, name)
            case ["default", "xml", "namespace", "=", *_]:
                return self.put(at, 3, "$k.XML.$default")
            case [".", "(", *_] if at + 1 in self.closer:
                self.edits.wrap(self.tokens[self.closer[at + 1]], "); }", "")
                return self.put(at, 2, ".$where(function () { with (this) return (")
            case ["." | "@", *_]:
                return self.xml_step(at)
            case [word, *_] if word in _RESERVED and self.tokens[at].type != "property_identifier":
                return self.put(at, 1, f"${word}")
        return None

    def conditional_catch(self, at: int, name: str) -> None:
        """`catch (e if C) {A} catch (f) {B}` becomes `catch (e) { if (C) {A} else try { throw e } catch (f) {B} }`."""
        ends = []
        clause = at
        while self.words[clause] == "catch" and self.closer.get(clause + 1, -2) + 1 in self.closer:
            ends.append(self.closer[self.closer[clause + 1] + 1])
            clause = ends[-1] + 1
        if ends:
            self.put(at + 3, 1, ") { if (")
            self.edits.wrap(self.tokens[ends[-1]], "", " }")
            otherwise = f"try {{ throw {name} }}" if len(ends) > 1 else f"throw {name}"
            self.edits.wrap(self.tokens[ends[0]], "", f" else {otherwise}")

    def xml_step(self, start: int) -> int | None:
        dotted = self.words[start] == "."
        at = start + 1 if dotted else start
        key = ""
        for sign, spelling in ((".", "$in$"), ("@", "$at$")):
            if self.words[at] == sign:
                at += 1
                key += spelling
        first, second, third, fourth = self.words[at : at + 4]
        if (second, third) == (":", ":") and dotted:
            namespace = '"*"' if first == "*" else first
            return self.put(start, at + 4 - start, f'["{key}{{" + {namespace} + "}}{fourth}"]')
        if first == "[" and key and dotted:
            return self.put(start, at + 1 - start, f'["{key}" + ')
        if first == "*" or (key and _NAME.fullmatch(first)):
            name = key + ("$any" if first == "*" else first)
            return self.put(start, at + 1 - start, f".{name}" if dotted else name)
        return None
