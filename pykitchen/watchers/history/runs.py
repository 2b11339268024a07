"""The list of past runs. It holds no parameter or variable."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import redacted
from pykitchen.watchers.history import store

RUNS_PER_FILE = 200
MOST_RUNS = 10_000
MOST_PARTS = 500
ERROR_LENGTH = 4000
VERSION = 1

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, started REAL, seconds REAL,
    exit_code INTEGER, error TEXT, parts TEXT
);
CREATE INDEX IF NOT EXISTS runs_of_file ON runs (file, id)
"""


class PartRecord(NamedTuple):
    """What one step or entry did, over all its copies and calls."""

    file: str
    name: str
    calls: int = 0
    seconds: float = 0.0
    """For a step, less its waits for other steps."""
    rows: int = 0
    errors: int = 0


class RunRecord(NamedTuple):
    id: int
    file: str
    started: float
    seconds: float | None
    exit_code: int | None
    """None while it runs, or if it was killed."""
    error: str
    parts: list[PartRecord]

    @property
    def outcome(self) -> str:
        return {None: "running or killed", 0: "succeeded"}.get(self.exit_code, f"failed (exit {self.exit_code})")


def begin(file: str) -> int:
    with _opened() as database:
        number = database.execute("INSERT INTO runs (file, started) VALUES (?, ?)", (file, time.time())).lastrowid or 0
        kept = "SELECT id FROM runs WHERE file = :file ORDER BY id DESC LIMIT 1 OFFSET :kept"
        database.execute(
            f"DELETE FROM runs WHERE id <= :oldest OR (file = :file AND id <= ({kept}))",
            {"oldest": number - MOST_RUNS, "file": file, "kept": RUNS_PER_FILE},
        )
        return number


def end(number: int, exit_code: int, error: str, parts: Iterable[PartRecord]) -> None:
    weightiest = sorted(parts, key=lambda part: (not part.errors, -part.seconds))[:MOST_PARTS]
    with _opened() as database:
        database.execute(
            "UPDATE runs SET seconds = ? - started, exit_code = ?, error = ?, parts = ? WHERE id = ?",
            (
                time.time(),
                exit_code,
                redacted(error)[:ERROR_LENGTH],
                json.dumps(weightiest, ensure_ascii=False),
                number,
            ),
        )


def latest(count: int, number: int | None = None) -> list[RunRecord]:
    """The newest runs first, or the one with this number."""
    with _opened() as database:
        rows = database.execute(
            "SELECT * FROM runs WHERE id = coalesce(?, id) ORDER BY id DESC LIMIT ?", (number, count)
        )
        return [
            RunRecord(number, file, started, seconds, code, error or "", _stored_parts(parts))
            for number, file, started, seconds, code, error, parts in rows
        ]


def _stored_parts(stored: str | None) -> list[PartRecord]:
    return [PartRecord(*values) for values in json.loads(stored or "[]")]


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = store.folder() / "history.sqlite"
    try:
        with (
            closing(store.connect(path, _SCHEMA, VERSION, "PRAGMA synchronous = NORMAL", timeout=2)) as database,
            database,
        ):
            yield database
    except (sqlite3.Error, OSError, UnicodeError) as error:
        raise KettleError(f"The history {path} cannot be used: {error}") from None
