import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pykitchen.cli.options import KITCHEN, parse
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation
from tests.support.servers import PASSWORD

NOTE = entry("WRITE_TO_LOG", logsubject="note", logmessage="hello ${WHO}", loglevel="Basic")


@pytest.mark.parametrize(
    "words",
    [
        ["-file=a b.kjb", "-param:K=x=y"],
        ["/file", "a b.kjb", "/param", "K=x=y"],
        ["--file=a b.kjb", "--param=K=x=y", "-param:K=second"],
        ["-file:a b.kjb", "/param:K=x=y"],
    ],
)
def test_spellings(words):
    line = parse(KITCHEN, [*words, "/data/in", "-norep", "-unknown=1"])
    assert (line.get("file"), line.parameters, line.flag("norep")) == ("a b.kjb", {"K": "x=y"}, True)
    assert line.arguments == ["/data/in", "-unknown=1"]


def test_a_job_logs_to_the_console_and_its_log_file():
    done = pykitchen(f"-file={job(NOTE, parameters={'WHO': ''}, path='每日 任务.kjb')}", "-param:WHO=世界", "-log=log")
    assert done.returncode == 0
    assert re.search(r"^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d - note - hello 世界$", done.stdout, re.MULTILINE)
    assert Path("log").read_text() == done.stdout


def test_console_logging_can_be_switched_off_but_not_a_refusal(java_options):
    java_options("-DKETTLE_DISABLE_CONSOLE_LOGGING=Y")
    assert pykitchen(f"-file={job(NOTE)}", "-log=log").stdout == ""
    assert "hello" in Path("log").read_text()
    assert "No such file" in pykitchen("-file=missing.kjb").stdout


def test_a_password_of_another_encoder_is_refused(java_options):
    java_options("-DKETTLE_PASSWORD_ENCODER_PLUGIN=AES")
    connection = {"name": "db", "type": "SQLITE", "database": "a.db", "password": "AES 8fK2mQ=="}
    done = pykitchen(f"-file={job(entry('SQL', connection='db', sql='select 1'), connections=[connection])}")
    assert done.returncode == 7
    assert "encoder [AES]" in done.stdout


@pytest.mark.parametrize(
    ("name", "content", "code", "message"),
    [
        ("a.kjb", None, 7, "No such file or directory"),
        ("a.ktr", None, 1, "No such file or directory"),
        ("a.kjb", "<job><name>", 7, "not well-formed XML"),
        ("a.kjb", "<html/>", 7, "neither a job nor a transformation"),
        ("a.kjb", '<!DOCTYPE job [<!ENTITY x SYSTEM "secret">]><job><name>&x;</name></job>', 7, "XML entity"),
        ("a.kjb", "<job/>", 1, "no Start entry"),
    ],
)
def test_a_file_that_cannot_run_gets_a_message_and_kettles_exit_code(name, content, code, message):
    if content:
        Path(name).write_text(content)
    done = pykitchen(f"-file={name}")
    assert done.returncode == code
    assert message in done.stdout + done.stderr


def test_an_unknown_step_in_a_called_file_is_refused_before_anything_runs():
    call = entry("TRANS", filename=transformation(grid("a", ["x"]), step("Nonsense", "步骤")))
    done = pykitchen(f"-file={job(NOTE, call)}")
    assert done.returncode == 7
    assert "main.ktr, step [步骤]: The step type [Nonsense] is not supported" in done.stdout
    assert "hello" not in done.stdout


def test_what_only_a_failure_hop_leads_to_is_announced():
    hops = ["Start > WRITE_TO_LOG !> NONSENSE"]
    done = pykitchen(f"-file={job(NOTE, entry('NONSENSE'), hops=hops)}")
    assert done.returncode == 0
    assert "will fail if a failure hop leads to it" in done.stdout


def test_a_wrong_password_is_exit_3_and_is_not_printed(postgresql):
    query = step("TableInput", connection="db", sql="select 1")
    path = transformation(query, connections=[postgresql.connection(password=PASSWORD + "x")])
    done = pykitchen(f"-file={path}", "-level=Rowlevel", traceback_allowed=True)
    assert done.returncode == 3
    assert "password authentication failed" in done.stderr
    assert PASSWORD not in done.stdout + done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_interrupts_a_query_and_rolls_back(postgresql, number):
    postgresql("create table t (id int)")
    steps = [grid("id:Integer", [1]), step("TableOutput", connection="db", table="t")]
    steps += [step("TableInput", connection="db", sql="select pg_sleep(600), ?", lookup="TableOutput")]
    path = transformation(*steps, connections=[postgresql.connection()], unique_connections=True)
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"]) as process:
        while process.poll() is None and not postgresql(
            "select pid from pg_stat_activity where wait_event = 'PgSleep'"
        ):
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert (
        postgresql("select * from t")
        == postgresql("select pid from pg_stat_activity where wait_event = 'PgSleep'")
        == []
    )
