"""A history of format 1 opens whole, whatever happens on the way."""

import json
import multiprocessing
import os
import sqlite3
from contextlib import closing

import pytest

from pykitchen.watchers.history import flows, runs, schema, store
from pykitchen.watchers.history.presence import Presence
from pykitchen.watchers.history.runs import Filter, State, Subject
from tests.watchers.history.test_stored_formats import HISTORY_1

PARTS = [["/etl/a.kjb", "load", 2, 1.5, 0, 0], ["/etl/a.ktr", "读取", 2, 0.25, 1234, 0]]
CODES = [0, 1, 143, None]
STATES = [State.SUCCEEDED, State.FAILED, State.STOPPED, State.CUT_OFF]
processes = multiprocessing.get_context("spawn")


@pytest.fixture(autouse=True)
def format_1(isolated):
    """Its last run, 400, has been pruned."""
    store.folder().mkdir(parents=True)
    with closing(sqlite3.connect(store.folder() / "history.sqlite")) as database, database:
        database.executescript(f"{HISTORY_1}; DELETE FROM runs")
        rows = [(n, "/etl/a.kjb", 1e9 + n, n / 2, CODES[n % 4], f"error {n}", json.dumps(PARTS)) for n in range(8, 401)]
        database.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        database.execute("DELETE FROM runs WHERE id = 400")


def assert_whole():
    found = runs.find(Filter(before=400))[::-1]
    expected = [(n, "a", 1e9 + n, n / 2, CODES[n % 4], STATES[n % 4], f"error {n}") for n in range(8, 400)]
    assert [(r.number, r.name, r.started, r.seconds, r.exit_code, r.state, r.error) for r in found] == expected
    assert list(map(list, flows.by_file(flows.read(found[0])))) == PARTS


def add_a_run(barrier=None):
    if barrier:
        barrier.wait()
    owner = Presence()
    runs.end(runs.begin(Subject("/etl/a.kjb"), owner), State.SUCCEEDED, 0)


def die_before(statement):
    connect = store.connect

    def doomed(*arguments):
        database = connect(*arguments)
        database.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file
        database.set_trace_callback(lambda sql: sql.startswith(statement) and os._exit(9))
        return database

    store.connect = doomed
    add_a_run()


def test_a_new_run_prunes_none_and_takes_a_new_number():
    add_a_run()
    assert_whole()
    assert runs.find(Filter(), 1)[0].number == 401


@pytest.mark.parametrize("statement", ["UPDATE runs", schema.STEPS[1][-1], "COMMIT"])
def test_a_migration_that_is_killed_is_done_by_the_next(statement):
    process = processes.Process(target=die_before, args=[statement])
    process.start()
    process.join()
    assert process.exitcode == 9
    assert_whole()


def test_processes_that_race_migrate_once():
    barrier = processes.Barrier(4)
    racing = [processes.Process(target=add_a_run, args=[barrier]) for _ in range(4)]
    for process in racing:
        process.start()
    for process in racing:
        process.join()
    assert_whole()
    assert [run.number for run in runs.find(Filter(since=1.1e9))] == [404, 403, 402, 401]
