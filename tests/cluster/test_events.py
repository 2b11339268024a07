from pykitchen.engine.events import FileBegan, FileEnded, Logged, StepsEnded
from pykitchen.engine.execution import Run
from tests.cluster.files import call, remote
from tests.engine.test_events import caller, events_of, of_kind
from tests.support.kettle import job


def told(events):
    """Without what differs from run to run: ids give way to depths, and times are left out."""
    return {
        "files": [(each.run.count("/"), each.name) for each in of_kind(FileBegan, events)],
        "ends": [(each.run.count("/"), each.ok) for each in of_kind(FileEnded, events)],
        "steps": [[(step.name, step.counts) for step in each.steps] for each in of_kind(StepsEnded, events)],
        "lines": sorted(
            (each.run.count("/"), each.lines[19:]) for each in of_kind(Logged, events) if "Finished" in each.lines
        ),
    }


def test_a_worker_s_events_arrive_as_if_it_ran_here(cluster):
    path = job(remote(caller("Mapping")))
    there = told(events_of(path, Run(cluster=cluster)))
    assert there["files"] == [(0, "main"), (1, "main"), (2, "inner")]
    assert there == told(events_of(job(call(caller("Mapping")))))
