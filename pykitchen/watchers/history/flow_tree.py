"""Adds up a run's events to the tree of its flows."""

import threading
import time
from collections import deque
from collections.abc import Sequence

from pykitchen.engine.events import (
    EntryBegan,
    EntryEnded,
    EntryRecalled,
    Event,
    FileBegan,
    FileEnded,
    StepsCounted,
    StepsEnded,
    StepState,
)
from pykitchen.watchers.history import flows
from pykitchen.watchers.history.flows import Flow, Tally

MOST_FLOWS = 2000
"""Past this, a further flow is kept only if it fails, up to twice as many. Its rows still count for its caller."""
RATE_SAMPLES = 12
"""Rows move in batches, so the rate between two samples would swing."""


class _Samples:
    """The steps of a call that is running, as they have been counted of late."""

    def __init__(self) -> None:
        self._taken: deque[Sequence[StepState]] = deque(maxlen=RATE_SAMPLES)

    @property
    def steps(self) -> Sequence[StepState]:
        return self._taken[-1]

    def add(self, steps: Sequence[StepState]) -> None:
        self._taken.append(steps)

    def rate(self, position: int) -> float:
        """Rows a second, since the oldest sample that is kept; since the start while none has been dropped."""
        now = self.steps[position]
        if len(self._taken) < RATE_SAMPLES or len(self._taken[0]) != len(self.steps):
            return now.rows / max(now.seconds, 0.001)
        then = self._taken[0][position]
        moved = max(now.sent - then.sent, now.counts.read - then.counts.read)
        return moved / max(now.seconds - then.seconds, 0.001)


class _Node:
    def __init__(self, began: FileBegan, parent: "_Node | None") -> None:
        self.began = began
        self.parent = parent
        self.id: int | None = None
        """None while it has no place in the tree."""
        self.children: dict[tuple[str, str], _Node] = {}
        """By the calling step or entry, and the file."""
        self.parts: dict[str, Tally] = {}
        self.samples: dict[str, _Samples] = {}
        """By run id."""
        self.calls = 0
        self.open_calls = 0
        self.ok = True
        self.omitted = 0

    def part(self, name: str) -> Tally:
        return self.parts.get(name) or self.parts.setdefault(name, Tally(name))

    def as_flow(self) -> Flow:
        parts = {name: part.copy() for name, part in self.parts.items()}
        for sample in self.samples.values():
            _add_steps(parts, sample.steps)
            for position, step in enumerate(sample.steps):
                if step.state == "running":
                    parts[step.name].rate = (parts[step.name].rate or 0) + sample.rate(position)
        ending = "done" if self.ok else "failed"
        state = "running" if self.open_calls else ending
        _, kind, name, file, through, layout = self.began
        parent = self.parent.id if self.parent else None
        return Flow(self.id or 0, parent, through, kind, name, file, layout, state, self.calls, parts, self.omitted)


class FlowTree:
    reads = (FileBegan, EntryBegan, EntryRecalled, EntryEnded, StepsCounted, StepsEnded, FileEnded)

    def __init__(self) -> None:
        self._nodes: list[_Node] = []
        self._open: dict[str, _Node] = {}
        """By run id."""
        self._counting: set[str] = set()
        """The run ids whose final counts have yet to come."""
        self._changed: set[_Node] = set()
        self._lock = threading.Lock()

    def __call__(self, event: Event) -> None:
        with self._lock:
            if isinstance(event, FileBegan):
                self._begin(event)
            elif node := self._open.get(event.run):
                self._note(node, event)

    def changes(self) -> list[Flow]:
        """The flows that have changed since the last call."""
        with self._lock:
            changed = [node.as_flow() for node in self._changed]
            self._changed.clear()
        return sorted(changed, key=lambda flow: flow.id)

    def totals(self) -> list[Flow]:
        with self._lock:
            whole = [node.as_flow() for node in self._nodes]
        flows.add_up(whole)
        return whole

    def _begin(self, began: FileBegan) -> None:
        parent = self._open.get(began.run.rpartition("/")[0])
        node = parent.children.get((began.through, began.file)) if parent else None
        if node is None:
            node = _Node(began, parent)
            if len(self._nodes) < MOST_FLOWS:
                self._place(node)
        node.began = began
        node.calls += 1
        node.open_calls += 1
        self._open[began.run] = node
        self._counting.add(began.run)
        self._touch(node)

    def _note(self, node: _Node, event: Event) -> None:
        self._touch(node)
        match event:
            case EntryBegan():
                _reach(node.part(event.name), event.drawing, "running").since = time.time()
            case EntryEnded():
                _end_entry(node.part(event.name), event)
            case EntryRecalled():
                _reach(node.part(event.name), event.drawing, "recalled")
            case StepsCounted() if event.run in self._counting:
                node.samples.setdefault(event.run, _Samples()).add(event.steps)
            case StepsEnded():
                self._counting.discard(event.run)
                node.samples.pop(event.run, None)
                _add_steps(node.parts, event.steps)
            case FileEnded():
                self._end(node, event)

    def _end(self, node: _Node, ended: FileEnded) -> None:
        del self._open[ended.run]
        self._counting.discard(ended.run)
        node.samples.pop(ended.run, None)
        node.open_calls -= 1
        node.ok = ended.ok
        if node.id is not None or not node.parent:
            return
        if not ended.ok and len(self._nodes) < 2 * MOST_FLOWS:
            self._place(node)
        else:
            flows.credit(node.parent.part(node.began.through), node.parent.began.kind, node.as_flow())
            node.parent.omitted += 1
            self._touch(node.parent)

    def _place(self, node: _Node) -> None:
        if node.parent:
            if node.parent.id is None:
                self._place(node.parent)
            node.parent.children[node.began.through, node.began.file] = node
        node.id = len(self._nodes)
        self._nodes.append(node)
        self._touch(node)

    def _touch(self, node: _Node) -> None:
        if node.id is not None:
            self._changed.add(node)


def _reach(entry: Tally, drawing: str, state: str) -> Tally:
    entry.state = state
    if drawing not in entry.drawings:
        entry.drawings.append(drawing)
    return entry


def _end_entry(entry: Tally, ended: EntryEnded) -> None:
    entry.calls += 1
    entry.seconds += ended.seconds
    entry.elapsed = entry.seconds
    entry.since = None
    if ended.ok:
        entry.state = "done"
    else:
        entry.errors += ended.errors  # one that succeeds may only hand on those of the entry before
        entry.state = "failed" if ended.errors else "false"


def _add_steps(parts: dict[str, Tally], steps: Sequence[StepState]) -> None:
    """A step's copies come together, the first one first."""
    elapsed_before = 0.0
    for step in steps:
        part = parts.get(step.name) or parts.setdefault(step.name, Tally(step.name))
        if step.copy == 0:
            part.calls += 1
            elapsed_before = part.elapsed
        if step.copy == 0 or step.state == "failed" or part.state == "done":
            part.state = "interrupted" if step.is_cut_short and step.state == "done" else step.state
        part.copies = step.copy + 1
        part.seconds += max(step.seconds - step.waited, 0)
        part.elapsed = max(part.elapsed, elapsed_before + step.seconds)
        part.rows += step.rows
        part.errors += step.counts.errors
        for counter in flows.COUNTERS:
            part.counts[counter] += getattr(step.counts, counter)
