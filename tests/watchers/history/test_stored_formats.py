"""Files as released versions wrote them. These must open in every later release: add cases, never change one."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation

HISTORY_1 = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, started REAL, seconds REAL,
    exit_code INTEGER, error TEXT, parts TEXT
);
CREATE INDEX runs_of_file ON runs (file, id);
INSERT INTO runs VALUES (7, '/etl/a.kjb', 1e9, 2.5, 1, 'it broke', '[["/etl/a.ktr", "读取", 1, 0.25, 1234, 1]]');
PRAGMA user_version = 1;
"""
RESUME_1 = """
CREATE TABLE files (url TEXT PRIMARY KEY, sha256 TEXT);
CREATE TABLE entries (path TEXT PRIMARY KEY, redo INTEGER, state TEXT, rows BLOB) WITHOUT ROWID;
INSERT INTO entries VALUES ('/1.1', 0, '{"ok": true, "errors": 0, "exit_status": 0, "variables": [{"V": "kept"}, {}],
    "counts": {"input": 0, "output": 0, "read": 0, "written": 0, "updated": 0, "rejected": 0, "errors": 0}}', x'');
PRAGMA user_version = 1;
"""
PASSWORDS_1 = """
CREATE TABLE files (url TEXT PRIMARY KEY, sha256 TEXT);
CREATE TABLE entries (path TEXT PRIMARY KEY, redo INTEGER, state TEXT, rows BLOB) WITHOUT ROWID;
INSERT INTO entries VALUES ('/1.1', 0, '{"ok": true, "errors": 0, "exit_status": 0, "counts": {}, "variables":
    [{"DB_PASSWORD": "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde", "URL": "sftp://etl:hunter2@host/"}, {}]}', x'');
PRAGMA user_version = 1;
"""
RESUME_2 = """
CREATE TABLE files (url TEXT PRIMARY KEY, sha256 TEXT);
CREATE TABLE entries (path TEXT PRIMARY KEY, redo INTEGER, state TEXT, rows BLOB) WITHOUT ROWID;
INSERT INTO entries VALUES ('/1.1', 0, '{"ok": true, "errors": 0, "exit_status": 0, "entry": "ABORT", "counts": {},
    "variables": [{"V": "kept"}, {}], "withheld_variables": [["W"], []], "repeatable": false}', x'');
PRAGMA user_version = 2;
"""


def store(name, script):
    path = Path("home/.kettle/pykitchen", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_history_1():
    store("history.sqlite", HISTORY_1)
    shown = pykitchen("history", 7).stdout
    assert all(text in shown for text in ("2001/09/09 01:46:40", "failed (exit 1)", "读取", "1,234", "it broke"))


def test_resume_state_1():
    path = job(entry("ABORT"), entry("WRITE_TO_LOG", logmessage="V is ${V}"), hops=["Start > ABORT *> WRITE_TO_LOG"])
    identity = json.dumps([path.as_uri(), [], []])
    store(f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite", RESUME_1)
    assert "V is kept" in pykitchen(f"-file={path}", "-resume").stdout


def test_resume_state_1_gives_its_passwords_and_then_holds_them_no_more():
    path = job(
        entry("ABORT"),
        entry("SHELL", insertScript=True, script="echo ${DB_PASSWORD} ${URL} > seen; false"),
        hops=["Start > ABORT *> SHELL"],
        parameters={"PWD": ""},
    )
    identity = json.dumps([path.as_uri(), [["PWD", "a"]], []])
    store(f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite", PASSWORDS_1)
    assert pykitchen(f"-file={path}", "-resume", "-param:PWD=a").returncode == 1
    assert Path("seen").read_text() == "password sftp://etl:hunter2@host/\n"
    (state,) = Path("home/.kettle/pykitchen").glob("resume-*")
    assert b"2be98afc" not in state.read_bytes() and b"hunter2" not in state.read_bytes()
    assert "PYKITCHEN_RESUME_DB_PASSWORD" in pykitchen(f"-file={path}", "-resume", "-param:PWD=a").stdout


def test_resume_state_2(monkeypatch):
    monkeypatch.setenv("PYKITCHEN_RESUME_W", "given")
    path = job(entry("ABORT"), entry("WRITE_TO_LOG", logmessage="${V}, ${W}"), hops=["Start > ABORT *> WRITE_TO_LOG"])
    identity = json.dumps([path.as_uri(), [], []])
    store(f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite", RESUME_2)
    assert "kept, given" in pykitchen(f"-file={path}", "-resume").stdout


def test_a_later_format_is_left_alone():
    store("history.sqlite", "PRAGMA user_version = 999")
    assert "a later release" in pykitchen("history").stderr


def test_resume_state_2_gives_its_tokens_and_then_holds_them_no_more():
    path = job(
        entry("ABORT"),
        entry("SHELL", insertScript=True, script="echo ${API_TOKEN} > seen; false"),
        hops=["Start > ABORT *> SHELL"],
        parameters={"FTP_PW": "", "PWD": ""},
    )
    identity = json.dumps([path.as_uri(), [["FTP_PW", "a"], ["PWD", "***"]], []])
    with_token = RESUME_2.replace('"V": "kept"', '"API_TOKEN": "tok-made-up"').replace('["W"]', "[]")
    store(f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite", with_token)
    assert pykitchen(f"-file={path}", "-resume", "-param:FTP_PW=a", "-param:PWD=b").returncode == 1
    (state,) = Path("home/.kettle/pykitchen").glob("resume-*")
    assert Path("seen").read_text() == "tok-made-up\n" and b"tok-made-up" not in state.read_bytes()


def test_resume_state_2_is_judged_by_the_rows_in_history_1(sqlite):
    sqlite("create table orders (n text)")
    output = step("TableOutput", connection="db", table="orders")
    load = transformation(grid("n", ["1"]), output, connections=[sqlite.connection()])
    path = job(entry("TRANS", filename=load))
    parts = json.dumps([[str(load), "grid", 1, 0.1, 700, 1], [str(load), "TableOutput", 1, 0.1, 700, 0]])
    store("history.sqlite", f"{HISTORY_1}; UPDATE runs SET file = '{path}', parts = '{parts}'")
    identity = json.dumps([path.as_uri(), [], []])
    store(f"resume-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite", f"{RESUME_2}; DELETE FROM entries")
    for _ in range(2):  # also once it has been migrated
        assert "to the table [orders]" in pykitchen(f"-file={path}", "-resume").stdout
    assert pykitchen(f"-file={path}", "-resume", "-confirm").returncode == 0
    assert sqlite("select * from orders") == [("1",)]
