"""What the history keeps of a run, and what it drops."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from pykitchen.core import system
from pykitchen.core.log import Level
from pykitchen.engine.events import EntryBegan, FileBegan, FileEnded, StepsEnded, StepState
from pykitchen.engine.result import Counts
from pykitchen.model.layout import Layout
from pykitchen.model.library import Library
from pykitchen.watchers.history import flow_tree, flows, logs, runs, store
from pykitchen.watchers.history.hiding import Hiding
from pykitchen.watchers.history.presence import Presence
from pykitchen.watchers.history.recording import Recording
from pykitchen.watchers.history.runs import Filter, State, Subject
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation


def history(*words):
    return json.loads(pykitchen("history", "--json", *words).stdout)


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def recorded(file="a.kjb", text="", code=0, **facts):
    recording = Recording(on_stop=tuple)
    recording.begin(Subject(file, kind="job", **facts))
    recording.sink(text, Level.Basic)
    recording.end(code)
    assert not recording.fault
    return recording.number


@contextmanager
def slow_run():
    slow = transformation(step("RowGenerator", limit=300), step("Delay", timeout=200, scaletime="milliseconds"))
    path = job(entry("TRANS", "load", filename=slow))
    small = os.environ | {"PYKITCHEN_BATCH_ROWS": "1"}
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"], env=small) as process:
        try:
            yield process, until(lambda: runs.find(Filter()))[0]
        finally:
            process.kill()


def test_entries_have_the_rows_of_what_they_called():
    three = transformation(grid("n:Integer", [1, 2, 3]), step("RowsToResult"), path="three.ktr")
    five = transformation(step("RowGenerator", limit=5), step("TextFileOutput", file={"name": "out"}), path="five.ktr")
    rounds = entry("TRANS", "list", filename=three), entry("TRANS", "each", filename=five, exec_per_row=True)
    path = job(entry("JOB", "night", filename=job(*rounds, path="inner.kjb")), parameters={"DAY": ""})
    assert pykitchen(f"-file={path}", "-param:DAY=monday", "first").returncode == 0
    run = history(1)
    assert (run["state"], run["rows"], run["parameters"], run["arguments"]) == (
        "succeeded",
        18,
        {"DAY": "monday"},
        ["first"],
    )
    assert [(flow["name"], flow["parent"], flow["through"], flow["calls"], flow["rows"]) for flow in run["flows"]] == [
        ("main", None, "", 1, 18),
        ("inner", 0, "night", 1, 18),
        ("three", 1, "list", 1, 3),
        ("five", 1, "each", 3, 15),
    ]
    assert [(part["name"], part["rows"]) for part in run["flows"][1]["parts"]] == [
        ("Start", 0),
        ("list", 3),
        ("each", 15),
    ]
    log = pykitchen("history", "--log").stdout.splitlines()
    assert log[0].endswith("Start of run.") and "Processing ended" in log[-1]


def test_rows_that_are_copied_to_two_hops_count_once():
    steps = grid("n", ["1", "2"], distribute=False), step("Dummy", "a"), step("Dummy", "b")
    pykitchen(f"-file={transformation(*steps, hops=['grid > a', 'grid > b'])}")
    assert runs.get(1).rows == 2


def test_a_past_run_is_drawn_as_its_file_was():
    path = transformation(grid("n", ["1"], "as it was"), step("Dummy"))
    pykitchen(f"-file={path}")
    path.unlink()
    pykitchen("history", "--html", "run.html")
    assert ">as it was</text>" in Path("run.html").read_text()


def test_a_file_that_cannot_run_is_in_the_list():
    assert pykitchen("-file=missing.kjb").returncode == 7
    [run] = history()
    assert (run["state"], run["name"], "missing.kjb" in run["error"]) == ("refused", "missing", True)


def test_a_running_run_shows_its_counts_and_stops_when_asked():
    def live():
        tree = flows.read(run)
        return tree if tree[1:] and tree[1].bottleneck and tree[1].parts["Delay"].rate else None

    with slow_run() as (process, run):
        outer, inner = until(live)
        assert (outer.parts["load"].state, inner.bottleneck.name) == ("running", "Delay")
        assert 0 < inner.parts["Delay"].rate < 100 and runs.get(1).state == State.RUNNING
        runs.ask_to_stop(1)
        assert process.wait() == 143
    assert runs.get(1).state == State.STOPPED


def test_a_killed_run_is_cut_off_where_it_was():
    with slow_run() as (_, run):
        until(lambda: flows.read(run)[1:] and "Dispatching" in logs.as_text(1))
    run = runs.get(1)
    assert (run.state, flows.read(run)[0].parts["load"].state) == (State.CUT_OFF, "interrupted")
    assert run.seconds > 0 and not list(store.runs_folder().glob("*.lock"))


def test_a_queued_run_lasts_as_long_as_its_owner():
    owner = Presence()
    number = runs.enqueue(Subject("a.kjb", parameters={"T": "not yet known as a secret"}), owner)
    assert (runs.get(number).state, runs.get(number).parameters) == (State.QUEUED, {})
    owner.close()
    assert runs.get(number).state == State.CUT_OFF


def test_no_secret_is_kept_even_if_it_shows_as_one_only_later(sqlite):
    shown = entry("WRITE_TO_LOG", logmessage="${P} ${API_TOKEN} ${FTP_PW} ${DAY}", loglevel="Basic")
    late = transformation(
        step("TableInput", connection="db", sql="select 1"), connections=[sqlite.connection(password="${P}")]
    )
    Path("late.hidden").write_bytes(late.read_bytes())
    late.unlink()
    appearing = entry("SHELL", insertScript=True, script="sleep 0.6; mv late.hidden main.ktr")
    path = job(shown, appearing, entry("TRANS", filename=late), parameters={"P": "", "API_TOKEN": "", "DAY": ""})
    words = (
        "-param:P=secret-1",
        "-param:API_TOKEN=secret-2",
        "-param:DAY=monday",
        "-pass=secret-3",
        "-password=secret-4",
    )
    variables = {"PENTAHO_DI_JAVA_OPTIONS": "-DFTP_PW=secret-5", "KETTLE_PASSWORD": "secret-6", "T": "secret-7"}
    assert pykitchen(f"-file={path}", *words, env=os.environ | variables).returncode == 0
    assert b"secret-" not in b"".join(file.read_bytes() for file in store.folder().parent.rglob("*") if file.is_file())
    assert "*** *** *** monday" in logs.as_text(1)


def test_secrets_that_show_by_their_form_leave_the_log():
    lines = ["db_password = abc", 'got {"access_token": "abc"}', "Authorization: Bearer abcdefg", "key = 7, passed = 3"]
    hidden = ["db_password = ***", 'got {"access_token": "***"}', "Authorization: Bearer ***", "key = 7, passed = 3"]
    assert Hiding(Library()).text("\n".join(lines)).split("\n") == hidden


@given(
    st.lists(
        st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"), max_size=9), min_size=1), max_size=12
    )
)
def test_a_log_keeps_its_beginning_and_its_end_under_their_numbers(monkeypatch, writes):
    monkeypatch.setattr(logs, "PIECE_BYTES", 40)
    for piece in store.folder_of(1).glob("*"):
        piece.unlink()
    writer = logs.LogWriter(1)
    for lines in writes:
        writer.add("".join(f"{line}\n" for line in lines))
    whole = list(enumerate(line for lines in writes for line in lines))
    kept = logs.read(1)
    assert set(kept) <= set(whole) and (kept[:1], kept[-1:]) == (whole[:1], whole[-1:])
    assert sum(piece.stat().st_size for piece in store.folder_of(1).glob("*")) <= 120
    assert logs.read(1, start=5) == [line for line in kept if line.number >= 5]


def test_a_huge_line_is_cut():
    assert logs.read(recorded(text="é" * 2_000_000 + "\nend\n")) == [(0, "é" * 10_000 + " [...]"), (1, "end")]


def test_past_the_limit_of_flows_the_failure_is_kept_and_all_rows_count(monkeypatch):
    monkeypatch.setattr(flow_tree, "MOST_FLOWS", 3)
    tree = flow_tree.FlowTree()
    tree(FileBegan("1", "job", "night", "night.kjb", "", Layout()))
    tree(EntryBegan("1", "each", "0"))
    for number in range(10):
        tree(FileBegan("1/2", "transformation", f"t{number}", f"{number}.ktr", "each", Layout()))
        tree(StepsEnded("1/2", [StepState("read", 0, "done", Counts(written=7), 1, 0, 0, 0)], Counts()))
        tree(FileEnded("1/2", ok=number < 9, errors=0))
    kept = tree.totals()
    assert ([flow.name for flow in kept], kept[0].rows, kept[0].omitted) == (["night", "t0", "t1", "t9"], 70, 7)


def test_filters():
    recorded("/etl/Größe.kjb", parameters={"DAY": "monday"})
    recorded("/etl/b.kjb", code=1, engine="kettle")
    assert [run.number for run in runs.find(Filter(text="GRÖSSE"))] == [1]
    assert [run["number"] for run in history("--find", "Monday", "--since", "1h")] == [1]
    assert [run["engine"] for run in history("--state", "failed", "--state", "cut off")] == ["kettle"]
    assert history("--until", "2001-01-01 22:00") == []
    assert "[yesterday] is no time" in pykitchen("history", "--since", "yesterday").stderr


def test_old_runs_go_by_age_and_by_size_but_never_a_running_one(monkeypatch):
    owner = Presence()
    running = runs.begin(Subject("long.kjb"), owner)
    old = recorded()
    with closing(sqlite3.connect(store.folder() / "history.sqlite")) as database, database:
        database.execute("UPDATE runs SET kept_since = kept_since - 91 * 86400")
    recorded()
    assert [run.number for run in runs.find(Filter())] == [3, running] and not store.folder_of(old).exists()
    monkeypatch.setenv("PYKITCHEN_HISTORY_MB", "0.25")
    system.reload()
    for _ in range(4):
        recorded(text="a line\n" * 14_000)
    assert [run.number for run in runs.find(Filter())] == [7, 6, running]
    assert sorted(each.name for each in store.runs_folder().iterdir() if each.is_dir()) == ["6", "7"]
    owner.close()


def test_twenty_writers_lose_nothing():
    with ThreadPoolExecutor(20) as pool:
        numbers = list(pool.map(lambda n: recorded(text=f"line {n}\n"), range(100)))
    assert runs.count(Filter()) == {State.SUCCEEDED: 100}
    assert [logs.as_text(number) for number in numbers] == [f"line {n}\n" for n in range(100)]


def test_a_folder_that_cannot_be_written_fails_no_job():
    store.folder().mkdir(parents=True)
    store.runs_folder().write_text("in the way")
    done = pykitchen(f"-file={job(entry('SUCCESS'))}", "-level=Detailed")
    assert done.returncode == 0 and "not wholly in the history" in done.stdout
