"""Queries in MySQL's binary protocol, the only one in which a FLOAT comes with more than six digits.

The JDBC drivers use it for prepared statements under `useCursorFetch` or `useServerPrepStmts`. PyMySQL lacks it.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pymysql.constants import COMMAND, FIELD_TYPE, FLAG

from pykitchen.core import system
from pykitchen.db.mysql.driver import ask, read_columns, read_packets, send
from pykitchen.db.mysql.values import is_binary
from pykitchen.model.connection import Connection

_NUMBERS = {
    FIELD_TYPE.TINY: "b",
    FIELD_TYPE.SHORT: "h",
    FIELD_TYPE.YEAR: "h",
    FIELD_TYPE.INT24: "i",
    FIELD_TYPE.LONG: "i",
    FIELD_TYPE.LONGLONG: "q",
    FIELD_TYPE.FLOAT: "f",
    FIELD_TYPE.DOUBLE: "d",
}
_MOMENT = struct.Struct("<HBBBBBI")
_TIME = struct.Struct("<?IBBBI")
_UNUSED_NULL_BITS = 2
_TYPES_FOLLOW = b"\1"
_BLOB = struct.pack("<H", FIELD_TYPE.LONG_BLOB)
_LENGTH_FOLLOWS = 0xFE


@system.remembered
def is_used(connection: Connection, with_parameters: bool) -> bool:
    """Without parameters, Kettle streams the result as text, unless the connection says otherwise."""
    cursors = connection.switch("useCursorFetch") and connection.type != "MARIADB"
    if with_parameters:
        return cursors or connection.switch("useServerPrepStmts")
    return (
        cursors
        and bool(connection.option("defaultFetchSize").strip("0"))
        and not connection.flag("STREAM_RESULTS", True)
    )


def gives_floats(driver: Any, sql: str) -> bool:
    return any(column.type_code == FIELD_TYPE.FLOAT for column in announced_columns(driver, sql))


def announced_columns(driver: Any, sql: str) -> Sequence[Any]:
    """The query is not run. A UNION may announce longer texts than its result has."""
    with _prepared(driver, sql) as (_, columns):
        return columns


@contextmanager
def result(driver: Any, sql: str) -> Iterator[tuple[Sequence[Any], Iterator[list[Any]]]]:
    """The columns and the rows of a query without markers. Cells are as in the text protocol: text, or bytes."""
    with _prepared(driver, sql) as (number, _):
        answer = ask(driver, COMMAND.COM_STMT_EXECUTE, struct.pack("<IBI", number, 0, 1))
        columns = read_columns(driver, answer.read_length_encoded_integer())
        packets = read_packets(driver) if columns else iter(())
        readers = list(map(_reader, columns))
        try:
            yield columns, (_row(packet, readers) for packet in packets)
        finally:
            for _ in packets if driver.open else ():  # a result can only be read to its end
                pass


def execute(driver: Any, sql: str, blobs: Sequence[bytes | None]) -> None:
    """Run a statement that gives no rows, and has a marker for each of the BLOBs."""
    nulls = sum(1 << place for place, blob in enumerate(blobs) if blob is None)
    pieces = [nulls.to_bytes((len(blobs) + 7) // 8, "little"), _TYPES_FOLLOW, _BLOB * len(blobs)]
    for blob in blobs:
        if blob is not None:
            pieces += [struct.pack("<BQ", _LENGTH_FOLLOWS, len(blob)), blob]
    with _prepared(driver, sql) as (number, _):
        ask(driver, COMMAND.COM_STMT_EXECUTE, b"".join([struct.pack("<IBI", number, 0, 1), *pieces]))


@contextmanager
def _prepared(driver: Any, sql: str) -> Iterator[tuple[int, Sequence[Any]]]:
    number, column_count, marker_count = ask(driver, COMMAND.COM_STMT_PREPARE, sql).read_struct("<xIHH")
    read_columns(driver, marker_count)
    try:
        yield number, read_columns(driver, column_count)
    finally:
        if driver.open:
            send(driver, COMMAND.COM_STMT_CLOSE, struct.pack("<I", number))


def _row(packet: Any, readers: Sequence[Callable[[Any], Any]]) -> list[Any]:
    packet.advance(1)
    nulls = int.from_bytes(packet.read((len(readers) + _UNUSED_NULL_BITS + 7) // 8), "little") >> _UNUSED_NULL_BITS
    return [None if nulls >> n & 1 else read(packet) for n, read in enumerate(readers)]


def _reader(column: Any) -> Callable[[Any], Any]:
    code = column.type_code
    if code in _NUMBERS:
        letter = _NUMBERS[code]
        is_unsigned = column.flags & FLAG.UNSIGNED and letter in "bhiq"
        number = struct.Struct("<" + (letter.upper() if is_unsigned else letter))
        return lambda packet: str(number.unpack(packet.read(number.size))[0])
    if code == FIELD_TYPE.DATE:
        return lambda packet: _moment(packet)[:10]
    if code in (FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP):
        return _moment
    if code == FIELD_TYPE.TIME:
        return _time
    if is_binary(column) and code not in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
        return lambda packet: packet.read_length_coded_string()
    return lambda packet: packet.read_length_coded_string().decode()


def _parts(packet: Any, layout: struct.Struct) -> tuple[Any, ...]:
    """The server leaves out the zeros at the end."""
    return layout.unpack(packet.read_length_coded_string().ljust(layout.size, b"\0"))


def _moment(packet: Any) -> str:
    return "{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:06}".format(*_parts(packet, _MOMENT))


def _time(packet: Any) -> str:
    negative, days, hours, minutes, seconds, micros = _parts(packet, _TIME)
    sign = "-" if negative else ""
    return f"{sign}{days * 24 + hours:02}:{minutes:02}:{seconds:02}.{micros:06}".removesuffix(".000000")
