"""The SQLite files under the Kettle folder: private to their owner, and marked with the version of their format."""

import os
import sqlite3
from pathlib import Path

from pykitchen import system
from pykitchen.errors import KettleError


def enabled() -> bool:
    return system.setting("PYKITCHEN_HISTORY", "Y").upper() not in ("N", "NO", "FALSE", "0")


def folder() -> Path:
    return system.kettle_folder() / "pykitchen"


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def connect(path: Path, schema: str, version: int, pragmas: str, timeout: float) -> sqlite3.Connection:
    """Open a file, creating it if need be. A later release's file is left as it is; the caller migrates an older."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():  # closing a descriptor would drop the locks that this process holds on the file
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    database = sqlite3.connect(path, timeout, check_same_thread=False)
    try:
        database.executescript(pragmas)
        found = version_of(database)
        if found > version:
            raise KettleError(f"{path} was written by a later release of pykitchen")
        if not found:
            database.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
    except BaseException:
        database.close()
        raise
    return database
