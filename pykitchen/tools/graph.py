"""A job's or transformation's picture, laid out as in Spoon. The monitor, `graph` and the static pages share it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from pykitchen.core.redaction import without_passwords
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.layout import Layout, Place, layout_of
from pykitchen.tools import labels
from pykitchen.tools.geometry import Line, Rectangle
from pykitchen.tools.labels import HALF_BOX, Label, Room
from pykitchen.tools.pages import render

_NOTE_SIZE = 11
_NO_ROOM = Room()
_MARGIN = 16
_HEAD_LENGTH = 9
_HEAD_HALF_WIDTH = 3.5


class Note(NamedTuple):
    """What a run or a check has to say about a step or entry."""

    state: str
    """`good`, `bad`, `busy`, `odd` or `dead`, or empty."""
    text: str = ""
    """It may have several lines."""
    link: str = ""
    is_marked: bool = False


class Box(NamedTuple):
    x: int
    y: int
    place: Place
    note: Note
    label: Label
    leader: Line | None


class Arrow(NamedTuple):
    line: Line
    head: list[tuple[float, float]]
    kind: str


def picture(definition: Job | Transformation, notes: Mapping[str, Note] | None = None) -> Markup:
    """An SVG element. What cannot run is drawn faint."""
    layout = layout_of(definition)
    notes = notes or {}
    each = [notes.get(place.name) or Note("" if place.is_live else "dead") for place in layout.places]
    return drawn(layout, definition.name, each)


def drawn(layout: Layout, title: str, notes: Sequence[Note], least: Room = _NO_ROOM) -> Markup:
    """There is a note for each place. With the `least` room for each, labels stay put while the notes change."""
    places = tuple(place._replace(name=without_passwords(place.name)) for place in layout.places)
    centres, placed, hops = labels.arranged(layout._replace(places=places), tuple(_room(note, least) for note in notes))
    boxes = [
        Box(*centre, place, note, label, _leader(centre, label))
        for centre, place, note, label in zip(centres, places, notes, placed, strict=True)
    ]
    arrows = [_arrow(hop, link.kind) for hop, link in zip(hops, layout.links, strict=True) if hop.length]
    frame = _around([*map(labels.box_at, centres), *(label.area for label in placed)])
    return Markup(render("graph.svg", title=title, boxes=boxes, arrows=arrows, frame=frame, sizes=labels))


def _room(note: Note, least: Room) -> Room:
    lines = note.text.splitlines()
    widths = [labels.width_of(line, _NOTE_SIZE) for line in lines]
    return Room(max([least.width, *widths]), max(least.lines, len(lines)))


def _around(areas: Sequence[Rectangle]) -> Rectangle:
    left = min((area.left for area in areas), default=0)
    top = min((area.top for area in areas), default=0)
    right = max((area.right for area in areas), default=0)
    bottom = max((area.bottom for area in areas), default=0)
    return Rectangle(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)).grown(_MARGIN)


def _arrow(hop: Line, kind: str) -> Arrow:
    """From the edge of one box to that of the other."""
    inside = min((HALF_BOX + 3) / max(abs(hop.x2 - hop.x1), abs(hop.y2 - hop.y1)), 0.5)
    tip = hop.at(1 - inside)
    x, y = hop.at(max(1 - inside - _HEAD_LENGTH / hop.length, 0))
    across = _HEAD_HALF_WIDTH * (hop.y2 - hop.y1) / hop.length
    down = _HEAD_HALF_WIDTH * (hop.x1 - hop.x2) / hop.length
    return Arrow(Line(*hop.at(inside), x, y), [tip, (x + across, y + down), (x - across, y - down)], kind)


def _leader(centre: labels.Point, label: Label) -> Line | None:
    """To the nearest point of a label that is not next to its box."""
    if not label.is_far:
        return None
    x, y = centre
    area = label.area
    return Line(x, y, min(max(x, area.left), area.right), min(max(y, area.top), area.bottom))
