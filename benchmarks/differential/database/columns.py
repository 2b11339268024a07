"""The kinds of column, each with the type of the field that is stored in it and the values that it gets."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple


class Kind(NamedTuple):
    field_type: str
    postgresql: str | None
    mysql: str | None
    plain: Callable[[int], str]
    """The nth of the values that it keeps as they are."""
    awkward: tuple[str, ...] = ()
    """It takes these, but may round or pad them, or match them with others."""
    bad: tuple[str, ...] = ()

    def sql(self, dialect):
        return self.postgresql if dialect == "POSTGRESQL" else self.mysql


def _code(number):
    return f"k{number}"


def _quarters(number):
    return str(number / 4)


def _day(number):
    return f"{datetime(2021, 3, 20) + timedelta(days=number)}.000"


def _moment(number):
    return f"{datetime(2021, 3, 20, 9, 30, 15) + timedelta(days=number)}.000"


_TEXTS = ("K1", "k1 ", " k1", "k2  ", "é", "e", "É", "中", "O'N", "a\\b", '"{,}', "%_", "?", "", " ", "NULL")
_TOO_LONG = ("far too long a text",)
_FRACTIONS = ("0.254", "0.255", "-0.004", "0.1", "1234.5678")
_TIMES = ("2021-03-21 10:30:00.000", "2021-03-28 03:00:00.000", "1971-01-01 00:00:00.000")
_MILLISECONDS = (*_TIMES, "2021-03-21 09:30:15.400", "2021-03-21 23:59:59.999")

INTEGER = Kind("Integer", "int", "int", str, ("0", "-1", "2147483647"), ("2147483648",))
TEXT = Kind("String", "varchar(8)", "varchar(8)", _code, _TEXTS, _TOO_LONG)
MOMENT = Kind("Date", "timestamp", "datetime", _moment, _TIMES)

KEYS = [
    *[INTEGER, TEXT] * 4,
    MOMENT,
    Kind("Integer", "smallint", "smallint unsigned", str, ("0", "32767"), ("70000", "-40000")),
    Kind("Integer", "bigint", "bigint", str, ("0", "-1", "9007199254740993", "9007199254740992")),
    Kind("Integer", "numeric(9)", "decimal(9)", str, ("0", "-1"), ("1000000000",)),
    Kind("String", "char(6)", "char(6)", _code, _TEXTS, _TOO_LONG),
    Kind("String", None, "varchar(8) collate utf8mb4_bin", _code, _TEXTS, _TOO_LONG),
    Kind("String", None, "varchar(8) character set latin1", _code, ("K1", "k1 ", "é", "e"), ("中", *_TOO_LONG)),
    Kind("String", None, "int", str, ("01", " 2", "3.0"), ("x", "1x")),
    Kind("Number", "numeric(8,2)", "decimal(8,2)", _quarters, _FRACTIONS, ("1000000",)),
    Kind("Number", "int", "int", str, ("1.5", "2.5", "-0.4"), ("3000000000",)),
    Kind("BigNumber", "numeric(24,4)", "decimal(24,4)", _quarters, ("1.50", "0.00005", "12345678901234567890.1")),
    Kind("Date", "date", "date", _day, _TIMES),
]
VALUES = [
    *KEYS,
    Kind("String", "varchar(40)", "text", _code, (*_TEXTS, "two\nlines", "x\ty", "\\N")),
    Kind("String", None, "enum('k0','k1','k2')", lambda number: _code(number % 3), ("K1", "k1 "), ("k9",)),
    Kind("Integer", "varchar(8)", "varchar(8)", str, ("0", "-1"), ("123456789",)),
    Kind("Integer", "double precision", "double", str, ("0", "-1")),
    Kind("Number", "double precision", "double", _quarters, (*_FRACTIONS, "100000000000000000000")),
    Kind("Number", "real", "float", _quarters, _FRACTIONS),
    Kind("BigNumber", "numeric", None, _quarters, ("1.50", "1.5", "0.000001")),
    Kind("Date", "timestamptz", "timestamp null", _moment, _TIMES),
    # Connector/J 5 takes MariaDB for MySQL 5.5, and sends it no fractions of a second.
    Kind("Date", "timestamp(0)", None, _moment, _MILLISECONDS),
    Kind("Date", "timestamp(3)", None, _moment, _MILLISECONDS),
    Kind("Boolean", "boolean", "boolean", lambda number: str(number % 2)),
]


class Column(NamedTuple):
    name: str
    kind: Kind
    spread: int
    """How many plain values it draws on."""
    required: bool = False
    forbidden: str | None = None
    """A plain value that a constraint or a trigger may refuse."""

    def plain(self, flow):
        return self.kind.plain(flow.randrange(self.spread))

    def value(self, flow, awkward, bad):
        """`awkward` and `bad` are the chances of such values."""
        refused = list(self.kind.bad)
        if self.forbidden:
            refused.append(self.forbidden)
        if self.required:
            refused.append(None)
        if refused and flow.maybe(bad):
            return flow.choice(refused)
        if flow.maybe(awkward):
            return flow.choice([*self.kind.awkward, self.plain(flow) if self.required else None])
        return self.plain(flow)
