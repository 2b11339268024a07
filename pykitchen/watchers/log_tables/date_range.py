"""The period that a run has to load: from where the last good run ended, until now."""

from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.engine.execution import EARLIEST, Execution
from pykitchen.model import log_tables
from pykitchen.model.xml import Node
from pykitchen.watchers.log_tables.store import Store, connected, dates


def for_job(job: Execution[Any], store: Store) -> None:
    own = {"JOBNAME": job.definition.name}
    start, _ = store.latest(own | {"STATUS": "end", "ERRORS": 0}) or (None, None)
    job.increment.start = EARLIEST if start is None else start
    if job.run.resumes and not job.call.parent:  # the entries that are skipped have loaded no further than that
        end, _ = store.latest(own) or (None, None)
        job.increment.end = job.started if end is None else end


def for_transformation(run: Execution[Any], store: Store) -> tuple[int, int]:
    """Set the range. Gives the REPLAYDATE and the DEPDATE to record."""
    increment = run.increment
    good = {"TRANSNAME": run.definition.name, "STATUS": "end", "ERRORS": 0}
    increment.start, seen = store.latest(good) or (EARLIEST, None)
    for column in log_tables.latest_date(run.definition):
        if (latest := _latest(run, column)) is not None:
            increment.end = int(latest + log_tables.number(column.get("offset")) * 1000)
    replay_date = increment.end
    dependency_date = increment.end
    if columns := log_tables.dependencies(run.definition):
        dependency_date = EARLIEST if seen is None else seen
        changed = max(_last_change(run, column) for column in columns)
        if changed > dependency_date:
            dependency_date = changed
            increment.start = EARLIEST
    longest = log_tables.number(run.definition.header.get("maxdate/maxdiff"))
    if longest > 0 and increment.start is not None and increment.start > EARLIEST:
        increment.end = min(increment.end, increment.start + int(longest) * 1000)
    return replay_date, dependency_date


def _latest(run: Execution[Any], column: Node) -> int | None:
    """The field and the table are SQL, as the user typed them."""
    with connected(run, column.get("connection")) as session:
        return dates(session.fetch(f"SELECT MAX({column.get('field')}) FROM {column.get('table')}"))[0]


def _last_change(run: Execution[Any], column: Node) -> int:
    if (latest := _latest(run, column)) is None:
        raise KettleError(f"The dependency {column.get('table')}.{column.get('field')} holds no date")
    return latest
