"""The SQLite files under the Kettle folder: private to their owner, and marked with the version of their format."""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from pykitchen.core import system
from pykitchen.core.errors import KettleError


def days_to_resume() -> float:
    text = system.setting("PYKITCHEN_STATE_DAYS", "14")
    try:
        return float(text)
    except ValueError:
        raise KettleError(f"PYKITCHEN_STATE_DAYS is [{text}]; it must be a number of days") from None


def expire_states() -> None:
    """Remove the states for `-resume` that are too old, and the damaged ones that were set aside."""
    oldest = time.time() - days_to_resume() * 86_400
    for path in (*folder().glob("resume-*.sqlite"), *folder().glob("damaged-*.sqlite")):
        with suppress(FileNotFoundError):  # another run may be quicker
            if all(each.stat().st_mtime < oldest for each in (path, *filter(Path.exists, [log_of(path)]))):
                remove(path)


def log_of(path: Path) -> Path:
    """Where SQLite keeps the latest changes."""
    return Path(f"{path}-wal")


def remove(path: Path) -> None:
    log_of(path).unlink(missing_ok=True)
    path.unlink(missing_ok=True)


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
