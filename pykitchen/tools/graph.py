"""A job's or transformation's picture, laid out as in Spoon."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from markupsafe import Markup

from pykitchen.engine.plan import plan_of
from pykitchen.model.definitions import Job, Part, Transformation
from pykitchen.tools.pages import render

_GAP = 22
"""From the middle of a box to the end of a hop."""
_MARGIN = 90


class Note(NamedTuple):
    """What a run or a check has to say about a step or entry."""

    state: str
    """`good` or `bad`."""
    text: str = ""


class Box(NamedTuple):
    x: int
    y: int
    part: Part
    note: Note


def picture(definition: Job | Transformation, notes: Mapping[str, Note] | None = None, unnoted: str = "") -> Markup:
    """An SVG element. What cannot run is drawn faint."""
    parts = definition.entries.values() if isinstance(definition, Job) else definition.all_steps.values()
    live = plan_of(definition).live
    notes = notes or {}
    boxes = {}
    for number, part in enumerate(parts):
        note = notes.get(part.name) or Note(unnoted if part in live else "dead")
        boxes[part] = Box(*_place(part, number), part, note)
    hops = [(_line(boxes[source], boxes[target]), style) for source, target, style in _hops(definition)]
    xs = [box.x for box in boxes.values()] or [0]
    ys = [box.y for box in boxes.values()] or [0]
    frame = min(xs) - _MARGIN, min(ys) - 40, max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 110
    return Markup(render("graph.svg", name=definition.name, boxes=boxes.values(), hops=hops, frame=frame))


def _place(part: Part, number: int) -> tuple[int, int]:
    x, y = (part.node.get(f"GUI/{tag}") or part.node.get(tag) for tag in ("xloc", "yloc"))
    try:
        return int(x), int(y)
    except ValueError:
        return 160 * (number % 6), 100 * (number // 6)


def _hops(definition: Job | Transformation) -> Iterator[tuple[Part, Part, str]]:
    if isinstance(definition, Job):
        styles = {None: "plain", True: "good", False: "bad"}
        for entry, hops in definition.hops.items():
            for hop in hops:
                yield entry, hop.target, styles[hop.when]
        return
    for source, target in definition.hops:
        handling = definition.error_handling(source)
        yield source, target, "bad" if handling and handling.get("target_step") == target.name else "plain"


def _line(source: Box, target: Box) -> tuple[int, int, int, int]:
    angle = math.atan2(target.y - source.y, target.x - source.x)
    dx = round(_GAP * math.cos(angle))
    dy = round(_GAP * math.sin(angle))
    return source.x + dx, source.y + dy, target.x - dx, target.y - dy
