"""New content for a file, kept aside until it is whole."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_OPEN_FILES = Path("/proc/self/fd")
_HAS_OPEN_FILES = _OPEN_FILES.is_dir()
_MOST_DESCRIPTORS = 400
"""A step may write more files than a process can hold open."""


class Draft(ABC):
    """Either `publish` or `discard` ends it."""

    in_sight = False
    """Readers of the file see what has been written so far."""

    @abstractmethod
    def open(self, append: bool = False) -> AbstractContextManager[BinaryIO]:
        """It may be closed, and opened again to append."""

    @abstractmethod
    def publish(self) -> None: ...

    @abstractmethod
    def discard(self) -> None:
        """Leave the older file as it was."""

    @contextmanager
    def whole(self, append: bool = False) -> Iterator[BinaryIO]:
        """Published if the block ends well."""
        try:
            with self.open(append) as stream:
                yield stream
        except BaseException:
            self.discard()
            raise
        self.publish()


class Scratch:
    """A new local file. Where the system allows it has no name, so that a kill leaves nothing."""

    def __init__(self, name: Path, mode: int = 0o600) -> None:
        self._name = name
        self._descriptor = _nameless(name.parent, mode)
        if self._descriptor is None:
            os.close(os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode))
        self.path = name if self._descriptor is None else _OPEN_FILES / str(self._descriptor)

    @classmethod
    def temporary(cls) -> "Scratch":
        import tempfile

        return cls(Path(tempfile.gettempdir(), draft_name()))

    def open(self, append: bool = False) -> BinaryIO:
        return self.path.open("ab") if append else self.path.open("wb")

    def move_to(self, target: Path) -> None:
        if self._descriptor is not None:  # with a descriptor, Python follows the link in /proc
            os.link(self.path, self._name, src_dir_fd=self._descriptor)
        os.replace(self._name, target)

    def remove(self) -> None:
        with suppress(OSError):
            self._name.unlink()
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def draft_name() -> str:
    """Hive and Spark pass over names that start with a dot."""
    return f".{os.urandom(16).hex()}.part"


def _nameless(folder: Path, mode: int) -> int | None:
    if not _HAS_OPEN_FILES:
        return None
    try:
        descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    except (AttributeError, OSError):
        return None
    if descriptor > _MOST_DESCRIPTORS:
        os.close(descriptor)
        return None
    return descriptor
