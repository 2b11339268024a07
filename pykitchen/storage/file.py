"""What every kind of storage offers."""

import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO, NamedTuple, Self


class Status(NamedTuple):
    is_folder: bool
    size: int
    modified: int
    """Milliseconds since 1970."""


class File(ABC):
    """A file or folder, which need not exist. Its `str` is how messages name it. Failures are `OSError`s."""

    @property
    @abstractmethod
    def url(self) -> str:
        """The address that `locate` reads back, such as `file:///data/in%20box/a.txt`."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The last part of the path."""

    @property
    @abstractmethod
    def parent(self) -> Self: ...

    @abstractmethod
    def child(self, relative: str) -> Self: ...

    @abstractmethod
    def status(self) -> Status | None:
        """None if nothing is there."""

    @abstractmethod
    def children(self) -> list[Self]:
        """The content of a folder, sorted by name."""

    @abstractmethod
    def read(self) -> AbstractContextManager[BinaryIO]: ...

    @abstractmethod
    def write(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        """Write in place. The parent folder must exist."""

    @abstractmethod
    def make_folder(self) -> None:
        """Create this folder and its parents, unless they exist."""

    @abstractmethod
    def delete(self) -> None:
        """Remove a file or an empty folder."""

    @abstractmethod
    def rename(self, target: Self) -> None:
        """Move within one storage, replacing a file at `target`."""

    def exists(self) -> bool:
        return self.status() is not None

    def is_folder(self) -> bool:
        status = self.status()
        return status is not None and status.is_folder

    def read_bytes(self) -> bytes:
        with self.read() as stream:
            return stream.read()

    @contextmanager
    def replace(self) -> Iterator[BinaryIO]:
        """Write a file that appears under its name only when whole. After a failure an older one is as it was."""
        draft = self.parent.child(f".{uuid.uuid4().hex}.part")
        try:
            with draft.write() as stream:
                yield stream
            draft.rename(self)
        except BaseException:
            with suppress(OSError):
                draft.delete()
            raise

    def copy_to(self, target: "File") -> None:
        with self.read() as source, target.replace() as copy:
            shutil.copyfileobj(source, copy, 1 << 20)
