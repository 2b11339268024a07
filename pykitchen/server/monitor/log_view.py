"""The part of a log that a page shows."""

import re
from typing import NamedTuple

from pykitchen.watchers.history.logs import Line

PAGE_LINES = 300
_ERROR = " - ERROR ("
_TIME = re.compile(r"\d{4}/\d\d/\d\d (\d\d:\d\d:\d\d) - ")


class Search(NamedTuple):
    text: str
    only_errors: bool

    def finds(self, line: Line) -> bool:
        return (not self.only_errors or _ERROR in line.text) and self.text.lower() in line.text.lower()


class ShownLine(NamedTuple):
    number: int
    time: str
    pieces: list[str]
    """Every second one is what was searched for."""
    is_error: bool
    dropped: int
    """How many lines before it are not kept."""


class Excerpt(NamedTuple):
    lines: list[ShownLine]
    found: int
    has_earlier: bool
    has_later: bool


def excerpt(lines: list[Line], search: Search, first: int | None, until: int | None) -> Excerpt:
    """The lines from the `first` on, or else the last ones before `until`, or before the end."""
    is_search = bool(search.text or search.only_errors)
    found = list(filter(search.finds, lines)) if is_search else lines
    if first is None:
        chosen = [line for line in found if until is None or line.number < until][-PAGE_LINES:]
    else:
        chosen = [line for line in found if line.number >= first][:PAGE_LINES]
    shown: list[ShownLine] = []
    for line in chosen:
        dropped = line.number - shown[-1].number - 1 if shown and not is_search else 0
        shown.append(_shown(line, search.text, dropped))
    return Excerpt(shown, len(found), chosen[:1] != found[:1], chosen[-1:] != found[-1:])


def _shown(line: Line, wanted: str, dropped: int) -> ShownLine:
    time = _TIME.match(line.text)
    text = line.text[time.end() :] if time else line.text
    pieces = re.split(f"({re.escape(wanted)})", text, flags=re.IGNORECASE) if wanted else [text]
    return ShownLine(line.number, time[1] if time else "", pieces, _ERROR in line.text, dropped)
