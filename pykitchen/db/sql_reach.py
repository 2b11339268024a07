"""What users' SQL seems to touch, by its words. What a view, trigger or function does cannot be seen."""

import functools
import re

from pykitchen.db.sql_text import Syntax

_WRITING = re.compile(
    r"\b(insert|update|delete|merge|into|create|drop|alter|truncate|call|exec|execute|nextval|setval|next\s+value)\b",
    re.IGNORECASE,
)
NAME = r"""((?:[\w${}]+|"[^"]+"|`[^`]+`|\[[^\]]+\])(?:\.(?:[\w${}]+|"[^"]+"|`[^`]+`|\[[^\]]+\]))*)"""
_TABLE = (
    rf"--.*|'[^']*'|\b(?:(insert\s+into|merge\s+into|update|delete\s+from|(?:truncate|create|drop|alter)\s+table"
    rf"(?:\s+if(?:\s+not)?\s+exists)?)|from|join)\s+{NAME}"
)


@functools.lru_cache(maxsize=64)
def may_write(sql: str) -> bool:
    if not _WRITING.search(sql):
        return False
    readings = (Syntax(), Syntax(backslash_escapes=True, hash_comments=True), Syntax(dollar_quotes=True))
    pieces = (piece for syntax in readings for piece in syntax.pieces(sql))
    return any(_WRITING.search(piece.text) for piece in pieces if piece.kind == "code")


def tables(sql: str) -> tuple[set[str], set[str]]:
    """Those that it reads, and those that it writes."""
    found = re.findall(_TABLE, sql, re.IGNORECASE)
    read = {name for writes, name in found if name and not writes}
    written = {name for writes, name in found if writes}
    return read, written
