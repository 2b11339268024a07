"""Runs a top-level file, for the command line and for Python programs."""

import os
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pykitchen import storage, system
from pykitchen.engine.execution import Call, Cluster, Run
from pykitchen.engine.job import JobRun
from pykitchen.engine.preflight import refusals
from pykitchen.engine.result import Counts
from pykitchen.engine.transformation import TransformationRun
from pykitchen.errors import Unsupported
from pykitchen.log import Level, Log, console
from pykitchen.model.definitions import Job, Transformation
from pykitchen.stop import Stop
from pykitchen.values.python import python_values


@dataclass(frozen=True)
class Outcome:
    ok: bool
    errors: list[str]
    """The messages that were logged as errors."""
    counts: dict[tuple[str, str], Counts]
    """By transformation name and step name."""
    rows: list[dict[str, Any]]
    """The result rows."""
    files: list[str]
    """The result files."""


def prepare(definition: Job | Transformation, call: Call) -> JobRun | TransformationRun:
    """Make ready to run, or raise `Unsupported` with all that cannot be honoured."""
    execution = JobRun(definition, call) if isinstance(definition, Job) else TransformationRun(definition, call)
    found = refusals(definition, execution.variables, call.run.library)
    if certain := [refusal for refusal in found if not refusal.only_after_failure]:
        raise Unsupported("\n".join(map(str, certain)))
    for refusal in found:
        call.log.minimal(f"This will fail if a failure hop leads to it: {refusal}")
    return execution


def close_idle() -> None:
    """Log out of the databases whose logins were kept for reuse."""
    if pool := sys.modules.get("pykitchen.db.pool"):
        pool.close_idle(pooled_too=True)


def run(
    file: str | os.PathLike[str],
    parameters: Mapping[str, object] | None = None,
    *,
    arguments: Iterable[str] = (),
    level: str = "Error",
    cluster: Cluster | None = None,
) -> Outcome:
    """Run a `.kjb` or `.ktr` file and wait for its end. The log goes to the console, at `level`.

    A run that fails is an outcome that is not `ok`. Only a file that cannot be run at all raises, with `LoadError`.
    A `cluster` comes from `pykitchen.cluster.connect`.
    """
    system.reload()
    shared, stop, errors = Run(cluster=cluster), Stop(), list[str]()
    shown = Level[level.title()]

    def sink(lines: str, level: Level) -> None:
        if level == Level.Error:
            errors.append(lines.partition(") : ")[2].partition("\n")[0])
        if level <= shown:
            console(lines, level)

    definition = shared.library.load(storage.locate(os.fspath(file), Path.cwd()))
    given = {name: str(value) for name, value in (parameters or {}).items()}
    if unknown := given.keys() - {parameter.name for parameter in definition.parameters}:
        raise TypeError(f"{definition.file} declares no parameter {', '.join(sorted(unknown))}")
    log = Log("pykitchen", max(shown, Level.Error), (sink,))
    execution = prepare(definition, Call(shared, log, stop, given, tuple(arguments)))
    with ThreadPoolExecutor(1) as worker:
        try:
            result = worker.submit(execution.execute).result()
        finally:
            stop.set()  # so that a KeyboardInterrupt waits for the rollback, not for the job
            worker.submit(close_idle)
    columns = map(python_values, result.rows.columns)
    rows = [dict(zip(result.rows.fields.names, row, strict=True)) for row in zip(*columns, strict=True)]
    return Outcome(result.ok, errors, shared.counts, rows, [str(each.file) for each in result.files.values()])
