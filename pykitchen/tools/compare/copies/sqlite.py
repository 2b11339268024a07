"""Copies of SQLite files, made by its backup function."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pykitchen.core.errors import KettleError
from pykitchen.tools.compare import table_files

SIDE_FILES = ("", "-journal", "-wal", "-shm")
_WAL_VERSION = slice(18, 19)


def copy(original: Path, target: Path, sample: int | None) -> list[str]:
    """Gives the tables that were cut down to the sample."""
    with original.open("rb") as file:
        is_idle_wal = file.read(100)[_WAL_VERSION] == b"\2" and not Path(f"{original}-wal").exists()
    mode = "immutable=1" if is_idle_wal else "mode=ro"  # a reader would leave side files beside such a one
    with _opened(f"{original.as_uri()}?{mode}", original) as source, _opened(target.as_uri(), original) as made:
        source.backup(made)
        return [] if sample is None else _cut_down(made, sample)


def _cut_down(database: sqlite3.Connection, rows: int) -> list[str]:
    triggers = database.execute("select name, sql from sqlite_master where type = 'trigger'").fetchall()
    for name, _ in triggers:
        database.execute(f"drop trigger {_quoted(name)}")
    cut = []
    for table, sql in _tables(database):
        if "without rowid" not in sql.lower():
            rest = f"select rowid from {_quoted(table)} limit -1 offset {rows}"
            if database.execute(f"delete from {_quoted(table)} where rowid in ({rest})").rowcount:
                cut.append(table)
    for _, sql in triggers:
        database.execute(sql)
    database.execute("vacuum")
    return cut


def read_tables(file: Path, label: str, folder: Path) -> None:
    """A value is shown as a literal, since any column can hold any type."""
    with _opened(file.as_uri(), label) as database:
        for table, _ in _tables(database):
            described = database.execute("select name, type from pragma_table_info(?)", (table,)).fetchall()
            columns, types = zip(*described, strict=True)
            row = " || char(9) || ".join(map(_cell, columns))
            with table_files.writing(folder, table_files.Heading(f"{label}: {table}", columns, types)) as rows:
                found = database.execute(f"select cast({row} || char(10) as blob) from {_quoted(table)}")
                rows.writelines(line for (line,) in found)


def _cell(column: str) -> str:
    text = f"replace(quote({_quoted(column)}), '\\', '\\\\')"
    for code, letter in ((9, "t"), (10, "n"), (13, "r")):
        text = f"replace({text}, char({code}), '\\{letter}')"
    return f"case when {_quoted(column)} is null then '{table_files.NULL}' else {text} end"


def _tables(database: sqlite3.Connection) -> list[tuple[str, str]]:
    asked = "select name, sql from sqlite_master where type = 'table' and rootpage > 0 and name not glob 'sqlite_*'"
    return database.execute(asked).fetchall()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _opened(uri: str, title: object) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(uri, timeout=60, uri=True, isolation_level=None)) as database:
            yield database
    except sqlite3.Error as error:
        raise KettleError(f"{title}: {error}") from None
