"""A result as Carte's XML."""

from pykitchen.api import Counts, FileKind, KettleError, Result, ResultFile, locate
from pykitchen.formats.carte import rows
from pykitchen.formats.carte.documents import Element, element
from pykitchen.model.xml import Node
from pykitchen.values.date_mask import format_instant
from pykitchen.values.fields import KETTLE_MASKS, Type


def summary(result: Result, is_stopped: bool = False, milliseconds: int = 0) -> dict[str, object]:
    """All but its rows and files."""
    counts = result.counts
    return {
        "lines_input": counts.input,
        "lines_output": counts.output,
        "lines_read": counts.read,
        "lines_written": counts.written,
        "lines_updated": counts.updated,
        "lines_rejected": counts.rejected,
        "lines_deleted": result.deleted,
        "nr_errors": int(result.errors),
        "nr_files_retrieved": result.files_retrieved,
        "entry_nr": result.entry_number,
        "result": result.ok,
        "exit_status": result.exit_status,
        "is_stopped": is_stopped,
        "log_channel_id": "",
        "log_text": result.log_text,
        "elapsedTimeMillis": milliseconds,
        "executionId": "",
    }


def contents(result: Result) -> list[Element]:
    """Its files and rows."""
    files = element("result-file", {}, *map(_written_file, result.files.values()))
    listed = element("result-rows")
    listed.extend(rows.written(result.rows))
    return [files, listed]


def read(node: Node) -> Result:
    def number(tag: str) -> int:
        try:
            return int(node.get(tag) or 0)
        except ValueError:
            raise KettleError(f"<{tag}> of a result is [{node.get(tag)}], which is not a number") from None

    counters = ("input", "output", "read", "written", "updated", "rejected")
    result = Result(
        ok=node.flag("result"),
        errors=number("nr_errors"),
        rows=rows.read(node.first("result-rows")),
        counts=Counts(*(number(f"lines_{counter}") for counter in counters)),
        exit_status=number("exit_status"),
        files_retrieved=number("nr_files_retrieved"),
        deleted=number("lines_deleted"),
        entry_number=number("entry_nr"),
        log_text=node.get("log_text"),
    )
    return result.with_files(*map(_file, node.all("result-file/result-file")))


def _written_file(each: ResultFile) -> Element:
    return element(
        "result-file",
        {
            "type": each.kind.value,
            "file": each.file.url,
            "parentorigin": each.parent,
            "origin": each.origin,
            "comment": each.comment,
            "timestamp": format_instant(KETTLE_MASKS[Type.DATE]),
        },
    )


def _file(node: Node) -> ResultFile:
    kind = FileKind.__members__.get(node.get("type"), FileKind.GENERAL)
    return ResultFile(locate(node.get("file")), kind, node.get("parentorigin"), node.get("origin"), node.get("comment"))
