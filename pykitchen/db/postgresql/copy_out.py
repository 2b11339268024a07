"""The output of a COPY, in chunks of whole lines."""

import io
import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import psycopg2.extensions

from pykitchen.core.threads import Task
from pykitchen.db.postgresql.cancel import cancel_statement
from pykitchen.db.session import Session

CHUNK_BYTES = 2 << 20
TURN_SECONDS = 0.04


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """At least one chunk."""
    rest = b""
    any_rows = False
    for chunk in chunks:
        content = rest + chunk
        end = content.rfind(b"\n") + 1
        rest = content[end:]
        if end:
            any_rows = True
            yield content[:end]
    if not any_rows:
        yield b""


class _Handover(io.RawIOBase):
    """psycopg2 lets go of the GIL at every row. Two readers would hand it to and fro, so they take turns by chunk."""

    _turn = threading.Lock()

    def __init__(self) -> None:
        self.chunks: queue.Queue[bytes | BaseException | None] = queue.Queue(1)
        self._has_turn = False

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.end_turn()
        self.chunks.put(bytes(content))
        if len(content) > CHUNK_BYTES // 2:  # another may have its turn while it waits for a slow server
            self._has_turn = self._turn.acquire(timeout=TURN_SECONDS)
        return len(content)

    def end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._turn.release()


def copied(session: Session, sql: str) -> Iterator[bytes]:
    """The output of a COPY as at least one chunk of whole lines. psycopg2 pushes it, so that takes a thread."""
    handover = _Handover()
    running = True

    def copy() -> None:
        ending: BaseException | None = None
        try:
            with session.driver.cursor() as cursor, io.BufferedWriter(handover, CHUNK_BYTES) as buffered:
                cursor.copy_expert(sql, buffered)
        except BaseException as error:
            ending = error
        handover.end_turn()
        handover.chunks.put(ending)

    def chunks() -> Iterator[bytes]:
        nonlocal running
        while isinstance(item := handover.chunks.get(), bytes):
            yield item
        running = False
        if item:
            raise item

    Task(copy, "COPY")
    try:
        yield from whole_lines(chunks())
    finally:
        if running:
            with suppress(psycopg2.Error):  # the server may be gone; the thread has to end all the same
                cancel_statement(session.driver, session.connection)
            while isinstance(handover.chunks.get(), bytes):
                pass
