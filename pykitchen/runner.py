"""Runs a top-level file, for the command line and for Python programs."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pykitchen import repositories
from pykitchen.core import system, threads, zones
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.log import Level, Log, console, error_summaries
from pykitchen.core.stop import Stop
from pykitchen.engine.call_tree import walk
from pykitchen.engine.calling import execution_of
from pykitchen.engine.execution import Call, Cluster, Run
from pykitchen.engine.job import JobRun
from pykitchen.engine.result import Counts
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Job, Transformation
from pykitchen.values.python import python_values
from pykitchen.watchers.log_tables.keeper import LogTables
from pykitchen.watchers.totals import Totals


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
    execution = execution_of(definition, call)
    found = walk(definition, call.run, call.parameters, foresees=False).all_refusals()
    if certain := [refusal for refusal in found if not refusal.only_after_failure]:
        raise Unsupported("\n".join(map(str, certain)))
    for refusal in found:
        call.log.minimal(f"This will fail if a failure hop leads to it: {refusal}")
    if call.run.keeps_log_tables:
        call.run.hooks.insert(0, LogTables())
    return execution


def run(
    file: str | os.PathLike[str],
    parameters: Mapping[str, object] | None = None,
    *,
    arguments: Iterable[str] = (),
    level: str = "Error",
    cluster: Cluster | None = None,
    home: str | os.PathLike[str] | None = None,
    install_folder: str | os.PathLike[str] | None = None,
    zone: str | None = None,
    locale: str | None = None,
    properties: Mapping[str, str] | None = None,
    login: tuple[str, str] | None = None,
) -> Outcome:
    """Run a `.kjb` or `.ktr` file and wait for its end. The log goes to the console, at `level`.

    The `file` may be `repository://NAME/folder/name.kjb`, with the `login` as a user and a password; by default they
    are `KETTLE_USER` and `KETTLE_PASSWORD`.

    A run that fails is an outcome that is not `ok`. Only a file that cannot be run at all raises, with `LoadError`.
    A `cluster` comes from `pykitchen.cluster.connect`.

    Each run has an environment of its own, so several may go on at once. It is that of the process, but for `home`
    (as `KETTLE_HOME`), `install_folder` (as `PYKITCHEN_INSTALL_DIR`), a `zone` such as `Asia/Shanghai`, a `locale` such
    as `pt_BR`, and `properties` (as `-Dname=value`).
    """
    options = dict(properties or {})
    if home is not None:
        options["KETTLE_HOME"] = os.path.abspath(home)
    if install_folder is not None:
        options["PYKITCHEN_INSTALL_DIR"] = os.path.abspath(install_folder)
    if zone is not None:
        options["user.timezone"] = zone
    if locale is not None:
        options |= _locale_properties(locale)
    variables = {name: value for name, value in options.items() if name.startswith(("KETTLE_HOME", "PYKITCHEN_"))}
    if login:
        variables["KETTLE_USER"], variables["KETTLE_PASSWORD"] = login
    with Environment.of_process(variables, options).entered():
        if zone:
            zones.zone()  # so that an unknown one raises before anything runs
        return _run(file, parameters, arguments, level, cluster)


def _locale_properties(locale: str) -> dict[str, str]:
    found = re.fullmatch(r"([a-z]{2,3})(?:[_-]([A-Z]{2}))?", locale)
    if not found:
        raise KettleError(f"[{locale}] is not a locale: use a name such as pt_BR")
    return {"user.language": found[1], "user.country": found[2] or ""}


def _run(
    file: str | os.PathLike[str],
    parameters: Mapping[str, object] | None,
    arguments: Iterable[str],
    level: str,
    cluster: Cluster | None,
) -> Outcome:
    definition, library = repositories.load(os.fspath(file), system.working_folder())
    shared = Run(library, cluster=cluster)
    stop = Stop()
    errors: list[str] = []
    shown = Level[level.title()]
    totals = Totals()
    shared.events.subscribe(totals, totals.reads)

    def sink(lines: str, level: Level) -> None:
        if level == Level.Error:
            errors.extend(error_summaries(lines))
        if level <= shown:
            console(lines, level)

    given = {name: str(value) for name, value in (parameters or {}).items()}
    if unknown := given.keys() - {parameter.name for parameter in definition.parameters}:
        raise TypeError(f"{definition.file} declares no parameter {', '.join(sorted(unknown))}")
    log = Log("pykitchen", max(shown, Level.Error), (sink,))
    execution = prepare(definition, Call(shared, log, stop, given, tuple(arguments)))
    with threads.Pool(1) as worker:
        try:
            result = worker.submit(execution.execute).result()
        finally:
            stop.set()  # so that a KeyboardInterrupt waits for the rollback, not for the job
    columns = map(python_values, result.rows.columns)
    rows = [dict(zip(result.rows.fields.names, row, strict=True)) for row in zip(*columns, strict=True)]
    return Outcome(result.ok, errors, totals.counts, rows, [str(each.file) for each in result.files.values()])
