"""The compression setting of the text steps."""

import gzip
import io
import posixpath
import re
import time
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum
from typing import Any, BinaryIO, cast

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import zone
from pykitchen.storage import File, zips

FREE_BYTES = 256 << 20
"""What any archive may expand to."""
MOST_EXPANSION = 500
"""Beyond that, the limit as a multiple of its size. Text shrinks to a tenth or so; a run of one byte to 1/1000."""
_LONGEST_HEADER_BYTES = 1 << 16


class BadArchive(KettleError):
    pass


class Compression(Enum):
    NONE = "None"
    ZIP = "Zip"
    GZIP = "GZip"

    @classmethod
    def saved_as(cls, named: "Compression | None", zipped: bool) -> "Compression":
        """Old files name none, and only say whether it is Zip."""
        return named or (cls.ZIP if zipped else cls.NONE)


def contents(
    file: File, compression: Compression, has_header: bool = False
) -> Generator[tuple[str, BinaryIO], None, None]:
    """The name and content of the file, or of the data in a Zip archive. Close the iterator after use."""
    with file.read() as stream, ExitStack() as resources:
        if compression == Compression.NONE:
            yield str(file), stream
            return
        status = file.status()
        budget = Budget(file, status.size if status else 0, compression)
        with budget.explaining():
            for name, content in _members(file, stream, compression, has_header, resources):
                with content:
                    yield name, cast(BinaryIO, _Limited(content, budget))


def _members(
    file: File, stream: BinaryIO, compression: Compression, has_header: bool, resources: ExitStack
) -> Iterable[tuple[str, Any]]:
    if compression == Compression.GZIP:
        return [(str(file), gzip.GzipFile(fileobj=stream, mode="rb"))]
    archive = resources.enter_context(zipfile.ZipFile(stream))
    if any(map(zips.is_encrypted, archive.infolist())):
        raise BadArchive(f"{file} is protected by a password")
    members = [each for each in archive.infolist() if not each.is_dir() and not each.filename.startswith("__MACOSX/")]
    return ((f"{file}!{zips.listed_name(each)}", archive.open(each)) for each in _data(archive, members, has_header))


def _data(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], has_header: bool) -> Iterator[zipfile.ZipInfo]:
    """The first file, which is all that Kettle reads, and those that plainly continue it.

    These have its extension and its header or, without a header, a name that differs only in digits.
    """

    def kind(member: zipfile.ZipInfo) -> object:
        if not has_header:
            return re.sub(r"\d+", "0", member.filename)
        with archive.open(member) as content:
            first_line = content.read(_LONGEST_HEADER_BYTES).lstrip().splitlines()[:1]
        return posixpath.splitext(member.filename)[1], first_line

    yield from members[:1]
    if len(members) > 1:
        wanted = kind(members[0])
        yield from (member for member in members[1:] if kind(member) == wanted)


@contextmanager
def packed(stream: BinaryIO, compression: Compression, member: str) -> Iterator[BinaryIO]:
    """A stream that compresses into this one. `member` names the content of a Zip archive."""
    if compression == Compression.NONE:
        yield stream
    elif compression == Compression.GZIP:
        with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packing:
            yield cast(BinaryIO, packing)
    else:
        with zipfile.ZipFile(stream, "w") as archive, new_member(archive, member) as content:
            yield content


def new_member(archive: zipfile.ZipFile, name: str) -> BinaryIO:
    member = zipfile.ZipInfo(name, zone().clock(int(time.time() * 1000)))
    member.compress_type = zipfile.ZIP_DEFLATED
    member.external_attr = 0o644 << 16
    return cast(BinaryIO, archive.open(member, "w", force_zip64=True))


class Budget:
    """How much more an archive may expand to."""

    def __init__(self, file: File, size: int, compression: Compression) -> None:
        self.file = file
        self.compression = compression
        self.factor = int(system.setting("PYKITCHEN_MAX_EXPANSION", str(MOST_EXPANSION)))
        self.left = max(FREE_BYTES, size * self.factor)

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise KettleError(
                f"{self.file} expands to more than {self.factor} times its size. "
                "If that is meant, raise PYKITCHEN_MAX_EXPANSION."
            )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
            raise BadArchive(f"{self.file} is not a whole {self.compression.value} file: {error}") from None


class _Limited(io.BufferedIOBase):
    def __init__(self, content: BinaryIO, budget: Budget) -> None:
        self.content = content
        self.budget = budget

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            size = self.budget.left + 1
        with self.budget.explaining():
            data = self.content.read(size)
        self.budget.spend(len(data))
        return data
