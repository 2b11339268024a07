"""Settings of the steps that call other files."""

from pathlib import Path

import pytest

from tests.support.kettle import entry, fields, grid, job, rows, run, step, transformation, tuples

RESULT = step("RowsToResult")
COUNTERS = ("read", "written", "input", "output", "rejected", "updated")


def reported(kind, file, **names):
    executor = step(kind, filename=str(file), execution_result_target_step="RowsToResult", **names)
    [row] = run(transformation(grid("k", "a"), executor, RESULT)).rows
    return row


def test_the_execution_results_give_the_counters_that_the_log_settings_name(sqlite):
    sqlite("create table t (k integer primary key)")
    Path("in.csv").write_text("1\n2\n2\n")
    reader = step("CsvInput", filename="in.csv", separator=",", fields=fields("k:Integer"))
    writer = step("TableOutput", connection="db", table="t", commit=1)
    subjects = dict.fromkeys(COUNTERS, "TableOutput") | {"input": "CsvInput"}
    log = {"trans-log-table": {"field": [{"id": f"LINES_{n.upper()}", "subject": s} for n, s in subjects.items()]}}
    handling = {"source_step": "TableOutput", "target_step": "Dummy"}
    options = {"errors": [handling], "connections": [sqlite.connection()], "log": log}
    file = transformation(reader, writer, step("Dummy"), path="inner.ktr", **options)
    names = {f"execution_lines_{name}_field": name for name in (*COUNTERS, "deleted")}
    expected = {"read": 3, "written": 2, "input": 3, "output": 2, "rejected": 1, "updated": 0, "deleted": 0}
    assert reported("TransExecutor", file, **names) == expected


def test_the_execution_results_give_the_time_the_status_the_log_and_an_id():
    file = job(entry("SHELL", insertScript=True, script="sleep 0.1; echo oops >&2; exit 7"), path="inner.kjb")
    tags = {
        "execution_time_field": "time",
        "execution_exit_status_field": "exit_status",
        "execution_files_retrieved_field": "files_retrieved",
        "execution_log_text_field": "log_text",
        "execution_log_channelid_field": "log_channelid",
    }
    row = reported("JobExecutor", file, **tags)
    assert row["time"] >= 100
    assert (row["exit_status"], row["files_retrieved"], len(row["log_channelid"])) == (7, 0, 36)
    assert "(stderr) oops" in row["log_text"]


def test_an_executor_sends_on_the_result_files():
    output = step("TextFileOutput", file={"name": "out", "add_to_result_filenames": True})
    file = transformation(grid("k", "a"), output, path="inner.ktr")
    files = {"result_files_target_step": "RowsToResult", "result_files_file_name_field": "made"}
    outcome = run(transformation(grid("k", "a"), step("TransExecutor", filename=str(file), **files), RESULT))
    assert outcome.rows == [{"made": Path("out").absolute().as_uri()}]


def test_an_executor_sends_on_the_rows_that_it_was_given():
    file = transformation(step("Dummy"), path="inner.ktr")
    executor = step("TransExecutor", filename=str(file), group_size=2, executors_output_step="RowsToResult")
    assert rows(grid("k", "abc"), executor) == [("a",), ("b",), ("c",)]


@pytest.mark.parametrize(("millis", "expected"), [(1, ["b", "a"]), (3_600_000, ["a", "b"])])
@pytest.mark.parametrize("kind", ["TransExecutor", "SingleThreader"])
def test_a_group_ends_once_its_time_is_over(kind, millis, expected):
    sort = step("SortRows", fields={"field": {"name": "k", "ascending": True}})
    if kind == "TransExecutor":
        file = transformation(step("RowsFromResult"), sort, RESULT, path="inner.ktr")
        settings = {"group_time": millis, "result_rows_target_step": "RowsToResult"}
    else:
        file = transformation(step("Injector"), sort, path="inner.ktr")
        settings = {"batch_time": millis, "inject_step": "Injector", "retrieve_step": "SortRows"}
    slowly = step("Delay", timeout=300, scaletime="milliseconds")
    path = transformation(grid("k", "ba"), slowly, step(kind, filename=str(file), **settings), RESULT)
    assert [k for (k,) in tuples(run(path, batch_rows=1))] == expected


def test_each_path_of_a_mapping_leads_between_the_steps_that_it_names():
    inner = [step("MappingInput", "in 1"), step("MappingOutput", "out 1")]
    inner += [step("MappingInput", "in 2"), step("MappingOutput", "out 2")]
    file = transformation(*inner, hops=["in 1 > out 1", "in 2 > out 2"], path="inner.ktr")

    def paths(*pairs):
        return {"mapping": [{"input_step": source, "output_step": target} for source, target in pairs]}

    ways = {
        "input": paths(("left", "in 2"), ("right", "in 1")),
        "output": paths(("out 1", "dropped"), ("out 2", "kept")),
    }
    steps = grid("k", "l", "left"), grid("k", "r", "right"), step("Mapping", filename=str(file), mappings=ways)
    hops = ["left > Mapping > dropped", "right > Mapping > kept"]
    assert rows(*steps, step("Dummy", "dropped"), step("Dummy", "kept"), hops=hops) == [("l",)]


def test_injection_announces_the_declared_fields_although_nothing_runs():
    declared = {"name": "price", "type": "Number", "length": 9, "precision": 2}
    field = {f"source_output_field_{name}": value for name, value in declared.items()}
    file = transformation(step("Dummy"), path="inner.ktr")
    inject = step(
        "MetaInject", filename=str(file), no_execution=True, source_output_fields={"source_output_field": field}
    )
    join = step("MergeJoin", join_type="LEFT OUTER", step1="grid", step2="MetaInject", keys_1=None, keys_2=None)
    hops = ["grid > MergeJoin > StepMetastructure", "MetaInject > MergeJoin"]
    _, price = rows(grid("k", "a"), inject, join, step("StepMetastructure"), hops=hops)
    assert (price[1], *price[3:6]) == ("price", "Number", 9, 2)
