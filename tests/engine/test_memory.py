"""Rows are freed without the cycle collector, which does not know their size and may not come for a long time."""

import gc

import polars as pl
import pytest

from tests.steps.keyed.steps import keyed
from tests.support.kettle import entry, grid, job, run, step, transformation


@pytest.fixture
def left_behind():
    """Runs a file, and counts the columns and frames that this adds."""

    def count():
        return sum(type(each) in (pl.Series, pl.DataFrame) for each in gc.get_objects())

    def measure(path):
        assert run(path, 50).ok  # imports
        gc.collect()
        before = count()
        assert run(path, 50).ok
        return count() - before

    gc.disable()
    yield measure
    gc.enable()


def numbers(name="grid"):
    return grid("id:Integer, qty:Integer", [(n, n % 7) for n in range(1000)], name)


@pytest.mark.parametrize("keys", [["id"], ["id BETWEEN id id"]])
def test_keyed_writes_keep_no_window(db, keys, left_behind):
    db("create table t (id int primary key, qty float)")
    add = step("RandomValue", fields={"field": {"name": "luck", "type": "random number"}})
    writer = keyed("InsertUpdate", keys, ["!id", "qty=luck"], commit=1000)
    assert left_behind(transformation(numbers(), add, writer, connections=[db.connection()])) < 5


def test_a_job_keeps_nothing_of_its_finished_transformations(left_behind):
    lookup = {"key": {"name": "id", "field": "id"}, "value": {"name": "qty", "rename": "other", "type": "Integer"}}
    steps = numbers(), numbers("table"), step("StreamLookup", **{"from": "table"}, lookup=lookup)
    path = transformation(*steps, hops=["grid > StreamLookup", "table > StreamLookup"])
    assert left_behind(job(*(entry("TRANS", f"turn {n}", filename=path) for n in range(10)))) < 5
