"""What each setting of the entries that steer a job does, by Kettle's source."""

from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.core.stop import Stop
from pykitchen.entries.logic import start
from pykitchen.values.python import from_datetime
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation

WEDNESDAY = datetime(2024, 1, 10, 12)


@pytest.fixture
def clock(monkeypatch):
    """Start's clock, in nanoseconds. Sleeping moves it at once."""
    now = [from_datetime(WEDNESDAY)]

    def sleep(stop, seconds):
        now[0] += round(seconds * 10**9)

    monkeypatch.setattr(start, "time_ns", lambda: now[0])
    monkeypatch.setattr(Stop, "sleep", sleep)
    return now


@pytest.mark.parametrize(
    ("schedule", "due"),
    [
        ({"schedulerType": 1, "intervalMinutes": 2, "intervalSeconds": 5}, datetime(2024, 1, 10, 12, 2, 5)),
        ({"schedulerType": 2, "hour": 14, "minutes": 30}, datetime(2024, 1, 10, 14, 30)),
        ({"schedulerType": 2, "hour": 9, "minutes": 0}, datetime(2024, 1, 11, 9)),
        ({"schedulerType": 3, "hour": 9, "weekDay": 5}, datetime(2024, 1, 12, 9)),
        ({"schedulerType": 3, "hour": 9, "weekDay": 0}, datetime(2024, 1, 14, 9)),
        ({"schedulerType": 4, "hour": 9, "DayOfMonth": 3}, datetime(2024, 2, 3, 9)),
    ],
)
def test_start_waits_for_its_schedule(schedule, due, clock):
    assert run(job(entry("SUCCESS"), start=schedule)).ok
    assert clock == [from_datetime(due)]


@pytest.mark.parametrize(("unit", "due"), [(0, (12, 0, 2)), (1, (12, 2)), (2, (14,))])
def test_wait_for_counts_in_its_unit(unit, due, clock):
    assert run(job(entry("DELAY", maximumTimeout=2, scaletime=unit))).ok
    assert clock == [from_datetime(datetime(2024, 1, 10, *due))]


@pytest.mark.parametrize(("mask", "later"), [("dd.MM.yyyy", True), ("MM.dd.yyyy", False)])
def test_a_date_field_is_evaluated_under_the_mask(mask, later):
    giving = transformation(grid("other, day", [("x", "01.02.2020")]), step("RowsToResult"))
    test = {"fieldtype": "datetime", "successnumbercondition": "greater", "comparevalue": "02.01.2020"}
    evaluation = entry("SIMPLE_EVAL", valuetype="field", fieldname="day", mask=mask, **test)
    assert run(job(entry("TRANS", filename=giving), evaluation)).ok == later


@pytest.mark.parametrize(("specific", "name", "code"), [(False, "other", 0), (True, "other", 1), (True, "files", 0)])
def test_the_repository_may_have_to_be_a_particular_one(specific, name, code):
    Path("repo").mkdir()
    Path("home/.kettle").mkdir(parents=True, exist_ok=True)
    listed = f"<id>KettleFileRepository</id><name>files</name><base_directory>{Path.cwd()}/repo</base_directory>"
    Path("home/.kettle/repositories.xml").write_text(f"<repositories><repository>{listed}</repository></repositories>")
    job(entry("CONNECTED_TO_REPOSITORY", isspecificrep=specific, repname=name), path="repo/main.kjb")
    assert pykitchen("-rep=files", "-job=main").returncode == code


def test_a_message_box_is_logged(capfd):
    assert run(job(entry("MSGBOX_INFO", titremessage="Load", bodymessage="All done")), level="Basic").ok
    assert "Load: All done" in capfd.readouterr().out
