"""Carte's list of runs, on disk: ids, and what was ordered. Logs, counts and times are in the history."""

import time
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import names_a_secret, without_passwords
from pykitchen.formats.carte.orders import Order
from pykitchen.server.messages import Status
from pykitchen.watchers.history import store

_SCHEMA = [
    (
        "CREATE TABLE tickets (id TEXT UNIQUE, kind TEXT, name TEXT, file TEXT, status TEXT, trouble TEXT, dated REAL,"
        " number INTEGER, upload TEXT, withheld TEXT, ordered BLOB)",
        "CREATE INDEX tickets_by_name ON tickets (kind, name)",
    )
]
"""The statements of each version."""
_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512"
_SELECT = "SELECT id, kind, name, file, status, trouble, dated, number FROM tickets"


class Ticket(NamedTuple):
    """A job or transformation on the list."""

    id: str
    kind: str
    name: str
    file: str
    """As the history names it."""
    status: str = Status.WAITING
    trouble: str = ""
    """Why it has ended, if that was not its own doing."""
    dated: float = 0.0
    """When its status last changed."""
    number: int | None = None
    """Of its latest run, in the history."""


class _Secrets(NamedTuple):
    """The part of an order that is never written down."""

    parameters: dict[str, str]
    variables: dict[str, str]
    repository_password: str
    file: str

    @classmethod
    def of(cls, order: Order) -> "_Secrets":
        password = order.repository.password if order.repository else ""
        file = "" if without_passwords(order.file) == order.file else order.file
        return cls(_secret(order.parameters), _secret(order.variables), password, file)

    @property
    def names(self) -> list[str]:
        names = [*self.parameters, *self.variables]
        if self.repository_password:
            names.append("the repository's password")
        if self.file:
            names.append("the password in the file's URL")
        return names

    def taken_from(self, order: Order) -> Order:
        blanks = _Secrets(dict.fromkeys(self.parameters, ""), dict.fromkeys(self.variables, ""), "", "")
        return replace(blanks.put_into(order), file=without_passwords(order.file))

    def put_into(self, order: Order) -> Order:
        return replace(
            order,
            parameters=order.parameters | self.parameters,
            variables=order.variables | self.variables,
            repository=order.repository and replace(order.repository, password=self.repository_password),
            file=self.file or order.file,
        )


def _secret(values: dict[str, str]) -> dict[str, str]:
    def is_secret(name: str, value: str) -> bool:
        return names_a_secret(name) or value.startswith("Encrypted ") or without_passwords(value) != value

    return {name: value for name, value in values.items() if value and is_secret(name, value)}


class Register:
    """For the thread of the event loop."""

    def __init__(self, path: Path) -> None:
        self._database = store.connect(path, len(_SCHEMA), _PRAGMAS, timeout=10)
        store.upgrade(self._database, _SCHEMA)
        self._database.isolation_level = None
        self._secrets: dict[str, _Secrets] = {}

    def add(self, order: Order, name: str, file: str) -> Ticket:
        ticket = Ticket(str(uuid.uuid4()), order.kind, name, file, dated=time.time())
        secrets = _Secrets.of(order)
        row = (*ticket, order.upload, ", ".join(secrets.names), msgspec.msgpack.encode(secrets.taken_from(order)))
        self._database.execute("INSERT INTO tickets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        if secrets.names:
            self._secrets[ticket.id] = secrets
        return ticket

    def order_of(self, ticket: Ticket) -> Order:
        query = "SELECT withheld, ordered FROM tickets WHERE id = ?"
        withheld, ordered = self._database.execute(query, (ticket.id,)).fetchone()
        order = msgspec.msgpack.decode(ordered, type=Order)
        if not withheld:
            return order
        if ticket.id not in self._secrets:
            raise KettleError(
                f"[{ticket.name}] was sent with secrets ({withheld}), which are not stored, and the server has been "
                "restarted since. Send it again."
            )
        return self._secrets[ticket.id].put_into(order)

    def note(self, ticket: str, status: Status, number: int | None, trouble: str = "") -> None:
        change = "UPDATE tickets SET status = ?, number = ?, trouble = ?, dated = ? WHERE id = ?"
        self._database.execute(change, (status, number, trouble, time.time(), ticket))

    def get(self, ticket: str) -> Ticket | None:
        return next(iter(self._where("id = ?", ticket)), None)

    def named(self, kind: str, name: str) -> list[Ticket]:
        """The latest two, which tell whether the name is enough."""
        return self._where("kind = ? AND name = ? ORDER BY rowid DESC LIMIT 2", kind, name)

    def all(self) -> list[Ticket]:
        return self._where("TRUE ORDER BY rowid")

    def running(self) -> list[Ticket]:
        return self._where("status = ?", Status.RUNNING)

    def unchanged_since(self, moment: float) -> list[Ticket]:
        return self._where("dated < ? AND status != ?", moment, Status.RUNNING)

    def uploads(self) -> set[str]:
        return {upload for (upload,) in self._database.execute("SELECT DISTINCT upload FROM tickets")}

    def remove(self, ticket: str) -> None:
        self._database.execute("DELETE FROM tickets WHERE id = ?", (ticket,))
        self._secrets.pop(ticket, None)

    def close(self) -> None:
        self._database.close()

    def _where(self, condition: str, *values: Any) -> list[Ticket]:
        return [Ticket(*row) for row in self._database.execute(f"{_SELECT} WHERE {condition}", values)]
