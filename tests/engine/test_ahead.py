import multiprocessing
import threading
from contextvars import ContextVar
from pathlib import Path

import pytest

from pykitchen.core import threads
from pykitchen.engine import ahead
from pykitchen.engine.ahead import read_ahead
from tests.support.kettle import run, step, transformation


@pytest.mark.parametrize("count", [0, 1, 2, 3, 9])
def test_reading_ahead_keeps_the_items_and_their_context(count):
    shift = ContextVar("shift")
    shift.set(10)
    assert list(read_ahead(n + shift.get() for n in range(count))) == list(range(10, 10 + count))


def test_a_failure_ahead_comes_after_the_items_before_it():
    seen = []
    with pytest.raises(ZeroDivisionError):
        seen.extend(read_ahead(12 // n for n in range(4, -2, -1)))
    assert seen == [3, 4, 6, 12]


def test_tasks_run_side_by_side_and_their_threads_are_used_again():
    seen = set()

    def meet():
        seen.add(threading.current_thread())
        barrier.wait(30)

    for _ in range(20):
        barrier = threading.Barrier(3)
        for task in [threads.Task(meet, "test") for _ in range(3)]:
            task.wait()
        assert not barrier.broken
    assert 3 <= len(seen) < 60


def test_no_task_is_lost_to_a_thread_that_is_just_leaving(monkeypatch, within_a_minute):
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.00001)
    done = []
    within_a_minute(lambda: [threads.Task(lambda: done.append(1), "test").wait() for _ in range(2000)])
    assert len(done) == 2000


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_does_not_count_on_its_parents_threads():
    def work():
        threads.Task(tuple, "test").wait()

    work()
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


@pytest.mark.parametrize("bad_row", [None, 77])
def test_batches_that_are_formatted_side_by_side_are_written_in_order(monkeypatch, bad_row):
    monkeypatch.setattr(ahead, "WORTH_A_THREAD", 1)
    monkeypatch.setattr(threads, "width", lambda: 4)
    Path("in.csv").write_text("".join("x\n" if row == bad_row else f"{row}\n" for row in range(1, 200)))
    number = {"field": {"name": "n", "type": "Integer", "format": "#"}}
    source = step("CsvInput", filename="in.csv", separator=",", lazy_conversion=True, fields=number)
    output = step("TextFileOutput", file={"name": "out", "extention": "txt"}, fields=number)
    outcome = run(transformation(source, output), batch_rows=5)
    assert Path("out.txt").read_text().split() == list(map(str, range(1, bad_row or 200)))
    assert [error[:7] for error in outcome.errors] == (["Row 77,"] if bad_row else [])
