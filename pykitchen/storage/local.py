"""Files of this machine."""

import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from pykitchen.storage.file import File, Status


@dataclass(frozen=True)
class LocalFile(File):
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def url(self) -> str:
        return "file:///" + self.path.as_posix().lstrip("/").replace("%", "%25").replace(" ", "%20")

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
        shutil.move(self.path, target.path)
