"""Passwords in logs, errors and the history."""

from pathlib import Path

import pytest

from pykitchen.core import redaction
from pykitchen.model.passwords import encrypt
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation
from tests.support.servers import PASSWORD

SECRET = "hunter2-xyz"


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://etl:{}@host/db",
        "jdbc:mysql://host/db?user=etl&password={}&useSSL=true",
        "jdbc:oracle:thin:scott/{}@host:1521:orcl",
        "near 'IDENTIFIED BY '{}' at line 1",
        "alter role etl password '{}'",
        "dblink('host=a password={} user=b')",
        "+ mysqldump --password={} shop",
        "+ PGPASSWORD={} psql",
    ],
)
def test_a_password_is_known_by_its_place(text):
    assert redaction.redacted(text.format("unheard-of")) == text.replace("'{}'", "{}").format("***")


def test_a_known_password_is_hidden_where_it_stands_alone():
    redaction.remember("pentaho1")
    kept = "/home/pentaho1/a pentaho1_db pentaho12"
    assert redaction.redacted(f"'pentaho1' -ppentaho1 密码pentaho1 {kept}") == f"'***' -p*** 密码*** {kept}"


def test_a_job_in_which_all_fails_prints_and_keeps_no_password(db):
    assignment = {"field_name": "a", "variable_name": "API_PASSWORD", "variable_type": "ROOT_JOB"}
    setting = transformation(grid("a", [SECRET]), step("SetVariable", fields={"field": assignment}))
    entries = (
        entry("TRANS", filename=setting),
        entry("SQL", connection="db", useVariableSubstitution=True, sql="select \"${API_PASSWORD}\".a '${DB_PWD}' x y"),
        entry("SQL", "echoed", connection="db", sql=f'select * from "{PASSWORD}"'),
        entry("SHELL", insertScript=True, script="set -x; false -p${API_PASSWORD} ${DB_PWD}"),
        entry("ABORT"),
    )
    chain = " *> ".join(["Start", *(each["name"] for each in entries)])
    connection = db.connection(password=encrypt(PASSWORD))
    path = job(*entries, hops=[chain], connections=[connection], parameters={"DB_PWD": PASSWORD})
    done = pykitchen(f"-file={path}", "-level=Rowlevel", "-logfile=log", traceback_allowed=True)
    assert done.returncode == 1 and done.stderr.count("***") >= 3
    kept = [Path("log"), *Path("home/.kettle").glob("pykitchen*/**/*")]
    seen = done.stdout + done.stderr + "".join(file.read_text("latin-1") for file in kept if file.is_file())
    assert len(kept) >= 3 and PASSWORD not in seen and SECRET not in seen


def test_listed_parameters_hide_passwords():
    path = job(parameters={"DB_PASSWORD": SECRET, "KEY": "id"})
    shown = pykitchen(f"-file={path}", "-listparam", "-param:DB_PASSWORD=another").stdout
    assert "DB_PASSWORD=***, default=***" in shown and "default=id" in shown
