"""Tells whether the process that owns a run is alive. Unlike a process id, a lock is never handed on to a stranger."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from pykitchen.watchers.history import store


class Presence:
    """A lock that the system drops when the process ends. SQLite's are the same on every system."""

    def __init__(self) -> None:
        self.name = os.urandom(8).hex()
        self._path = _path(self.name)
        store.create(self._path)
        self._lock = sqlite3.connect(self._path, check_same_thread=False)
        self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def close(self) -> None:
        self._lock.close()
        with suppress(OSError):
            self._path.unlink()


def is_alive(name: str) -> bool:
    try:
        with closing(sqlite3.connect(f"{_path(name).absolute().as_uri()}?mode=ro", timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def forget(name: str) -> None:
    _path(name).unlink(missing_ok=True)


def _path(name: str) -> Path:
    return store.runs_folder() / f"{name}.lock"
