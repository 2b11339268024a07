"""Append streams and Prioritize streams: all the rows of one input, then all of the next.

>>> inputs = grid("id:Integer", [2], "new"), grid("id:Integer", [1], "old")
>>> show(*inputs, step("Append", head_name="old", tail_name="new"), hops=["new > Append", "old > Append"])
id
1
2
"""

from collections.abc import Iterable, Iterator
from typing import Any

from pykitchen.api import NOTHING, Batch, Info, KettleError, Step, Tags, always, tag
from pykitchen.rows.layouts import Layout, require_alike


class AppendSettings(Tags):
    head: Info = tag("head_name", "The first input.", required=True, inject="HEAD_STEP")
    tail: Info = tag("tail_name", "The second input.", required=True, inject="TAIL_STEP")


class PrioritySettings(Tags):
    steps: tuple[Info, ...] = tag("steps/step/name", "The inputs, in order.")


class Append(Step[AppendSettings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        return _in_turn(self, [self.settings.head, self.settings.tail], strict=True)


class PrioritizeStreams(Step[PrioritySettings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        if not self.settings.steps:
            raise KettleError("No input is listed")
        return _in_turn(self, self.settings.steps, strict=False)


def _in_turn(step: Step[Any], inputs: Iterable[str], strict: bool) -> Iterator[Batch]:
    layout = Layout(step.context.safe_mode)
    for name in inputs:
        for batch in step.read(name):
            if len(batch) and strict:
                require_alike(layout.fields or batch.fields, batch.fields)
            yield layout.fit(batch, name) if len(batch) else batch
