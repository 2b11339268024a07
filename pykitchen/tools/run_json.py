"""Runs as JSON, for other programs."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime

from pykitchen.watchers.history import flows
from pykitchen.watchers.history.flows import Flow
from pykitchen.watchers.history.runs import RunRecord

_OF_A_FLOW = ("id", "parent", "through", "kind", "name", "file", "state", "calls", "rows")
_OF_A_PART = ("name", "state", "calls", "copies", "seconds", "rows", "counts", "errors")


def of_list(runs: Iterable[RunRecord]) -> str:
    return json.dumps([_run(run) for run in runs], indent=2)


def of_one(run: RunRecord) -> str:
    return json.dumps(_run(run) | {"flows": [_flow(flow) for flow in flows.read(run)]}, indent=2)


def _run(run: RunRecord) -> dict[str, object]:
    started = datetime.fromtimestamp(run.started, UTC).isoformat(timespec="milliseconds")
    return run._asdict() | {"started": started, "seconds": run.elapsed}


def _flow(flow: Flow) -> dict[str, object]:
    return _picked(flow, _OF_A_FLOW) | {"parts": [_picked(part, _OF_A_PART) for part in flow.parts.values()]}


def _picked(record: object, names: Iterable[str]) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}
