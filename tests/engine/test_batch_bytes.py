"""Steps that multiply rows with a long text hand them on in batches of a bounded size."""

import json
from pathlib import Path

import pytest

from pykitchen.engine.hops import Port
from pykitchen.engine.step import FIRST_RATION
from pykitchen.steps.files import text_file_output
from pykitchen.steps.keyed.database_lookup import DatabaseLookup
from pykitchen.toolkit.text.delimited import Delimited
from pykitchen.values import sizes
from tests.support.kettle import error, grid, rows, step
from tests.support.scripts import javascript

COUNT = 60
BOUND = 20_000
PADDING = " " * 3000
NUMBERS = list(map(str, range(COUNT)))
ITEM = {"name": "item", "type": "String"}


def from_field(type, **settings):
    return step(type, IsInFields=True, **settings)


MULTIPLYING = {
    "split": (",".join(NUMBERS) + PADDING, step("SplitFieldToRows3", splitfield="page", delimiter=",", newfield="n")),
    "clone": ("x" + PADDING, step("CloneRow", nrclones=COUNT - 1)),
    "json": (
        json.dumps(NUMBERS) + PADDING,
        from_field("JsonInput", valueField="page", fields={"field": ITEM | {"path": "$[*]"}}),
    ),
    "xml": (
        "<r>" + "<n>1</n>" * COUNT + "</r>" + PADDING,
        from_field("getXMLData", XmlField="page", loopxpath="/r/n", fields={"field": ITEM | {"xpath": "."}}),
    ),
    "yaml": ("- 1\n" * COUNT + PADDING, from_field("YamlInput", YamlField="page", fields={"field": ITEM})),
}


@pytest.mark.parametrize(("page", "multiplying"), MULTIPLYING.values(), ids=MULTIPLYING)
def test_no_hop_carries_a_large_batch(monkeypatch, page, multiplying):
    monkeypatch.setattr(sizes, "BATCH_BYTES", BOUND)
    monkeypatch.setattr(sizes, "FIELD_BYTES", 0)
    carried = []
    put = Port.put

    def noting(port, queue, batch):
        carried.append(batch.bytes)
        put(port, queue, batch)

    monkeypatch.setattr(Port, "put", noting)
    found = rows(grid("page", [page, page]), multiplying, batch_sizes=[50_000])
    assert [row[0] for row in found] == [page] * 2 * COUNT
    assert max(carried) < BOUND + 2 * len(page)


def test_a_look_up_of_long_values_asks_for_few_at_a_time(sqlite, monkeypatch):
    monkeypatch.setattr(sizes, "BATCH_BYTES", 100_000)
    sqlite("create table t (id int primary key, page text)", "insert into t values (1, hex(zeroblob(500)))")
    handed = []
    process = DatabaseLookup.process

    def noting(lookup, batch):
        handed.append(len(batch))
        return process(lookup, batch)

    monkeypatch.setattr(DatabaseLookup, "process", noting)
    key = {"name": "id", "field": "id", "condition": "="}
    value = {"name": "page", "rename": "page", "type": "String"}
    look_up = step("DBLookup", connection="db", lookup={"table": "t", "key": key, "value": value})
    found = rows(grid("id:Integer", [1] * 900), look_up, connections=[sqlite.connection()], batch_sizes=[50_000])
    assert found == [(1, "0" * 1000)] * 900
    assert max(handed) <= FIRST_RATION


def test_a_failure_in_a_later_ration_names_its_row():
    script = javascript("if (n == 700) throw 'bad';")
    assert "Row 700" in error(grid("n:Integer", range(1, 900)), script)


def test_rows_that_a_file_pads_are_formatted_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(sizes, "BATCH_BYTES", 100_000)
    monkeypatch.setattr(text_file_output, "FIRST_ROWS", 10)
    formatted = []
    cells = Delimited.cells
    monkeypatch.setattr(Delimited, "cells", lambda layout, batch: formatted.append(len(batch)) or cells(layout, batch))
    wide = {"field": {"name": "word", "type": "String", "length": 10_000}}
    output = step("TextFileOutput", file={"name": "out", "extention": "txt"}, fields=wide)
    rows(grid("word", NUMBERS), output, batch_sizes=[50_000])
    assert Path("out.txt").read_text().splitlines() == [number.ljust(10_000) for number in NUMBERS]
    assert max(formatted) <= 22
