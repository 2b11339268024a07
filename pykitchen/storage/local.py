"""Files of this machine."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from pykitchen.storage.address import escaped
from pykitchen.storage.file import File, Status

_OPEN_FILES = Path("/proc/self/fd")


@dataclass(frozen=True)
class LocalFile(File):
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def url(self) -> str:
        is_share = self.path.drive.startswith("\\")
        return "file:///" + "//" * is_share + escaped(self.path.as_posix().lstrip("/"))

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> Self:
        return type(self)(self.path.parent)

    def child(self, relative: str) -> Self:
        return type(self)(self.path / relative.lstrip("/"))

    def status(self) -> Status | None:
        try:
            found = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return Status(stat.S_ISDIR(found.st_mode), found.st_size, found.st_mtime_ns // 1_000_000)

    def children(self) -> list[Self]:
        return [type(self)(path) for path in sorted(self.path.iterdir())]

    def read(self) -> BinaryIO:
        return self.path.open("rb")

    def write(self, append: bool = False) -> BinaryIO:
        return self.path.open("ab") if append else self.path.open("wb")

    def make_folder(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def delete(self) -> None:
        if self.path.is_dir() and not self.path.is_symlink():
            self.path.rmdir()
        else:
            self.path.unlink()

    def rename(self, target: Self) -> None:
        try:
            os.replace(self.path, target.path)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            if self.path.is_symlink() or self.is_folder():
                shutil.move(self.path, target.path)
            else:
                with target._drafted() as draft:
                    shutil.copy2(self.path, draft.path)
                self.delete()

    @contextmanager
    def replace(self) -> Iterator[BinaryIO]:
        """As with writing in place, a link is followed, a device stays one, and an older file's permissions hold."""
        if self.path.exists() and not self.path.is_file():
            with self.write() as stream:
                yield stream
            return
        real = type(self)(self.path.resolve()) if self.path.is_symlink() else self
        real._check_writable()
        with real._drafted() as draft, _named_last(draft.path) as (place, stream):
            with suppress(OSError):
                shutil.copymode(real.path, place)
            yield stream


@contextmanager
def _named_last(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file, and a path to it. Where the system allows, it has no name until whole, so a kill leaves nothing."""
    nameless = None
    if _OPEN_FILES.is_dir():
        with suppress(AttributeError, OSError):
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    if nameless is None:
        with path.open("wb") as stream:
            yield path, stream
        return
    try:
        place = _OPEN_FILES / str(nameless)
        with open(os.dup(nameless), "wb") as stream:
            yield place, stream
        os.link(place, path, src_dir_fd=nameless)  # with a descriptor, Python follows the link in /proc
    finally:
        os.close(nameless)
