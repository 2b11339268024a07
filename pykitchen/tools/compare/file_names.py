"""Leads the files that a job writes, and those that it calls, into the mirror."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import REFERENCE, unresolved
from pykitchen.engine.call_tree import Use
from pykitchen.engine.effects import UNKNOWN
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.library import SubFile
from pykitchen.toolkit.files.finding import FileName
from pykitchen.tools.compare.editing import Draft, Element, settings_in
from pykitchen.tools.compare.mirror import Mirror, Place
from pykitchen.tools.compare.ways_out import Reach, WayOut

_ARCHIVE = re.compile(r"^(?:(?:zip|jar|tar|tgz|tbz2|gz|bz2):)+|!/.*|!$", re.IGNORECASE)
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9]+://", re.IGNORECASE)
_SPOON_PREFIX = re.compile(r"(?:EMPTY_(?:SOURCE|DEST)_URL-\d+-)?")
_FOLDER_VARIABLES = re.compile(r"Internal\.\w+\.(?:Filename|Current)\.Directory|KETTLE_HOME")


def place_of_name(name: str) -> Place | None:
    """What a local name covers, as far as it is known before the run."""
    known, *_ = REFERENCE.split(_ARCHIVE.sub("", name))
    if name == UNKNOWN or not known.strip() or _REMOTE.match(known):
        return None
    is_cut_at_folder = bool(unresolved(name)) and known.endswith(("/", "\\"))
    with suppress(KettleError):
        if isinstance(file := storage.locate(known), storage.LocalFile):
            return Place(file.path) if is_cut_at_folder else Place(file.path.parent, file.path.name)
    return None


def places_of(names: Iterable[str]) -> list[Place]:
    return list(filter(None, map(place_of_name, names)))


def written_by(use: Use) -> list[str]:
    """Some entries replace the variables in a name only when they use it."""
    return list(map(use.variables.expand, use.effects.writes_files))


def read_by(use: Use) -> list[str]:
    return list(map(use.variables.expand, use.effects.reads_files))


def to_copy(uses: list[Use]) -> list[Place]:
    """What is written. If not all of that is known, it may be what another step has read or listed."""
    names = [name for use in uses for name in written_by(use)]
    if UNKNOWN in names:
        names += [name for use in uses for name in read_by(use)]
    return list(dict.fromkeys(places_of(names)))


def ways_out(use: Use) -> Iterator[WayOut]:
    for name in (*read_by(use), *written_by(use)):
        if _is_remote(name):
            yield WayOut.of(use, f"{name} is on another machine", Reach.NETWORK)
    for name in written_by(use):
        if name == UNKNOWN or unresolved(name):
            yield WayOut.of(use, "it writes to a file whose name is known only at run time", Reach.ANYWHERE)
        elif _ARCHIVE.search(name):
            yield WayOut.of(use, f"it writes into the archive {name}", Reach.DISK)
        elif name.strip() and not (place_of_name(name) or _is_remote(name)):
            yield WayOut.of(use, f"{name} is no path of this system", Reach.DISK)


def _is_remote(name: str) -> bool:
    """Also a path that `PYKITCHEN_PATH_MAP` leads to another machine."""
    outer = _ARCHIVE.sub("", name)
    with suppress(KettleError):
        return bool(_REMOTE.match(outer)) or not isinstance(storage.locate(outer), storage.LocalFile)
    return False


class _Name(NamedTuple):
    """What one element means in one use."""

    value: str
    path: Path | None
    """None if it is not wholly known."""


class Redirection:
    """Without a sandbox, the names themselves are changed. Those that are only read stay, and lead to the originals."""

    def __init__(self, mirror: Mirror, uses: list[Use]) -> None:
        self._mirror = mirror
        self._written = list(mirror.places)
        self._uses: dict[Definition, dict[Part, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for use in uses:
            if use.settings:
                self._uses[use.definition][use.part].append(use)

    def read_too(self) -> list[Place]:
        """What must be read from the mirror, since it may hold something that was written."""
        uses = [use for parts in self._uses.values() for alike in parts.values() for use in alike]
        return places_of(name for use in uses for name in self._redirected_reads(use))

    def apply(self, draft: Draft) -> list[WayOut]:
        """Gives the steps with a name that could not be changed."""
        found: list[WayOut] = []
        for part, uses in self._uses[draft.definition].items():
            element = draft[part]
            names = self._names(element, uses)
            _spell_folders_out(element, uses)
            changed = {name.value for leaf, meant in names.items() if self._change(leaf, meant) for name in meant}
            for use in uses:
                for name in (*written_by(use), *self._called(use)):
                    if name not in changed and not unresolved(name) and place_of_name(name):
                        found.append(WayOut.of(use, f"the name {name} cannot be led to a copy", Reach.DISK))
        return found

    def _redirected_reads(self, use: Use) -> Iterator[str]:
        for name in read_by(use):
            if (place := place_of_name(name)) and any(map(place.meets, self._written)):
                yield name

    @staticmethod
    def _called(use: Use) -> dict[str, Path | None]:
        """The file for each name by which it calls one outside a repository."""
        assert use.settings
        file = use.calls[0].definition.file if use.calls else None
        if use.calls and use.calls[0].definition.repository_folder is not None:
            return {}
        path = file.path if isinstance(file, storage.LocalFile) else None
        return {str(reference): path for reference in use.settings.find(SubFile)}

    def _names(self, element: Element, uses: list[Use]) -> dict[Element, list[_Name]]:
        """The elements to change, each with what it means in each use."""
        assert uses[0].settings
        found = {}
        for setting, leaf in settings_in(element, type(uses[0].settings)):
            may_be_name = setting.tag.variables or setting.kind is FileName
            names = [self._name(leaf, use) for use in uses] if may_be_name else []
            if any(name.value in self._to_change(use) for name, use in zip(names, uses, strict=False)):
                found[leaf] = names
        return found

    def _to_change(self, use: Use) -> set[str]:
        written = (name for name in written_by(use) if place_of_name(name))
        return {*written, *self._redirected_reads(use), *self._called(use)}

    def _name(self, leaf: Element, use: Use) -> _Name:
        value = use.variables.expand(_SPOON_PREFIX.sub("", leaf.text or "", count=1))
        place = None if unresolved(value) or _ARCHIVE.search(value) else place_of_name(value)
        path = place.folder / place.beginning if place else None
        return _Name(value, self._called(use).get(value) or path)

    def _change(self, leaf: Element, names: list[_Name]) -> bool:
        text = _SPOON_PREFIX.sub("", leaf.text or "", count=1)
        paths = {name.path for name in names}
        if len(paths) == 1 and names[0].path:
            leaf.text = self._mirror.seen(names[0].path).as_posix() + ("/" if names[0].value.endswith("/") else "")
            return True
        is_absolute = text.startswith(("/", "file:/")) or all(name.value.startswith("/") for name in names)
        if not is_absolute or any(".." in name.value or _ARCHIVE.search(name.value) for name in names):
            return False
        leaf.text = self._mirror.seen(Path(os.sep)).as_posix() + re.sub("^file:/+", "/", text)
        return True


def _spell_folders_out(element: Element, uses: list[Use]) -> None:
    """A variable for the file's own folder would lead into the mirror, where its data files are not."""

    def spelled(reference: re.Match[str]) -> str:
        values = {use.variables.expand(reference[0]) for use in uses}
        is_folder = _FOLDER_VARIABLES.fullmatch(reference[1] or reference[2])
        return values.pop() if is_folder and len(values) == 1 else reference[0]

    for leaf in element.iter():
        if leaf.text:
            leaf.text = REFERENCE.sub(spelled, leaf.text)
