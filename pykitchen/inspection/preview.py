"""The first rows of one step. Only what feeds it runs, and only if none of that can write."""

import re
from collections.abc import Mapping
from dataclasses import replace

from pykitchen.db.sql_text import Syntax
from pykitchen.engine import registry
from pykitchen.engine.execution import Call, Run
from pykitchen.errors import KettleError
from pykitchen.log import Level, Log, console
from pykitchen.model.definitions import Part, Transformation
from pykitchen.model.xml import Node, branch
from pykitchen.runner import prepare
from pykitchen.stop import Stop
from pykitchen.values.batch import Batch

_COLLECT, _ENOUGH = "preview: rows", "preview: enough"
_HARMLESS_PACKAGES = {"flow", "generate", "grouping", "sorting", "transform", "variables"}
_READERS = re.compile(
    r"(?!Mail|Mapping).*Input(New|Stream|Plugin)?|S3CSVINPUT|getXMLData|Get(FileNames|SubFolders|FilesRowsCount|TableNames)"
    r"|(File|Table|Column)Exists|DBLookup|DBJoin|StepMetastructure|Formula|Janino|JavaFilter|ScriptValueMod"
    r"|AddXML|XMLJoin|XSDValidator|HTTP"
)
_WRITING_SQL = re.compile(r"\b(insert|update|delete|merge|into|create|drop|alter|truncate|call|exec|nextval)\b", re.I)
_WRITING_SCRIPT = re.compile(
    r"\b(fireToDB|appendToFile|(create|delete|copy|move)(File|Folder)|touch|exec(Process)?|sendMail"
    r"|Packages|java[.x](?!lang\.(String|Math|Long|Integer|Double)|text|util|math)|eval|LoadFileFromTab|LoadScriptFile)"
)


def preview(definition: Transformation, name: str, rows: int, parameters: Mapping[str, str]) -> Batch:
    step = definition.all_steps.get(name.lower())
    if step is None:
        names = ", ".join(each.name for each in definition.all_steps.values())
        raise KettleError(f"{definition.file} has no step [{name}]; it has: {names}")
    needed = [step]
    for part in needed:
        needed += {hop.source: None for hop in definition.hops if hop.target is part and hop.source not in needed}
    if writers := [part.name for part in needed if _may_write(part)]:
        raise KettleError(f"A preview would run what may write something: {', '.join(writers)}")
    run = Run(keeps_log_tables=False)
    call = Call(run, Log("Preview", Level.Error, (_real_errors,)), Stop(), parameters)
    result = prepare(_cut_down(definition, needed, rows), call).execute()
    if not result.ok:
        raise KettleError("The preview failed")
    return result.rows.slice(0, rows)


def _real_errors(lines: str, level: Level) -> None:
    if f" - {_ENOUGH}.0 - " not in lines:
        console(lines, level)


def _may_write(part: Part) -> bool:
    node = part.node
    code = " ".join(text for kind, text in Syntax().pieces(node.get("sql")) if kind == "code")
    if _WRITING_SQL.search(code) or any(
        _WRITING_SCRIPT.search(each.text) for each in node.all("jsScripts/jsScript/jsScript_script")
    ):
        return True
    if any(node.get(f"{kind}_files_destination_directory") for kind in ("bad_line", "error_line", "line_number")):
        return True
    if part.type in ("Sequence", "DimensionLookup"):
        return node.flag("use_database") or node.flag("update")
    package = registry.find(registry.STEPS, part.type).__module__.split(".")[-2]
    return package not in _HARMLESS_PACKAGES and not _READERS.fullmatch(part.type)


def _cut_down(definition: Transformation, needed: list[Part], rows: int) -> Transformation:
    """The needed steps, with a Dummy for each other step that they send rows to, so that rows are dealt as in a run.

    Behind the previewed step, the first rows go to the result and then end the run.
    """
    step = needed[0]
    handling = definition.error_handling(step)
    error_target = handling.get("target_step").lower() if handling else None
    hops = [(a.name, b.name) for a, b in definition.hops if a in needed]
    stand_ins = {b for _, b in hops} - {part.name for part in needed}
    own = [b for a, b in hops if a == step.name and b.lower() != error_target]
    hops += [
        *((name, _COLLECT) for name in (own[:1] if not step.distributes else own) or [step.name]),
        (_COLLECT, _ENOUGH),
    ]
    nodes = [
        *(part.node for part in needed),
        *(branch("step", name=name, type="Dummy") for name in stand_ins),
        branch("step", name=_COLLECT, type="RowsToResult"),
        branch("step", name=_ENOUGH, type="Abort", row_threshold=str(rows), abort_option="ABORT"),
        Node("order", children=tuple(branch("hop", **{"from": a, "to": b}) for a, b in hops)),
        Node("info", children=tuple(each for each in definition.header.children if each.tag != "log")),
        *(each for each in definition.root.children if each.tag not in ("step", "order", "info")),
    ]
    return replace(definition, root=Node("transformation", children=tuple(nodes)))
