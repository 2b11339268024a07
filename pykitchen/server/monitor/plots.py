"""A bar for each run. Places are in percent, so a plot fits any width and its text keeps its size."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pykitchen.watchers.history.runs import RunRecord

_FEWEST_SLOTS = 12
"""So that a few runs do not get huge bars."""


class Bar(NamedTuple):
    run: RunRecord
    left: float
    height: float
    caption: str


class Plot(NamedTuple):
    title: str
    highest: str
    slot: float
    """The width that each bar has to itself."""
    bars: list[Bar]


def plot(title: str, runs: Sequence[RunRecord], values: Sequence[float | None], shown: Callable[[float], str]) -> Plot:
    """The latest run is at the right edge. One without a value gets a sliver."""
    highest = max((value or 0 for value in values), default=0)
    slot = 100 / max(len(runs), _FEWEST_SLOTS)
    bars = []
    for from_the_end, (run, value) in enumerate(zip(runs, values, strict=True), start=-len(runs)):
        height = 100 * value / highest if value else 0
        caption = "not known" if value is None else shown(value)
        bars.append(Bar(run, round(100 + from_the_end * slot, 2), round(max(height, 1.5), 2), caption))
    return Plot(title, shown(highest), round(slot, 2), bars)
