"""The first rows of one step. Only what feeds it runs, and only if none of that can write."""

from collections.abc import Mapping
from dataclasses import replace

from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level, Log, console
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.engine.execution import Call, Run
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.plan import plan_of
from pykitchen.engine.preflight import checked
from pykitchen.model.definitions import Part, Transformation
from pykitchen.model.library import Library
from pykitchen.model.xml import Node, branch
from pykitchen.runner import prepare
from pykitchen.values.batch import Batch

_COLLECT = "preview: rows"
_ENOUGH = "preview: enough"


def preview(
    definition: Transformation, name: str, rows: int, parameters: Mapping[str, str], library: Library | None = None
) -> Batch:
    step = definition.all_steps.get(name.lower())
    if step is None:
        names = ", ".join(each.name for each in definition.all_steps.values())
        raise KettleError(f"{definition.file} has no step [{name}]; it has: {names}")
    sources = plan_of(definition).sources
    needed = [step]
    for part in needed:
        needed += [source for source in sources.get(part, ()) if source not in needed]
    run = Run(library or Library(), keeps_log_tables=False)
    variables = at_top(definition, run.variables, parameters).variables
    if writers := [part.name for part in needed if _may_write(definition, part, variables)]:
        raise KettleError(f"A preview would run what may write something: {', '.join(writers)}")
    call = Call(run, Log("Preview", Level.Error, (_real_errors,)), Stop(), parameters)
    result = prepare(_cut_down(definition, needed, rows), call).execute()
    if not result.ok:
        raise KettleError("The preview failed")
    return result.rows.slice(0, rows)


def _real_errors(lines: str, level: Level) -> None:
    if f" - {_ENOUGH}.0 - " not in lines:
        console(lines, level)


def _may_write(definition: Transformation, part: Part, variables: Variables) -> bool:
    return checked(definition, part, variables).effects.with_sql_expanded(variables).may_write


def _cut_down(definition: Transformation, needed: list[Part], rows: int) -> Transformation:
    """The needed steps, with a Dummy for each other step that they send rows to, so that rows are dealt as in a run.

    Behind the previewed step, the first rows go to the result and then end the run.
    """
    step = needed[0]
    handling = definition.error_handling(step)
    error_target = handling.get("target_step").lower() if handling else None
    hops = [(source.name, target.name) for source, target in definition.hops if source in needed]
    stand_ins = {target for _, target in hops} - {part.name for part in needed}
    receivers = [target for source, target in hops if source == step.name and target.lower() != error_target]
    if not step.distributes:  # each has all the rows
        receivers = receivers[:1]
    hops += [(name, _COLLECT) for name in receivers or [step.name]]
    hops.append((_COLLECT, _ENOUGH))
    nodes = [
        *(part.node for part in needed),
        *(branch("step", name=name, type="Dummy") for name in stand_ins),
        branch("step", name=_COLLECT, type="RowsToResult"),
        branch("step", name=_ENOUGH, type="Abort", row_threshold=str(rows), abort_option="ABORT"),
        Node("order", children=tuple(branch("hop", **{"from": source, "to": target}) for source, target in hops)),
        Node("info", children=tuple(each for each in definition.header.children if each.tag != "log")),
        *(each for each in definition.root.children if each.tag not in ("step", "order", "info")),
    ]
    return replace(definition, root=Node("transformation", children=tuple(nodes)))
