"""Which steps of a transformation go to the workers, and which of them go together."""

import graphlib

from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.transformation import TransformationRun
from pykitchen.errors import KettleError
from pykitchen.model.definitions import Part

_WATCH_OTHERS = {"blockuntilstepsfinish", "stepsmetrics", "stepmetastructure"}
_ACT_ON_THE_RUN = {"abort", "rowstoresult", "setvariable"}
_SHARE_KEYS = {"sequence", "dimensionlookup", "combinationlookup"}
_GUARD_THEIR_FILE = ("avrooutput", "parquetoutput")


def chains(run: TransformationRun) -> list[list[str]]:
    """Groups of steps whose copies of one number exchange rows only with each other.

    No rows leave a chain and come back to it, so each can wait for all its input before it takes up a worker.
    """
    definition, schemas = run.definition, _travelling(run)
    sources: dict[Part, list[Part]] = {step: [] for step in definition.steps}
    for source, target in definition.hops:
        sources[target].append(source)
    stage: dict[Part, int] = {}
    """The most times that a row has changed places on its way to the step."""
    chain = {step: [step] for step in schemas}
    for step in graphlib.TopologicalSorter(sources).static_order():
        alike = [source for source in sources[step] if schemas.get(source) == schemas.get(step)]
        stage[step] = max((stage[source] + (source not in alike) for source in sources[step]), default=0)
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
        if step.type.lower() in _WATCH_OTHERS or step.node.get("abort_option") == "SAFE_STOP":
            return f"the step [{step.name}] needs the others at hand"
    return None


def _binds(step: Part, run: TransformationRun) -> str | None:
    kind, node = step.type.lower(), step.node
    if kind in _ACT_ON_THE_RUN:
        return "it acts on the whole run"
    if kind in _SHARE_KEYS:
        return "its copies share a counter"
    if kind.startswith(_GUARD_THEIR_FILE):
        return "its copies must not write to one file"
    if kind == "execsql" and not node.flag("execute_each_row"):
        return "its SQL runs before any row moves"
    if node.flag("truncate") or run.variables.expand(node.get("load_action")).lower() in ("truncate", "replace"):
        return "only one copy may empty the table"
    return "its database has one writer at a time" if _has_one_writer(node.get("connection"), run) else None


def _has_one_writer(connection: str, run: TransformationRun) -> bool:
    if not connection:
        return False
    from pykitchen.db import dialects

    try:
        return dialects.dialect(dialects.resolved(run.definition.connection(connection, run.variables))).single_writer
    except KettleError:  # the step reports it
        return False
