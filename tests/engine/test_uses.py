"""Leaving out the values that no later step uses changes nothing."""

import random
from pathlib import Path

import polars as pl
import pytest

from pykitchen.engine.hops import Port
from pykitchen.rows.sorting import Sorter
from tests.support.kettle import error, fields, grid, rows, run, step, transformation

LAYOUT = "id:Integer, a, b, c, n:Integer"
NAMES = ["id", "a", "b", "c", "n"]


def csv(name="csv", kind="CsvInput", **settings):
    file = {"filename": "in.csv"} if kind == "CsvInput" else {"file": {"name": "in.csv", "type": "CSV"}}
    return step(kind, name, separator=",", enclosure='"', fields=fields(LAYOUT), **file, **settings)


def sort(key, name="sort"):
    return step("SortRows", name, fields={"field": {"name": key, "ascending": True}})


def select(*names, name="select"):
    return step("SelectValues", name, fields={"field": [{"name": each} for each in names]})


def any_step(chance, name):
    one, other = chance.sample("abc", 2)
    edit = {"in_stream_name": one, "out_stream_name": chance.choice(["", other])}
    nested = [{"leftvalue": "id", "function": "IS NULL"}, {"operator": "OR", "leftvalue": one, "function": "<>"}]
    nested[1]["rightvalue"] = other
    last = {"field": {"aggregate": "last", "subject": other, "type": "LAST"}}
    copied = {"field_name": one, "calc_type": "COPY_FIELD", "field_a": other, "value_type": "String"}
    book = {"name": name, "extention": "xlsx", "sheetname": "Sheet"}
    swapped = [{"name": one, "rename": other}, {"name": other, "rename": one}]
    choices = [
        sort(chance.choice(NAMES), name),
        step("Dummy", name),
        step("Sequence", name, valuename=name, use_counter=True),
        step("Constant", name, fields={"field": {"name": one, "type": "String", "nullif": "k"}}),
        step("FilterRows", name, compare={"condition": {"conditions": {"condition": nested}}}),
        step("Unique", name, fields=fields(one), count_rows=True, count_field="count"),
        step("GroupBy", name, group=fields(one), fields=last, all_rows=True),
        step("SelectValues", name, fields={"field": swapped, "select_unspecified": True}),
        step("SelectValues", name, fields={"meta": {"name": "n", "storage_type": "normal"}}),
        step("Calculator", name, calculation=copied),
        step("ValueMapper", name, field_to_use=one, target_field=other, non_match_default="m"),
        step(
            "ReplaceString", name, fields={"field": {**edit, "replace_string": "x", "replace_field_by_string": other}}
        ),
        step("StringOperations", name, fields={"field": {**edit, "lower_upper": "upper"}}),
        step("StringCut", name, fields={"field": {**edit, "cut_from": 0, "cut_to": 1}}),
        step("NullIf", name, fields={"field": {"name": one, "value": "x"}}),
        step("IfNull", name, selectFields=True, fields={"field": {"name": one, "value": "none"}}),
        step("SetValueField", name, fields={"field": {"name": one, "replaceby": other}}),
        step("SetValueConstant", name, fields={"field": {"name": one, "value": "k"}}),
        step("TypeExitExcelWriterStep", name, file=book, fields=fields(one)),
        step("NumberRange", name, inputField="n", outputField="range", fallBackValue="?"),
        step("TextFileOutput", name, file={"name": name, "extention": "out"}, separator=";", fields=fields(one)),
    ]
    return chance.choice(choices)


def any_flow(chance):
    source = csv(kind=chance.choice(["CsvInput", "TextFileInput"]), lazy_conversion=chance.random() < 0.5)
    line = [source, *(any_step(chance, f"step{number}") for number in range(chance.randint(1, 4)))]
    before = line[-1]["name"]
    keys = {"keys_1": {"key": "id"}, "keys_2": {"key": "id"}}
    lookup = {"key": {"name": "a", "field": "b"}, "value": {"name": "c"}}
    joins = [
        step("MergeJoin", "join", join_type="FULL OUTER", step1=before, step2="side", **keys),
        step("StreamLookup", "join", lookup=lookup, **{"from": "side"}),
    ]
    line += [chance.choice(joins), any_step(chance, "behind"), select(*chance.sample([*NAMES, "c_1"], 2))]
    line.append(step("RowsToResult"))
    return transformation(csv("side"), *line, hops=[" > ".join(each["name"] for each in line), "side > join"])


def outcome_of(path, batch_rows):
    outcome = run(path, batch_rows)
    assert outcome.ok, outcome.errors
    return list(outcome.rows), {file.name: file.read_text() for file in Path().glob("*.out")}


@pytest.mark.parametrize("seed", range(30))
def test_any_flow_gives_what_it_gives_with_all_its_values(seed, monkeypatch):
    chance = random.Random(seed)
    cells = ["x", "y", "xy", "", '"p,q"']
    lines = [f"{chance.randrange(9)},{','.join(chance.choices(cells, k=3))},{number}\n" for number in range(20)]
    Path("in.csv").write_text("".join(lines))
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", chance.choice(["0", "64"]))
    path = any_flow(chance)
    slim = outcome_of(path, chance.choice([7, 1000]))
    monkeypatch.setattr(Port, "used_downstream", lambda port: None)
    assert slim == outcome_of(path, 1000)


def test_a_sort_holds_only_what_is_used(monkeypatch):
    held = set()
    add = Sorter.add

    def noting(sorter, batch):
        held.update(column.field.name for column in batch.columns if column.stored.dtype != pl.Null)
        add(sorter, batch)

    monkeypatch.setattr(Sorter, "add", noting)
    assert rows(grid(LAYOUT, [(2, "p", "q", "r", 0), (1, "x", "y", "z", 0)]), sort("id"), select("B")) == [
        ("y",),
        ("q",),
    ]
    assert held == {"id", "b"}


@pytest.mark.parametrize("kind", ["CsvInput", "TextFileInput"])
@pytest.mark.parametrize(("line", "field"), [(b"1,a,b,c,many", "[n]"), (b"1,a,\xff,c,2", "[b]")])
def test_a_bad_value_fails_although_nobody_uses_it(kind, line, field):
    Path("in.csv").write_bytes(line + b"\n")
    assert f"line 1, field {field}" in error(csv(kind=kind, encoding="UTF-8"), select("id"))


def test_inputs_that_meet_keep_their_values_whatever_their_names():
    first = grid("id:Integer, a", [(1, "p")], "first")
    second = grid("id:Integer, b", [(2, "q")], "second")
    awaited = {"step": {"name": "first", "CopyNr": 0}}
    wait = step("BlockUntilStepsFinish", "wait", steps=awaited)
    hops = ["first > both > select", "second > wait > sort > both"]
    both = step("Dummy", "both")
    assert rows(first, second, wait, sort("id"), both, select("a"), hops=hops) == [("p",), ("q",)]


def test_rejected_rows_keep_the_values_that_the_step_drops():
    Path("in.csv").write_text("1,many,b,c,2\n")
    to_number = step(
        "SelectValues", "convert", fields={"field": {"name": "a"}, "meta": {"name": "a", "type": "Integer"}}
    )
    errors = [{"source_step": "convert", "target_step": "select"}]
    assert rows(csv(), to_number, select("c"), hops=["csv > convert > select"], errors=errors) == [("c",)]


def test_the_field_that_partitions_rows_is_kept():
    Path("in.csv").write_text("1,x,p,,0\n2,y,p,,0\n3,x,p,,0\n4,y,p,,0\n")
    count = {"field": {"aggregate": "count", "subject": "id", "type": "COUNT_ALL"}}
    by_a = {"method": "ModPartitioner", "schema_name": "two", "field_name": "a"}
    schemas = {"partitionschema": {"name": "two", "partition": [{"id": "0"}, {"id": "1"}]}}
    group = step("MemoryGroupBy", group=fields("b"), fields=count, partitioning=by_a)
    assert rows(csv(), group, partitionschemas=schemas) == [("p", 2), ("p", 2)]
