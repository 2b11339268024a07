"""File repositories, as listed in `repositories.xml`."""

import posixpath
from dataclasses import dataclass

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import LoadError, Unsupported
from pykitchen.model import xml
from pykitchen.storage import File


def listed() -> list[xml.Node]:
    path = system.configuration_file("repositories.xml")
    return xml.parse(path.read_bytes(), path).all("repository") if path.is_file() else []


@dataclass(frozen=True)
class Repository:
    name: str
    base: File

    @classmethod
    def named(cls, name: str) -> "Repository":
        node = next((node for node in listed() if node.get("name").lower() == name.lower()), None)
        if node is None:
            raise LoadError(f"The repository [{name}] is not in {system.configuration_file('repositories.xml')}")
        if node.get("id") != "KettleFileRepository":
            raise Unsupported(
                f"The repository [{name}] is a {node.get('id') or 'KettleDatabaseRepository'}, and only file "
                "repositories are supported. Export it with Spoon (Tools > Repository > Export)."
            )
        return cls(name, storage.locate(system.properties().expand(node.get("base_directory"))))

    def folder(self, path: str) -> File:
        folder = self.base.child(normalized(path))
        if not folder.is_folder():
            raise LoadError(f"The repository [{self.name}] has no folder [{path}]")
        return folder


def normalized(path: str) -> str:
    """A repository path as `/a/b`."""
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))
