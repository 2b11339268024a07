import os
import pty
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation

STATE = Path("home/.kettle/pykitchen")


def shell(name, script="", **settings):
    """An entry that notes its name in the file `ran`."""
    return entry("SHELL", name, insertScript=True, script=f"echo {name} $* >> ran\n{script}", **settings)


def ran():
    lines = Path("ran").read_text().splitlines()
    Path("ran").unlink()
    return lines


def test_a_killed_job_resumes_at_its_third_entry_with_its_variables_and_rows():
    assign = step(
        "SetVariable", fields={"field": {"field_name": "a", "variable_name": "V", "variable_type": "ROOT_JOB"}}
    )
    first = entry("TRANS", filename=transformation(grid("a", ["s3cret"]), assign, step("RowsToResult")))
    third = shell("third-${V}", "[ -f go ] || { touch waiting; sleep 30; }", arg_from_previous=True)
    path = job(first, shell("second"), third, parameters={"P": ""})
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"], start_new_session=True) as process:
        while process.poll() is None and not Path("waiting").exists():
            time.sleep(0.05)
        assert "is running" in pykitchen(f"-file={path}", "-resume").stdout
        os.killpg(process.pid, 9)
    assert ran() == ["second", "third-s3cret s3cret"]
    assert {file.stat().st_mode & 0o077 for file in [STATE, *STATE.parent.glob("pykitchen*/**/*")]} == {0}

    Path("go").touch()
    assert "no failed run with these parameters" in pykitchen(f"-file={path}", "-resume", "-param:P=1").stdout
    resumed = pykitchen(f"-file={path}", "-resume")
    assert (resumed.returncode, "Dispatching" in resumed.stdout, ran()) == (0, False, ["third-s3cret s3cret"])
    assert not list(STATE.glob("resume-*"))
    assert pykitchen(f"-file={path}", "-resume").returncode == 7


def test_a_failure_in_a_sub_job_resumes_there_and_not_at_one_that_was_handled():
    inner = job(shell("in1"), shell("in2", "[ -f go ]"), shell("in3"), path="inner.kjb")
    entries = (
        shell("probe", "false"),
        shell("create"),
        entry("JOB", filename=inner),
        shell("alert"),
        entry("ABORT"),
        shell("end"),
    )
    path = job(*entries, hops=["Start > probe > JOB > end", "probe !> create > JOB !> alert > ABORT"])
    assert (pykitchen(f"-file={path}").returncode, ran()) == (1, ["probe", "create", "in1", "in2", "alert"])
    assert (pykitchen(f"-file={path}", "-resume").returncode, ran()) == (1, ["in2", "alert"])
    Path("go").touch()
    assert (pykitchen(f"-file={path}", "-resume").returncode, ran()) == (0, ["in2", "in3", "end"])


@pytest.mark.parametrize("hop", ["", " !> ABORT"])
def test_a_job_that_ended_on_a_false_test_repeats_the_test(hop):
    entries = shell("load"), entry("FILE_EXISTS", filename="go"), shell("end"), entry("ABORT")
    path = job(*entries, hops=["Start > load > FILE_EXISTS > end", f"FILE_EXISTS{hop}"])
    assert (pykitchen(f"-file={path}").returncode, ran()) == (1, ["load"])
    Path("go").touch()
    assert (pykitchen(f"-file={path}", "-resume").returncode, ran()) == (0, ["end"])


def test_a_changed_file_is_not_resumed():
    path = job(entry("ABORT"))
    pykitchen(f"-file={path}")
    path.write_text(path.read_text() + "\n")
    assert "has changed since the failed run" in pykitchen(f"-file={path}", "-resume").stdout


def test_runs_are_listed_and_shown():
    path = transformation(grid("n:Integer", [1, "x"]), step("Dummy"))
    assert "[grid] in" in pykitchen(f"-file={path}", "-metrics").stdout
    assert "failed (exit 1)" in pykitchen("history").stdout
    assert "[x] is not a number" in pykitchen("history", 1).stdout


def test_a_broken_history_does_not_fail_a_job_and_a_switch_turns_it_off(monkeypatch):
    STATE.mkdir(parents=True)
    (STATE / "history.sqlite").write_text("not a database, but long enough to be taken for one")
    assert pykitchen(f"-file={job(entry('SUCCESS'))}").returncode == 0
    (STATE / "history.sqlite").unlink()
    monkeypatch.setenv("PYKITCHEN_HISTORY", "N")
    assert (pykitchen(f"-file={job(entry('ABORT'))}").returncode, list(STATE.glob("*.sqlite"))) == (1, [])


def test_only_a_terminal_gets_the_live_table(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    path = transformation(grid("a", range(3)), step("Delay", timeout=1, scaletime="seconds"))
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"], stdout=terminal), suppress(OSError):
        os.close(terminal)
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"Rows/s" in shown
    assert "Rows/s" not in pykitchen(f"-file={path}").stdout
