"""What the engine itself costs: for batches of one row, for long chains of steps, and for each call of an executor.

python -m benchmarks.engine_overhead
"""

import contextlib
import tempfile
import time

from tests.support.kettle import run, step, transformation


def source(rows):
    return step("RowGenerator", limit=rows, fields={"field": {"name": "a", "type": "String", "nullif": "x"}})


def chain(length):
    return [step("Dummy", f"step {number}") for number in range(length)]


def report(name, count, unit, path, batch_rows=None):
    began = time.process_time()
    assert run(path, batch_rows).ok
    print(f"{name:42} {(time.process_time() - began) / count * 1e6:8.1f} µs of CPU for each {unit}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        inner = transformation(step("RowsFromResult"), step("Dummy"), step("RowsToResult"), path="inner.ktr")
        run(transformation(source(1), step("TransExecutor", filename=inner.name, group_size=1)))  # imports
        report("10 steps, batches of one row", 20_000, "row and hop", transformation(source(2000), *chain(10)), 1)
        report("50 steps, one row", 50, "step", transformation(source(1), *chain(50)))
        report("50 steps, 5,000,000 rows", 5000, "batch and hop", transformation(source(5_000_000), *chain(50)))
        executor = step("TransExecutor", filename=inner.name, group_size=1, result_rows_target_step="step 0")
        report(
            "an executor of 3 steps, called 2,000 times",
            2000,
            "call",
            transformation(source(2000), executor, *chain(1)),
        )
