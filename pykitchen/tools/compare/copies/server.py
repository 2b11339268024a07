"""A server that holds copies of the databases of one of production's servers."""

import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from pykitchen.core.errors import KettleError
from pykitchen.model.connection import Connection
from pykitchen.tools.compare import programs

MARK = "pykitchen_compare_copy"
"""On a server that the user has named, only a database that bears it is ever dropped."""


@dataclass(frozen=True)
class Login:
    host: str = programs.LOOPBACK
    port: int = field(default_factory=programs.free_port)
    user: str = "pykitchen_compare"
    password: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)


class Server:
    """It is dumped in compare's own process, and sent to each trial, which starts it, so it holds only plain values."""

    title: ClassVar[str]
    """Also its section in the settings file, in lower case."""

    def __init__(self, folder: Path, home: Path, named: Login | None, is_sandboxed: bool) -> None:
        self.folder = folder
        """For the dumps."""
        self.home = home
        """For a throwaway server's own files."""
        self.login = named or Login()
        self.is_throwaway = named is None
        self.is_confined = is_sandboxed and self.is_throwaway
        """Nothing that its users do can get out, so they may have all privileges."""
        self.label = ""
        """Tells its tables from those of another server."""
        self.sources: list[Connection] = []
        """Production's."""
        self.databases: list[str] = []
        """Those that are dumped."""
        self.sampled: list[str] = []
        """The tables of which only some rows are."""

    @staticmethod
    def identity(source: Connection) -> object:
        """Equal for all names of one server."""
        raise NotImplementedError

    def ways_out(self) -> Iterator[tuple[str, str]]:
        """What in production's databases reaches other systems: its kind and its name."""
        raise NotImplementedError

    def dump(self, words: Collection[str], sample: int | None) -> None:
        """Read production. `words` are those of the job's SQL, in lower case, which may name further databases."""
        raise NotImplementedError

    def read_tables(self, folder: Path) -> None:
        """Write each as a `table_files` file."""
        raise NotImplementedError

    def jdbc_url(self, source: Connection) -> str:
        raise NotImplementedError

    def jdbc_options(self) -> dict[str, str]:
        """Those that a connection to it needs."""
        return {}

    def user_for(self, source: Connection) -> str:
        """Production's name where it can be had, since schemas and SQL may depend on it."""
        return source.user if self.is_throwaway and source.user else self.login.user

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """Inside the block it runs, and holds what was dumped."""
        if not self.is_throwaway:
            self.clear()
            self._restore()
            yield
            return
        filled, data = self.home / "filled", self.home / "data"
        if filled.exists():
            shutil.rmtree(data)
            self._copy(filled, data)
        else:
            self._initialise(data)
            with self._serving(data):
                self._restore()
            self._copy(data, filled)
        with self._serving(data):
            yield

    def clear(self) -> None:
        """Drop our copies from a server that the user has named. Any other database of such a name is a refusal."""
        present = self._marks()
        if others := [name for name in self.databases if not present.get(name, True)]:
            raise KettleError(
                f"The {self.title} server at {self.login.host}:{self.login.port} has a database [{others[0]}] that "
                "compare did not make. Name a server without it."
            )
        for name in self.databases:
            if name in present:
                self._drop(name)

    def _copy(self, data: Path, target: Path) -> None:
        shutil.copytree(data, target)

    def _initialise(self, data: Path) -> None:
        raise NotImplementedError

    def _serving(self, data: Path) -> AbstractContextManager[None]:
        raise NotImplementedError

    def _restore(self) -> None:
        raise NotImplementedError

    def _marks(self) -> dict[str, bool]:
        """Each database that it has, with whether that bears the mark."""
        raise NotImplementedError

    def _drop(self, database: str) -> None:
        raise NotImplementedError

    @property
    def _remedy(self) -> str:
        return f"Install {self.title}, or name a server for the copies under [{self.title.lower()}] in --settings."
