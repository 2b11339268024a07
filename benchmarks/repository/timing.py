"""Times a small job from a PostgreSQL repository of 5,000 transformations, behind 2 ms of delay, in both engines.

python -m benchmarks.repository.timing KITCHEN JAVA   # Kettle's kitchen.sh, and a java with its class path
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.databases import workplace
from benchmarks.delay import delayed
from benchmarks.repository.round_trip import kettle
from tests.support import kettle as files
from tests.support import servers
from tests.support.cli import ROOT

TRANSFORMATIONS = 5000
FOLDERS = 100
CONNECTIONS = 20
DELAY_MILLISECONDS = 2
RUNS = int(os.environ.get("RUNS", 5))
COMMAND = ["-rep=etl", "-user=admin", "-pass=admin", "-dir=/", "-job=main"]

_COPIED = {
    "r_transformation": {"id_transformation": 1},
    "r_trans_attribute": {"id_transformation": 1, "id_trans_attribute": 1000},
    "r_step": {"id_transformation": 1, "id_step": 1000},
    "r_step_attribute": {"id_transformation": 1, "id_step": 1000, "id_step_attribute": 1000},
    "r_trans_hop": {"id_transformation": 1, "id_trans_hop": 1000, "id_step_from": 1000, "id_step_to": 1000},
}
"""For each table, how far apart the ids of two copies of the transformation are."""


def fill(database: servers.Database, java: str) -> None:
    """Kettle saves a job and the transformation that it runs. The other transformations are copies of that."""
    steps = [
        files.grid("id:Integer, name:String", [(2, "b"), (1, "a")]),
        files.step(
            "SortRows",
            fields={"field": {"name": "id", "ascending": True, "collator_strength": 0}},
            directory=Path.cwd(),
        ),
        files.step("SelectValues", fields={"field": {"name": "name"}}),
        files.step("RowsToResult"),
    ]
    connections = [database.connection(f"db{number}") for number in range(CONNECTIONS)]
    transformation = files.transformation(
        *(step | {"copies": 1} for step in steps), connections=connections, path="sort.ktr"
    )
    call = files.entry("TRANS", specification_method="rep_name", transname="sort", directory="/", draw=True)
    job = files.job(call, start={"draw": True})
    login = ("POSTGRESQL", "127.0.0.1", database.name, database.port, servers.USER, servers.PASSWORD)
    kettle(java, [("create", *login), ("save", transformation, transformation.name), ("save", job, job.name)])
    database(f"insert into r_directory select n, 0, 'folder ' || n from generate_series(1, {FOLDERS}) n")
    for table, steps_apart in _COPIED.items():
        shifts = ", ".join(f"{column} = {column} + n * {apart}" for column, apart in steps_apart.items())
        database(
            f"create temporary table copies as select * from {table}, generate_series(1, {TRANSFORMATIONS - 1}) n",
            f"update copies set {shifts}",
            "alter table copies drop column n",
            f"insert into {table} select * from copies",
            "drop table copies",
        )
    database(
        f"""update r_transformation set id_directory = 1 + id_transformation % {FOLDERS},
        "NAME" = 'copy ' || id_transformation where id_transformation > 1""",
        "update r_repository_log set log_date = log_date - interval '1 year'",
        "analyze",
    )


def run(kitchen: str) -> None:
    done = subprocess.run([kitchen, *COMMAND], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def timed(kitchen: str) -> str:
    seconds = []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(RUNS):
        began = time.perf_counter()
        run(kitchen)
        seconds.append(time.perf_counter() - began)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / RUNS
    return f"{statistics.median(seconds):.2f} s (median of {RUNS}), {cpu:.2f} s of CPU"


def table_reads(database: servers.Database, kitchen: str) -> str:
    """How often the server has scanned a table stands in for the number of queries."""

    def scans() -> int:
        time.sleep(1)  # for the statistics of the ended session
        [(count,)] = database("select sum(seq_scan + coalesce(idx_scan, 0)) from pg_stat_user_tables")
        return int(count)

    before = scans()
    run(kitchen)
    return f"{scans() - before} table reads"


def main(kettles_kitchen: str, java: str) -> None:
    with (
        servers.postgresql() as port,
        delayed(port, DELAY_MILLISECONDS) as far_port,
        workplace("postgresql", port) as database,
    ):
        fill(database, java)
        listing = {"id": "KettleDatabaseRepository", "name": "etl", "description": "etl", "connection": "db"}
        content = {"connection": database.connection(port=far_port), "repository": listing}
        path = Path(os.environ["KETTLE_HOME"], ".kettle/repositories.xml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files.xml_text("repositories", content))
        for name, kitchen in (("pykitchen", str(ROOT / "bin/kitchen.sh")), ("Kettle", kettles_kitchen)):
            print(f"{name}: {table_reads(database, kitchen)}, {timed(kitchen)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
