"""Adding a database is adding one folder."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import pykitchen
from pykitchen import Unsupported, db
from pykitchen.db import databases
from tests.support.kettle import grid, rows, run, step, transformation

SOURCE = Path(pykitchen.__file__).parent
TINY = {
    "__init__.py": """
from pykitchen.db.databases import Database, Extra

DATABASE = Database(
    __name__,
    types=("TINY",),
    session="session.Tiny",
    names="names.TinyNames",
    extra=Extra("tiny", driver="tiny_driver", purpose="Tiny"),
    schemes={"wee": "TINY"},
    url_forms=("@(?P<database>.*)",),
)
""",
    "names.py": """
from pykitchen.db.column_types import ColumnTypes
from pykitchen.db.names import Names

class Types(ColumnTypes):
    def text(self, length):
        return "WORDS"

class TinyNames(Names):
    quotes = ("`", "`")
    reserved = frozenset({"name"})
    column_types = Types()
    truncation = "DELETE FROM {}"
""",
    "session.py": """
import tiny_driver

from pykitchen.db.bound_session import BoundSession
from pykitchen.db.objects import field_by_value
from pykitchen.db.tiny.names import TinyNames

class Tiny(TinyNames, BoundSession):
    driver_error = tiny_driver.Error

    def _connect(self):
        return tiny_driver.connect(self.connection.database, isolation_level=None, check_same_thread=False)

    def _begin(self):
        self.driver.isolation_level = "DEFERRED"

    def _cancel(self):
        self.driver.interrupt()

    def _fields(self, description, rows):
        names = [column[0] for column in description]
        return [field_by_value(name, [row[n] for row in rows], self.connection) for n, name in enumerate(names)]
""",
}


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The folder, without its driver."""
    (tmp_path / "more" / "tiny").mkdir(parents=True)
    for name, source in TINY.items():
        (tmp_path / "more" / "tiny" / name).write_text(source)
    monkeypatch.setattr(db, "__path__", [*db.__path__, str(tmp_path / "more")])
    yield
    databases.of_type.cache_clear()
    for name in [name for name in sys.modules if name.startswith("pykitchen.db.tiny")]:
        del sys.modules[name]


@pytest.mark.parametrize("by_url", [False, True])
def test_a_new_folder_serves_the_steps(tiny, sqlite, monkeypatch, by_url):
    monkeypatch.setitem(sys.modules, "tiny_driver", sys.modules["sqlite3"])
    sqlite("create table t (id int, name text)", "insert into t values (9, 'old')")
    url = {"CUSTOM_URL": f"jdbc:wee:@{sqlite.name}"}
    connections = [sqlite.connection(type="GENERIC", attributes=url) if by_url else sqlite.connection(type="TINY")]
    load = step("TableOutput", connection="db", table="t", truncate=True)
    lookup = {"table": "t", "key": {"field": "id", "name": "id"}, "value": {"name": "name"}}
    update = step("Update", connection="db", lookup=lookup)
    rows(grid("id:Integer, name", [(1, "a"), (2, "b")]), load, connections=connections)
    rows(grid("id:Integer, name", [(2, "c")]), update, connections=connections)
    read = step("TableInput", connection="db", sql="select * from t order by id")
    assert rows(read, connections=connections) == [(1, "a"), (2, "c")]


def test_without_its_driver_it_spells_sql_and_names_its_extra(tiny, sqlite):
    connections = [sqlite.connection(type="TINY")]
    script = step("SQLFileOutput", connection="db", table="t", create=True, truncate=True, file={"name": "t.sql"})
    rows(grid("name", ["a"]), script, connections=connections)
    written = " ".join(Path("t.sql").read_text().split())
    assert written == "CREATE TABLE t ( `name` WORDS ) ; DELETE FROM t; INSERT INTO t(`name`) VALUES ('a');"
    with pytest.raises(Unsupported, match=r"Tiny.*\[tiny\]"):
        run(transformation(step("TableInput", connection="db", sql="select 1"), connections=connections))


def test_the_search_imports_no_driver_and_only_the_likeliest_folder():
    program = """
import sys
from pykitchen.db import databases

before = set(sys.modules)
for kind in ("POSTGRESQL", "UNKNOWN"):
    databases.of_type(kind)
    print(*set(sys.modules) - before)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=SOURCE.parent, text=True)
    first, all_of_them = output.splitlines()
    assert first == "pykitchen.db.postgresql"
    assert all(re.fullmatch(r"pykitchen\.db\.\w+", name) for name in all_of_them.split())


def test_no_shared_module_names_a_type():
    folders = [path.parent.name for path in SOURCE.glob("db/*/session.py")]
    types = [kind for name in folders for kind in import_module(f"pykitchen.db.{name}").DATABASE.types]
    named = re.compile("|".join(f'"{kind}"' for kind in types if kind != "SQLALCHEMY"))
    shared = [path for path in SOURCE.rglob("*.py") if path.parent.name not in folders]
    assert [path for path in shared if named.search(path.read_text(encoding="utf-8"))] == []
