"""Finds each name a place that no hop, box or other name touches.

Boxes keep Spoon's arrangement and hops stay straight. A name goes below its box if it can, or else on another side.
If some find no room, the whole drawing is spread. What is still left goes farther out, on a leader line.
"""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pykitchen.model.layout import Layout
from pykitchen.tools.geometry import Canvas, Line, Rectangle

HALF_BOX = 17
FONT_SIZE = 12
LINE_HEIGHT = 14
_CLEARANCE = 5
"""Around a label. It also covers the heads of the arrows."""
_REACH = HALF_BOX + _CLEARANCE + 1
_SPREADS = (1.15, 1.4, 1.7, 2.1)
_WRAP_WIDTHS = (130, 90, 190)
_MOST_CHARACTERS = 80
_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_WORD = re.compile(r"[^\s_/-]*[\s_/-]*")

Point = tuple[int, int]


class Room(NamedTuple):
    """What is kept free below a name, for a note."""

    width: float = 0
    lines: int = 0


class Label(NamedTuple):
    lines: list[str]
    area: Rectangle
    anchor: str
    """As SVG's `text-anchor`."""
    is_far: bool = False

    @property
    def x(self) -> float:
        area = self.area
        return {"start": area.left, "end": area.right}.get(self.anchor, (area.left + area.right) / 2)


class Arrangement(NamedTuple):
    centres: list[Point]
    labels: list[Label]
    hops: list[Line]
    """From centre to centre."""

    @property
    def far_labels(self) -> int:
        return len([label for label in self.labels if label.is_far])


@functools.lru_cache(maxsize=64)
def arranged(layout: Layout, rooms: tuple[Room, ...]) -> Arrangement:
    """A wider spread is only worth its space if it brings labels home."""
    points = _apart([(place.x, place.y) for place in layout.places])
    best = _arranged(layout, rooms, points, _SPREADS[0])
    for spread in _SPREADS[1:]:
        if best.far_labels:
            wider = _arranged(layout, rooms, points, spread)
            best = wider if wider.far_labels < best.far_labels else best
    return best


def box_at(centre: Point) -> Rectangle:
    return Rectangle(*centre, *centre).grown(HALF_BOX)


def width_of(text: str, size: float = FONT_SIZE) -> float:
    """No less than in DejaVu Sans, which is wider than the other usual fonts."""
    return size * sum(map(_width_in_ems, text))


def _width_in_ems(character: str) -> float:
    if character in " .,:;'|!iljfIJ/\\-":
        return 0.37
    if character in 'tr()[]"_sczx*?':
        return 0.6 if character in "sczx*?" else 0.5
    if character.isascii() and character.isalnum() and character not in "mwMW":
        return 0.79 if character.isupper() else 0.64
    if unicodedata.name(character, "").startswith("LATIN SMALL LETTER") and character not in "mwæœ":
        return 0.66
    return 1.0 if character <= "\uffff" else 1.3


def _apart(points: Sequence[Point]) -> list[Point]:
    """Files that a program has written may put many boxes on one spot. The later ones go in rows below the rest."""
    left = min((x for x, _ in points), default=0)
    bottom = max((y for _, y in points), default=0)
    spare = ((left + 140 * (number % 6), bottom + 100 * (1 + number // 6)) for number in itertools.count())
    found: dict[Point, None] = {}
    for point in points:
        found[next(spare) if point in found else point] = None
    return list(found)


def _arranged(layout: Layout, rooms: Sequence[Room], points: Sequence[Point], spread: float) -> Arrangement:
    centres = [(round(x * spread), round(y * spread)) for x, y in points]
    hops = [Line(*centres[link.source], *centres[link.target]) for link in layout.links]
    canvas = Canvas()
    for hop in hops:
        canvas.add_line(hop)
    for centre in centres:
        canvas.add_rectangle(box_at(centre))
    labels: dict[int, Label] = {}
    for candidates in (_below, _beside, _farther):
        for number, place in enumerate(layout.places):
            if number not in labels:
                spots = candidates(place.name, rooms[number], centres[number])
                if label := next((each for each in spots if canvas.is_free(each.area.grown(_CLEARANCE))), None):
                    labels[number] = label
                    canvas.add_rectangle(label.area)
    return Arrangement(centres, [labels[number] for number in range(len(centres))], hops)


def _below(name: str, room: Room, centre: Point) -> Iterator[Label]:
    for width in _WRAP_WIDTHS:
        yield _label(_wrapped(name, width), room, centre, _SIDES[0])


def _beside(name: str, room: Room, centre: Point) -> Iterator[Label]:
    x, y = centre
    for side in _SIDES[1:]:
        for width in _WRAP_WIDTHS:
            yield _label(_wrapped(name, width), room, centre, side)
    for across, down in _SIDES[4:]:  # above or below, and flush with a hop that leaves straight up or down
        yield _label(_wrapped(name, _WRAP_WIDTHS[1]), room, (x - across * (HALF_BOX - 1), y), (across, down))


def _farther(name: str, room: Room, centre: Point) -> Iterator[Label]:
    """In ever wider circles, which end beyond the drawing at the latest."""
    x, y = centre
    lines = _wrapped(name, _WRAP_WIDTHS[1])
    radius = 30.0
    while True:
        for turn in range(24):
            angle = math.pi / 2 + turn * math.tau / 24
            spot = round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))
            yield _label(lines, room, spot, (0, 0))._replace(is_far=True)
        radius *= 1.15


def _label(lines: list[str], room: Room, centre: Point, side: Point) -> Label:
    """Each coordinate of `side` is -1 for before the box, 0 for centred on it, or 1 for behind it."""
    width = max(room.width, *map(width_of, lines))
    height = LINE_HEIGHT * (len(lines) + room.lines)
    x = centre[0] + side[0] * (_REACH + width / 2)
    y = centre[1] + side[1] * (_REACH + height / 2)
    area = Rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return Label(lines, area, {-1: "end", 0: "middle", 1: "start"}[side[0]])


@functools.lru_cache(maxsize=4096)
def _wrapped(name: str, width: float) -> list[str]:
    """Broken between words, and inside one that is too long by itself."""
    shown = " ".join(name.split())
    if len(shown) > _MOST_CHARACTERS:
        shown = f"{shown[: _MOST_CHARACTERS - 1]}…"
    lines = [""]
    for word in _WORD.findall(shown):
        for piece in [word] if width_of(word.rstrip()) <= 1.3 * width else word:
            if lines[-1] and width_of((lines[-1] + piece).rstrip()) > width and piece.strip():
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]
