"""Files inside others: `zip:file:///a.zip!/b.txt`, `tgz:...` and `gz:file:///b.txt.gz!/b.txt`."""

import bz2
import copy
import errno
import functools
import gzip
import io
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Self

from pykitchen.core import environment
from pykitchen.core.zones import zone
from pykitchen.storage import zips
from pykitchen.storage.address import escaped, normal
from pykitchen.storage.drafts import Draft
from pykitchen.storage.file import File, PathFile, ReadOnlyFile, Status

_COMPRESSED: dict[str, Any] = {"gz": gzip.open, "bz2": bz2.open}
_ZIPS = ("zip", "jar")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


@dataclass
class _Index:
    members: dict[str, tuple[Status, Any]] = field(default_factory=dict)
    folders: dict[str, set[str]] = field(default_factory=lambda: {"/": set()})
    zip: zipfile.ZipFile | None = None

    def add(self, name: str, status: Status, member: object) -> None:
        """No name can lead out of the archive's root."""
        path = normal(name)
        if status.is_folder:
            self.folders.setdefault(path, set())
        else:
            self.members[path] = status, member
        while path != "/":
            path, name = posixpath.split(path)
            self.folders.setdefault(path, set()).add(name)


@functools.partial(environment.remembered, most=4)
def _index(scheme: str, archive: File, status: Status) -> _Index:
    index = _Index()
    with archive.read() as stream:
        if scheme in _ZIPS:
            index.zip = zipfile.ZipFile(stream)
            for entry in index.zip.infolist():
                modified = zone().instant_of_clock(entry.date_time)
                index.add(zips.listed_name(entry), Status(entry.is_dir(), entry.file_size, modified), entry)
        else:
            with tarfile.open(fileobj=stream) as tar:
                for member in tar:
                    if member.isfile() or member.isdir():
                        index.add(member.name, Status(member.isdir(), member.size, int(member.mtime) * 1000), member)
    return index


@dataclass(frozen=True)
class _Inside(PathFile):
    scheme: str
    archive: File
    path: str

    def __str__(self) -> str:
        return f"{self.scheme}:{self.archive}!{self.path}"

    @property
    def url(self) -> str:
        return f"{self.scheme}:{self.archive.url}!{escaped(self.path).replace('!', '%21')}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            reason = str(error).partition("\n")[0].rstrip(":")
            raise self.error(errno.EIO, f"The archive is damaged or of another kind ({reason})") from None


class Member(_Inside, ReadOnlyFile):
    """Of a zip or tar file."""

    def _listed(self) -> _Index | None:
        status = self.archive.status()
        with self._explained():
            return status and _index(self.scheme, self.archive, status)

    def status(self) -> Status | None:
        index = self._listed()
        if index and self.path in index.members:
            return index.members[self.path][0]
        return Status(True, 0, 0) if index and self.path in index.folders else None

    def children(self) -> list[Self]:
        index = self._listed()
        if not index or self.path not in index.folders:
            raise self.error(errno.ENOTDIR)
        return [self.child(name) for name in sorted(index.folders[self.path])]

    @contextmanager
    def read(self) -> Iterator[BinaryIO]:
        index = self._listed()
        if not index or self.path not in index.members:
            raise self.error(errno.EISDIR if self.exists() else errno.ENOENT)
        member = index.members[self.path][1]
        if index.zip and zips.is_encrypted(member):
            raise self.error(errno.EACCES, "The entry is encrypted")
        with self.archive.read() as stream, self._explained():
            if index.zip:
                archive = copy.copy(index.zip)  # spares reading the list of entries for each of them
                archive.fp = stream
                content: Any = archive.open(member)
            else:
                content = tarfile.open(fileobj=stream).extractfile(member)  # noqa: SIM115
            with content:
                yield content


class Compressed(_Inside):
    """As in Kettle, the root is a folder with one file, named as the compressed one without its extension."""

    def status(self) -> Status | None:
        found = self.archive.status()
        return found and found._replace(is_folder=self.path == "/")

    def children(self) -> list[Self]:
        return [self.child(posixpath.splitext(self.archive.name)[0])]

    @contextmanager
    def read(self) -> Iterator[BinaryIO]:
        with self.archive.read() as stream, self._explained(), _COMPRESSED[self.scheme](stream) as content:
            yield content

    def write(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        return self.draft(append).whole(append)

    def draft(self, append: bool = False) -> Draft:
        return _Compressing(self.archive.draft(append), self.scheme)

    def make_folder(self) -> None:
        self.archive.parent.make_folder()

    def delete(self) -> None:
        self.archive.delete()

    def rename(self, target: Self) -> None:
        self.archive.move_to(target.archive)


class _Compressing(Draft):
    def __init__(self, archive: Draft, scheme: str) -> None:
        self._archive = archive
        self._compressor = _COMPRESSED[scheme]

    @contextmanager
    def open(self, append: bool = False) -> Iterator[BinaryIO]:
        with self._archive.open(append) as stream, io.BufferedWriter(self._compressor(stream, "wb", 6)) as content:
            yield content

    def publish(self) -> None:
        self._archive.publish()

    def discard(self) -> None:
        self._archive.discard()


def inside(scheme: str, archive: File, path: str) -> File:
    kind = Compressed if scheme in _COMPRESSED else Member
    return kind(scheme, archive, normal(path))
