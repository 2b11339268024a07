"""How a run is shown, in the monitor and on its static page."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from markupsafe import Markup

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.model.layout import Layout, Place, layout_of
from pykitchen.model.library import Library
from pykitchen.tools.graph import Note, drawn
from pykitchen.tools.labels import Room
from pykitchen.watchers.history.flows import Flow, Tally

_ROOM = Room(width=80, lines=2)
_LOOKS = {"running": "busy", "done": "good", "recalled": "good", "failed": "bad", "false": "odd", "interrupted": "odd"}
_PREFIX = re.compile(r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d - (.*?) - (ERROR \(version [^)]*\) : )?")


class Message(NamedTuple):
    subject: str
    text: str


class Row(NamedTuple):
    """A step or entry, in a flow's table."""

    part: Tally
    look: str
    seconds: float
    rate: float | None
    called: list[Flow]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def amount(number: float) -> str:
    """In five characters at most."""
    if round(number) < 10_000:
        return f"{number:,.0f}"
    for unit in "kMGT":
        number /= 1000
        if number < 999.5 or unit == "T":
            break
    return f"{number:.3g}{unit}"


def messages(error: str) -> list[Message]:
    """The logged errors, without the time and version on each line."""
    found: list[Message] = []
    for line in error.splitlines():
        prefix = _PREFIX.match(line)
        text = line[prefix.end() :] if prefix else line
        if found and not (prefix and prefix[2]):
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{text}")
        else:
            found.append(Message(prefix[1] if prefix else "", text))
    return found


def callers(flows: Sequence[Flow], flow: Flow) -> list[Flow]:
    """From the run's own file down to this one."""
    path = [flow]
    while (parent := path[0].parent) is not None:
        path.insert(0, flows[parent])
    return path


def deepest(flows: Sequence[Flow], state: str) -> Flow | None:
    """Where the run is, or where it has failed or was interrupted."""
    found = flows[0] if flows and flows[0].state == state else None
    for flow in flows:
        if found and flow.parent == found.id and flow.state == state:
            found = flow
    return found


def rows_of(flows: Sequence[Flow], flow: Flow) -> list[Row]:
    called: dict[str, list[Flow]] = {}
    for other in flows:
        if other.parent == flow.id:
            called.setdefault(other.through, []).append(other)
    return [
        Row(part, _LOOKS[part.state], _seconds(part), _rate(part), called.get(part.name, []))
        for part in flow.parts.values()
    ]


def picture_of(flow: Flow, rows: Sequence[Row], links: Mapping[int, str]) -> Markup:
    """`links` are by flow id."""
    layout = flow.layout or _as_it_is_now(flow.file)
    if not layout:
        return Markup()
    by_name = {row.part.name: row for row in rows}
    bottleneck = flow.bottleneck
    notes = []
    for place in layout.places:
        row = by_name.get(place.name)
        if row and _was_reached(row.part, place):
            link = links[row.called[-1].id] if row.called else ""
            notes.append(Note(row.look, _caption(flow, row), link, row.part is bottleneck))
        else:
            notes.append(Note("dead"))
    return drawn(layout, flow.name, notes, _ROOM)


def _as_it_is_now(file: str) -> Layout | None:
    """For a run from format 1, which kept no layouts."""
    with suppress(KettleError):
        return layout_of(Library().load(storage.locate(file)))
    return None


def _was_reached(part: Tally, place: Place) -> bool:
    return not part.drawings or place.drawing in part.drawings


def _seconds(part: Tally) -> float:
    return part.seconds + (max(time.time() - part.since, 0) if part.since else 0)


def _rate(part: Tally) -> float | None:
    if part.rate is not None:
        return part.rate
    elapsed = part.elapsed + _seconds(part) - part.seconds
    return part.rows / elapsed if part.rows and elapsed > 0.1 else None


def _caption(flow: Flow, row: Row) -> str:
    part = row.part
    if part.state == "recalled" and not part.calls:
        return "done earlier"
    rows = f"{amount(part.rows)} {'row' if part.rows == 1 else 'rows'}"
    if flow.kind == "job":
        return f"{duration(row.seconds)}\n{rows}" if part.rows else duration(row.seconds)
    return rows if row.rate is None else f"{rows}\n{amount(row.rate)}/s"
