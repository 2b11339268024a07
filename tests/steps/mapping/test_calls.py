"""Steps that run other files."""

from pathlib import Path

import pytest

from pykitchen import Unsupported
from tests.support.kettle import error, grid, job, rows, run, step, transformation, tuples

NUMBERS = grid("k, n:Integer", [("a", 3), ("a", 1), ("b", 2), ("b", 0), ("b", 4)])
SORT = step("SortRows", fields={"field": {"name": "n", "ascending": True}})


def variable(name):
    return step("GetVariable", fields={"field": {"name": "seen", "variable": f"${{{name}}}", "type": "String"}})


def inner(*steps, **options):
    return transformation(*steps, path="inner.ktr", **options).name


def mapping(*steps, kind="Mapping", **mappings):
    return step(kind, filename=inner(step("MappingInput"), *steps, step("MappingOutput")), mappings=mappings)


@pytest.mark.parametrize("kind", ["Mapping", "SimpleMapping"])
@pytest.mark.parametrize(("back", "name"), [(True, "size"), (False, "n")])
def test_a_mapping_renames_on_the_way_in_and_out(kind, back, name):
    way_in = {"mapping": {"rename_on_output": back, "connector": {"parent": "size", "child": "n"}}}
    way_out = {"mapping": {"connector": {"parent": "k", "child": "key"}}}
    called = mapping(SORT, kind=kind, input=way_in, output=way_out)
    outcome = run(transformation(grid("k, size:Integer", [("a", 2), ("b", 1)]), called, step("RowsToResult")))
    assert outcome.rows == [{"key": "b", name: 1}, {"key": "a", name: 2}]
    assert str(outcome.counts["main", kind]) == "I=0, O=0, R=2, W=2, U=0, E=0"


@pytest.mark.parametrize(("inherit", "seen"), [(True, "outer"), (False, "${P}")])
def test_a_mapping_sees_the_caller_s_variables_only_if_it_inherits(inherit, seen):
    called = mapping(variable("P"), parameters={"inherit_all_vars": inherit})
    assert rows(grid("k", "a"), called, parameters={"P": "outer"}) == [("a", seen)]


def test_a_failure_in_a_mapping_fails_the_caller():
    assert "inner.ktr has failed" in error(NUMBERS, mapping(step("Abort")), step("Dummy"))


def test_a_mapping_that_calls_itself_is_an_error():
    assert "Does it call itself?" in error(NUMBERS, mapping(step("Mapping", filename="inner.ktr")))


def executor(kind="TransExecutor", file="inner.ktr", **settings):
    passed = {"variablemapping": {"variable": "P", "field": "n"}}
    return step(kind, filename=file, parameters=passed, **settings)


@pytest.mark.parametrize(
    ("grouping", "seen"),
    [
        ({"group_size": 1}, "31204"),
        ({"group_size": 2}, "11004"),
        ({"group_size": 0}, "44444"),
        ({"group_field": "k"}, "11444"),
    ],
)
def test_an_executor_s_parameter_comes_from_the_last_row_of_each_group(grouping, seen):
    inner(step("RowsFromResult"), variable("P"), step("RowsToResult"))
    found = rows(NUMBERS, executor(result_rows_target_step="RowsToResult", **grouping))
    assert [(n, value) for _, n, value in found] == list(zip([3, 1, 2, 0, 4], seen, strict=True))


def test_a_failing_run_only_shows_in_the_execution_results():
    inner(step("RowsFromResult"), step("Abort", row_threshold=2))
    job(step("ABORT"), path="inner.kjb")
    report = {"execution_result_target_step": "RowsToResult", "execution_result_field": "ok", "group_field": "k"}
    assert rows(NUMBERS, executor(execution_errors_field="errors", **report)) == [(True, 0), (True, 1)]
    assert rows(NUMBERS, executor("JobExecutor", "inner.kjb", **report)) == [(False,), (False,)]


def threader(*steps):
    file = inner(step("Injector"), *steps, step("Dummy"))
    return step("SingleThreader", filename=file, batch_size=2, inject_step="Injector", retrieve_step="Dummy")


def test_a_single_threader_sorts_each_batch_but_counts_across_them():
    counter = step("Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=99)
    assert [n for _, n in rows(NUMBERS, threader(SORT))] == [1, 3, 0, 2, 4]
    assert [n for *_, n in rows(NUMBERS, threader(counter))] == [1, 2, 3, 4, 5]
    with pytest.raises(Unsupported, match=r"\[Sequence\].*may carry state"):
        rows(NUMBERS, threader(SORT, counter))


def test_a_single_threader_that_sorts_may_read_documents():
    field = {"name": "n", "path": "$.n", "type": "Integer", "repeat": False}
    parse = step("JsonInput", IsInFields=True, valueField="text", fields={"field": field})
    texts = grid("text", [f'{{"n": {n}}}' for n in (3, 1, 2, 0)])
    assert [n for _, n in rows(texts, threader(parse, SORT))] == [1, 3, 0, 2]


def test_a_single_threader_names_its_steps_by_variables():
    named = threader(SORT) | {"inject_step": "${IN}", "retrieve_step": "${OUT}"}
    assert [n for _, n in rows(NUMBERS, named, parameters={"IN": "Injector", "OUT": "Dummy"})] == [1, 3, 0, 2, 4]


def injection(*mappings, **settings):
    tags = ("target_attribute_key", "source_step", "source_field")
    listed = [{"target_step_name": "SortRows", **dict(zip(tags, each, strict=True))} for each in mappings]
    file = inner(step("Injector"), step("SortRows"))
    return step("MetaInject", filename=file, mappings={"mapping": listed}, source_step="SortRows", **settings)


def test_injection_fills_lists_from_rows_and_constants_and_saves_the_result():
    stream = {"stream_source_step": "grid", "stream_target_step": "Injector", "target_file": "filled.ktr"}
    inject = injection(("NAME", "keys", "name"), ("SORT_ASCENDING", "", "Y"), **stream)
    found = rows(NUMBERS, grid("name", "kn", "keys"), inject, hops=["grid > MetaInject", "keys > MetaInject"])
    assert found == [("a", 1), ("a", 3), ("b", 0), ("b", 2), ("b", 4)]
    assert Path("filled.ktr").read_text().count("<ascending>Y</ascending>") == 2
    assert tuples(run("filled.ktr")) == []


def test_an_unknown_injection_key_is_refused_before_the_run():
    with pytest.raises(Unsupported, match=r"Injecting \[COLOUR\] into the step \[SortRows\]"):
        run(transformation(injection(("COLOUR", "", "red"))))


def test_result_files_pass_from_one_transformation_to_the_next():
    put = transformation(
        grid("f", ["a b.txt"]), step("FilesToResult", filename_field="f", file_type="LOG"), path="put.ktr"
    )
    get = transformation(step("FilesFromResult"), step("RowsToResult"), path="get.ktr")
    [row] = run(job(*(step("TRANS", file.stem, filename=str(file)) for file in (put, get)))).rows
    assert (row["type"], row["filename"], row["parentorigin"]) == ("Log", "a b.txt", "put")


@pytest.mark.parametrize("kind", ["Mapping", "SimpleMapping"])
@pytest.mark.parametrize(("back", "row"), [(False, {"b": "x", "a": "y"}), (True, {"a": "x", "b": "y"})])
def test_a_mapping_swaps_two_names(kind, back, row):
    swap = [{"parent": "a", "child": "b"}, {"parent": "b", "child": "a"}]
    called = mapping(kind=kind, input={"mapping": {"rename_on_output": back, "connector": swap}})
    assert run(transformation(grid("a, b", [("x", "y")]), called, step("RowsToResult"))).rows == [row]
