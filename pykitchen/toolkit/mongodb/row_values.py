"""The values of rows, in documents and in queries."""

import re
from typing import Any

from pykitchen.api import Column, Type

FIELD = re.compile(r"\?\{([^}]+)\}")
_QUOTED_OR_FIELD = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\?\{[^}]+\}""", re.DOTALL)


def as_bson(column: Column) -> list[Any]:
    from bson import DatetimeMS, Int64

    kind = column.field.type
    if kind.is_temporal:
        return [None if millis is None else DatetimeMS(millis) for millis in column.to(Type.DATE)]
    if kind == Type.INTEGER:
        return [None if number is None else Int64(number) for number in column.values]
    return (column.texts() if kind == Type.BIGNUMBER else column.nulled()).to_list()


def filled(text: str, values: dict[str, str]) -> str:
    """A value that stands inside quotes cannot leave them."""

    def escaped(field: re.Match[str]) -> str:
        return re.sub(r"""["'\\]""", r"\\\g<0>", values[field[1]])

    def fill(found: re.Match[str]) -> str:
        if field := FIELD.fullmatch(found[0]):
            return values[field[1]]
        return FIELD.sub(escaped, found[0])

    return _QUOTED_OR_FIELD.sub(fill, text) if values else text
