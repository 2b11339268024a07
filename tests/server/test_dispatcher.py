import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from pykitchen.watchers.history import runs
from tests.support.carte import LOGIN, carte, command, noting, process_waiting_for, seen, until, waiting
from tests.support.kettle import entry, fields, job, step, transformation


def is_gone(process):
    try:
        return psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_crash_and_a_stop_touch_no_other_run(server):
    flags = ["crashes", "stops", "lasts"]
    tickets = [server.execute(job(waiting(flag), noting(flag), path=f"{flag}.kjb")) for flag in flags]
    processes = [process_waiting_for(flag) for flag in flags]
    assert len(set(processes)) == 3
    os.kill(processes[0], signal.SIGKILL)
    server.call("stopJob", id=tickets[1])
    crashed, stopped = map(server.ended, tickets[:2])
    Path("lasts").touch()
    assert (crashed["status_desc"], crashed["result/result"]) == ("Stopped (with errors)", "N")
    assert "signal 9" in crashed["error_desc"]
    assert stopped["status_desc"] == "Stopped"
    assert server.ended(tickets[2])["status_desc"] == "Finished"
    assert seen() == ["lasts"]
    until(lambda: all(map(is_gone, processes)))


def test_of_many_runs_from_many_clients_none_is_lost_or_run_twice(server):
    path = job(noting("${N}"), parameters={"N": ""})
    with ThreadPoolExecutor(10) as clients:
        ended = clients.map(lambda number: server.ended(server.execute(path, N=number), pause=0.1), range(40))
        assert {each["status_desc"] for each in ended} == {"Finished"}
    assert sorted(map(int, seen())) == list(range(40))


def test_runs_past_the_limit_queue_in_order():
    Path("home").mkdir()
    Path("home/lxml.py").write_text("raise SystemExit('imported from the working folder')")
    with carte("home", PYKITCHEN_SERVER_RUNS="1", PYKITCHEN_SERVER_QUEUE="3") as server:
        server.execute(job(waiting(), path="first.kjb"))
        process_waiting_for()
        path = job(noting("${N}"), parameters={"N": ""})
        tickets = [server.execute(path, N=number) for number in "abc"]
        assert server.call("executeJob", job=path).status == 503
        assert len(runs.find(runs.Filter(states=[runs.State.QUEUED]))) == 3
        server.call("stopJob", id=tickets[1])
        assert server.ended(tickets[1])["status_desc"] == "Stopped"
        assert seen() == []
        Path("go").touch()
        server.ended(tickets[2])
        assert seen() == ["a", "c"]

        calling = job(
            entry("JOB", filename=path, slave_server_name="far"), slaveservers=server.as_slave(), path="c.kjb"
        )
        assert server.ended(server.execute(calling))["status_desc"] == "Finished"  # although it holds the only place


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_keeps_runs_and_logs_and_shows_what_was_cut_off(how):
    with carte("home", PYKITCHEN_SERVER_RUNS="1") as server:
        finished = server.execute(job(noting("finished"), path="finished.kjb"))
        log = server.ended(finished).log
        posted = job(noting("${P}"), parameters={"P": "", "DB_PASSWORD": ""}, path="posted.kjb")
        plain = server.register(posted, parameters={"P": "posted"})
        secret = server.register(posted, parameters={"DB_PASSWORD": "not-on-the-disk"})
        running = server.execute(job(waiting(), noting("behind the wait")))
        queued = server.execute(job(noting("queued"), path="queued.kjb"))
        process_waiting_for()
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(how)
        assert server.process.wait() == (0 if how == signal.SIGTERM else -how)
    until(lambda: all(is_gone(each.pid) for each in family))
    assert not any(b"not-on-the-disk" in file.read_bytes() for file in Path("home").rglob("*") if file.is_file())

    with carte("home", port=server.port) as server:
        assert (server.status(finished)["status_desc"], server.status(finished).log) == ("Finished", log)
        for ticket in (running, queued):
            status = server.status(ticket)
            assert (status["status_desc"], status["result/result"]) == ("Stopped (with errors)", "N")
            assert "cut off" in status["error_desc"]
            assert runs.find(runs.Filter(ticket=ticket))[0].state == runs.State.CUT_OFF
        assert "Starting entry [wait for go]" in server.status(running).log
        assert "DB_PASSWORD" in server.call("startJob", id=secret)["message"]
        server.call("startJob", id=plain)
        server.ended(plain)
        assert seen() == ["finished", "posted"]

        user, password = LOGIN.split(":")
        assert subprocess.run(command("127.0.0.1", server.port, "-s", "-u", user, "-p", password)).returncode == 0
        assert server.process.wait() == 0


def test_native_libraries_work_in_a_runs_process(server):
    numbers = [
        step("RowGenerator", limit=200_000, fields=fields("")),
        step("Sequence", valuename="n", use_counter=True, start_at=1),
    ]
    descending = step("SortRows", fields={"field": {"name": "n", "ascending": False}})
    first = step("SampleRows", linesrange="1")
    script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "var twice = 2 * n;"}}
    doubling = step("ScriptValueMod", jsScripts=script, fields=fields("twice:Integer"))
    output = step("TextFileOutput", file={"servlet_output": True}, separator=";", format="UNIX")
    reply = server.call("executeTrans", rep="", trans=transformation(*numbers, descending, first, doubling, output))
    assert reply.text.startswith("200000;400000\n<webresult>"), reply.text


@pytest.mark.skipif(sys.platform != "linux", reason="only there are runs forked")
def test_what_runs_are_forked_from_has_started_no_pool_of_threads():
    """These two only tidy up, and a fork does without them. Any other could be missed, or hold a lock."""
    show = (
        "import glob, pykitchen.server.preloaded; print(*(open(f).read() for f in glob.glob('/proc/self/task/*/comm')))"
    )
    names = subprocess.run([sys.executable, "-c", show], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in names[1:] if not name.startswith(("jemalloc_bg", "polars-ooc-clea"))] == []
