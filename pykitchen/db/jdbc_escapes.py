"""Translates the escapes that JDBC drivers take in users' SQL, such as `{d '2024-02-29'}` and `{call p(?)}`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pykitchen.db.sql_text import Syntax

_OPENING = r"""(?ix) \s* (?: (fn|oj|call|\?\s*=\s*call) \b | (d|t|ts|escape) (?=\s*') )"""
_CALL = r"(?s)\s*([^(]+?)\s*(?:\((.*)\)\s*)?"
"""A name, and perhaps arguments."""

STANDARD_FORMS = {"d": "DATE {}", "t": "TIME {}", "ts": "TIMESTAMP {}", "escape": "ESCAPE {}", "oj": "{}", "fn": "{}"}


class Escapes(NamedTuple):
    """What a driver makes of them. One that is not listed is left for the server."""

    forms: Mapping[str, str] = {}
    """By key word. `{}` is what follows that."""
    calls: Mapping[str, str] = {}
    """For `call` and `?=call`, with `{name}` and `{arguments}`."""
    functions: Mapping[str, str] = {}
    """By signature in lower case, such as `left(_,_)` or `convert(_,date)`. The arguments are numbered from 0."""
    operators: Mapping[str, str] = {}
    """The functions whose arguments, however many, are joined by an operator."""

    def translated(self, sql: str, syntax: Syntax) -> str:
        if "{" not in sql:
            return sql
        levels = [""]  # the text so far: outside all braces, and inside each open one
        for kind, text in syntax.pieces(sql):
            for token in re.split("([{}])", text) if kind == "code" else [text]:
                if token == "{":
                    levels.append("")
                elif token == "}" and len(levels) > 1:
                    inside = levels.pop()
                    levels[-1] += self._escape(inside, syntax)
                else:
                    levels[-1] += token
        return "{".join(levels)

    def _escape(self, inside: str, syntax: Syntax) -> str:
        if opening := re.match(_OPENING, inside):
            word = "".join(opening[0].lower().split())
            rest = inside[opening.end() :].lstrip()
            call = re.fullmatch(_CALL, rest)
            if call and word in self.calls:
                return self.calls[word].format(name=call[1], arguments=call[2] or "")
            if call and word == "fn" and (native := self._function(call[1].lower(), call[2] or "", syntax)):
                return native
            if word in self.forms:
                return self.forms[word].format(rest)
        return "{" + inside + "}"

    def _function(self, name: str, listed: str, syntax: Syntax) -> str | None:
        arguments = _arguments(listed, syntax)
        if name in self.operators:
            return f"({self.operators[name].join(arguments)})"
        for signature in _signatures(arguments):
            if form := self.functions.get(f"{name}({signature})"):
                return form.format(*arguments)
        return None


def _arguments(listed: str, syntax: Syntax) -> list[str]:
    arguments: list[str] = []
    depth = 0
    for part in syntax.split(listed, ",") if listed.strip() else ():
        if depth:
            arguments[-1] += "," + part
        else:
            arguments.append(part)
        code = syntax.code(part)
        depth += code.count("(") + code.count("[") - code.count(")") - code.count("]")
    return arguments


def _signatures(arguments: Sequence[str]) -> list[str]:
    """First with each argument as a key word, such as `SQL_TSI_DAY` or `SQL_DATE`, and then with none."""
    blanks = ["_"] * len(arguments)
    found = []
    for place, argument in enumerate(arguments):
        word = argument.strip().lower().removeprefix("sql_").removeprefix("tsi_")
        found.append(",".join([*blanks[:place], word, *blanks[place + 1 :]]))
    return [*found, ",".join(blanks)]
