"""A file repository: a folder of jobs, transformations and shared objects."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from pykitchen import storage
from pykitchen.core import environment, system
from pykitchen.model import xml
from pykitchen.model.library import ParsedFiles, in_any_case
from pykitchen.model.repository import Content, Listed, NotInRepository, Place, Repository
from pykitchen.storage import File
from pykitchen.storage.address import normal
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.python import to_datetime

_parsed = environment.owned(ParsedFiles)


@dataclass(frozen=True)
class FileRepository(Repository):
    base: File

    @classmethod
    def of(cls, listing: xml.Node) -> Self:
        return cls(
            listing.get("name"), "", "", storage.locate(system.properties().expand(listing.get("base_directory")))
        )

    def folders(self, folder: str) -> list[str]:
        return [file.name for file in self._folder(folder).children() if file.is_folder()]

    def listing(self, folder: str, suffix: str, below: bool = False) -> list[Listed]:
        found = []
        for file in self._folder(folder).children():
            path = normal(f"{folder}/{file.name}")
            status = file.status()
            if status and status.is_folder and below:
                found += self.listing(path, suffix, below)
            elif status and not status.is_folder and file.name.endswith(suffix):
                modified = to_datetime(status.modified * NANOS_PER_MILLI)
                found.append(Listed(normal(folder), file.name.removesuffix(suffix), suffix, path, "-", modified, ""))
        return found

    def named(self, path: str, suffix: str) -> Place:
        folder, name = posixpath.split(normal(path))
        return Place(in_any_case(self._folder(folder).child(name.removesuffix(suffix) + suffix)), folder)

    def for_file_name(self, name: str, suffix: str, for_step: bool) -> Place | None:
        if name.startswith("/"):
            with suppress(NotInRepository):
                place = self.named(name, suffix)
                if place.file.exists():
                    return place
        return None

    def connections_for(self, root: xml.Node) -> tuple[xml.Node, ...]:
        return self._shared(".kdb")

    def slave_servers(self) -> tuple[xml.Node, ...]:
        return self._shared(".ksl")

    def content(self, path: str, suffix: str) -> Content:
        root = _parsed().root(self.named(path, suffix).file)
        return Content(root, self.connections_for(root))

    def _shared(self, suffix: str) -> tuple[xml.Node, ...]:
        return tuple(_parsed().root(file) for file in self.base.children() if file.name.endswith(suffix))

    def _folder(self, path: str) -> File:
        folder = self.base.child(normal(path))
        if not folder.is_folder():
            raise NotInRepository(f"The repository [{self.name}] has no folder [{path}]")
        return folder
