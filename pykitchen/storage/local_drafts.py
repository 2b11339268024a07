"""The ways to write a local file so that a failure leaves the older one."""

import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pykitchen.storage.drafts import Draft, Scratch, draft_name


def is_stream(path: Path) -> bool:
    """A pipe or a device, or what stands for an open file, as `/dev/stdout` does."""
    return bool(re.match("/dev/(std|fd/)|/proc/", str(path))) or (not path.is_file() and path.exists())


class LocalDraft(Draft):
    place: Path
    """Where the content goes for now."""

    def open(self, append: bool = False) -> BinaryIO:
        return self.place.open("ab") if append else self.place.open("wb")


class InPlace(LocalDraft):
    """Written under the file's own name. What was written stays after a failure, unless `protect` was called."""

    in_sight = True

    def __init__(self, path: Path) -> None:
        self.place = path
        self._older: Scratch | None = None
        self._is_new = False

    def protect(self) -> None:
        """Keep a copy of what is there, to put back."""
        if self._older or self._is_new:
            return
        if not self.place.exists():
            self._is_new = True
        elif os.access(self.place, os.R_OK):
            older = Scratch.temporary()
            try:
                shutil.copyfile(self.place, older.path)
                _copy_times(self.place, older.path)
            except OSError:
                older.remove()
                raise
            self._older = older

    def publish(self) -> None:
        if self._older:
            self._older.remove()

    def discard(self) -> None:
        if self._is_new:
            self.place.unlink(missing_ok=True)
        elif self._older:
            try:
                shutil.copyfile(self._older.path, self.place)
                with suppress(PermissionError):  # only the owner may
                    _copy_times(self._older.path, self.place)
            finally:
                self._older.remove()


class Aside(LocalDraft):
    """Takes the file's place at once. Where it could not pass for that file, it is copied into it instead."""

    def __init__(self, path: Path) -> None:
        self._path = path
        exists = path.exists()
        self._is_beside = True
        try:
            self._scratch = Scratch(path.with_name(draft_name()), 0o600 if exists else 0o666)
        except OSError as error:
            if not exists:
                raise OSError(error.errno, error.strerror, str(path)) from None
            self._scratch = Scratch.temporary()
            self._is_beside = False
        self.place = self._scratch.path

    def publish(self) -> None:
        try:
            if not self._path.exists():
                self._move()
            elif not self._took_its_place():
                self._overwrite()
        finally:
            self._scratch.remove()

    def discard(self) -> None:
        self._scratch.remove()

    def _move(self) -> None:
        if self._is_beside:
            self._scratch.move_to(self._path)
        else:
            shutil.copyfile(self.place, self._path)

    def _took_its_place(self) -> bool:
        """Not that of a file with several names, of another owner, or that is mounted or held open by itself."""
        older = self._path.stat()
        if not self._is_beside or older.st_nlink > 1:
            return False
        own = self.place.stat()
        try:
            if (own.st_uid, own.st_gid) != (older.st_uid, older.st_gid):
                os.chown(self.place, older.st_uid, older.st_gid)
            with suppress(PermissionError):  # some shares know no permissions
                shutil.copystat(self._path, self.place)
                os.utime(self.place)
            self._scratch.move_to(self._path)
        except OSError:
            return False
        return True

    def _overwrite(self) -> None:
        with self._path.open("ab"):  # fails before anything is changed
            target = InPlace(self._path)
            target.protect()
        try:
            shutil.copyfile(self.place, self._path)
        except BaseException:
            target.discard()
            raise
        target.publish()


class _Rewrite:
    """A file that steps are writing."""

    def __init__(self, draft: LocalDraft) -> None:
        self.draft = draft
        self.writers = 0
        self.owner: object = None
        """The run that last began the file anew. Only a failure in that run takes the content back."""
        self.failed = False


_rewrites: dict[Path, _Rewrite] = {}
_lock = threading.Lock()


class Shared(Draft):
    """A step's part in a file. One step may write the header and another append, so all share one draft."""

    def __init__(self, path: Path, owner: object, append: bool, in_sight: bool, leaves_part: bool) -> None:
        self._path = path.resolve()
        self._owner = owner
        with _lock:
            exists = self._path.exists()
            unguarded = append or (leaves_part and not exists)
            if exists and not os.access(self._path, os.W_OK):
                self._path.open("ab").close()  # says why
            rewrite = _rewrites.get(self._path)
            if rewrite is None:
                rewrite = _Rewrite(InPlace(self._path) if unguarded or in_sight else Aside(self._path))
                is_begun = False
            else:
                is_begun = rewrite.owner is not None
            if isinstance(rewrite.draft, InPlace) and not unguarded and not is_begun:
                rewrite.draft.protect()
            if not append:
                rewrite.owner = owner
                rewrite.failed = False
            rewrite.writers += 1
            self._rewrite = _rewrites[self._path] = rewrite
        self.in_sight = rewrite.draft.in_sight

    def open(self, append: bool = False) -> BinaryIO:
        return self._rewrite.draft.open(append)

    def publish(self) -> None:
        self._leave(failed=False)

    def discard(self) -> None:
        self._leave(failed=self._owner is self._rewrite.owner)

    def _leave(self, failed: bool) -> None:
        rewrite = self._rewrite
        with _lock:
            rewrite.failed |= failed
            rewrite.writers -= 1
            if rewrite.writers:
                return
            del _rewrites[self._path]
            if rewrite.failed:
                rewrite.draft.discard()
            else:
                rewrite.draft.publish()


def opened(path: Path, append: bool) -> BinaryIO:
    """The file, or the draft of it that a step is writing: what went to the older file would be lost with that."""
    with _lock:
        rewrite = _rewrites.get(path.resolve()) if _rewrites else None
        draft = rewrite.draft if rewrite else InPlace(path)
        if not draft.in_sight:
            return draft.open(append)
    return draft.open(append)  # a pipe waits here for its reader


def _copy_times(source: Path, target: Path) -> None:
    status = source.stat()
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
