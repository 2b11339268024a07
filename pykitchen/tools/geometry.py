"""Rectangles and lines on a drawing, and a quick answer to whether a spot is free."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

_CELL = 128


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def grown(self, margin: float) -> "Rectangle":
        return Rectangle(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def touches(self, other: "Rectangle") -> bool:
        side_by_side = self.right <= other.left or other.right <= self.left
        one_above = self.bottom <= other.top or other.bottom <= self.top
        return not side_by_side and not one_above


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def bounds(self) -> Rectangle:
        return Rectangle(min(self.x1, self.x2), min(self.y1, self.y2), max(self.x1, self.x2), max(self.y1, self.y2))

    @property
    def length(self) -> float:
        return math.hypot(self.x2 - self.x1, self.y2 - self.y1)

    def at(self, share: float) -> tuple[float, float]:
        return self.x1 + share * (self.x2 - self.x1), self.y1 + share * (self.y2 - self.y1)

    def touches(self, other: Rectangle) -> bool:
        """It does if their bounds meet, and the rectangle has corners on both its sides."""
        if not self.bounds.touches(other):
            return False
        sides = [
            (self.x2 - self.x1) * (y - self.y1) - (self.y2 - self.y1) * (x - self.x1)
            for x in (other.left, other.right)
            for y in (other.top, other.bottom)
        ]
        return min(sides) <= 0 <= max(sides)


class Canvas:
    """What has been drawn, filed under the cells of a grid."""

    def __init__(self) -> None:
        self._cells: defaultdict[tuple[int, int], list[Rectangle | Line]] = defaultdict(list)

    def add_rectangle(self, rectangle: Rectangle) -> None:
        for cell in _cells(rectangle):
            self._cells[cell].append(rectangle)

    def add_line(self, line: Line) -> None:
        pieces = int(line.length // _CELL) + 1
        for number in range(pieces):
            piece = Line(*line.at(number / pieces), *line.at((number + 1) / pieces))
            for cell in _cells(piece.bounds):
                self._cells[cell].append(line)

    def is_free(self, spot: Rectangle) -> bool:
        return not any(shape.touches(spot) for cell in _cells(spot) for shape in self._cells.get(cell, ()))


def _cells(area: Rectangle) -> Iterator[tuple[int, int]]:
    for column in range(int(area.left // _CELL), int(area.right // _CELL) + 1):
        for row in range(int(area.top // _CELL), int(area.bottom // _CELL) + 1):
            yield column, row
