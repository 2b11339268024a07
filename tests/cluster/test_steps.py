import pytest

from tests.cluster.files import WHERE, load, partitioned, query, schema, tasks, variable
from tests.support.cli import pykitchen
from tests.support.kettle import grid, run, step, transformation, tuples

NUMBERS = grid("k:Integer", range(20))
RESULT = step("RowsToResult")


def as_locally(path, cluster, batch_rows=None):
    """The rows from the cluster, which but for a last field `task` must be those of a local run."""
    here, there = run(path, batch_rows), run(path, batch_rows, cluster=cluster)
    assert sorted(row[:-1] for row in tuples(there)) == sorted(row[:-1] for row in tuples(here))
    assert there.counts == here.counts
    return tuples(there)


def test_16_partitions_that_read_and_write_by_themselves(cluster, postgresql):
    postgresql("create table t (k int, task text)")
    source = query("select k from generate_series(1, 4000) k where k % 16 = ${Internal.Step.Partition.ID}")
    steps = partitioned(source, WHERE, load())
    path = transformation(*steps, partitionschemas=schema(16), connections=[postgresql.connection()])
    here, expected = run(path), postgresql("select k from t order by k")
    postgresql("truncate t")
    there = run(path, cluster=cluster)
    assert (there.ok, there.errors, there.counts) == (True, [], here.counts)
    assert postgresql("select k from t order by k") == expected == [(k,) for k in range(1, 4001)]
    assert postgresql("select count(distinct task), count(distinct (task, k % 16)) from t") == [(16, 16)]


@pytest.mark.parametrize("batch_rows", [1, None])
def test_rows_reach_more_lanes_than_workers_and_are_merged(cluster, monkeypatch, batch_rows):
    monkeypatch.setenv("PYKITCHEN_HOP_BYTES", "1")
    merge = step("SortedMerge", fields={"field": {"name": "k", "ascending": True}})
    steps = partitioned(variable("part", "${Internal.Step.Partition.ID}"), WHERE)
    rows = as_locally(transformation(NUMBERS, *steps, merge, RESULT, partitionschemas=schema(4)), cluster, batch_rows)
    assert [row[0] for row in rows] == list(range(20))
    assert len(tasks(row[-1] for row in rows)) == 4


def test_rows_that_leave_a_chain_and_come_back(cluster):
    first, last = (each | {"cluster_schema": "c"} for each in (step("Dummy", "first", distribute=False), WHERE))
    hops = ["grid > first > task > RowsToResult", "first > between > task"]
    rows = as_locally(transformation(NUMBERS, first, step("Dummy", "between"), last, RESULT, hops=hops), cluster)
    assert len(rows) == 40 and len(tasks(row[-1] for row in rows)) == 1


@pytest.mark.parametrize("count", [0, 3])
def test_rows_without_fields_and_hops_without_rows(cluster, count):
    steps = step("RowGenerator", limit=count), *partitioned(WHERE), RESULT
    steps[1]["partitioning"]["method"] = "Mirror"
    assert len(as_locally(transformation(*steps, partitionschemas=schema(2)), cluster)) == 2 * count


def test_a_table_is_emptied_once(cluster, postgresql):
    postgresql("create table t (k int, task text)", "insert into t values (-1, '')")
    steps = NUMBERS, *partitioned(WHERE, load(truncate=True))
    path = transformation(*steps, partitionschemas=schema(3), connections=[postgresql.connection()])
    assert run(path, cluster=cluster).ok
    assert postgresql("select min(k), count(*), count(distinct task) from t") == [(0, 20, 3)]


def test_one_transaction_stays_on_the_client(cluster):
    path = transformation(NUMBERS, *partitioned(WHERE), RESULT, partitionschemas=schema(2), unique_connections=True)
    assert not tasks(row[-1] for row in as_locally(path, cluster))


def test_a_failure_before_a_lane_commits_nothing_in_it(cluster, postgresql):
    postgresql("create table t (k int)")
    steps = NUMBERS, step("Abort", row_threshold=5), load() | {"cluster_schema": "c"}
    assert not run(transformation(*steps, connections=[postgresql.connection()]), cluster=cluster).ok
    assert postgresql("select count(*) from t") == [(0,)]


def test_a_failure_in_a_lane_reads_as_locally(cluster, postgresql):
    postgresql("create table t (k int check (k <> 7))")
    path = transformation(NUMBERS, load() | {"cluster_schema": "c"}, connections=[postgresql.connection()])
    here, there = run(path), run(path, cluster=cluster)
    assert not there.ok and there.errors == here.errors != []


def test_a_lane_that_cannot_start_is_exit_3(dask):
    path = transformation(NUMBERS, load() | {"cluster_schema": "c"})
    done = pykitchen(f"-file={path}", f"-cluster={dask.address}")
    assert done.returncode == 3 and "The connection [db] is defined neither" in done.stderr


def test_a_local_cluster():
    path = transformation(
        NUMBERS,
        *partitioned(WHERE, step("WriteToLog", loglevel="log_level_basic", displayHeader=True)),
        partitionschemas=schema(2),
    )
    done = pykitchen(f"-file={path}", "-cluster=local")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("task = pykitchen-") == 20


def test_dask_is_not_imported_without_the_option(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = pykitchen(f"-file={transformation(NUMBERS, *partitioned(WHERE), partitionschemas=schema(2))}")
    assert done.returncode == 0 and "polars" in done.stderr
    assert not {"dask", "distributed", "pykitchen.cluster"} & set(done.stderr.split())
