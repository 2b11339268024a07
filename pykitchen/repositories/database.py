"""A database repository. It is only ever read."""

import hmac
import posixpath
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

from pykitchen import storage
from pykitchen.core import environment, redaction, system
from pykitchen.core.errors import KettleError, LoadError, Unsupported
from pykitchen.db import dialects
from pykitchen.db.errors import DatabaseError
from pykitchen.model import passwords
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import Content, Listed, NotInRepository, Place, Repository, StoredObject, WrongLogin
from pykitchen.model.xml import Node
from pykitchen.repositories import shared_objects
from pykitchen.repositories.folders import Folders
from pykitchen.repositories.jobs import Jobs
from pykitchen.repositories.saves import settled
from pykitchen.repositories.store import Store
from pykitchen.repositories.tables import Row, Tables, key_of
from pykitchen.repositories.transformations import Transformations

FRESH_SECONDS = 2.0
"""For so long a reading serves further calls, so that a loop does not ask for each row."""
OBJECTS_AT_ONCE = 100
OLDEST_VERSION = (5, 0)

_READERS: dict[str, type[Jobs | Transformations]] = {Job.suffix: Jobs, Transformation.suffix: Transformations}
_KINDS = {Job.suffix: Job.kind, Transformation.suffix: Transformation.kind}

Choice = Callable[[Tables, Folders], list[Row]]
"""Gives rows of `R_JOB` or `R_TRANSFORMATION`."""


class _Found(NamedTuple):
    path: str
    content: Content


class _Recent(NamedTuple):
    found: _Found
    read_at: float


@environment.owned
def _recent() -> dict[tuple["DatabaseRepository", str, str | int], _Recent]:
    """By repository, suffix, and path or id."""
    return {}


@dataclass(frozen=True)
class DatabaseRepository(Repository):
    store: Store

    @classmethod
    def logged_in(cls, listing: Node, connections: list[Node], user: str, password: str) -> Self:
        name = listing.get("name")
        wanted = listing.get("connection")
        node = next((node for node in connections if node.get("name").lower() == wanted.lower()), None)
        if node is None:
            raise LoadError(f"The connection [{wanted}] of the repository [{name}] is not in repositories.xml")
        connection = dialects.resolved(Connection.load(node, system.properties()))
        try:
            repository = cls(name, user, password, Store.at(connection))
            repository.store.glance(repository._log_in)
        except DatabaseError as error:
            raise LoadError(f"The repository [{name}] cannot be read. {error}") from None
        return repository

    def _log_in(self, tables: Tables) -> None:
        versions = tables.rows("R_VERSION")
        newest = max(((row.number("MAJOR_VERSION"), row.number("MINOR_VERSION")) for row in versions), default=(0, 0))
        if newest < OLDEST_VERSION:
            raise Unsupported(f"The repository [{self.name}] is older than Kettle 5. Upgrade it with Spoon.")
        if not self.user:
            raise WrongLogin(
                f"The repository [{self.name}] needs a login: give -user and -pass, or KETTLE_USER and KETTLE_PASSWORD"
            )
        users = tables.rows("R_USER", f"{tables.column('LOGIN')} = ?", self.user)
        given = passwords.decrypt(self.password).encode()
        stored = [_password_of(row).encode() for row in users]
        if not any(hmac.compare_digest(given, each) for each in stored):
            raise WrongLogin(f"The repository [{self.name}] has no user [{self.user}] with this password")
        redaction.remember(given.decode())

    def folders(self, folder: str) -> list[str]:
        folders = self.store.glance(Folders)
        return folders.names_in(self._folder(folders, folder))

    def listing(self, folder: str, suffix: str, below: bool = False) -> list[Listed]:
        table = _READERS[suffix].table
        columns = (key_of(table), "ID_DIRECTORY", "NAME", "MODIFIED_USER", "MODIFIED_DATE", "DESCRIPTION")

        def read(tables: Tables) -> list[Listed]:
            folders = Folders(tables)
            top = self._folder(folders, folder)
            paths = folders.tree(top, folders.paths[top]) if below else {top: folders.paths[top]}
            rows = tables.rows(table, tables.among("ID_DIRECTORY", paths), columns=columns, order="NAME")
            return [_listed(row, paths[row.number("ID_DIRECTORY")], suffix) for row in rows]

        return self.store.glance(read)

    def named(self, path: str, suffix: str) -> Place:
        return self._place(self._by_path(path, suffix), suffix)

    def with_id(self, object_id: str, suffix: str) -> Place:
        if not object_id.isdecimal():
            raise NotInRepository(f"[{object_id}] is no id of a {_KINDS[suffix]} in the repository [{self.name}]")
        number = int(object_id)
        return self._place(self._one(suffix, number, partial(_with_ids, suffix, [number])), suffix)

    def for_file_name(self, name: str, suffix: str, for_step: bool) -> Place | None:
        """An entry prefers a real file. A step prefers the repository, and also looks without the suffix."""
        if "://" in name or (not for_step and _is_file(name)):
            return None
        for path in dict.fromkeys([name, name.removesuffix(suffix) if for_step else name]):
            with suppress(NotInRepository):
                return self.named(path, suffix)
        return None

    def connections_for(self, root: Node) -> tuple[Node, ...]:
        """Those that the file does not define itself."""
        own = {node.get("name").lower() for node in root.all("connection")}
        connections = self.store.snapshot(shared_objects.connections)
        return tuple(node for node in connections.values() if node.get("name").lower() not in own)

    def content(self, path: str, suffix: str) -> Content:
        return self._by_path(path, suffix).content

    def tree(self, folder: str) -> list[str]:
        folders = self.store.glance(Folders)
        top = self._folder(folders, folder)
        return list(folders.tree(top, folders.paths[top]).values())

    def contents(self, folder: str, suffix: str) -> Iterator[tuple[str, Content]]:
        ids = [int(each.id) for each in self.listing(folder, suffix, below=True)]
        for start in range(0, len(ids), OBJECTS_AT_ONCE):
            yield from self._read(suffix, partial(_with_ids, suffix, ids[start : start + OBJECTS_AT_ONCE]), "%")

    def _by_path(self, path: str, suffix: str) -> _Found:
        folder, _, name = path.replace("\\", "/").rpartition("/")

        def choose(tables: Tables, folders: Folders) -> list[Row]:
            where = f"{tables.among('ID_DIRECTORY', [self._folder(folders, folder)])} AND {tables.column('NAME')} = ?"
            return tables.rows(_READERS[suffix].table, where, name)[:1]

        return self._one(suffix, path, choose)

    def _one(self, suffix: str, key: str | int, choose: Choice) -> _Found:
        recent = _recent()
        known = recent.get((self, suffix, key))
        if known and time.monotonic() - known.read_at < FRESH_SECONDS:
            return known.found
        every = self._read(suffix, choose, posixpath.basename(key) if isinstance(key, str) else "%")
        if not every:
            wanted = f"with the id {key}" if isinstance(key, int) else f"[{key}]"
            raise NotInRepository(f"The repository [{self.name}] has no {_KINDS[suffix]} {wanted}")
        [found] = every
        earlier = recent.get((self, suffix, found.path))
        if earlier and earlier.found == found:  # so that its plan is kept
            found = earlier.found
        for name in (key, found.path):
            recent[self, suffix, name] = _Recent(found, time.monotonic())
        return found

    def _read(self, suffix: str, choose: Choice, name: str) -> list[_Found]:
        return settled(self.store, _KINDS[suffix], name, partial(_found, suffix, choose), _are_whole)

    def _place(self, found: _Found, suffix: str) -> Place:
        return Place(StoredObject(self, found.path + suffix), posixpath.dirname(found.path))

    def _folder(self, folders: Folders, path: str) -> int:
        found = folders.find(path)
        if found is None:
            raise NotInRepository(f"The repository [{self.name}] has no folder [{path}]")
        return found


def _password_of(user: Row) -> str:
    """One that cannot be read must not pass for an empty one."""
    stored = user.text("PASSWORD")
    password = passwords.decrypt(f"Encrypted {stored}")
    if stored and not password:
        raise Unsupported(f"The password of [{user.text('LOGIN')}] was not stored by Kettle's own encoder")
    return password


def _listed(row: Row, folder: str, suffix: str) -> Listed:
    object_id = row.text(key_of(_READERS[suffix].table))
    modified = row.text("MODIFIED_USER"), row.moment("MODIFIED_DATE")
    return Listed(folder, row.text("NAME"), suffix, object_id, *modified, row.text("DESCRIPTION"))


def _found(suffix: str, choose: Choice, tables: Tables) -> list[_Found]:
    folders = Folders(tables)
    rows = choose(tables, folders)
    if not rows:
        return []
    reader = _READERS[suffix]
    connections = shared_objects.connections(tables)
    objects = reader(tables, [row.number(key_of(reader.table)) for row in rows], connections)
    shared = _one_copy(tuple(connections.values()))
    found = []
    for row in rows:
        folder = folders.paths.get(row.number("ID_DIRECTORY"), "/")
        found.append(_Found(posixpath.join(folder, row.text("NAME")), Content(objects.root(row, folder), shared)))
    return found


@environment.remembered
def _one_copy(connections: tuple[Node, ...]) -> tuple[Node, ...]:
    """Every reading has all the connections, and they seldom change."""
    return connections


def _are_whole(found: list[_Found]) -> bool:
    """Spoon writes a job's own row before its entries, and a transformation's after its steps."""
    jobs = [each.content.root for each in found if each.content.root.tag == Job.kind]
    return bool(found) and all(job.all("entries/entry") for job in jobs)


def _with_ids(suffix: str, ids: list[int], tables: Tables, folders: Folders) -> list[Row]:
    table = _READERS[suffix].table
    return tables.rows(table, tables.among(key_of(table), ids), order="NAME")


def _is_file(name: str) -> bool:
    with suppress(KettleError, OSError):
        status = storage.locate(name).status()
        return status is not None and not status.is_folder
    return False
