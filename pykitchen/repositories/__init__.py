"""Opens the repositories of `repositories.xml`, and loads what a file name or a repository address means.

An address is `repository://NAME/folder/name.kjb`, or `.ktr`.
"""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from pykitchen import storage
from pykitchen.core import environment, system
from pykitchen.core.errors import Unsupported
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.repository import SCHEME, SUFFIXES, Repository, UnknownRepository, without_suffix

FILE_REPOSITORY = "KettleFileRepository"
DATABASE_REPOSITORY = "KettleDatabaseRepository"


def listed() -> list[xml.Node]:
    return _configuration().all("repository")


def kind_of(listing: xml.Node) -> str:
    return listing.get("id") or DATABASE_REPOSITORY


def open_repository(name: str, user: str, password: str) -> Repository:
    """It holds no login between its reads, so it needs no closing, and may serve any thread and any run."""
    listing = next((node for node in listed() if node.get("name").lower() == name.lower()), None)
    if listing is None:
        raise UnknownRepository(f"The repository [{name}] is not in {system.configuration_file('repositories.xml')}")
    if kind_of(listing) == FILE_REPOSITORY:
        from pykitchen.repositories.files import FileRepository

        return FileRepository.of(listing)
    if kind_of(listing) == DATABASE_REPOSITORY:
        from pykitchen.repositories.database import DatabaseRepository

        return DatabaseRepository.logged_in(listing, _configuration().all("connection"), user, password)
    raise Unsupported(
        f"The repository [{name}] is a {kind_of(listing)}, and only file and database repositories are supported. "
        "Export it with Spoon (Tools > Repository > Export)."
    )


def is_address(name: str) -> bool:
    return name.startswith(SCHEME)


def parts_of(address: str) -> tuple[str, str]:
    """The repository's name, and the path in it."""
    name, _, path = address.removeprefix(SCHEME).partition("/")
    return name, f"/{path}"


@dataclass(frozen=True)
class Address:
    """Of a job, a transformation or a folder. The login is `KETTLE_USER` and `KETTLE_PASSWORD`."""

    repository: str
    path: str

    def __str__(self) -> str:
        return f"{SCHEME}{self.repository}{self.path}"

    @property
    def suffix(self) -> str:
        return without_suffix(self.path)[1]

    def opened(self) -> Repository:
        return _opened(self.repository)

    def objects(self) -> list["Address"]:
        """Itself, or for a folder the jobs and transformations in and below it."""
        if self.suffix:
            return [self]
        listed = [each for suffix in SUFFIXES for each in self.opened().listing(self.path, suffix, below=True)]
        paths = [posixpath.join(each.folder, each.name + each.suffix) for each in listed]
        return [Address(self.repository, path) for path in sorted(paths)]


Source = Path | Address


def source_of(name: str) -> Source:
    return Address(*parts_of(name)) if is_address(name) else Path(name)


def load(name: str, base: Path | None = None) -> tuple[Job | Transformation, Library]:
    """What a file name or an address means, and the library that finds what it calls."""
    if is_address(name):
        address = Address(*parts_of(name))
        library = Library(address.opened())
        return library.load_at(address.path), library
    library = Library()
    return library.load(storage.locate(name, base)), library


@environment.remembered
def _opened(name: str) -> Repository:
    return open_repository(name, system.variable("KETTLE_USER"), system.variable("KETTLE_PASSWORD"))


def _configuration() -> xml.Node:
    path = system.configuration_file("repositories.xml")
    return xml.parse(path.read_bytes(), path) if path.is_file() else xml.ABSENT
