"""The tree of the files that a run has called, with what each step and entry did.

All calls of one file from one place are one *flow*, so a loop makes the tree no larger.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pykitchen.model.layout import Layout
from pykitchen.watchers.history import runs, store
from pykitchen.watchers.history.runs import RunRecord

COUNTERS = ("input", "output", "read", "written", "updated", "rejected")
_FILE = "flows.jsonl"


class Tally:
    """What one step or entry did, over all its copies and calls."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.state = "running"
        """Then `done`, `failed`, `interrupted`, `false` for an entry that says no, or `recalled` by a resume."""
        self.calls = 0
        self.copies = 1
        self.seconds = 0.0
        """For a step, less its waits for other steps."""
        self.elapsed = 0.0
        """With them, in its slowest copy."""
        self.rows = 0
        """A step's are the greater of those read and written. An entry's are those of the files that it called."""
        self.counts = dict.fromkeys(COUNTERS, 0)
        self.errors = 0
        self.rate: float | None = None
        """A running step's rows a second, of late."""
        self.since: float | None = None
        """When a running entry began."""
        self.drawings: list[str] = []
        """The places at which an entry has been reached."""

    def copy(self) -> Self:
        return self.from_json(vars(self) | {"counts": self.counts.copy(), "drawings": self.drawings.copy()})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        tally = cls(stored["name"])
        vars(tally).update(stored)
        return tally


class Flow(NamedTuple):
    id: int
    """Its position in the tree. A flow comes behind its caller, and the run's own file is 0."""
    parent: int | None
    through: str
    """The step or entry of the parent that calls it."""
    kind: str
    name: str
    file: str
    layout: Layout | None
    """None for a run from format 1."""
    state: str
    """`running`, or how its last call ended: `done` or `failed`."""
    calls: int
    parts: dict[str, Tally]
    omitted: int = 0
    """Calls from here that succeeded, and found no room in the tree."""

    @property
    def rows(self) -> int:
        """Those of a transformation's busiest step, or of all a job's entries."""
        rows = [part.rows for part in self.parts.values()]
        return sum(rows) if self.kind == "job" else max(rows, default=0)

    @property
    def bottleneck(self) -> Tally | None:
        """The step that the others wait for, if one works for most of the time."""
        if self.kind == "job" or len(self.parts) < 2:
            return None
        busiest = max(self.parts.values(), key=lambda part: part.seconds / part.copies)
        longest = max(part.elapsed for part in self.parts.values())
        return busiest if busiest.seconds / busiest.copies > max(longest / 2, 0.1) else None


class Total(NamedTuple):
    """What a step or entry did, wherever its file was called from."""

    file: str
    name: str
    calls: int
    seconds: float
    rows: int
    errors: int


class FlowWriter:
    """Adds a line for each flow that has changed. Of each flow, the last line counts."""

    def __init__(self, number: int) -> None:
        self._path = store.folder_of(number) / _FILE
        self._latest: dict[int, bytes] = {}
        self._size = 0

    def add(self, flows: Iterable[Flow]) -> None:
        lines = {flow.id: _line(flow) for flow in flows}
        self._latest |= lines
        added = b"".join(lines.values())
        self._size += len(added)
        if self._size > 2 * sum(map(len, self._latest.values())) + 50_000:
            whole = b"".join(self._latest.values())
            with suppress(PermissionError):  # on Windows, while it is being read
                store.replace(self._path, whole)
                self._size = len(whole)
                return
        store.append(self._path, added)


def read(run: RunRecord) -> list[Flow]:
    """Empty if nothing has run yet, or if another engine ran it."""
    try:
        *lines, _ = (store.folder_of(run.number) / _FILE).read_bytes().split(b"\n")
    except FileNotFoundError:
        return _from_format_1(run)
    latest = {}
    for line in lines:
        with suppress(ValueError):  # as after a power cut
            flow = _flow(json.loads(line))
            latest[flow.id] = flow
    flows: list[Flow] = []
    while len(flows) in latest:
        flows.append(latest[len(flows)])
    add_up(flows)
    return list(map(_broken_off, flows)) if run.state.is_final else flows


def by_file(flows: Iterable[Flow]) -> list[Total]:
    alike: defaultdict[tuple[str, str], list[Tally]] = defaultdict(list)
    for flow in flows:
        for part in flow.parts.values():
            alike[flow.file, part.name].append(part)
    return [
        Total(
            file,
            name,
            sum(part.calls for part in parts),
            sum(part.seconds for part in parts),
            sum(part.rows for part in parts),
            sum(part.errors for part in parts),
        )
        for (file, name), parts in alike.items()
    ]


def add_up(flows: Sequence[Flow]) -> None:
    """Credit each step and entry with the rows of the files that it has called."""
    for flow in reversed(flows):
        if flow.parent is not None:
            caller = flows[flow.parent]
            credit(caller.parts.setdefault(flow.through, Tally(flow.through)), caller.kind, flow)


def credit(caller: Tally, kind: str, called: Flow) -> None:
    """A step has counted its own rows, which are often the same ones."""
    if kind != "job":
        caller.rows = max(caller.rows, called.rows)
        return
    caller.rows += called.rows
    for counter in ("input", "output", "updated", "rejected"):
        caller.counts[counter] += sum(part.counts[counter] for part in called.parts.values())


def _broken_off(flow: Flow) -> Flow:
    for part in flow.parts.values():
        if part.state == "running":
            part.state = "interrupted"
            part.rate = None
            part.since = None
    return flow._replace(state="interrupted") if flow.state == "running" else flow


def _line(flow: Flow) -> bytes:
    stored = flow._asdict() | {"parts": [vars(part) for part in flow.parts.values()]}
    return json.dumps(stored, separators=(",", ":")).encode() + b"\n"


def _flow(stored: dict[str, Any]) -> Flow:
    stored["parts"] = {part["name"]: Tally.from_json(part) for part in stored["parts"]}
    stored["layout"] = Layout.from_json(stored["layout"])
    return Flow(**stored)


def _from_format_1(run: RunRecord) -> list[Flow]:
    """It knew neither who called what, nor the layouts."""
    stored = runs.early_parts(run.number)
    files: dict[str, dict[str, Tally]] = {run.file: {}} if stored else {}
    for file, name, calls, seconds, rows, errors in stored:
        measured = {"calls": calls, "seconds": seconds, "elapsed": seconds, "rows": rows, "errors": errors}
        state = "failed" if errors else "done"
        files.setdefault(file, {})[name] = Tally.from_json({"name": name, "state": state, **measured})
    flows: list[Flow] = []
    for file, parts in files.items():
        kind = "transformation" if file.lower().endswith(".ktr") else "job"
        state = "failed" if any(part.errors for part in parts.values()) else "done"
        flows.append(Flow(len(flows), 0 if flows else None, "", kind, runs.name_of(file), file, None, state, 1, parts))
    return flows
