"""What files on servers share. They are read in ranges, and written to a local spool that is uploaded when whole.

So no connection idles while rows trickle in, and a failed run sends nothing.
"""

import errno
import io
import os
import re
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO, Self, TypeVar

from pykitchen.core import system
from pykitchen.net import calls
from pykitchen.storage import context
from pykitchen.storage.address import Address, escaped
from pykitchen.storage.drafts import Draft, Scratch, draft_name
from pykitchen.storage.file import PathFile, Status

T = TypeVar("T")

RANGE_BYTES = 8 << 20
DRAFT_SECONDS = 86_400
"""A draft is uploaded in one go, so one of this age was left by a run that was killed."""


@dataclass(frozen=True)
class RemoteFile(PathFile):
    address: Address
    path: str
    """Absolute, and not escaped."""

    # What a storage defines, besides the rest of `File`

    @abstractmethod
    def _client(self) -> Any:
        """The library's client, or what connects it. It is kept for the next file on the same server."""

    @abstractmethod
    def _explained(self) -> AbstractContextManager[None]:
        """Turns the library's errors into `OSError`s that name this file."""

    @abstractmethod
    def _range(self, start: int, length: int) -> bytes: ...

    @abstractmethod
    def _upload(self, content: BinaryIO, append: bool) -> None: ...

    # What follows from that

    def __str__(self) -> str:
        return f"{self.address}{self.path}"

    @property
    def url(self) -> str:
        return self.address.url + escaped(self.path)

    def read(self) -> BinaryIO:
        status = self._readable()
        return io.BufferedReader(_Ranges(self, status), max(min(status.size, RANGE_BYTES), 1))

    def write(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        return self.draft(append).whole()

    def draft(self, append: bool = False) -> Draft:
        return self._spool(lambda content: self._upload(content, True) if append else self._publish(content))

    def _readable(self) -> Status:
        status = self.status()
        if status is None or status.is_folder:
            raise self.error(errno.EISDIR if status else errno.ENOENT)
        return status

    def _shares_storage(self, other: Self) -> bool:
        return (self.address.authority, self.address.user) == (other.address.authority, other.address.user)

    def _spool(self, send: Callable[[BinaryIO], None]) -> Draft:
        self._check_writable()
        return _Spool(send)

    def _publish(self, content: BinaryIO) -> None:
        """Through a hidden neighbour, which is removed if the upload breaks off."""
        _remove_dead_drafts(self.parent, time.time() // DRAFT_SECONDS)
        draft = self.parent.child(draft_name())
        try:
            draft._upload(content, False)
            draft.rename(self)
        except BaseException as error:
            with suppress(OSError), calls.tidying() as patience, context.working_for(patience, context.variables()):
                draft.delete()
            if isinstance(error, OSError) and error.filename == str(draft):
                error.filename = str(self)
            raise

    def _call(self, request: Callable[[Any], T]) -> T:
        """Make a request with the client. The wait for it ends on a stop."""
        client = self._client()
        with self._explained():
            return calls.awaited(lambda: request(client), context.stop())


class _Spool(Draft):
    def __init__(self, send: Callable[[BinaryIO], None]) -> None:
        self._send = send
        self._scratch = Scratch.temporary()

    def open(self, append: bool = False) -> BinaryIO:
        return self._scratch.open(append)

    def publish(self) -> None:
        try:
            with self._scratch.path.open("rb") as content:
                self._send(content)
        finally:
            self._scratch.remove()

    def discard(self) -> None:
        self._scratch.remove()


@system.remembered
def _remove_dead_drafts(folder: RemoteFile, day: float) -> None:
    """A process lists each folder once a day."""
    with suppress(OSError):
        for file in folder.children():
            status = file.status() if re.fullmatch(r"\.[0-9a-f]{32}\.part", file.name) else None
            if status and not status.is_folder and status.modified < (time.time() - DRAFT_SECONDS) * 1000:
                with suppress(OSError):  # it may be another user's
                    file.delete()


class _Ranges(io.RawIOBase):
    def __init__(self, file: RemoteFile, status: Status) -> None:
        self.file = file
        self.status = status
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.status.size}
        position = origins[whence] + offset
        if position < 0:
            raise self.file.error(errno.EINVAL)
        self.position = position
        return position

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(RANGE_BYTES), b""))

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self.status.size - self.position)
        if length <= 0:
            return 0
        content = self.file._range(self.position, length)
        if len(content) != length or (length < self.status.size and self.file.status() != self.status):
            raise self.file.error(errno.EIO, "The file changed while it was being read")
        buffer[:length] = content
        self.position += length
        return length
