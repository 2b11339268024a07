"""Finds the `;` and `?` of users' SQL that stand outside its literals and comments."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from pykitchen.db.errors import DatabaseError

Kind = Literal["code", "string", "name", "comment"]

_LEADING_WORD = re.compile(r"\s*(\w+)")


class Piece(NamedTuple):
    kind: Kind
    text: str


@dataclass(frozen=True)
class Syntax:
    """How a database's SQL spells literals and comments."""

    backslash_escapes: bool = False
    """In every string; PostgreSQL has them in `E'...'` only."""
    dollar_quotes: bool = False
    hash_comments: bool = False
    bracket_names: bool = False
    q_quotes: bool = False
    """Oracle's `q'[it's]'`."""

    @functools.cached_property
    def _pattern(self) -> re.Pattern[str]:
        def quoted(quote: str, escapes: bool) -> str:
            inside = rf"[^{quote}\\]++|\\.?" if escapes else rf"[^{quote}]++"
            return rf"{quote}(?:{inside}|{quote}{quote})*+(?:{quote}|\Z)"

        strings = [quoted("'", self.backslash_escapes)]
        names = [quoted('"', self.backslash_escapes), quoted("`", False)]
        comments = [r"/\*.*?(?:\*/|\Z)", r"(?:--(?=\s|\Z)|#)[^\n]*" if self.hash_comments else r"--[^\n]*"]
        if self.dollar_quotes:
            strings += [
                r"(?<![\w$])[eE]" + quoted("'", True),
                r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?:(?P=tag)|\Z)",
            ]
        if self.q_quotes:
            strings.append(r"(?<!\w)[nN]?[qQ]'(?:\[.*?\]|\(.*?\)|\{.*?\}|<.*?>|(?P<sign>\S).*?(?P=sign))'")
        if self.bracket_names:
            names.append(r"\[[^\]]*(?:\]|\Z)")
        kinds = {"string": strings, "name": names, "comment": comments}
        return re.compile("|".join(f"(?P<{kind}>{'|'.join(forms)})" for kind, forms in kinds.items()), re.DOTALL)

    def pieces(self, sql: str) -> Iterator[Piece]:
        position = 0
        for found in self._pattern.finditer(sql):
            yield Piece("code", sql[position : found.start()])
            yield Piece(cast(Kind, found.lastgroup), found[0])
            position = found.end()
        yield Piece("code", sql[position:])

    def split(self, sql: str, sign: str) -> list[str]:
        parts = [[""]]
        for kind, text in self.pieces(sql):
            first, *rest = text.split(sign) if kind == "code" else [text]
            parts[-1].append(first)
            parts += [[part] for part in rest]
        return ["".join(part) for part in parts]

    def statements(self, script: str) -> list[str]:
        """The statements of a script, without those that hold only comments."""
        if not script:
            return []
        parts = self.split(script, ";") if ";" in script else [script]
        return [statement.strip() for statement in parts if self.first_word(statement)]

    def code(self, sql: str) -> str:
        """The SQL in upper case, without its comments and with `Q` for all that is in quotes."""
        spelled = {"comment": " ", "string": " Q ", "name": " Q "}
        return "".join(spelled.get(kind, text) for kind, text in self.pieces(sql)).upper()

    def first_word(self, sql: str) -> str:
        """In upper case; empty if there are only comments. MySQL runs those that start with `/*!`."""
        if plain := _LEADING_WORD.match(sql):
            return plain[1].upper()
        for kind, text in self.pieces(sql):
            if (kind != "comment" or text.startswith("/*!")) and (word := re.search(r"\w+|[^\s(]", text)):
                return word[0].upper()
        return ""


@functools.lru_cache(maxsize=256)
def around_markers(syntax: Syntax, sql: str) -> list[str]:
    """The text between the `?` markers."""
    return syntax.split(sql, "?")


def filled(syntax: Syntax, sql: str, literals: Sequence[str]) -> str:
    """The statement with a literal for each `?`."""
    first, *rest = around_markers(syntax, sql) if "?" in sql else [sql]
    if len(rest) != len(literals):
        raise DatabaseError(f"The SQL has {len(rest)} ? marker(s), but {len(literals)} value(s) are given for them")
    return first + "".join([literal + text for literal, text in zip(literals, rest, strict=True)])
