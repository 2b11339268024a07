"""The stream of events."""

import json
import threading
import typing
from dataclasses import asdict
from pathlib import Path

import pytest

from pykitchen import storage
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.engine.events import EntryEnded, Event, FileBegan, FileEnded, Logged, StepsCounted, StepsEnded
from pykitchen.engine.execution import Call, Run
from pykitchen.runner import prepare
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation

NUMBERS = grid("n:Integer", range(5))


def events_of(path, run=None, stop=None):
    run, found = run or Run(), []
    run.events.subscribe(found.append, typing.get_args(Event))
    definition = run.library.load(storage.locate(str(path)))
    prepare(definition, Call(run, Log("test", sinks=()), stop or Stop())).execute()
    return found


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


def inner(first):
    positive = {"condition": {"leftvalue": "n", "function": ">", "value": {"type": "Integer", "text": 1}}}
    steps = step(first), step("FilterRows", compare=positive), step("MappingOutput")
    return transformation(*steps, path="inner.ktr").name


def caller(kind):
    first, settings = {
        "Mapping": ("MappingInput", {}),
        "SingleThreader": ("Injector", {"inject_step": "Injector", "retrieve_step": "MappingOutput"}),
        "MetaInject": ("Injector", {"stream_source_step": "grid", "stream_target_step": "Injector"}),
        "TransExecutor": ("RowsFromResult", {"group_size": 0}),
    }[kind]
    return transformation(NUMBERS, step(kind, filename=inner(first), **settings), step("Dummy"))


@pytest.mark.parametrize("kind", ["Mapping", "SingleThreader", "MetaInject", "TransExecutor"])
def test_the_steps_of_a_called_transformation_appear_with_their_counts(kind):
    events = events_of(caller(kind))
    outer, called = of_kind(FileBegan, events)
    assert (called.name, called.run.rpartition("/")[0]) == ("inner", outer.run)
    [steps] = [event.steps for event in of_kind(StepsEnded, events) if event.run == called.run]
    assert (steps[1].name, steps[1].state, steps[1].counts.read, steps[1].counts.written) == (
        "FilterRows",
        "done",
        5,
        3,
    )
    assert of_kind(FileEnded, events) == [(called.run, True, 0), (outer.run, True, 0)]


def test_metrics_list_the_steps_of_a_mapping():
    lines = pykitchen(f"-file={caller('Mapping')}", "-metrics").stdout.splitlines()
    [line] = [line for line in lines if line.endswith(f"[FilterRows] in {Path('inner.ktr').absolute()}")]
    assert line.split()[1:3] == ["1", "5"]


def test_a_job_tells_of_its_entries_and_each_line_belongs_to_the_innermost_run():
    failing = transformation(NUMBERS, step("Abort", message="Enough"))
    events = events_of(job(entry("TRANS", "load", filename=str(failing))))
    outer, called = of_kind(FileBegan, events)
    assert [(each.run, each.name, each.ok) for each in of_kind(EntryEnded, events)] == [
        (outer.run, "Start", True),
        (outer.run, "load", False),
    ]
    assert [each.run for each in of_kind(Logged, events) if "Enough" in each.lines] == [called.run]
    assert [each.run for each in of_kind(Logged, events) if "Starting entry" in each.lines] == [outer.run]
    assert of_kind(StepsEnded, events)[0].steps[1].state == "failed"
    assert json.loads(json.dumps(events, default=asdict))[-1] == [outer.run, False, 1]


def test_a_running_transformation_answers_a_sample():
    run, stop, samples = Run(), Stop(), []
    run.events.subscribe(samples.append, [StepsCounted])

    def watch():
        while not (samples and samples[-1].steps and samples[-1].steps[1].counts.read):
            stop.sleep(0.01)
            run.events.sample()
        stop.set()

    threading.Thread(target=watch, daemon=True).start()
    events_of(transformation(NUMBERS, step("Delay", timeout=60, scaletime="seconds")), run, stop)
    assert (samples[-1].steps[1].state, samples[-1].steps[0].counts.written) == ("running", 5)
    assert not run.events.counters
