"""Holds any number of batches in bounded memory."""

import io
import os
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple, Self

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Fields


def memory_budget() -> int:
    """The bytes that one step may hold before it spills."""
    return int(float(system.setting("PYKITCHEN_STEP_MEMORY_MB", "64")) * 2**20)


class _Held(NamedTuple):
    batch: Batch
    size: int


class _Spilled(NamedTuple):
    fields: Fields
    offset: int
    size: int


class Spool:
    """A queue of batches. Those past `budget` bytes go to a nameless private file, which even a kill cannot leave."""

    def __init__(self, budget: int | None = None, folder: str = "") -> None:
        self._folder = folder
        """Where the step would like the file. If that is no folder here, it goes to the system's."""
        self.budget = memory_budget() if budget is None else budget
        self.held = 0
        """Bytes in memory."""
        self._items: deque[_Held | _Spilled] = deque()
        self._file: BinaryIO | None = None
        self._using_file = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Batch]:
        """The batches, which stay in the spool."""
        return map(self._load, list(self._items))

    @property
    def rows_held(self) -> int:
        """Those in memory."""
        return sum(len(item.batch) for item in self._items if isinstance(item, _Held))

    def append(self, batch: Batch) -> None:
        batch = batch.unshared()
        if self.held < self.budget or not batch.fields:
            size = batch.bytes + 64 * len(batch.fields) + len(batch)
            self.held += size
            self._items.append(_Held(batch, size))
        else:
            self._spill(batch)

    def _spill(self, batch: Batch) -> None:
        content = io.BytesIO()
        batch.frame.write_ipc_stream(content, compression="lz4")
        with self._using_file:
            if not os.path.isdir(self._folder):
                self._folder = system.setting("java.io.tmpdir") or tempfile.gettempdir()
            try:
                self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                offset = self._file.seek(0, io.SEEK_END)
                self._items.append(_Spilled(batch.fields, offset, self._file.write(content.getbuffer())))
                self._file.flush()
            except OSError as error:
                raise KettleError(
                    f"Rows that do not fit in memory cannot be written to {self._folder}: {error.strerror}. "
                    "Make room there, or name another folder with -Djava.io.tmpdir."
                ) from None

    def pop(self) -> Batch:
        """Remove the oldest batch."""
        item = self._items.popleft()
        if isinstance(item, _Held):
            self.held -= item.size
        batch = self._load(item)
        if not self._items:
            self.close()  # gives the disk space back
        return batch

    def drain(self) -> Iterator[Batch]:
        while self._items:
            yield self.pop()

    def close(self) -> None:
        self._items.clear()
        self.held = 0
        if self._file:
            file = self._file
            self._file = None
            with suppress(OSError):  # what it could not write is no longer wanted
                file.close()

    def _load(self, item: _Held | _Spilled) -> Batch:
        if isinstance(item, _Held):
            return item.batch
        assert self._file
        with self._using_file:
            self._file.seek(item.offset)
            content = self._file.read(item.size)
        return Batch(item.fields, pl.read_ipc_stream(content))
