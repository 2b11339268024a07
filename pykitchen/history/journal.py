"""Where a running job notes each finished entry. Variables may be secrets, so it goes when the job succeeds."""

import dataclasses
import hashlib
import io
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from pykitchen import storage
from pykitchen.engine.result import Counts, FileKind, Result, ResultFile
from pykitchen.errors import KettleError
from pykitchen.history import store
from pykitchen.model.passwords import decrypt, encrypt
from pykitchen.redaction import names_a_password
from pykitchen.storage import File
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field, Fields, Trim, Type

KEPT_DAYS = 14

_SCHEMA = """
CREATE TABLE files (url TEXT PRIMARY KEY, sha256 TEXT);
CREATE TABLE entries (path TEXT PRIMARY KEY, redo INTEGER, state TEXT, rows BLOB) WITHOUT ROWID
"""
_HELD_ALONE = (
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; END"
)

Changes = list[dict[str, str | None]]
"""What an entry did to the variables of its job, of each caller in turn, and of the run. None unsets."""


class Recollection(NamedTuple):
    result: Result
    changes: Changes


class Journal:
    """One job with one set of parameters has one journal, which a run holds locked."""

    def __init__(self, job: File, parameters: Mapping[str, str], arguments: Iterable[object], resume: bool) -> None:
        identity = json.dumps([job.url, sorted(parameters.items()), list(arguments)])
        self._path = store.folder() / f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite"
        _expire()
        if resume and not self._path.exists():
            raise KettleError(
                f"{job} has no failed run with these parameters and arguments in the last {KEPT_DAYS} days"
            )
        try:
            self._database = store.connect(self._path, _SCHEMA, _HELD_ALONE, timeout=0)
        except sqlite3.OperationalError as error:
            raise KettleError(
                f"{job} is running with these parameters, or {self._path} cannot be used: {error}"
            ) from None
        if resume:
            self._check_files()
        self._database.executescript(
            "DELETE FROM entries WHERE redo" if resume else "DELETE FROM entries; DELETE FROM files"
        )

    def note_file(self, file: File) -> None:
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (file.url, _digest(file)))

    def note(self, path: str, previous: Result, finished: Recollection, redo: bool) -> None:
        """Note a finished entry. Unless it is to be redone, the entries of its sub-job are no longer needed."""
        result, rows = finished.result, io.BytesIO()
        state: dict[str, Any] = {"ok": result.ok, "errors": result.errors, "exit_status": result.exit_status}
        state |= {"counts": dataclasses.asdict(result.counts), "variables": _recoded(finished.changes, encrypt)}
        if result.files is not previous.files:
            state["files"] = [(url, f.kind.value, f.parent, f.origin, f.comment) for url, f in result.files.items()]
        if result.rows is not previous.rows:
            batch = result.rows.settled()
            state |= {"height": len(batch), "fields": [_described(field) for field in batch.fields]}
            batch.unshared().frame.write_ipc(rows, compression="lz4")
        with self._database as database:
            database.execute(
                "REPLACE INTO entries VALUES (?, ?, ?, ?)", (path, redo, json.dumps(state), rows.getbuffer())
            )
            if not result.errors:
                database.execute("DELETE FROM entries WHERE path > ?1 || '/' AND path < ?1 || '0'", (path,))

    def mark(self, paths: Iterable[str], redo: bool) -> None:
        with self._database:
            self._database.executemany("UPDATE entries SET redo = ? WHERE path = ?", [(redo, path) for path in paths])

    def recall(self, path: str, previous: Result) -> Recollection | None:
        row = self._database.execute("SELECT state, rows FROM entries WHERE path = ?", (path,)).fetchone()
        if row is None:
            return None
        state = json.loads(row[0])
        result = previous.but(
            **{key: state[key] for key in ("ok", "errors", "exit_status")}, counts=Counts(**state["counts"])
        )
        if "files" in state:
            files = (ResultFile(storage.locate(url), FileKind(kind), *rest) for url, kind, *rest in state["files"])
            result = result.but(files={}).with_files(*files)
        if "fields" in state:
            fields = Fields(Field(**f | {"type": Type(f["type"]), "trim": Trim(f["trim"])}) for f in state["fields"])
            result = result.but(rows=Batch(fields, pl.read_ipc(row[1])) if fields else Batch.of([], state["height"]))
        return Recollection(result, _recoded(state["variables"], decrypt))

    def close(self, keep: bool) -> None:
        self._database.close()
        if not keep:
            _remove(self._path)

    def _check_files(self) -> None:
        for url, digest in self._database.execute("SELECT * FROM files").fetchall():
            file = storage.locate(url)
            if not file.exists() or _digest(file) != digest:
                self._database.close()
                raise KettleError(f"{file} has changed since the failed run, so the job cannot be resumed")


def _recoded(changes: Changes, code: Callable[[str], str]) -> Changes:
    """Passwords are kept in the form that they have in Kettle's files."""
    return [{name: code(v) if v and names_a_password(name) else v for name, v in each.items()} for each in changes]


def _described(field: Field) -> dict[str, object]:
    values = dataclasses.asdict(field.but(source=None))
    return {name: value.value if isinstance(value, Enum) else value for name, value in values.items()}


def _digest(file: File) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _expire() -> None:
    for path in store.folder().glob("resume-*.sqlite"):
        times = [each.stat().st_mtime for each in (path, Path(f"{path}-wal")) if each.exists()]
        if times and max(times) < time.time() - KEPT_DAYS * 86_400:
            _remove(path)


def _remove(path: Path) -> None:
    Path(f"{path}-wal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)
