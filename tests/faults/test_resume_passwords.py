"""The state for `-resume` holds no password, and a resumed job gets them back or says what to do."""

import io
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from pykitchen.core.variables import Variables
from pykitchen.model.library import Library
from pykitchen.model.passwords import encrypt
from pykitchen.watchers.history.passwords import Passwords
from tests.support.cli import pykitchen
from tests.support.kettle import entry, fields, grid, job, step, transformation

SECRET = "hunter2-xyz"
STATE = Path("home/.kettle/pykitchen")


def shell(name, script, **settings):
    return entry("SHELL", name, insertScript=True, script=script, **settings)


def gate(words, **settings):
    """Fails until there is a file `go`; then it notes its words."""
    return shell("gate", f'[ -f go ] && echo "{words}" >> seen', **settings)


def assigning(**values):
    each = [{"variable_name": n, "variable_value": v, "variable_type": "ROOT_JOB"} for n, v in values.items()]
    return entry("SET_VARIABLES", fields={"field": each}, replacevars=True)


def reading(layout, text, *steps):
    """A transformation entry that reads a file of settings."""
    Path("settings.csv").write_text(text)
    read = step("CsvInput", filename="settings.csv", separator=";", header=False, fields=fields(layout))
    return entry("TRANS", filename=transformation(read, *steps))


def setting(**variables):
    each = [{"field_name": f, "variable_name": v, "variable_type": "ROOT_JOB"} for v, f in variables.items()]
    return step("SetVariable", fields={"field": each})


def kitchen(path, *words):
    """Runs a job, and searches what it leaves."""
    done = pykitchen(f"-file={path}", *words)
    stored = b"".join(file.read_bytes() for file in STATE.parent.glob("pykitchen*/**/*") if file.is_file())
    for file in STATE.glob("resume-*.sqlite"):
        with closing(sqlite3.connect(file)) as database:
            for (rows,) in database.execute("select rows from entries where length(rows)"):
                stored += repr(pl.read_ipc(io.BytesIO(rows)).rows()).encode()
    assert SECRET.encode() not in stored and encrypt(SECRET).split()[1].encode() not in stored
    return done


def resumed(path, *words):
    Path("go").touch()
    return kitchen(path, "-resume", *words)


def seen():
    return Path("seen").read_text().splitlines()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_PASSWORD", SECRET),
        ("API_TOKEN", SECRET),
        ("FTP_PW", SECRET),
        ("H", f"Bearer {SECRET}"),
        ("TARGET", f"sftp://etl:{SECRET}@host/in"),
        ("LOGIN", encrypt(SECRET)),
        ("LOGIN", "scott/${DB_PWD}@orcl"),
    ],
)
def test_set_variables_runs_again_and_no_other_entry(name, value):
    entries = assigning(**{name: value}), shell("load", "echo load >> seen"), gate(f"${{{name}}}")
    path = job(*entries, parameters={"DB_PWD": SECRET})
    assert (kitchen(path).returncode, resumed(path).returncode) == (1, 0)
    assert seen() == ["load", value.replace("${DB_PWD}", SECRET)]


def test_a_sub_job_is_walked_again_for_the_transformation_that_reads_the_password():
    read = reading("day:String, p:String", f"monday;{SECRET}", setting(DAY="day", DB_PASSWORD="p"))
    inner = job(shell("load", "echo load >> seen"), read, path="inner.kjb")
    path = job(entry("JOB", filename=inner), gate("${DAY} ${DB_PASSWORD}"))
    assert (kitchen(path).returncode, kitchen(path, "-resume").returncode) == (1, 1)
    Path("settings.csv").unlink()
    assert "has not given the same result" in resumed(path).stderr and seen() == ["load"]
    Path("settings.csv").write_text("tuesday;corrected")
    assert (resumed(path).returncode, seen()) == (0, ["load", "monday corrected"])


def test_an_entry_that_writes_is_not_run_again_so_a_setting_has_to_give_the_password(monkeypatch):
    write = step("TextFileOutput", file={"name": "written", "extention": "txt"})
    path = job(reading("p:String", SECRET, setting(DB_PASSWORD="p"), write), gate("${DB_PASSWORD}"))
    assert kitchen(path).returncode == 1
    Path("written.txt").unlink()
    refused = resumed(path)
    assert refused.returncode == 7 and "Set PYKITCHEN_RESUME_DB_PASSWORD in the environment" in refused.stdout
    monkeypatch.setenv("PYKITCHEN_RESUME_DB_PASSWORD", SECRET)
    assert (resumed(path).returncode, seen(), Path("written.txt").exists()) == (0, [SECRET], False)


def test_rows_with_passwords_are_read_again_and_have_to_be_the_same_rows():
    read = reading("host:String, password:String", f"a;{SECRET}\nb;{SECRET}", step("RowsToResult"))
    path = job(read, gate("$*", arg_from_previous=True, exec_per_row=True))
    assert kitchen(path).returncode == 1
    Path("settings.csv").write_text("b;1\na;2")
    refused = resumed(path)
    assert refused.returncode == 1 and "Run the job without -resume" in refused.stderr
    Path("settings.csv").write_text("a;1\nb;2")
    assert (resumed(path).returncode, seen()) == (0, ["a 1", "b 2"])


def test_a_variable_that_a_later_file_takes_for_a_password_is_gone_before_that_file_runs(sqlite):
    connections = [sqlite.connection(password="${K}")]
    inner = job(shell("kill", "[ -f go ] || kill -9 $PPID"), gate("${K}"), connections=connections, path="inner.kjb")
    path = job(assigning(K=SECRET), entry("JOB", filename=inner))
    assert (kitchen(path).returncode, resumed(path).returncode, seen()) == (-9, 0, [SECRET])


def test_a_password_among_the_parameters_does_not_go_into_the_name_so_it_may_be_corrected():
    path = job(gate("${DB_PASSWORD}"), parameters={"DB_PASSWORD": ""})
    assert kitchen(path, f"-param:DB_PASSWORD={SECRET}").returncode == 1
    assert (resumed(path, "-param:DB_PASSWORD=corrected").returncode, seen()) == (0, ["corrected"])


def test_the_address_of_a_result_file_is_stored_without_its_password():
    listing = grid("url", [f"sftp://etl:{SECRET}@127.0.0.1:1/a"]), step("FilesToResult", filename_field="url")
    show = step("FilesFromResult"), step("WriteToLog", loglevel="log_level_basic")
    path = job(
        entry("TRANS", filename=transformation(*listing)),
        entry("FILE_EXISTS", filename="go"),
        entry("TRANS", "show", filename=transformation(*show, path="show.ktr")),
    )
    assert kitchen(path).returncode == 1
    assert "127.0.0.1:1/a" in resumed(path).stdout


def test_an_address_gets_its_password_back_from_a_file_or_a_variable():
    passwords, variables = Passwords(Library()), Variables(P="one", URL="sftp://etl:two@b:22/in")
    passwords.learn("<name>sftp://etl:${P}@a/out</name>")
    restored = [passwords.restored(f"sftp://etl:***@{host}/f", variables) for host in ("a", "b:22", "c")]
    assert restored == ["sftp://etl:one@a/f", "sftp://etl:two@b:22/f", "sftp://etl@c/f"]


def rest_call():
    """The variable T reaches a header under other names."""
    get = step("GetVariable", fields={"field": {"name": "given", "variable": "key ${P}", "type": "String"}})
    rename = step("SelectValues", fields={"field": {"name": "given", "rename": "h"}})
    call = step("Rest", url="http://127.0.0.1:1/", method="GET", headers={"header": {"field": "h", "name": "X-Id"}})
    path = transformation(get, rename, call, parameters={"P": ""})
    return entry("TRANS", "call", filename=path, parameters={"parameter": {"name": "P", "value": "${T}"}})


def http_call():
    header = {"header_name": "X-Id", "header_value": "${T}"}
    return entry("HTTP", "call", url="http://127.0.0.1:1/", targetfilename="reply", headers={"header": header})


@pytest.mark.parametrize("call", [rest_call, http_call])
def test_what_an_entry_that_is_yet_to_run_sends_as_a_header_is_left_out(call):
    entries = assigning(T=SECRET, DAY="monday"), gate("${T} ${DAY}"), entry("FILE_EXISTS", filename="never"), call()
    path = job(*entries)
    assert kitchen(path).returncode == 1
    assert b"monday" in b"".join(file.read_bytes() for file in STATE.parent.glob("pykitchen*/**/*") if file.is_file())
    resumed(path)
    assert seen() == [f"{SECRET} monday"]


def test_keys_of_tables_are_no_secrets():
    passwords = Passwords(Library())
    assert not any(passwords.in_variable(name, "C20240229") for name in ("CUSTOMER_KEY", "AUTHOR", "KEY", "TOKEN_URL"))
    assert passwords.in_variable("STRIPE_KEY", "sk_test_made_up_0123")


def overwritten(state):
    state.write_bytes(b"y\n" * 1500)


def cut_short(state):
    os.truncate(state, 5000)


def emptied(state):
    os.truncate(state, 0)


def garbled(state):
    with closing(sqlite3.connect(state)) as database, database:
        database.execute("UPDATE entries SET state = '{'")


@pytest.mark.parametrize(
    ("damage", "words"), [(overwritten, []), (cut_short, []), (emptied, ["-resume"]), (garbled, ["-resume"])]
)
def test_a_damaged_state_is_set_aside(damage, words):
    path = job(shell("load", "echo load >> seen"), gate("done"))
    assert kitchen(path).returncode == 1
    damage(next(STATE.glob("resume-*.sqlite")))
    if words:
        refused = kitchen(path, *words)
        assert refused.returncode == 7 and "is damaged" in refused.stdout
    assert (kitchen(path).returncode, resumed(path).returncode) == (1, 0)
    assert (seen(), len(list(STATE.glob("damaged-*")))) == (["load", "load", "done"], 1)


def test_any_run_removes_the_states_that_have_expired(monkeypatch):
    assert kitchen(job(gate(""))).returncode == 1
    [state] = STATE.glob("resume-*")
    os.utime(state, (0, state.stat().st_mtime - 2 * 86_400))
    other = transformation(grid("a", [1]), step("Dummy"))
    assert kitchen(other).returncode == 0 and state.exists()
    monkeypatch.setenv("PYKITCHEN_STATE_DAYS", "1")
    assert kitchen(other).returncode == 0 and not state.exists()


def test_a_query_that_writes_is_not_run_again_for_its_password(sqlite):
    sqlite("create table tokens (p text)")
    issue = step("TableInput", connection="db", sql="insert into tokens values ('a' || 'bcdefg') returning p")
    inner = transformation(issue, setting(API_TOKEN="p"), connections=[sqlite.connection()])
    path = job(entry("TRANS", filename=inner), gate("${API_TOKEN}"))
    assert (kitchen(path).returncode, resumed(path).returncode) == (1, 7)
