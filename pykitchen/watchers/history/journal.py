"""Where a running job notes each finished entry. It holds the job's data, so it goes when the job succeeds."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import names_a_password, names_a_secret, redacted, without_passwords
from pykitchen.core.variables import Variables
from pykitchen.engine.execution import Call
from pykitchen.engine.result import Result
from pykitchen.storage import File
from pykitchen.watchers.history import store
from pykitchen.watchers.history.note import Note, Recollection
from pykitchen.watchers.history.passwords import Passwords, is_named_or_encrypted, setting_for

VERSION = 3
"""Version 2 lacks the tables `run` and `leftovers`. Version 1 also has passwords in the others."""

_SCHEMA = """
CREATE TABLE files (url TEXT PRIMARY KEY, sha256 TEXT);
CREATE TABLE entries (path TEXT PRIMARY KEY, redo INTEGER, state TEXT, rows BLOB) WITHOUT ROWID
"""
_SINCE_3 = """
CREATE TABLE IF NOT EXISTS run (number INTEGER, began REAL, is_early INTEGER);
CREATE TABLE IF NOT EXISTS leftovers (path TEXT PRIMARY KEY, entry TEXT, targets TEXT) WITHOUT ROWID
"""
_HELD_ALONE = (
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA journal_mode = WAL;"
    " BEGIN EXCLUSIVE; END"
)
_BELOW = "path > ?1 || '/' AND path < ?1 || '0'"
_DAMAGE = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")


class _Damaged(Exception):
    pass


class Failure(NamedTuple):
    """The run that has left a journal."""

    number: int | None
    began: float
    leftovers: list[tuple[str, list[str]]]
    """Each entry that would run again, with what it would write twice."""
    is_early: bool
    """It was written in format 1 or 2, which noted no leftovers."""


class Journal:
    """One job with one set of parameters has one journal, which a run holds locked."""

    def __init__(self, job: File, call: Call, number: int | None, approve: Callable[[Failure], None] | None) -> None:
        """With `approve`, it resumes the failure that it finds, unless that raises. `number` is the new run's."""
        resume = approve is not None
        self._path = _path(job, call.parameters, list(call.arguments), resume)
        if resume and not self._path.exists():
            days = store.days_to_resume()
            raise KettleError(f"{job} has no failed run with these parameters and arguments in the last {days:g} days")
        self._library = call.run.library
        self._passwords = Passwords(self._library)
        self._resuming = resume
        self._passwords.learn(job.url)
        self._knowledge = self._passwords.knowledge()
        self._next_sweep = 0.0
        self._swept: dict[str, Note] = {}
        """Notes of the failed run as they were before this one took passwords out of them."""
        variables = Variables(system.properties() | dict(call.parameters))
        try:
            self._database = self._opened(job)
        except _Damaged as damage:
            aside = self._set_aside()
            if resume:
                raise KettleError(
                    f"The state of the failed run is damaged ({damage}), and was set aside as {aside}. "
                    "Run the job without -resume."
                ) from None
            self._database = self._opened(job)
        try:
            self._prepare(variables, approve)
            self._take_over(number)
        except BaseException:
            self._database.close()
            raise

    def _opened(self, job: File) -> sqlite3.Connection:
        if self._resuming and not self._path.stat().st_size:
            raise _Damaged("it is empty")
        changed = self._path.stat().st_mtime if self._resuming else 0.0
        try:
            with ExitStack() as on_failure:
                database = store.connect(self._path, VERSION, _HELD_ALONE, timeout=0)
                on_failure.callback(database.close)
                if not store.version_of(database):
                    database.executescript(f"BEGIN; {_SCHEMA}; {_SINCE_3}; PRAGMA user_version = {VERSION}; COMMIT")
                _check_whole(database, self._resuming)
                if store.version_of(database) < VERSION:  # `_sweep` completes the migration
                    database.executescript(f"BEGIN; {_SINCE_3}; INSERT INTO run VALUES (NULL, {changed}, 1); COMMIT")
                on_failure.pop_all()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "SQLITE_ERROR").startswith(_DAMAGE):
                raise _Damaged(error) from None
            raise KettleError(
                f"{job} is running with these parameters, or {self._path} cannot be used: {error}"
            ) from None
        return database

    def _set_aside(self) -> Path:
        aside = self._path.replace(self._path.with_name(self._path.name.replace("resume-", "damaged-")))
        store.remove(self._path)
        return aside

    def _prepare(self, variables: Variables, approve: Callable[[Failure], None] | None) -> None:
        if self._resuming:
            self._check_files(variables)
        self._database.executescript(
            "DELETE FROM entries WHERE redo" if self._resuming else "DELETE FROM entries; DELETE FROM files"
        )
        version = store.version_of(self._database)
        if self._resuming or version < VERSION:  # an earlier release knew fewer secrets
            self._sweep(version)
        if approve:
            self._check_passwords()
            approve(self._failure())

    def _failure(self) -> Failure:
        """An entry that has a note does not run again, and nor do those of its sub-jobs."""
        database = self._database
        number, began, is_early = database.execute("SELECT * FROM run").fetchone() or (None, time.time(), False)
        leftovers = database.execute(
            "SELECT entry, targets FROM leftovers WHERE NOT EXISTS"
            " (SELECT 1 FROM entries WHERE instr(leftovers.path || '/', entries.path || '/') = 1)"
        )
        return Failure(number, began, [(entry, json.loads(targets)) for entry, targets in leftovers], bool(is_early))

    def _take_over(self, number: int | None) -> None:
        with self._database as database:
            database.execute("DELETE FROM leftovers")
            database.execute("DELETE FROM run")
            database.execute("INSERT INTO run VALUES (?, ?, 0)", (number, time.time()))

    def note_leftovers(self, path: str, entry: str, targets: set[str]) -> None:
        with self._database as database:
            if targets:
                shown = json.dumps(sorted(map(redacted, targets)))
                database.execute("REPLACE INTO leftovers VALUES (?, ?, ?)", (path, entry, shown))
            else:
                database.execute("DELETE FROM leftovers WHERE path = ?", (path,))

    def note_file(self, file: File) -> None:
        row = without_passwords(file.url), self._digest(file)
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", row)
        self._keep_up()

    def note(self, path: str, note: Note, redo: bool, harmless: bool, has_sub_jobs: bool) -> None:
        """Note a finished entry. Unless it is to be redone or walked again, its sub-jobs' notes are no longer needed.

        One that is `harmless` may be run again for the passwords that are left out.
        """
        note = note.without(self._passwords)
        with self._database as database:
            walked_again = has_sub_jobs and not note.is_whole
            if walked_again and database.execute(f"SELECT 1 FROM entries WHERE redo AND {_BELOW}", (path,)).fetchall():
                walked_again = False
            state = json.dumps(note.state | {"repeatable": harmless or walked_again})
            database.execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", (path, redo, state, note.rows()))
            if not note.state["errors"] and not walked_again:
                database.execute(f"DELETE FROM entries WHERE {_BELOW}", (path,))
        self._keep_up()

    def mark(self, paths: Iterable[str], redo: bool) -> None:
        with self._database:
            self._database.executemany("UPDATE entries SET redo = ? WHERE path = ?", [(redo, path) for path in paths])

    def recall(self, path: str, previous: Result, variables: Variables) -> Recollection | None:
        note = self._swept.get(path) or self._stored(path)
        return note.recollection(previous, self._passwords, variables) if note else None

    def close(self, keep: bool) -> None:
        try:
            if keep:
                self._next_sweep = 0
                self._keep_up()
        finally:
            self._database.close()
        if not keep:
            store.remove(self._path)

    def _stored(self, path: str, version: int = VERSION) -> Note | None:
        row = self._database.execute("SELECT state, rows FROM entries WHERE path = ?", (path,)).fetchone()
        return Note.stored(json.loads(row[0]), row[1], version) if row else None

    def _notes(self, version: int = VERSION) -> Iterator[tuple[str, Note]]:
        """An entry's comes before those of its sub-jobs."""
        for (path,) in self._database.execute("SELECT path FROM entries ORDER BY path").fetchall():
            if note := self._stored(path, version):
                yield path, note

    def _keep_up(self) -> None:
        """A value may turn out to be a password only when it is used. Long sweeps get a twentieth of the time."""
        if self._passwords.knowledge() != self._knowledge and (began := time.monotonic()) >= self._next_sweep:
            self._sweep(VERSION)
            self._next_sweep = began + 20 * (time.monotonic() - began - 0.5)

    def _sweep(self, version: int) -> None:
        """Take the passwords that are known by now out of all notes, and out of the file's unused parts."""
        self._knowledge = self._passwords.knowledge()
        with self._database as database:
            database.execute("BEGIN")
            for path, note in self._notes(version):
                if (safe := note.without(self._passwords)).state != note.state:
                    if self._resuming:
                        self._swept.setdefault(path, note)
                    row = json.dumps(safe.state), safe.rows(), path
                    database.execute("UPDATE entries SET state = ?, rows = ? WHERE path = ?", row)
            if version < VERSION:
                database.create_function("hidden", 1, without_passwords)
                database.execute("UPDATE OR REPLACE files SET url = hidden(url)")
                database.execute(f"PRAGMA user_version = {VERSION}")
        if version < VERSION:
            database.executescript("VACUUM")
        database.executescript("PRAGMA wal_checkpoint(TRUNCATE)")

    def _digest(self, file: File) -> str:
        content = file.read_bytes()
        self._passwords.learn(content.decode(errors="replace"))
        return hashlib.sha256(content).hexdigest()

    def _check_files(self, variables: Variables) -> None:
        for url, digest in self._database.execute("SELECT * FROM files ORDER BY rowid").fetchall():
            file = self._library.locate(self._passwords.restored(url, variables))
            if not file.exists() or self._digest(file) != digest:
                raise KettleError(f"{file} has changed since the failed run, so the job cannot be resumed")

    def _check_passwords(self) -> None:
        """Refuse now, rather than once some entries have run."""
        passed_over = "-"
        for path, stored in self._notes():
            if path.startswith(passed_over):
                continue
            note = self._swept.get(path, stored)
            variables = note.lacking_variables()
            fields = note.state.get("withheld_fields", ())
            if not variables and not fields:
                passed_over = f"{path}/"
            elif not note.state.get("repeatable"):
                trouble = "may change something if it is run again"
                raise KettleError(refusal(note.state.get("entry", path), trouble, variables, fields))


def discard(job: File, call: Call) -> None:
    """For a run that keeps no journal, and overtakes a failure all the same."""
    store.remove(_path(job, call.parameters, list(call.arguments), resume=False))


def _check_whole(database: sqlite3.Connection, with_notes: bool) -> None:
    [verdict] = database.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise _Damaged(" ".join(verdict.split()))
    database.execute("SELECT url, sha256 FROM files").close()
    notes = database.execute("SELECT state, rows FROM entries")
    for state, rows in notes if with_notes else ():
        try:
            Note.stored(json.loads(state), rows, store.version_of(database))
        except (ValueError, LookupError, OSError, pl.exceptions.PolarsError):
            raise _Damaged("an entry's result cannot be read") from None
    notes.close()


def refusal(entry: str, trouble: str, variables: Iterable[str], fields: Iterable[str]) -> str:
    """Says what to do about passwords that a finished entry cannot give again."""
    if fields := ", ".join(fields):
        gave = f"result rows with passwords in [{fields}]"
        remedy = "Run the job without -resume"
    else:
        gave = f"passwords to the variables [{', '.join(variables)}]"
        settings = " and ".join(map(setting_for, variables))
        remedy = f"Set {settings} in the environment or in kettle.properties, or run the job without -resume"
    return f"Passwords are not stored. The entry [{entry}] gave {gave}, and {trouble}. {remedy}."


def _path(job: File, parameters: Mapping[str, str], arguments: list[str | None], resume: bool) -> Path:
    """Guesses at a secret could be checked against a digest of it. Earlier releases left out fewer, or none."""
    given = sorted(parameters.items())

    def named(*identity: object) -> Path:
        return store.folder() / f"resume-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]}.sqlite"

    def without(is_secret: Callable[[str], bool]) -> Path:
        def public(value: str | None, name: str = "") -> str | None:
            return value and ("***" if is_named_or_encrypted(name, value, is_secret) else without_passwords(value))

        shown = [(name, public(value, name)) for name, value in given]
        return named(public(job.url), shown, list(map(public, arguments)))

    path = without(names_a_secret)
    older = [each for each in (without(names_a_password), named(job.url, given, arguments)) if each != path]
    if not resume:
        for each in older:
            store.remove(each)
    return next(filter(Path.exists, [path, *older]), path)
