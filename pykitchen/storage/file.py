"""What every kind of storage offers."""

import errno
import os
import posixpath
import shutil
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import BinaryIO, NamedTuple, Self

from pykitchen.storage.address import normal
from pykitchen.storage.drafts import Draft


class Status(NamedTuple):
    is_folder: bool
    size: int
    modified: int
    """Milliseconds since 1970."""


class File(ABC):
    """A file or folder, which need not exist. Its `str` is how messages name it.

    Failures are `OSError`s; a server that cannot be reached or logged in to may also give a `KettleError`.
    """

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
    def read(self) -> AbstractContextManager[BinaryIO]:
        """A stream that can seek."""

    @abstractmethod
    def write(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        """The parent folder must exist. A local file is written in place, a remote one when the block ends well."""

    @abstractmethod
    def draft(self, append: bool = False) -> Draft:
        """New content for the file, or with `append` for its end. The parent folder must exist."""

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

    def replace(self) -> AbstractContextManager[BinaryIO]:
        """Write a file that appears under its name only when whole. After a failure an older one is as it was."""
        return self.draft().whole()

    def copy_to(self, target: "File") -> None:
        with self.read() as source, target.replace() as copy:
            shutil.copyfileobj(source, copy, 1 << 20)

    def move_to(self, target: "File") -> None:
        """Move a file or folder to any storage, replacing a file at `target`."""
        if isinstance(target, type(self)) and self._shares_storage(target):
            self.rename(target)
        else:
            self._move_by_copying(target)

    def error(self, code: int, reason: str = "") -> OSError:
        return OSError(code, reason or os.strerror(code), str(self))

    def _shares_storage(self, other: Self) -> bool:
        return True

    def _move_by_copying(self, target: "File") -> None:
        if f"{target}/".startswith(f"{self}/"):
            raise self.error(errno.EINVAL, "A file or folder cannot be moved onto or into itself")
        if self.is_folder():
            target.make_folder()
            for child in self.children():
                child.move_to(target.child(child.name))
        else:
            before = self.status()
            self.copy_to(target)
            if self.status() != before:  # as when two addresses name one file
                raise self.error(errno.EIO, "The file changed while it was being moved, so it is kept")
        self.delete()

    def _check_writable(self) -> None:
        if not self.parent.is_folder():
            raise self.parent.error(errno.ENOENT, "The folder does not exist")
        if self.is_folder():
            raise self.error(errno.EISDIR)


class PathFile(File):
    """For a dataclass whose `path` is like `/folder/name`."""

    path: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> Self:
        return replace(self, path=posixpath.dirname(self.path))  # type: ignore[type-var]

    def child(self, relative: str) -> Self:
        return replace(self, path=normal(f"{self.path}/{relative}"))  # type: ignore[type-var]


class ReadOnlyFile(File):
    def write(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        raise self._refusal()

    def make_folder(self) -> None:
        raise self._refusal()

    def delete(self) -> None:
        raise self._refusal()

    def rename(self, target: Self) -> None:
        raise self._refusal()

    def draft(self, append: bool = False) -> Draft:
        raise self._refusal()

    def _refusal(self) -> OSError:
        return self.error(errno.EROFS, "Such an address can only be read")
