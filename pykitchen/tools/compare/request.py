"""What the user asks of compare: the jobs, the options, and the settings file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.model import passwords


class Target(NamedTuple):
    """A top-level job or transformation, and what it is started with."""

    name: str
    """Its file, or its path in the repository."""
    is_job: bool
    parameters: Mapping[str, str] = {}
    arguments: Sequence[str] = ()
    repository: str = ""
    user: str = ""
    password: str = ""

    @property
    def program(self) -> str:
        return "kitchen" if self.is_job else "pan"


class Address(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    host: str
    port: int
    user: str
    password: str = ""

    def plain_password(self) -> str:
        """It may be `Encrypted`, or name a variable of the environment as `${NAME}`."""
        given = self.password
        if given.startswith("${") and given.endswith("}"):
            given = system.variable(given[2:-1])
        password = passwords.decrypt(given)
        redaction.remember(password)
        return password


class TestDatabase(Address, kw_only=True):
    database: str
    reset: str
    """A shell command that puts it back to its starting state."""
    url: str = ""
    """Its JDBC URL, for a GENERIC or JNDI connection."""
    tables: list[str] = []
    """To compare, besides those that the job is seen to write."""


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    postgresql: Address | None = None
    mysql: Address | None = None
    connections: dict[str, TestDatabase] = {}

    @classmethod
    def read(cls, path: Path) -> "Settings":
        try:
            content: dict[str, Any] = tomllib.loads(path.read_text("utf-8-sig"))
            return msgspec.convert(content, cls)
        except (ValueError, msgspec.ValidationError) as error:
            raise KettleError(f"{path} is not a settings file in UTF-8 TOML: {error}") from None

    def test_database(self, connection: str) -> TestDatabase | None:
        return next((each for name, each in self.connections.items() if name.lower() == connection.lower()), None)


@dataclass(frozen=True)
class Options:
    kettle: Path
    settings: Settings = field(default_factory=Settings)
    allowed: Sequence[str] = ()
    """The steps, entries and database objects that may reach outside."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The values of variables that are set at run time."""
    folders: Sequence[Path] = ()
    """To copy, besides those that the job is seen to write to."""
    sample: int | None = None
    most_seconds: float | None = None
    traces: bool = True
    uses_sandbox: bool = True
    scratch: Path | None = None
    keeps_scratch: bool = False
