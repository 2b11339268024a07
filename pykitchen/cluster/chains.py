"""Which steps of a transformation go to the workers, and which of them go together."""

import graphlib

from pykitchen.core.errors import KettleError
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Part


def chains(run: TransformationRun) -> list[list[str]]:
    """Groups of steps whose copies of one number exchange rows only with each other.

    No rows leave a chain and come back to it, so each can wait for all its input before it takes up a worker.
    """
    schemas = _travelling(run)
    sources = run.plan.sources
    stage: dict[Part, int] = {}
    """The most times that a row has changed places on its way to the step."""
    chain = {step: [step] for step in schemas}
    for step in graphlib.TopologicalSorter(sources).static_order():
        alike = [source for source in sources[step] if schemas.get(source) == schemas.get(step)]
        arrivals = [stage[source] if source in alike else stage[source] + 1 for source in sources[step]]
        stage[step] = max(arrivals, default=0)
        for source in alike:
            if step in chain and stage[source] == stage[step] and chain[source] is not chain[step]:
                joined = chain[source] + chain[step]
                chain.update(dict.fromkeys(joined, joined))
    return [[each.name for each in steps] for step, steps in chain.items() if step is steps[0]]


def _travelling(run: TransformationRun) -> dict[Part, tuple[str | None, int]]:
    """The steps that leave, each with its partition schema and its number of copies."""
    found = {}
    for step in run.definition.steps:
        partitioning = Partitioning.of(step, run.definition, run.variables)
        if partitioning or step.node.get("cluster_schema"):
            if reason := _binds_all(run) or _binds(step, run):
                run.log.basic(f"The step [{step.name}] runs here, not on the cluster: {reason}")
            else:
                found[step] = partitioning.schema if partitioning else None, len(run.copies_of(step.name))
    return found


def _binds_all(run: TransformationRun) -> str | None:
    if run.definition.header.flag("unique_connections"):
        return "the transformation is one transaction"
    for step in run.definition.steps:
        if run.plan[step].effects(run.variables).watches_others:
            return f"the step [{step.name}] needs the others at hand"
    return None


def _binds(step: Part, run: TransformationRun) -> str | None:
    effects = run.plan[step].effects(run.variables)
    if effects.stays_because:
        return effects.stays_because
    if any(_has_one_writer(connection, run) for connection in effects.connections):
        return "its database has one writer at a time"
    return None


def _has_one_writer(connection: str, run: TransformationRun) -> bool:
    if not connection:
        return False
    from pykitchen.db import dialects

    try:
        resolved = dialects.resolved(run.definition.connection(connection, run.variables))
        return dialects.dialect(resolved).is_in_process(resolved)
    except KettleError:  # the step reports it
        return False
