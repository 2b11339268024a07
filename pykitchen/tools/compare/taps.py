"""Puts a step into each hop that writes down the rows that pass."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pykitchen.engine.call_tree import Use
from pykitchen.model.definitions import Hop, Part, Transformation
from pykitchen.model.tags import Info, Target
from pykitchen.tools.compare.editing import Draft, Element, child, names, settings_in
from pykitchen.tools.compare.ways_out import MAIL_TYPES


class Tap(NamedTuple):
    transformation: Transformation
    hop: Hop
    name: str
    """Of its step, and of its file."""


def insert(draft: Draft, uses: dict[Part, Use], folder: Path, first_number: int) -> list[Tap]:
    """A hop stays as it is where a step in it could change the result."""
    transformation = draft.definition
    assert isinstance(transformation, Transformation)
    taps: list[Tap] = []
    for hop in transformation.hops:
        source, target = hop
        if not all(map(_is_plain, hop)) or not (uses[source].settings and uses[target].settings):
            continue
        handling = transformation.error_handling(source)
        if handling and handling.get("target_step").lower() == target.name.lower():
            continue
        mentions = {*_mentions(draft[source], target), *_mentions(draft[target], source)}
        if mentions <= {*_references(draft, uses[source], Target), *_references(draft, uses[target], Info)}:
            tap = Tap(transformation, hop, f"pykitchen-tap-{first_number + len(taps)}")
            _insert(draft, tap, folder)
            for mention in mentions:
                mention.text = tap.name
            taps.append(tap)
    return taps


def _is_plain(step: Part) -> bool:
    return step.copies in ("", "1") and not step.is_partitioned and step.type not in MAIL_TYPES


def _mentions(step: Element, other: Part) -> list[Element]:
    """The settings that spell the other step's name."""
    return [leaf for leaf in step.iter() if names(leaf, other.name) and leaf is not step.find("type")]


def _references(draft: Draft, use: Use, kind: type[str]) -> Iterator[Element]:
    assert use.settings
    for setting, leaf in settings_in(draft[use.part], type(use.settings)):
        if issubclass(setting.kind, kind):
            yield leaf


def _insert(draft: Draft, tap: Tap, folder: Path) -> None:
    file = {"name": str(folder / tap.name), "append": "Y", "add_to_result_filenames": "N"}
    file["fast_dump"] = "Y"  # a mask would hide digits, and Kettle would pad a text to its length, which may be 2 GB
    layout = {"separator": "\t", "header": "N", "format": "UNIX", "encoding": "UTF-8", "enclosure_fix_disabled": "Y"}
    draft.add_step(tap.name, "TextFileOutput", {"file": file | {"do_not_open_newfile_init": "Y"}} | layout)
    for hop in draft.hops(tap.hop.source.name, tap.hop.target.name):
        child(hop, "to").text = tap.name
    draft.add_hop(tap.name, tap.hop.target.name)
    order = child(draft.root, "order")
    order.insert(order.index(hop) + 1, order[-1])  # a step reads its inputs in the order of their hops
