"""EDIFACT messages with the usual separators, as Kettle's XML."""

import re
from collections.abc import Iterator

from pykitchen.core.errors import KettleError

_ADVICE = re.compile(r"UNA:\+[.,]\? '\s*")
_TEXT = r"(?:[^?'+:]|\?[?'+:])*+"
_PIECE = re.compile(rf"({_TEXT})(['+:])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})

Segment = list[list[str]]
"""Its elements, each a list of values. The first is the tag with its indexes."""


def as_xml(message: str) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<edifact>"]
    for (name, *indexes), *elements in _segments(message):
        lines.append(f"\t<{name.strip()}>")
        lines += [f"\t\t<index>{_escaped(index)}</index>" for index in indexes]
        for values in elements:
            lines.append("\t\t<element>")
            lines += [f"\t\t\t<value>{_escaped(value)}</value>" for value in values]
            lines.append("\t\t</element>")
        lines.append(f"\t</{name.strip()}>")
    return "\n".join([*lines, "</edifact>"])


def _segments(message: str) -> Iterator[Segment]:
    message = message.rstrip()
    advice = _ADVICE.match(message)
    position = advice.end() if advice else 0
    segment: Segment = [[]]
    while position < len(message) or segment != [[]]:
        piece = _PIECE.match(message, position)
        if not piece:
            raise _malformed(message, position, "a segment has no end, or ? stands before an ordinary character")
        if segment == [[]] and not re.fullmatch(r"\s*\w+\s*", piece[1]):
            raise _malformed(message, position, "a segment does not begin with a tag")
        segment[-1].append(piece[1])
        position = piece.end()
        if piece[2] == "+":
            segment.append([])
        elif piece[2] == "'":
            yield segment
            segment = [[]]


def _malformed(message: str, position: int, reason: str) -> KettleError:
    lines = message[:position].split("\n")
    return KettleError(f"error parsing edi on line {len(lines)} position {len(lines[-1])}: {reason}")


def _escaped(text: str) -> str:
    plain = re.sub(r"\?(.)", r"\1", text)
    return plain.translate(_ENTITIES).encode("ascii", "xmlcharrefreplace").decode()
