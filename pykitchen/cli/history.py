"""`pykitchen history`."""

import re
import time
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pykitchen.core import zones
from pykitchen.core.errors import KettleError
from pykitchen.core.log import local_time
from pykitchen.watchers.history import logs, runs
from pykitchen.watchers.history.runs import Filter, RunRecord, State

_SECONDS = {"m": 60, "h": 3600, "d": 86_400}
_MOMENT = "An age such as 90m, 12h or 7d, or a time such as 2026-03-01 or '2026-03-01 22:00'."


def history(
    run: Annotated[int | None, Argument(help="The number of one run to show; for --html and --log, the last.")] = None,
    find: Annotated[str | None, Option(help="A part of the name, the file, a parameter or the error.")] = None,
    state: Annotated[list[State] | None, Option(help="Only runs in this state; repeatable.")] = None,
    since: Annotated[str | None, Option(help=f"Only runs that started since then. {_MOMENT}")] = None,
    until: Annotated[str | None, Option(help="Only runs that started before then.")] = None,
    limit: Annotated[int, Option(min=1, max=10**9, help="How many runs to list.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    log: Annotated[bool, Option("--log", help="Print that run's log.")] = False,
    html: Annotated[Path | None, Option(help="Write that run as this self-contained page.")] = None,
) -> None:
    """List past and running runs, or show one."""
    wanted = Filter(text=find, states=state or (), since=_moment(since), until=_moment(until))
    found = runs.find(wanted, limit) if run is None else [runs.get(run)]
    if html or log:
        _write_out(found, html, log)
    elif as_json:
        from pykitchen.tools import run_json

        print(run_json.of_list(found) if run is None else run_json.of_one(found[0]))
    else:
        _print_tables(found, with_parts=run is not None)


def _moment(text: str | None) -> float | None:
    if text is None:
        return None
    if age := re.fullmatch(r"(\d{1,9})([mhd])", text):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    try:
        given = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        raise KettleError(f"[{text}] is no time. {_MOMENT}") from None
    return given.timestamp() if given.tzinfo else zones.zone().instant_of_clock(given.timetuple()[:6]) / 1000


def _write_out(found: list[RunRecord], html: Path | None, log: bool) -> None:
    if not found:
        raise KettleError("There is no such run in the history")
    if html:
        from pykitchen.tools.run_report import as_html

        html.write_text(as_html(found[0]), "utf-8", "replace")
    if log:
        print(logs.as_text(found[0].number), end="")


def _listed(run: RunRecord) -> tuple[object, ...]:
    outcome = run.outcome if run.engine == "pykitchen" else f"{run.outcome}, on Kettle"
    parameters = " ".join(f"{name}={value}" for name, value in run.parameters.items())
    return str(run.number), local_time(run.started), run.elapsed, run.rows, outcome, run.file, parameters


def _print_tables(found: list[RunRecord], with_parts: bool) -> None:
    from pykitchen.cli.tables import print_table
    from pykitchen.watchers.history import flows

    print_table(["Run", "Started", "Seconds", "Rows", "Outcome", "File", "Parameters"], map(_listed, found))
    if with_parts:
        print()
        parts = flows.by_file(flows.read(found[0]))
        print_table(["File", "Step or entry", "Calls", "Seconds", "Rows", "Errors"], parts)
        print(found[0].error)
