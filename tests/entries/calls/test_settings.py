"""Settings of the Job and Transformation entries."""

import re
from pathlib import Path

import pytest

from tests.support.entries import giving_rows, succeeds
from tests.support.kettle import entry, job, run, step, transformation


def idle():
    return transformation(step("Dummy"), path="idle.ktr")


def logging(**settings):
    succeeds("TRANS", filename=idle(), set_logfile=True, logext="log", loglevel="Basic", **settings)


@pytest.mark.parametrize(
    ("stamps", "pattern"),
    [
        ({"add_date": True}, r"own_\d{8}\.log"),
        ({"add_time": True}, r"own_\d{6}\.log"),
        ({"add_date": True, "add_time": True}, r"own_\d{8}_\d{6}\.log"),
    ],
)
def test_a_log_file_takes_the_date_and_the_time_into_its_name(stamps, pattern):
    logging(logfile="logs/own", create_parent_folder=True, **stamps)
    [file] = Path("logs").iterdir()
    assert re.fullmatch(pattern, file.name)


@pytest.mark.parametrize("append", [False, True])
def test_a_log_file_is_replaced_or_added_to(append):
    Path("own.log").write_text("earlier\n")
    logging(logfile="own", set_append_logfile=append)
    text = Path("own.log").read_text()
    assert "Dispatching started" in text
    assert text.startswith("earlier") == append


def test_a_run_configuration_is_named_in_the_log():
    logging(logfile="own", run_configuration="Nightly")
    assert "Using run configuration [Nightly]" in Path("own.log").read_text()


@pytest.mark.parametrize(("clear", "count"), [(False, 2), (True, 0)])
def test_result_rows_can_be_cleared(clear, count):
    assert len(succeeds("TRANS", after=[giving_rows("k", "ab")], filename=idle(), clear_rows=clear).rows) == count


@pytest.mark.parametrize(("clear", "count"), [(False, 1), (True, 0)])
def test_result_files_can_be_cleared(clear, count):
    logged = entry("TRANS", "logged", filename=idle(), set_logfile=True, logfile="own")
    assert len(run(job(logged, entry("TRANS", filename=idle(), clear_files=clear))).files) == count
