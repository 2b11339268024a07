"""What a run asks of a repository, of whichever kind. `pykitchen.repositories` opens them."""

import errno
import io
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, NamedTuple, Self

from pykitchen.core.errors import LoadError
from pykitchen.model import xml
from pykitchen.storage.address import normal
from pykitchen.storage.file import File, PathFile, ReadOnlyFile, Status

SCHEME = "repository://"
SUFFIXES = (".kjb", ".ktr")


class UnknownRepository(LoadError):
    """`repositories.xml` does not list it."""


class WrongLogin(LoadError):
    """The repository has no such user, or another password for them."""


class NotInRepository(LoadError):
    """There is no such folder, job or transformation."""


class Place(NamedTuple):
    file: File
    folder: str | None = None
    """Its folder in the repository, if it is in one."""


class Listed(NamedTuple):
    """A job or transformation, as a listing tells of it."""

    folder: str
    name: str
    suffix: str
    id: str
    modified_by: str
    modified: datetime | None
    description: str


class Content(NamedTuple):
    root: xml.Node
    connections: tuple[xml.Node, ...]
    """All that the repository has."""


@dataclass(frozen=True)
class Repository(ABC):
    name: str
    user: str
    """Who has logged in; empty if it has no users."""
    password: str = field(repr=False)
    """Theirs, as it was given. A slave server needs it to log in too."""

    @abstractmethod
    def folders(self, folder: str) -> list[str]:
        """The names of those directly below."""

    @abstractmethod
    def listing(self, folder: str, suffix: str, below: bool = False) -> list[Listed]:
        """The jobs or the transformations in a folder, and with `below` in its subfolders too."""

    @abstractmethod
    def named(self, path: str, suffix: str) -> Place:
        """The job or transformation at `/folder/name`."""

    def with_id(self, object_id: str, suffix: str) -> Place | None:
        """None if this kind of repository does not go by ids."""
        return None

    @abstractmethod
    def for_file_name(self, name: str, suffix: str, for_step: bool) -> Place | None:
        """What an entry or step means by a file name, unless that is a real file."""

    @abstractmethod
    def connections_for(self, root: xml.Node) -> tuple[xml.Node, ...]:
        """The connections that it shares with a real file."""

    def slave_servers(self) -> tuple[xml.Node, ...]:
        """Those that it does not put into its jobs."""
        return ()

    @abstractmethod
    def content(self, path: str, suffix: str) -> Content:
        """The job or transformation at `/folder/name`, as it is now."""

    def tree(self, folder: str) -> list[str]:
        """A folder's path, and those of all below it, each before its own subfolders."""
        top = normal(folder)
        return [top, *(path for name in self.folders(top) for path in self.tree(f"{top}/{name}"))]

    def contents(self, folder: str, suffix: str) -> Iterator[tuple[str, Content]]:
        """The jobs or the transformations in and below a folder, with their paths."""
        for each in self.listing(folder, suffix, below=True):
            path = posixpath.join(each.folder, each.name)
            yield path, self.content(path, suffix)

    def address(self, path: str) -> str:
        """How tools and the history name `/folder/name.kjb`."""
        return f"{SCHEME}{self.name}{path}"


@dataclass(frozen=True)
class StoredObject(PathFile, ReadOnlyFile):
    """A job, transformation or folder of a database repository. It reads as the file that it stands for."""

    repository: Repository
    path: str
    """Such as `/folder/name.kjb`."""

    def __str__(self) -> str:
        return self.url

    @property
    def url(self) -> str:
        return self.repository.address(self.path)

    def children(self) -> list[Self]:
        names = self.repository.folders(self.path)
        for suffix in SUFFIXES:
            names += [each.name + suffix for each in self.repository.listing(self.path, suffix)]
        return [self.child(name) for name in sorted(names)]

    def content(self) -> Content:
        path, suffix = without_suffix(self.path)
        return self.repository.content(path, suffix)

    def status(self) -> Status | None:
        try:
            if self.path.endswith(SUFFIXES):
                return Status(False, len(xml.serialized(self.content().root)), 0)
            self.repository.folders(self.path)
        except NotInRepository:
            return None
        return Status(True, 0, 0)

    def read(self) -> AbstractContextManager[BinaryIO]:
        if not self.path.endswith(SUFFIXES):
            raise self.error(errno.EISDIR)
        return io.BytesIO(xml.serialized(self.content().root))


def without_suffix(path: str) -> tuple[str, str]:
    """`/folder/name` and its suffix, which is empty unless it is a job's or a transformation's."""
    for suffix in SUFFIXES:
        if path.endswith(suffix):
            return path.removesuffix(suffix), suffix
    return path, ""
