"""What users' SQL would do twice if it ran twice, by its words. What a trigger or function does cannot be seen."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from pykitchen.db.sql_reach import NAME
from pykitchen.db.sql_text import Syntax

_FLAGS = re.IGNORECASE | re.DOTALL
_EMPTIES = re.compile(
    rf"(?:truncate(?:\s+table)?|drop\s+table(?:\s+if\s+exists)?|create\s+temp\w*\s+table)\s+{NAME}"
    rf"|delete\s+(?:from\s+)?{NAME}$",
    _FLAGS,
)
_DEFINES = re.compile(r"(?:create|alter|grant|revoke)\b", _FLAGS)
_INSERT = (
    r"\binsert(?:\s+(?:\w+_priority|delayed|all|or\s+(?:abort|fail|rollback)))?\s+"
    r"(?:into\s+(?:table\s+)?|(?!(?:ignore|or|overwrite)\b))"
)
_ADDS = re.compile(rf"(?:{_INSERT}|^load\s.*?\binto\s+table\s+|^copy\s+(?!.*\bto\s))" + NAME, _FLAGS)
_BY_KEY = re.compile(r"^merge\b|\bon\s+conflict\b|\bon\s+duplicate\s+key\b|\bnot\s+exists\b", _FLAGS)
_TARGET = re.compile(rf"\b(?:update|into)\s+{NAME}", _FLAGS)
_ASSIGNMENTS = re.compile(r"\b(?:set|key\s+update)\s(.*?)(?:\bwhere\b|\bfrom\b|$)", _FLAGS)
_FROM_ITSELF = re.compile(r"\b(\w+)\W?\s*(?:[-+*/]=|=(?=[^=]*[-+*/|])[^=]*?\b\1\b)", _FLAGS)
"""As in `n = n + 1`."""
_CALLS = re.compile(rf"(?:\{{\s*|begin\s+)?(?:call|exec|execute)\s+{NAME}", _FLAGS)
_BLOCK = re.compile(r"(?:do|declare|begin(?!$|\s+(?:tran|work|immediate|deferred|exclusive|isolation)))\b", _FLAGS)


class Repetition(NamedTuple):
    doubled: tuple[str, ...]
    """Tables that get more rows, or whose values are worked out from themselves."""
    programs: tuple[str, ...]
    """Procedures and blocks, which may do either."""
    emptied: tuple[str, ...]
    """Tables that it empties first. These are `plain` names."""


def _of_statements(statements: Iterable[str]) -> Repetition:
    doubled = []
    programs = []
    emptied = []
    for statement in statements:
        if found := _EMPTIES.match(statement):
            emptied.append(plain(found[1] or found[2]))
        elif tables := _doubled(statement):
            doubled += [table for table in tables if plain(table) not in emptied]
        elif found := _CALLS.match(statement):
            programs.append(found[1])
        elif found := _BLOCK.match(statement):
            programs.append(f"{found[0].upper()} ...")
    return Repetition(tuple(doubled), tuple(programs), tuple(emptied))


@functools.lru_cache(maxsize=64)
def of_script(script: str) -> Repetition:
    """Comments and the insides of strings are left out."""
    blanks = {"comment": " ", "string": "''"}
    code = "".join(blanks.get(piece.kind, piece.text) for piece in Syntax(dollar_quotes=True).pieces(script))
    return _of_statements(statement.strip() for statement in code.split(";"))


def plain(table: str) -> str:
    """Without quotes, in lower case."""
    return re.sub(r'["`\[\]]', "", table).lower()


def _doubled(statement: str) -> list[str]:
    if _DEFINES.match(statement):
        return []
    if not _BY_KEY.search(statement) and (tables := _ADDS.findall(statement)):
        return tables
    target = _TARGET.search(statement)
    if target and any(map(_FROM_ITSELF.search, _ASSIGNMENTS.findall(statement))):
        return [target[1]]
    return []
