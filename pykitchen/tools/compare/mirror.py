"""Copies of the files that a job may change, in a tree that is laid out as the disk is."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.tools.compare.sandbox import ORIGINALS
from pykitchen.tools.compare.scratch import Scratch, Stage

_SYSTEM = (Path("/dev"), Path("/proc"), Path("/sys"))
_RUNS = 9
"""At most so many keep a copy of the tree."""


class Place(NamedTuple):
    """What a file's name covers: the entries of a folder whose names begin so, and all below them."""

    folder: Path
    beginning: str = ""

    def covers(self, path: Path) -> bool:
        if path == self.folder or not path.is_relative_to(self.folder):
            return False
        return path.relative_to(self.folder).parts[0].startswith(self.beginning)

    def meets(self, other: "Place") -> bool:
        if self.folder == other.folder:
            return self.beginning.startswith(other.beginning) or other.beginning.startswith(self.beginning)
        return self.covers(other.folder) or other.covers(self.folder)


def within(tree: Path, path: Path) -> Path:
    return tree.joinpath(path.drive.strip(":\\"), *path.parts[1:])


class Mirror:
    """If it is `overlaid`, the sandbox shows its folders in place of the real ones, and what is not copied is a link
    to the read-only original. Otherwise names are rewritten to lead into it, and it holds no link that leads out.
    """

    def __init__(self, scratch: Scratch, overlaid: bool, crowded: list[Path]) -> None:
        self._scratch = scratch
        self.overlaid = overlaid
        self.crowded = [self.real(folder) for folder in crowded]
        """Folders that a job shares with much else, such as /tmp. Their subfolders are copied only by name."""
        self.places: list[Place] = []
        self._opened: set[Path] = set()
        self._hidden = {scratch.top}
        self._room = shutil.disk_usage(scratch.top).free // (_RUNS + 1)

    def real(self, folder: Path) -> Path:
        return folder.resolve() if self.overlaid else folder

    def real_file(self, path: Path) -> Path:
        return self.real(path.parent) / path.name

    def seen(self, path: Path) -> Path:
        """Where a run finds the copy."""
        return path if self.overlaid else within(Stage(self._scratch.stage).files, path)

    def open(self, folder: Path) -> None:
        """Let a run make files in the folder or, if that is missing, make it."""
        existing = next(each for each in (self.real(folder), *self.real(folder).parents) if each.is_dir())
        if existing.parent != existing and not any(map(existing.is_relative_to, _SYSTEM)):
            within(self._scratch.start, existing).mkdir(parents=True, exist_ok=True)
            self._opened.add(existing)

    def take(self, place: Place) -> None:
        """Copy what it covers."""
        place = place._replace(folder=self.real(place.folder))
        if place in self.places:
            return
        self.places.append(place)
        self.open(place.folder)
        for entry in _entries(place.folder):
            if place.covers(entry) and (place.beginning or entry.is_file() or place.folder not in self.crowded):
                self._take_entry(entry)

    def slot(self, path: Path) -> Path:
        """Where to write what a run is to find at this path, in place of the original."""
        self.open(path.parent)
        copy = within(self._scratch.start, self.real_file(path))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        return copy

    def hide(self, path: Path) -> None:
        """A run is to find nothing there."""
        self.slot(path)
        self._hidden.add(self.real_file(path))

    def link_the_rest(self) -> None:
        if not self.overlaid:
            return
        tops = self.replaced()
        above = {parent for folder in self._opened for parent in folder.parents}
        for folder in self._opened | {each for each in above if any(map(each.is_relative_to, tops))}:
            for entry in _entries(folder):
                copy = within(self._scratch.start, entry)
                if not os.path.lexists(copy) and entry not in self._hidden:
                    copy.symlink_to(entry.readlink() if entry.is_symlink() else within(ORIGINALS, entry))
        if any(map(self._scratch.top.is_relative_to, tops)):
            mount_point = within(self._scratch.start, self._scratch.top)
            if not any(parent.is_symlink() for parent in mount_point.parents):
                mount_point.mkdir(exist_ok=True)

    def replaced(self) -> dict[Path, Path]:
        """The outermost folders, each with the copy that a run gets."""
        tops = sorted(folder for folder in self._opened if self._opened.isdisjoint(folder.parents))
        return {folder: within(Stage(self._scratch.stage).files, folder) for folder in tops}

    def _take_entry(self, entry: Path) -> None:
        if any(map(entry.is_relative_to, _SYSTEM)):
            return
        if self.overlaid and entry.is_symlink():
            target = entry.resolve()
            self.take(Place(target.parent, target.name))
            return
        if entry.is_dir():
            self.open(entry)
        if entry in self.crowded:
            self.take(Place(entry))
        elif entry.is_dir() or entry.parent in self._opened:
            self._copy(entry)

    def _copy(self, original: Path) -> None:
        copy = within(self._scratch.start, original)
        if original == self._scratch.top:
            return
        if self.overlaid and original.is_symlink():
            if not copy.is_symlink():
                copy.symlink_to(original.readlink())
        elif original.is_dir():
            copy.mkdir(exist_ok=True)
            is_loop = any(original.samefile(parent) for parent in original.parents) if original.is_symlink() else False
            for entry in () if is_loop else _entries(original):
                self._copy(entry)
        elif original.is_file() and os.access(original, os.R_OK) and not copy.exists():
            self._room -= original.stat().st_size
            if self._room < 0:
                raise KettleError(
                    f"{self._scratch.top.parent} has no room for each run's copy of {original}. "
                    "Name a larger disk with --scratch."
                )
            shutil.copy2(original, copy)


def _entries(folder: Path) -> Iterator[Path]:
    return folder.iterdir() if folder.is_dir() and os.access(folder, os.R_OK | os.X_OK) else iter(())
