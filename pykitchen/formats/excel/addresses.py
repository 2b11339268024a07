"""Cell addresses such as `B3`. Rows and columns count from 0."""

import re
from typing import NamedTuple

from pykitchen.core.errors import KettleError

_ADDRESS = re.compile(r"(?:(?P<sheet>.+)!)?\$?(?P<column>[A-Za-z]{1,3})\$?(?P<row>[1-9]\d*)")


class Address(NamedTuple):
    row: int
    column: int
    sheet: str = ""

    @classmethod
    def of(cls, text: str) -> "Address":
        found = _ADDRESS.fullmatch(text.strip())
        if not found:
            raise KettleError(f"[{text}] is not the address of a cell, such as B3")
        column = 0
        for letter in found["column"].upper():
            column = column * 26 + ord(letter) - ord("A") + 1
        return cls(int(found["row"]) - 1, column - 1, unquoted(found["sheet"] or ""))

    def __str__(self) -> str:
        return f"{letters(self.column)}{self.row + 1}"


def letters(column: int) -> str:
    leading = letters(column // 26 - 1) if column >= 26 else ""
    return leading + chr(ord("A") + column % 26)


def unquoted(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
