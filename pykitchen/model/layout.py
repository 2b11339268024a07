"""Where Spoon draws a file's steps or entries, and its hops. It holds no setting, so it may be stored and shown."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self
from weakref import WeakKeyDictionary

from pykitchen.model.definitions import Definition, Job, Part, Transformation

HopKind = Literal["plain", "true", "false", "error"]

_KIND_BY_RESULT: dict[bool | None, HopKind] = {None: "plain", True: "true", False: "false"}
_FARTHEST = 1_000_000


class Place(NamedTuple):
    name: str
    drawing: str
    """Tells apart the places at which one entry is drawn."""
    type: str
    x: int
    y: int
    is_live: bool
    """Whether it can run."""


class Link(NamedTuple):
    source: int
    """This and the next are positions among the places."""
    target: int
    kind: HopKind


class Layout(NamedTuple):
    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()

    @classmethod
    def of(cls, definition: Definition) -> Self:
        if isinstance(definition, Job):
            parts = list(definition.entries.values())
            live = _reached(definition)
            hops = _job_hops(definition)
        else:
            assert isinstance(definition, Transformation)
            parts = list(definition.all_steps.values())
            live = set(definition.steps)
            hops = _transformation_hops(definition)
        positions = {part: position for position, part in enumerate(parts)}
        places = (_place(part, position, part in live) for part, position in positions.items())
        links = (Link(positions[source], positions[target], kind) for source, target, kind in hops)
        return cls(tuple(places), tuple(links))

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        places, links = stored
        return cls(tuple(Place(*place) for place in places), tuple(Link(*link) for link in links))


_known = WeakKeyDictionary[Definition, Layout]()


def layout_of(definition: Definition) -> Layout:
    """Worked out once, however often the file is called."""
    return _known.get(definition) or _known.setdefault(definition, Layout.of(definition))


def _place(part: Part, position: int, is_live: bool) -> Place:
    """Without a usable place, it goes on a grid."""
    try:
        x = _coordinate(part, "xloc")
        y = _coordinate(part, "yloc")
    except ValueError:
        x = 160 * (position % 6)
        y = 100 * (position // 6)
    return Place(part.name, part.drawing, part.type, x, y, is_live)


def _coordinate(part: Part, tag: str) -> int:
    written = int(part.node.get(f"GUI/{tag}") or part.node.get(tag))
    return max(-_FARTHEST, min(written, _FARTHEST))


def _reached(job: Job) -> set[Part]:
    pending = [job.start] if job.start else []
    found = set(pending)
    while pending:
        more = {hop.target for hop in job.hops[pending.pop()]} - found
        found |= more
        pending += more
    return found


def _job_hops(job: Job) -> Iterator[tuple[Part, Part, HopKind]]:
    for entry, hops in job.hops.items():
        for hop in hops:
            yield entry, hop.target, _KIND_BY_RESULT[hop.when]


def _transformation_hops(transformation: Transformation) -> Iterator[tuple[Part, Part, HopKind]]:
    for source, target in transformation.hops:
        handling = transformation.error_handling(source)
        is_error_hop = handling and handling.get("target_step").lower() == target.name.lower()
        yield source, target, "error" if is_error_hop else "plain"
