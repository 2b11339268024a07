import json
from pathlib import Path

import pytest

from tests.support.cli import pykitchen
from tests.support.kettle import step, transformation

TABLES = {
    "POSTGRESQL": "select table_name from information_schema.tables where table_schema = 'public'",
    "MYSQL": "show tables",
    "SQLITE": "select name from sqlite_master",
}


def self_test(connection, *more):
    file = transformation(step("TableInput", connection="db", sql="select 1"), connections=[connection])
    return pykitchen("check", file, "--connect", "--self-test", *more)


def faults(done):
    (tested,) = json.loads(done.stdout)["self_tests"]
    return tested["faults"]


@pytest.mark.parametrize("has_types", ["Y", "N"])
def test_a_sound_server_passes_and_is_left_as_it_was(db, has_types):
    db("create table own (n int)")
    connection = db.connection(
        attributes={f"SUPPORTS_{kind}_DATA_TYPE": has_types for kind in ("BOOLEAN", "TIMESTAMP")}
    )
    done = self_test(connection)
    assert (done.returncode, "all came back as written" in done.stdout) == (0, True), done.stdout
    assert db(TABLES[connection["type"]]) == [("own",)]


def test_a_server_that_changes_a_value_is_found_out(postgresql):
    postgresql(
        "create function trims() returns trigger language plpgsql as 'begin new.val = trim(new.val); return new; end'",
        """create function arms() returns event_trigger language plpgsql as $$ declare made regclass; begin
        for made in select objid from pg_event_trigger_ddl_commands() join pg_attribute on attrelid = objid
            where object_type = 'table' and attname = 'val' and atttypid = 'varchar'::regtype loop
        execute format('create trigger t before update on %s for each row execute procedure trims()', made);
        end loop; end $$""",
        "create event trigger arms on ddl_command_end when tag in ('CREATE TABLE') execute procedure arms()",
    )
    done = self_test(postgresql.connection(), "--json", "--html", "page.html")
    (fault,) = faults(done)
    assert (done.returncode, fault["sample"], fault["write"]) == (1, "String", "Insert / update")
    assert "but holds" in fault["message"]
    assert "but holds" in Path("page.html").read_text()
    assert postgresql(TABLES["POSTGRESQL"]) == []


def test_a_login_that_may_not_make_tables_is_told_so(postgresql):
    done = self_test(postgresql.connection(attributes={"EXTRA_OPTION_POSTGRESQL.currentSchema": "nowhere"}), "--json")
    assert {fault["write"] for fault in faults(done)} == {"CREATE TABLE"}


def test_it_is_not_run_without_connect():
    assert "needs --connect" in pykitchen("check", ".", "--self-test").stderr
