"""The list of runs. A run writes its row when it begins and when it ends; the rest goes to its own folder."""

import json
import posixpath
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pykitchen.core.errors import KettleError
from pykitchen.watchers.history import presence, schema, store
from pykitchen.watchers.history.presence import Presence

if TYPE_CHECKING:
    from pykitchen.model.definitions import Definition

BUSY_SECONDS = 10
MOST_PRUNED = 200
"""By one run, so that none is held up for long."""
_BLOCK = 4096
"""A file takes whole blocks on the disk."""


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    STOPPED = "stopped"
    REFUSED = "refused"
    """Nothing ran."""
    CUT_OFF = "cut off"
    """Its process went without a word."""

    @property
    def is_final(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)


class Subject(NamedTuple):
    """What a run is about."""

    file: str
    name: str = ""
    kind: str = ""
    parameters: Mapping[str, str] = {}
    arguments: Sequence[str | None] = ()
    engine: str = "pykitchen"
    """Or `kettle`, for a run that was handed over."""
    origin: str = "command"
    """Or `server`."""
    ticket: str = ""
    """The name by which whoever started it finds it."""
    resumes: int | None = None
    """The run that it carries on."""

    @classmethod
    def of(cls, definition: "Definition", parameters: Mapping[str, str], arguments: Sequence[str | None]) -> Self:
        return cls(str(definition.file), definition.name, definition.kind, parameters, arguments)


class RunRecord(NamedTuple):
    number: int
    state: State
    started: float
    seconds: float | None
    exit_code: int | None
    rows: int | None
    error: str
    file: str
    name: str
    kind: str
    parameters: dict[str, str]
    arguments: list[str | None]
    engine: str
    origin: str
    ticket: str
    resumes: int | None

    @property
    def outcome(self) -> str:
        return f"failed (exit {self.exit_code})" if self.state == State.FAILED else self.state.value

    @property
    def elapsed(self) -> float | None:
        """So far, if it is running."""
        return time.time() - self.started if self.state == State.RUNNING else self.seconds


class Filter(NamedTuple):
    """What is left out lets every run pass."""

    number: int | None = None
    file: str | None = None
    name: str | None = None
    text: str | None = None
    """A part of the name, the file, a parameter or the error, in any case."""
    states: Sequence[State] = ()
    origin: str | None = None
    ticket: str | None = None
    since: float | None = None
    until: float | None = None
    before: int | None = None
    """A run's number."""


_CONDITIONS = {
    "number": "id = :number",
    "file": "file = :file",
    "name": "name = :name",
    "text": "holds(name || char(10) || file || char(10) || parameters || char(10) || coalesce(error, ''), :text)",
    "states": "instr(:states, state)",
    "origin": "origin = :origin",
    "ticket": "ticket = :ticket AND ticket != ''",
    "since": "started >= :since",
    "until": "started < :until",
    "before": "id < :before",
}
_COLUMNS = ", ".join(("id AS number", *RunRecord._fields[1:]))
_HIGHEST_NUMBER = 2**63 - 1


def enqueue(subject: Subject, owner: Presence) -> int:
    """Its parameters are left out until it begins, when its secrets can be told."""
    return _insert(subject._replace(parameters={}, arguments=()), State.QUEUED, owner)


def begin(subject: Subject, owner: Presence, queued: int | None = None) -> int:
    if queued is None:
        return _insert(subject, State.RUNNING, owner)
    with _opened() as database:
        _update(database, queued, _row(subject, State.RUNNING, owner))
    return queued


def correct(number: int, subject: Subject) -> None:
    """For values that have turned out to be secrets."""
    with _opened() as database:
        _update(database, number, _given(subject))


def end(number: int, state: State, exit_code: int | None = None, error: str = "", rows: int | None = None) -> None:
    """A run that has ended is left as it is."""
    size = _size(number)
    with _opened() as database:
        database.execute(
            "UPDATE runs SET state = ?, seconds = CASE state WHEN 'running' THEN ? - started END, exit_code = ?,"
            " error = ?, rows = ?, bytes = ?, owner = '' WHERE id = ? AND owner != ''",
            (state, time.time(), exit_code, store.storable(error), rows, size, number),
        )
        _settle(database)
        pruned = _prune(database, sparing=number)
    for each in pruned:
        shutil.rmtree(store.folder_of(each), ignore_errors=True)


def find(wanted: Filter, limit: int = -1) -> list[RunRecord]:
    """The newest first."""
    return [_record(dict(row)) for row in _select(_COLUMNS, wanted, f"ORDER BY id DESC LIMIT {limit}")]


def count(wanted: Filter) -> dict[State, int]:
    return {State(state): runs for state, runs in _select("state, count(*)", wanted, "GROUP BY state")}


def get(number: int) -> RunRecord:
    found = find(Filter(number=number)) if 0 < number <= _HIGHEST_NUMBER else []
    if not found:
        raise KettleError(f"There is no run {number} in the history")
    return found[0]


def early_parts(number: int) -> list[list[Any]]:
    """Of a run from format 1: the file, name, calls, seconds, rows and errors of each step and entry."""
    with _opened() as database:
        row = database.execute("SELECT parts FROM runs WHERE id = ?", (number,)).fetchone()
    return json.loads(row[0]) if row and row[0] else []


def ask_to_stop(number: int) -> None:
    """The run looks for the request itself, so no other process can be hit."""
    store.create(store.folder_of(number) / "stop")


def is_asked_to_stop(number: int) -> bool:
    return (store.folder_of(number) / "stop").exists()


def _select(columns: str, wanted: Filter, rest: str) -> list[sqlite3.Row]:
    values = wanted._asdict() | {"states": ",".join(wanted.states) or None}
    conditions = [_CONDITIONS[name] for name, value in values.items() if value is not None]
    query = f"SELECT {columns} FROM runs WHERE {' AND '.join(conditions) or 'true'} {rest}"
    with _opened() as database:
        _settle(database)
        database.commit()
        database.create_function("holds", 2, lambda text, part: part.casefold() in text.casefold())
        database.row_factory = sqlite3.Row
        return database.execute(query, values).fetchall()


def _insert(subject: Subject, state: State, owner: Presence) -> int:
    row = _row(subject, state, owner)
    with _opened() as database:
        marks = ", ".join(f":{column}" for column in row)
        number = database.execute(f"INSERT INTO runs ({', '.join(row)}) VALUES ({marks})", row).lastrowid
    assert number
    shutil.rmtree(store.folder_of(number), ignore_errors=True)  # left by a history that has been deleted
    return number


def _update(database: sqlite3.Connection, number: int, row: dict[str, object]) -> None:
    assignments = ", ".join(f"{column} = :{column}" for column in row)
    database.execute(f"UPDATE runs SET {assignments} WHERE id = :id", row | {"id": number})


def _row(subject: Subject, state: State, owner: Presence) -> dict[str, object]:
    now = time.time()
    names = {"file": store.storable(subject.file), "name": store.storable(subject.name)}
    life = {"state": state, "owner": owner.name, "started": now, "kept_since": now}
    return subject._asdict() | names | _given(subject) | life


def _given(subject: Subject) -> dict[str, object]:
    return {
        "parameters": store.storable(json.dumps(dict(subject.parameters), ensure_ascii=False)),
        "arguments": json.dumps(list(subject.arguments)),
    }


def _record(row: dict[str, Any]) -> RunRecord:
    row["state"] = State(row["state"])
    row["error"] = row["error"] or ""
    row["name"] = row["name"] or name_of(row["file"])
    row["parameters"] = json.loads(row["parameters"])
    row["arguments"] = json.loads(row["arguments"])
    return RunRecord(**row)


def name_of(file: str) -> str:
    """For a file whose own name is not known."""
    return posixpath.splitext(posixpath.basename(file.replace("\\", "/")))[0]


def _settle(database: sqlite3.Connection) -> None:
    """Mark the runs whose owners have gone. Each lasted until it last touched its folder."""
    for (owner,) in database.execute("SELECT DISTINCT owner FROM runs WHERE owner != ''").fetchall():
        if presence.is_alive(owner):
            continue
        for (number,) in database.execute("SELECT id FROM runs WHERE owner = ? AND owner != ''", (owner,)).fetchall():
            database.execute(
                "UPDATE runs SET state = 'cut off', seconds = max(? - started, 0), bytes = ?, owner = ''"
                " WHERE id = ? AND owner = ?",
                (_last_sign(number), _size(number), number, owner),
            )
        presence.forget(owner)


def _last_sign(number: int) -> float | None:
    with suppress(OSError):
        return store.folder_of(number).stat().st_mtime
    return None


def _size(number: int) -> int:
    blocks = 1
    with suppress(OSError):
        for file in store.folder_of(number).iterdir():
            blocks += file.stat().st_size // _BLOCK + 1
    return blocks * _BLOCK


def _prune(database: sqlite3.Connection, sparing: int) -> list[int]:
    """Delete the oldest rows, and give their numbers. With a limit that cannot be read, all stay."""
    try:
        oldest = time.time() - store.limit("PYKITCHEN_HISTORY_DAYS", 90) * 86_400
        most = store.limit("PYKITCHEN_HISTORY_MB", 500) * 1_000_000
    except KettleError:
        return []
    [total] = database.execute("SELECT bytes FROM size").fetchone()
    pruned = []
    ended = "SELECT id, kept_since, bytes FROM runs WHERE owner = '' AND id != ? ORDER BY id LIMIT ?"
    with closing(database.execute(ended, (sparing, MOST_PRUNED))) as candidates:
        for number, kept_since, size in candidates:
            if kept_since >= oldest and total <= most:
                break
            pruned.append(number)
            total -= size
    database.executemany("DELETE FROM runs WHERE id = ?", [(number,) for number in pruned])
    return pruned


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = store.folder() / "history.sqlite"
    pragmas = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
    try:
        with closing(store.connect(path, len(schema.STEPS), pragmas, BUSY_SECONDS)) as database, database:
            store.upgrade(database, schema.STEPS)
            yield database
    except (sqlite3.Error, OSError, UnicodeError) as error:
        raise KettleError(f"The history {path} cannot be used: {error}") from None
