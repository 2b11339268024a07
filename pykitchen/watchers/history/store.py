"""The files under the Kettle folder. Only their owner can read them, and SQLite's carry their format's version."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pykitchen.core import system
from pykitchen.core.errors import KettleError


def limit(setting: str, default: float) -> float:
    text = system.setting(setting, str(default))
    with suppress(ValueError):
        if (number := float(text)) >= 0:
            return number
    raise KettleError(f"{setting} is [{text}]; it must be a number, and not negative")


def days_to_resume() -> float:
    return limit("PYKITCHEN_STATE_DAYS", 14)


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


def runs_folder() -> Path:
    return system.kettle_folder() / "pykitchen-runs"


def folder_of(number: int) -> Path:
    """All that lies in it is counted and pruned with the run."""
    return runs_folder() / str(number)


def create(path: Path) -> None:
    append(path, b"")


def append(path: Path, content: bytes) -> None:
    if not path.parent.is_dir():
        system.kettle_folder().mkdir(parents=True, exist_ok=True)
        for each in reversed(path.parents):
            if each.is_relative_to(folder()) or each.is_relative_to(runs_folder()):
                each.mkdir(0o700, exist_ok=True)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def replace(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new."""
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    append(draft, content)
    draft.replace(path)


def storable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def connect(path: Path, version: int, pragmas: str, timeout: float) -> sqlite3.Connection:
    """Open a file, creating it if need be. A later release's file is left as it is."""
    if not path.exists():  # closing a descriptor would drop the locks that this process holds on the file
        create(path)
    database = sqlite3.connect(path, timeout, check_same_thread=False)
    try:
        database.executescript(pragmas)
        if version_of(database) > version:
            raise KettleError(f"{path} was written by a later release of pykitchen")
    except BaseException:
        database.close()
        raise
    return database


def upgrade(database: sqlite3.Connection, steps: Sequence[Sequence[str]]) -> None:
    """Take the steps that the file lacks, all or none. Of processes that race, the later ones find nothing to do."""
    if version_of(database) >= len(steps):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for version in range(version_of(database), len(steps)):
            for statement in steps[version]:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {version + 1}")
