"""Resuming by number, and when a resume is refused."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.cli import pykitchen
from tests.support.kettle import entry, fields, grid, job, step, transformation

KEY = {"name": "n", "field": "n", "condition": "="}
VALUE = {"name": "n", "rename": "n"}


def shell(name, script):
    return entry("SHELL", name, insertScript=True, script=script)


def gate(words=""):
    return shell("gate", f'[ -f go ] && echo "{words}" >> seen')


def write_input(bad_row=None):
    Path("in.csv").write_text("".join("x\n" if n == bad_row else f"{n}\n" for n in range(1, 1001)))


def source():
    return step("CsvInput", filename="in.csv", separator=";", header=False, fields=fields("n:Integer"))


def output(**settings):
    return step("TableOutput", connection="db", **{"table": "orders", "commit": 100, **settings})


def load(db, *steps, **options):
    """A job whose load fails at row 701."""
    db("create table orders (n int)")
    write_input(bad_row=701)
    loading = transformation(source(), *steps, connections=[db.connection()], **options)
    return job(entry("TRANS", "load", filename=loading))


def fail_and_mend(path):
    assert pykitchen(f"-file={path}").returncode == 1
    write_input()


def count(db):
    return db("select count(*) from orders")[0][0]


def test_a_load_that_has_committed_part_of_its_rows_is_refused_until_confirmed(db):
    fail_and_mend(load(db, output()))
    refused = pykitchen("-resume=1")
    assert (refused.returncode, count(db)) == (7, 700)
    assert "The entry [load] may have committed part of its rows to the table [orders]" in refused.stdout
    db("delete from orders")
    assert (pykitchen("-resume=1", "-confirm").returncode, count(db)) == (0, 1000)


@pytest.mark.parametrize(
    ("steps", "options"),
    [
        ([output(truncate=True)], {}),
        (
            [step("InsertUpdate", connection="db", commit=100, lookup={"table": "orders", "key": KEY, "value": VALUE})],
            {},
        ),
        ([output()], {"unique_connections": True}),
        ([output(commit=5000)], {}),
        (
            [output(), step("ExecSQL", connection="db", sql="delete from orders")],
            {"hops": ["CsvInput > TableOutput"]},
        ),
    ],
    ids=["truncates", "by key", "transactional", "nothing committed", "emptied by SQL"],
)
def test_a_load_that_is_safe_to_repeat_is_resumed(postgresql, steps, options):
    path = load(postgresql, *steps, **options)
    fail_and_mend(path)
    assert (pykitchen(f"-file={path}", "-resume").returncode, count(postgresql)) == (0, 1000)


def test_a_table_that_cannot_roll_back_has_kept_its_rows(mariadb):
    path = load(mariadb, output(commit=5000))
    mariadb("alter table orders engine = MyISAM")
    fail_and_mend(path)
    assert count(mariadb) == 700 and "the table [orders]" in pykitchen("-resume=1").stdout


@pytest.mark.parametrize(("commit", "code", "rows"), [(100, 7, 1000), (5000, 0, 1000)])
def test_a_killed_load_is_judged_by_what_it_had_committed(postgresql, commit, code, rows):
    postgresql("create table orders (n int)")
    write_input()
    slow = grid("n:Integer", [1]), step("Delay", timeout="${WAIT}", scaletime="seconds")
    late = step("FilterRows", "none", compare={"condition": {"leftvalue": "n", "function": "IS NULL"}})
    hops = ["CsvInput > TableOutput", "grid > Delay > none > TableOutput"]
    steps = source(), output(commit=commit, use_batch=False), *slow, late
    path = job(entry("TRANS", filename=transformation(*steps, hops=hops, connections=[postgresql.connection()])))
    command = [sys.executable, "-m", "pykitchen", f"-file={path}"]
    with subprocess.Popen(command, env=os.environ | {"PENTAHO_DI_JAVA_OPTIONS": "-DWAIT=600"}) as process:
        written = "select count(*) from pg_locks where relation = 'orders'::regclass and mode = 'RowExclusiveLock'"
        while process.poll() is None and count(postgresql) < 1000 and not (code == 0 and postgresql(written)[0][0]):
            time.sleep(0.05)
        process.kill()
    resumed = pykitchen(f"-file={path}", "-resume", env=os.environ | {"PENTAHO_DI_JAVA_OPTIONS": "-DWAIT=0"})
    assert (resumed.returncode, count(postgresql)) == (code, rows)


def test_earlier_rounds_of_the_failed_entry_count_also_inside_a_sub_job(sqlite):
    sqlite("create table orders (n int check (n < 3))")
    cities = transformation(grid("n:Integer", [1, 2, 3]), step("RowsToResult"), path="list.ktr")
    given = step("RowsFromResult", fields=fields("n:Integer"))
    each = transformation(given, output(), connections=[sqlite.connection()], unique_connections=True)
    rounds = entry("TRANS", filename=cities), entry("TRANS", "each", filename=each, exec_per_row=True)
    assert pykitchen(f"-file={job(entry('JOB', filename=job(*rounds, path='inner.kjb')))}").returncode == 1
    assert "[each] may have committed part of its rows to the table [orders]" in pykitchen("-resume=1").stdout


def test_a_failure_that_was_handled_does_not_count(sqlite):
    load(sqlite, output())
    path = job(entry("TRANS", filename="main.ktr"), gate(), hops=["Start > TRANS *> gate"])
    assert pykitchen(f"-file={path}").returncode == 1
    Path("go").touch()
    assert (pykitchen("-resume=1").returncode, count(sqlite)) == (0, 700)


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("insert into orders values (1); insert into later values (1)", 7),
        ("delete from orders where n = 1; insert into orders select * from later", 0),
    ],
)
def test_a_script_is_judged_by_the_statements_that_had_run(sqlite, script, code):
    sqlite("create table orders (n int)")
    Path("load.sql").write_text(script)
    running = entry("SQL", connection="db", sqlfromfile=True, sqlfilename="load.sql")
    assert pykitchen(f"-file={job(running, connections=[sqlite.connection()])}").returncode == 1
    sqlite("create table later (n int)")
    resumed = pykitchen("-resume=1")
    assert (resumed.returncode, "the table [orders]" in resumed.stdout) == (code, code == 7)


def test_an_appended_file_is_named(sqlite):
    fail_and_mend(load(sqlite, step("TextFileOutput", file={"name": "all.txt", "append": True})))
    assert "[all.txt], which [TextFileOutput] appends to" in pykitchen("-resume=1").stdout


def test_a_number_brings_back_the_folder_the_settings_and_the_parameters_but_no_secret(tmp_path):
    Path("night").mkdir()
    job(gate("${DAY} ${REGION} $TZ ${DB_PASSWORD}"), parameters={"DAY": "", "DB_PASSWORD": ""}, path="night/main.kjb")
    cron = os.environ | {"TZ": "Asia/Tokyo", "PENTAHO_DI_JAVA_OPTIONS": "-DREGION=east"}
    words = "-file=main.kjb", "-param:DAY=a b=c", "-param:DB_PASSWORD=hunter2-xyz"
    assert pykitchen(*words, cwd="night", env=cron).returncode == 1
    Path("night/go").touch()
    assert "needs these again: -param:DB_PASSWORD" in pykitchen("-resume=1").stdout
    assert pykitchen("-resume=1", "-param:DB_PASSWORD=other").returncode == 0
    assert Path("night/seen").read_text() == "a b=c east Asia/Tokyo other\n"


def test_a_variable_of_the_environment_that_is_missing_now_is_named():
    assert pykitchen(f"-file={job(gate('$BATCH'))}", env=os.environ | {"BATCH": "7"}).returncode == 1
    Path("go").touch()
    assert "are not set here: BATCH." in pykitchen("-resume=1").stdout
    assert pykitchen("-resume=1", env=os.environ | {"BATCH": "7"}).returncode == 0


def test_a_run_with_the_same_values_overtakes_for_good():
    path = job(gate(), parameters={"DAY": "monday"})
    pykitchen(f"-file={path}")
    Path("go").touch()
    assert pykitchen(f"-file={path}", "-param:DAY=monday").returncode == 0
    for words in (["-resume=1"], [f"-file={path}", "-resume"]):
        refused = pykitchen(*words, "-confirm")
        assert refused.returncode == 7 and "overtaken by run 2 (succeeded" in refused.stdout
    assert Path("seen").read_text() == "\n"


def test_a_run_with_other_values_overtakes_unless_confirmed():
    path = job(gate("${DAY}"), parameters={"DAY": ""})
    pykitchen(f"-file={path}", "-param:DAY=monday")
    Path("go").touch()
    pykitchen(f"-file={path}", "-param:DAY=tuesday")
    assert "with other parameters: run 2" in pykitchen(f"-file={path}", "-param:DAY=monday", "-resume").stdout
    assert pykitchen("-resume=1", "-confirm").returncode == 0
    assert Path("seen").read_text() == "tuesday\nmonday\n"


def test_a_resume_that_failed_takes_the_place_of_its_run():
    pykitchen(f"-file={job(gate())}")
    assert pykitchen("-resume=1").returncode == 1
    Path("go").touch()
    assert "Resume run 2" in pykitchen("-resume=1").stdout
    assert pykitchen("-resume=2").returncode == 0
    assert "no run 99" in pykitchen("-resume=99").stdout


def test_a_run_without_a_history_overtakes_too():
    path = job(gate())
    pykitchen(f"-file={path}")
    Path("go").touch()
    pykitchen(f"-file={path}", env=os.environ | {"PYKITCHEN_HISTORY": "N"})
    assert pykitchen("-resume=1").returncode == 7


def test_a_mistyped_resume_does_not_start_afresh():
    path = job(gate())
    assert "must be the number of a run" in pykitchen(f"-file={path}", "-resume=#1").stdout
    assert "only goes with -resume" in pykitchen(f"-file={path}", "-confirm").stdout
