"""Files of this machine."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from pykitchen.storage import local_drafts
from pykitchen.storage.address import escaped
from pykitchen.storage.drafts import Draft
from pykitchen.storage.file import File, Status


@dataclass(frozen=True)
class LocalFile(File):
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def url(self) -> str:
        is_share = self.path.drive.startswith("\\")
        root = "file://///" if is_share else "file:///"
        return root + escaped(self.path.as_posix().lstrip("/"))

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
        return local_drafts.opened(self.path, append)

    def draft(self, append: bool = False) -> Draft:
        """As with writing in place, a link is followed, a device stays one, and an older file's owner and mode hold."""
        self._check_writable()
        if append or local_drafts.is_stream(self.path):
            return local_drafts.InPlace(self.path)
        return local_drafts.Aside(self.path.resolve())

    def shared_draft(self, owner: object, append: bool, in_sight: bool, leaves_part: bool) -> Draft:
        """A draft that other steps can write too. `OutputFiles` explains the arguments."""
        self._check_writable()
        if local_drafts.is_stream(self.path):
            return local_drafts.InPlace(self.path)
        return local_drafts.Shared(self.path, owner, append, in_sight, leaves_part)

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
                self.copy_to(target)
                with suppress(PermissionError):
                    shutil.copystat(self.path, target.path)
                self.delete()
