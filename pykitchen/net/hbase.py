"""A table behind HBase's Thrift server. Needs the extra "hbase"."""

from collections.abc import Callable, Generator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import happybase
from thriftpy2.thrift import TException

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls

T = TypeVar("T")

Cells = Mapping[bytes, tuple[bytes, int]]
"""The newest value of each `family:column`, with its timestamp."""


class Server(NamedTuple):
    host: str
    port: int = 9090
    transport: str = "buffered"
    protocol: str = "binary"

    def __str__(self) -> str:
        return f"HBase's Thrift server {self.host}:{self.port}"


class Connection:
    """After a stop it must not be used again."""

    def __init__(self, server: Server, stop: Stop) -> None:
        self._server = server
        self._stop = stop
        millis = int(calls.timeout() * 1000)
        self._connection = happybase.Connection(
            server.host, server.port, millis, False, transport=server.transport, protocol=server.protocol
        )
        self._call(self._connection.open)

    def close(self) -> None:
        self._connection.close()

    def require(self, table: str) -> None:
        """A write to a table that is not there would be tried for minutes."""
        known = {name.decode().removeprefix("default:") for name in self._call(self._connection.tables)}
        if table.removeprefix("default:") not in known:
            raise KettleError(f"{self._server} has no table [{table}]")

    def row(self, table: str, key: bytes) -> dict[bytes, bytes]:
        return self._call(lambda: dict(self._connection.table(table).row(key)))

    def scan(
        self, table: str, bounds: Sequence[bytes | None], columns: Sequence[bytes], at_once: int
    ) -> Generator[list[tuple[bytes, Cells]], None, None]:
        """The rows from the first bound up to the second, in parts. Without `columns`, they have all."""
        rows = self._connection.table(table).scan(
            *bounds, columns=columns or None, include_timestamp=True, batch_size=at_once
        )
        try:
            while part := self._call(lambda: list(islice(rows, at_once))):
                yield part
        finally:
            if not self._stop.is_set:
                self._call(rows.close)

    def put(self, table: str, rows: Sequence[tuple[bytes, Mapping[bytes, bytes]]], logged: bool) -> None:
        """Of the values that rows with one key give a column, the last wins."""
        merged: dict[bytes, dict[bytes, bytes]] = {}
        for key, cells in rows:
            merged.setdefault(key, {}).update(cells)
        batch = self._connection.table(table).batch(wal=logged)
        for key, cells in merged.items():
            batch.put(key, cells)
        self._call(batch.send)

    def delete(self, table: str, keys: Sequence[bytes]) -> None:
        def send() -> None:
            batch = self._connection.table(table).batch()
            for key in keys:
                batch.delete(key)
            batch.send()

        self._call(send)

    def _call(self, request: Callable[[], T]) -> T:
        with calls.explained(str(self._server), self._stop):
            try:
                return calls.awaited(request, self._stop)
            except TException as error:
                message = getattr(error, "message", None) or repr(error)
                reason = message.decode(errors="replace") if isinstance(message, bytes) else message
                raise KettleError(f"{self._server}: {reason.splitlines()[0]}") from None
