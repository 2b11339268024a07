"""Opens the repositories of `repositories.xml`, and loads what a file name or a repository address means.

An address is `repository://NAME/folder/name.kjb`, or `.ktr`.
"""

from pathlib import Path

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import Unsupported
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.repository import SCHEME, Repository, UnknownRepository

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


def opened_at(address: str) -> tuple[Repository, str]:
    """The repository of an address, and the path in it. The login is `KETTLE_USER` and `KETTLE_PASSWORD`."""
    name, path = parts_of(address)
    return open_repository(name, system.variable("KETTLE_USER"), system.variable("KETTLE_PASSWORD")), path


def load(name: str, base: Path | None = None) -> tuple[Job | Transformation, Library]:
    """What a file name or an address means, and the library that finds what it calls."""
    if not is_address(name):
        library = Library()
        return library.load(storage.locate(name, base)), library
    repository, path = opened_at(name)
    library = Library(repository)
    return library.load_at(path), library


def _configuration() -> xml.Node:
    path = system.configuration_file("repositories.xml")
    return xml.parse(path.read_bytes(), path) if path.is_file() else xml.ABSENT
