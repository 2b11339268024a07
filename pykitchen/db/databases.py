"""Finds the folder of a database. Its `__init__` holds a `DATABASE`, and imports neither a driver nor the rest."""

import functools
import importlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pykitchen import db
from pykitchen.core import system
from pykitchen.core.errors import MissingExtra
from pykitchen.model.connection import Connection

URL_ADDRESS = r"//(?P<host>\[[^\]]*\]|[^:/?;,]*)(?::(?P<port>\d+))?"


class Extra(NamedTuple):
    name: str
    driver: str
    """The module that it installs."""
    purpose: str


class Database(NamedTuple):
    """Classes are given as `module.Class`, within the package."""

    package: str
    types: tuple[str, ...]
    """Kettle's names for it."""
    session: str
    names: str = ""
    """Blank if it spells SQL as the standard does."""
    keyed: str = ""
    """Blank for the portable keyed statements."""
    extra: Extra | None = None
    ports: Mapping[str, int] = {}
    """The usual one, by type."""
    is_file: bool = False
    schemes: Mapping[str, str] = {}
    """The type for each word behind `jdbc:` that is not a type itself."""
    url_forms: tuple[str, ...] = ()
    """Patterns for what follows that word and its colon, unless it is `//host:port/database?query`."""
    sqlalchemy_drivers: Mapping[str, str] = {}
    """The type for each scheme of a SQLAlchemy URL that this database's own session serves."""
    options_sign: str = ""
    """`?` or `;`, if users put options behind the database's name, since Kettle pastes that into a URL."""
    database_option: str = ""
    """The option that names another database."""
    inherits_options: Mapping[str, str] = {}
    """Kettle also gives these types the options that were entered for the type that they derive from."""
    heeds_case: tuple[str, ...] = ()
    """The types whose drivers pass over an option whose name is in another case."""
    has_catalogs: bool = False
    """Its driver follows a pool's wish for another catalog."""
    beyond_driver: str = ""
    """A pattern for the failed logins that JDBC may get past. None of them may be a verdict on the password."""

    def load(self, path: str) -> Any:
        """One of its classes."""
        module, _, name = path.rpartition(".")
        try:
            return getattr(importlib.import_module(f"{self.package}.{module}"), name)
        except ModuleNotFoundError as missing:
            if self.extra and missing.name == self.extra.driver:
                raise MissingExtra(self.extra.purpose, self.extra.name) from None
            raise


@functools.cache
def of_type(kind: str) -> Database | None:
    return next((database for database in _all(likeliest=kind.lower()) if kind in database.types), None)


def of(connection: Connection) -> Database:
    """For a connection that has a session."""
    database = of_type(connection.type)
    assert database
    return database


def is_file(kind: str) -> bool:
    database = of_type(kind)
    return bool(database and database.is_file)


def type_of_scheme(scheme: str) -> str:
    """For the word behind `jdbc:`, in lower case."""
    for database in _all(likeliest=scheme):
        if scheme in database.schemes:
            return database.schemes[scheme]
        if scheme.upper() in database.types:
            break
    return scheme.upper()


def type_of_sqlalchemy_driver(driver: str) -> str:
    """Blank if it has to be reached through SQLAlchemy."""
    for database in _all(likeliest=driver):
        if driver in database.sqlalchemy_drivers:
            return database.sqlalchemy_drivers[driver]
    return ""


@system.remembered
def with_option_rules(connection: Connection) -> Connection:
    """The connection, reading its options as the driver of its type does."""
    database = of_type(connection.type)
    if not database:
        return connection
    parent = database.inherits_options.get(connection.type, "")
    return connection.with_option_rules(parent, heeds_case=connection.type in database.heeds_case)


def _all(likeliest: str) -> Iterator[Database]:
    """Most runs get no further than the first."""
    names = [marker.parent.name for parent in db.__path__ for marker in Path(parent).glob("*/__init__.py")]
    for name in sorted(names, key=lambda name: (name != likeliest, name)):
        package = importlib.import_module(f"{db.__name__}.{name}")
        if database := getattr(package, "DATABASE", None):
            yield database
