"""Runs the scripts of a JavaScript step over batches. `runtime/step.js` is the other side."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from pykitchen.core.errors import Failure
from pykitchen.scripting.javascript import columns
from pykitchen.scripting.javascript.rewrite import Use, may_list_keys, rewritten
from pykitchen.scripting.javascript.v8 import Isolate
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Fields, Type

PIECE_ROWS = 5_000
JVM_PIECE_ROWS = 500
"""Java's objects are let go of only between pieces."""

_SHARE_OF_SWEEPS = 0.06
_READS_CELLS = re.compile(r"\b(?:row|createRowCopy|putRow|eval|LoadScriptFile)\b")
_WRITES_CELLS = re.compile(r"\bputRow\b|\brow\s*\[.*\]\s*[-+*/]?=[^=]")
_POSITIONS = Field("", Type.INTEGER)


class Ending(IntEnum):
    """The values of `trans_Status` that end the transformation."""

    NONE = 0
    ABORT = -1
    ERROR = -2


class Script(NamedTuple):
    name: str
    text: str


@dataclass(frozen=True)
class Plan:
    main: Script
    start: Script | None
    end: Script | None
    tabs: Sequence[Script]
    compatible: bool
    input: Fields
    output: Fields
    results: Mapping[int, str]
    """The variable for each position of the output that the script fills."""
    with_jvm: bool


class Outcome(NamedTuple):
    rows: Batch
    failures: list[Failure]
    """By position in the incoming batch."""
    ending: Ending
    errors: int
    added: Mapping[str, int]
    """What the script has so far added to each line counter."""


class RowScripts:
    def __init__(self, plan: Plan, isolate: Isolate, **about: object) -> None:
        self._plan = plan
        self._isolate = isolate
        self._last = NO_ROWS
        self._next_sweep: float | None = None
        texts = "\n".join(tab.text for tab in plan.tabs)
        every = range(len(plan.input))
        replaced = plan.results.values()
        used = [at for at, field in enumerate(plan.input) if field.name in plan.main.text or field.name in replaced]
        whole_rows = bool(_READS_CELLS.search(texts))
        self._sent = every if whole_rows else used
        self._changeable = self._sent if plan.compatible or _WRITES_CELLS.search(texts) else ()
        notes_keys = may_list_keys(texts)
        about |= {
            "main": rewritten(*plan.main, Use.FOR_EACH_ROW, notes_keys),
            "start": plan.start and rewritten(*plan.start, Use.ONCE, notes_keys),
            "end": plan.end and rewritten(*plan.end, Use.ONCE, notes_keys),
            "tabs": dict(plan.tabs),
            "compatible": plan.compatible,
            "input": [columns.described(field) for field in plan.input],
            "output": [columns.described(field) for field in plan.output],
            "results": [{"at": at, "name": name} for at, name in plan.results.items()],
            "used": used,
            "wholeRows": whole_rows,
        }
        isolate.value(f"$k.begin({json.dumps(about)})")

    def run(self, batch: Batch) -> Iterator[Outcome]:
        """Raises `BadRows`, before the script sees any row, if a lazy field cannot be converted."""
        settled = {at: batch[at].settled() for at in self._sent}
        for at in self._changeable:
            batch = batch.replace(at, settled[at])
        self._last = batch
        yield from map(self._outcome, self._in_pieces(settled, len(batch)))

    def _in_pieces(self, sent: Mapping[int, Column], count: int) -> Iterator[bytes]:
        """V8 runs one piece while the next is written and the one before is read."""
        size = JVM_PIECE_ROWS if self._plan.with_jvm else PIECE_ROWS
        for start in range(0, count, size):
            piece = {at: Column(column.field, column.stored.slice(start, size)) for at, column in sent.items()}
            given = columns.sent(piece, min(size, count - start))
            before = None
            if start:
                before = yield from self._isolate.handed_over()
            if self._plan.with_jvm:
                self._free_java_objects()
            self._isolate.start(f"$k.piece({start})", given)
            if before:
                yield before
        yield from self._isolate.outputs()

    def _free_java_objects(self) -> None:
        """Before each piece but the first, as long as that takes a small share of the time."""
        started = time.monotonic()
        if self._next_sweep is None:
            self._next_sweep = started
        elif started >= self._next_sweep:
            self._isolate.collect_garbage()
            self._isolate.value("$k.sweep()")
            self._next_sweep = started + (time.monotonic() - started) / _SHARE_OF_SWEEPS

    def end(self) -> Iterator[Outcome]:
        self._isolate.start("$k.end()")
        return map(self._outcome, self._isolate.outputs())

    def _outcome(self, gathered: bytes) -> Outcome:
        first, *rest = gathered.split(b"\n")
        about = json.loads(first)
        lines = iter(rest)
        if about["inOrder"]:
            rows = self._last.slice(about["first"], about["count"])
        else:
            rows = self._last.take(columns.received(_POSITIONS, next(lines)).stored)
        made = dict(enumerate(rows.columns))
        for at in self._plan.results:
            made[at] = columns.received(self._plan.output[at], next(lines))
        for at in about["changed"]:
            old = made[at].settled()
            changed = columns.received(_POSITIONS, next(lines))
            values = columns.received(old.field, next(lines))
            made[at] = Column(old.field, old.stored.clone().scatter(changed.stored, values.stored))
        failures = [Failure(*failure) for failure in about["failures"]]
        batch = Batch.of((made[at] for at in sorted(made)), len(rows))
        return Outcome(batch, failures, Ending(about["ending"]), about["errors"], about["added"])
