"""Avro output against a plain `fastavro.writer` loop, on the same rows.

    python benchmarks/avro_output.py [--rows N] [--runs N]

Both write the same schema to a local file, from rows that are in memory already: batches for the step, dicts for
fastavro. Times are CPU seconds of all threads, the best of the runs. Each side runs in a process of its own.
"""

import argparse
import itertools
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import fastavro
import polars as pl

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pykitchen.api import Batch, Column, Field, Type
from pykitchen.steps.generate.data_grid import DataGrid
from tests.support import kettle

BATCH_ROWS = 50_000
AVRO_TYPES = {"id": 3, "name": 7, "city": 7, "balance": 13, "score": 5, "created": 17}
CASES = {
    "all nullable": ((), "none"),
    "three required": (("id", "name", "created"), "none"),
    "three required, Snappy": (("id", "name", "created"), "snappy"),
}


def batch():
    n = pl.int_range(BATCH_ROWS, eager=True)
    mixed = n * 7919 % 1_000_003
    cities = pl.Series(["北京", "上海", "São Paulo", None])
    columns = [
        (Type.INTEGER, n),
        (Type.STRING, "customer " + mixed.cast(pl.String)),
        (Type.STRING, cities.gather(mixed % 4)),
        (Type.BIGNUMBER, (mixed - 200_000).cast(pl.String) + "." + (n % 90 + 10).cast(pl.String)),
        (Type.NUMBER, mixed / 7),
        (Type.DATE, mixed * 1000 + 1_700_000_000_000),
    ]
    return Batch.of(Column(Field(name, kind), values) for name, (kind, values) in zip(AVRO_TYPES, columns, strict=True))


def step_seconds(folder, case, batches):
    """The whole transformation, with a source that hands on a ready batch."""
    required, codec = CASES[case]
    fields = [
        {"path": name, "name": name, "type": code, "nullable": name not in required}
        | ({"precision": 12, "scale": 2} if name == "balance" else {})
        for name, code in AVRO_TYPES.items()
    ]
    options = {"filename": f"{folder}/step.avro", "namespace": "bench", "recordName": "row", "compression": codec}
    output = kettle.step("AvroOutput", fields={"field": fields}, **options)
    path, rows = kettle.transformation(kettle.grid("", []), output, path=f"{folder}/main.ktr"), batch()
    with mock.patch.object(DataGrid, "run", lambda _: itertools.repeat(rows, batches)):
        start = time.process_time()
        outcome = kettle.run(path, level="Error")
        seconds = time.process_time() - start
    assert outcome.ok, outcome.errors
    return seconds, peak_megabytes()


def loop_seconds(folder, case, batches):
    """The rows are those that the step wrote, so both files hold the same."""
    with open(f"{folder}/step.avro", "rb") as file:
        reader = fastavro.reader(file)
        schema, codec = fastavro.parse_schema(reader.writer_schema), reader.codec
        rows = list(itertools.islice(reader, BATCH_ROWS))
    start = time.process_time()
    with open(f"{folder}/loop.avro", "wb") as file:
        fastavro.writer(file, schema, itertools.chain.from_iterable([rows] * batches), codec=codec)
    return time.process_time() - start, peak_megabytes()


def peak_megabytes():
    if sys.platform != "linux":
        return float("nan")
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    batches = max(options.rows // BATCH_ROWS, 1)
    print(f"{batches * BATCH_ROWS:,} rows of {len(AVRO_TYPES)} fields\n")
    print("| Case | fastavro, s | Avro output, s | Ratio | Peak MB | Peak MB, 5x the rows |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            _, more_memory = apart(step_seconds, folder, case, 5 * batches)
            step, memory = min(apart(step_seconds, folder, case, batches) for _ in range(options.runs))
            loop, _ = min(apart(loop_seconds, folder, case, batches) for _ in range(options.runs))
            print(f"| {case} | {loop:.2f} | {step:.2f} | {loop / step:.1f}x | {memory:.0f} | {more_memory:.0f} |")


if __name__ == "__main__":
    main()
