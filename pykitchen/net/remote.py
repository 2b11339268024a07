"""A folder on an FTP or SFTP server, as the entries that fetch, send and delete files use it."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls


class RemoteFolder(ABC):
    """Failures are `KettleError`s that name the server and the file."""

    def __init__(self) -> None:
        self._entered: list[str] = []
        """The way from the login's folder to this one."""

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def download(self, name: str, target: IO[bytes]) -> None:
        """Returns only if all of the file has arrived."""

    @abstractmethod
    def upload(self, source: IO[bytes], name: str) -> None:
        """Returns only if the server has confirmed all of it."""

    @abstractmethod
    def delete(self, name: str) -> None: ...

    @abstractmethod
    def rename(self, name: str, path: str) -> None:
        """Whether it replaces a file is up to the server."""

    @abstractmethod
    def may_rename(self, name: str) -> bool:
        """False if the server forbids renaming here. Nothing is changed."""

    @abstractmethod
    def regular_file(self, name: str) -> str | None:
        """The path of the file, behind any link. None if there is none, or if the server does not tell."""

    @abstractmethod
    def copy_access(self, model: str, name: str) -> None:
        """Give a file the owner and the permissions of another, or fail."""

    @abstractmethod
    def _connected_again(self, stop: Stop) -> AbstractContextManager["RemoteFolder"]: ...

    @abstractmethod
    def _enter(self, path: str) -> None: ...

    @abstractmethod
    def _make(self, path: str) -> None: ...

    @abstractmethod
    def _about(self, path: str) -> AbstractContextManager[None]:
        """Explains the errors of a request."""

    def files(self, wanted: Callable[[str], bool]) -> Iterator[str]:
        for name in sorted(set(self.names()) - {".", ".."}):
            if wanted(name) and not self.is_folder(name):
                yield name

    def require(self, path: str, create: bool = False) -> None:
        if self.is_folder(path):
            return
        if not create:
            raise KettleError(f"The server has no folder {path}, or it cannot be entered")
        parent = posixpath.dirname(path.rstrip("/"))
        if parent.strip("/"):
            self.require(parent, create)
        with self._about(path):
            self._make(path)

    def enter(self, path: str, create: bool = False) -> None:
        if path:
            self.require(path, create)
            with self._about(path):
                self._enter(path)
            self._entered.append(path)

    def tidy(self, name: str) -> None:
        """Try to delete a file whose upload broke off. It may have taken this connection with it."""
        with calls.tidying() as patience, self._connected_again(patience) as folder:
            for path in self._entered:
                folder.enter(path)
            folder.delete(name)


def plain_name(name: str) -> str:
    """A name from a server or a row, if it cannot lead out of the folder that it is saved in."""
    if not name.strip(". ") or "/" in name or "\\" in name or "\0" in name or name[1:2] == ":":
        raise KettleError(f"[{name}] is not a plain file name")
    return name
