"""What PyMySQL's public interface lacks: other commands, a file sent only when named, and quick reading of rows.

No other module uses a private name of PyMySQL, or asyncmy.
"""

import socket
import struct
import sys
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import pymysql
from pymysql.constants import CLIENT, COMMAND, CR
from pymysql.protocol import FieldDescriptorPacket

from pykitchen.db.session import FETCH_ROWS
from pykitchen.values import sizes

FEW_ROWS = 500
"""Up to this many, PyMySQL is done before the compiled parser is imported."""

_RESET_CONNECTION = 0x1F
_BUFFER_BYTES = 1 << 18
_BYTES = 0
_UTF8 = 1
_NO_DECODERS: Any = pymysql.converters.encoders


class Loaded(NamedTuple):
    rows: int
    warnings: int


def connect(arguments: dict[str, Any], insist_on_tls: bool) -> Any:
    """A connection whose values arrive as text or bytes."""
    driver: Any = pymysql.connect(**arguments, conv=_NO_DECODERS, defer_connect=True)
    driver._ssl_required = insist_on_tls
    driver.client_flag &= ~CLIENT.SSL  # it is set again if the server offers TLS; otherwise MySQL refuses the login
    wait = driver._read_timeout
    driver._read_timeout = driver.connect_timeout  # or a silent server is awaited for ever
    driver.connect()
    driver._read_timeout = wait
    driver._sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_KEEPIDLE"):  # or a vanished server is only noticed after two hours
        driver._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)
    driver._rfile.close()
    driver._rfile = driver._sock.makefile("rb", _BUFFER_BYTES)
    return driver


def file_number(driver: Any) -> int:
    """Of its socket."""
    return int(driver._sock.fileno())


def send(driver: Any, command: int, argument: str | bytes) -> None:
    """For a command that has no answer."""
    driver._execute_command(command, argument)


def ask(driver: Any, command: int, argument: str | bytes) -> Any:
    """Gives the first packet of the answer."""
    send(driver, command, argument)
    return driver._read_packet()


def answers(driver: Any, statements: Sequence[str]) -> Iterator[int | Exception]:
    """Send short statements that give no rows, without waiting between them. Gives each one's insert id or error."""
    first, *rest = (statement.encode(driver.encoding) for statement in statements)
    send(driver, COMMAND.COM_QUERY, first)
    driver._write_bytes(b"".join(struct.pack("<IB", len(sql) + 1, COMMAND.COM_QUERY) + sql for sql in rest))
    for _ in statements:
        driver._next_seq_id = 1
        try:
            yield driver._read_ok_packet().insert_id
        except pymysql.Error as error:
            yield error


def drop(driver: Any) -> None:
    """Close the connection without a word, while answers are outstanding."""
    driver._force_close()


def read_columns(driver: Any, count: int) -> list[Any]:
    columns = [driver._read_packet(FieldDescriptorPacket) for _ in range(count)]
    if columns:
        driver._read_packet()  # their end
    return columns


def read_packets(driver: Any) -> Iterator[Any]:
    """Up to the end of a result's columns, or of its rows."""
    while not (packet := driver._read_packet()).is_eof_packet():
        yield packet


def bare_rows(driver: Any, sql: str, width: int) -> list[list[bytes | None]]:
    """The first cells of a query's rows, without the time that PyMySQL spends on its columns' descriptions."""
    count = ask(driver, COMMAND.COM_QUERY, sql).read_length_encoded_integer()
    for _ in range(count + 1):
        driver._read_packet()
    return [[packet.read_length_coded_string() for _ in range(width)] for packet in read_packets(driver)]


def last_columns(driver: Any) -> Sequence[Any]:
    """The server's description of the result that was read last. It has more than a cursor's `description`."""
    result = driver._result
    return result.fields if result.field_count else ()


def has_unread_rows(cursor: Any) -> bool:
    return bool(cursor._result.unbuffered_active)


def reset(driver: Any) -> None:
    send(driver, _RESET_CONNECTION, b"")
    driver._read_ok_packet()


def abandon(driver: Any, cursor: Any) -> None:
    """Close the connection in the middle of a result, where PyMySQL would read it to its end."""
    cursor._result.unbuffered_active = False
    cursor.connection = None
    driver._force_close()


def load(driver: Any, sql: str, content: BinaryIO) -> Loaded:
    """Run LOAD DATA LOCAL. The server gets `content`, whichever file it asks for."""
    ask(driver, COMMAND.COM_QUERY, sql)
    try:
        while chunk := content.read(1 << 16):
            driver.write_packet(chunk)
    except BaseException:
        driver._force_close()  # or the server would keep half a file
        raise
    driver.write_packet(b"")
    answer = driver._read_ok_packet()
    return Loaded(answer.affected_rows, answer.warning_count)


def rows(driver: Any, cursor: Any, decode: bool) -> Iterator[list[Any]]:
    """The rows of an unbuffered cursor, in at least one part. Unless `decode`, text stays bytes.

    asyncmy's compiled parser takes the whole rows that lie in the socket's buffer. All else, such as a row that is
    cut off, an error and the end of the result, is left to PyMySQL.
    """
    if not decode:
        cursor._result.converters = [(None, None)] * len(cursor.description)
    found = next(sizes.gathered(cursor.fetchmany, 1 if "asyncmy.protocol" in sys.modules else FEW_ROWS))
    if has_unread_rows(cursor):
        from asyncmy.protocol import parse_rows_from_buffer

        forms = tuple((_UTF8 if encoding else _BYTES, encoding, None) for encoding, _ in cursor._result.converters)
        size = sizes.weight(found)
        while True:
            try:
                waiting = bytearray(driver._rfile.peek())
            except OSError as error:
                driver._force_close()
                raise pymysql.OperationalError(CR.CR_SERVER_LOST, f"Lost the connection ({error})") from None
            used, driver._next_seq_id = parse_rows_from_buffer(
                waiting, 0, len(waiting), forms, driver._next_seq_id, found
            )
            driver._rfile.read(used)
            if (row := cursor.fetchone()) is None:
                break
            found.append(row)
            size += used + sizes.weight([row])
            if len(found) >= FETCH_ROWS or size >= sizes.GATHERED_BYTES:
                yield found
                found = []
                size = 0
    yield found
