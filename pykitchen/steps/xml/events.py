"""An XML document as a stream of events, each with its place in the tree."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any
from xml.parsers import expat

from pykitchen.api import KettleError
from pykitchen.steps.xml.documents import MOST_DEPTH, TOO_DEEP
from pykitchen.values.text import BLANKS


class Kind(IntEnum):
    """With the numbers of Java's StAX."""

    START_ELEMENT = 1
    END_ELEMENT = 2
    CHARACTERS = 4
    START_DOCUMENT = 7
    END_DOCUMENT = 8
    ATTRIBUTE = 10
    CDATA = 12
    NAMESPACE = 13


Place = tuple[int, int | None, int, str, str | None, str | None]
"""An element's id, its parent's id, its level, its path, its parent's path and its name."""
Event = tuple[int, int, int, Place, str | None, str | None]
"""Kind, line, column, place, name and value."""


class Events:
    def __init__(self, origin: object, prefixes: bool, trim: bool) -> None:
        self.origin, self.prefixes, self.trim = origin, prefixes, trim
        self.count = 0
        """Of all events, also those that are passed over."""
        self._open: list[Place] = [(0, None, 0, "", None, None)]
        self._found: list[Event] = [(Kind.START_DOCUMENT, 1, 1, self._open[0], None, None)]
        self._text: list[str] = []
        self._text_at, self._last_id = (0, 0), 0
        self._content, self._offset = b"", 0
        parser = self._parser = expat.ParserCreate("UTF-8")
        parser.ordered_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.CommentHandler = parser.ProcessingInstructionHandler = self._passed_over
        parser.StartCdataSectionHandler = self._start_cdata
        parser.EndCdataSectionHandler = lambda: self._flush(Kind.CDATA)
        parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = self._refuse_entity

    def read(self, texts: Iterable[str]) -> Iterator[list[Event]]:
        try:
            for text in texts:
                self._offset += len(self._content) - len(self._content[-2:])
                self._content = self._content[-2:] + (content := text.encode())
                self._parser.Parse(content, False)
                found, self._found = self._found, []
                yield found
            self._parser.Parse("", True)
        except expat.ExpatError as error:
            yield self._found
            raise KettleError(f"{self.origin} is not well-formed: {error}") from None
        self.count += 2
        yield [*self._found, (Kind.END_DOCUMENT, *self._at(), self._open[0], None, None)]

    def _at(self) -> tuple[int, int]:
        return self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1

    def _start(self, name: str, attributes: Any) -> None:
        if self._text:
            self._flush()
        parent, name = self._open[-1], name if self.prefixes else name.rpartition(":")[2]
        if parent[2] >= MOST_DEPTH:
            raise KettleError(f"{self.origin} {TOO_DEEP}")
        self._last_id += 1
        self.count += 2
        place = (self._last_id, parent[0], parent[2] + 1, f"{parent[3]}/{name}", parent[3], name)
        self._open.append(place)
        line, column = self._at()
        self._found.append((1, line, column, place, name, None))
        if attributes:
            self._found += [(kind, line, column, place, *rest) for kind, *rest in self._attributes(attributes)]  # type: ignore[misc]

    def _attributes(self, flat: list[str]) -> list[tuple[int, str, str]]:
        spaces, others = [], []
        for name, value in zip(flat[::2], flat[1::2], strict=True):
            if name != "xmlns" and not name.startswith("xmlns:"):
                others.append((10, name if self.prefixes else name.rpartition(":")[2], value))
            elif self.prefixes:
                spaces.append((13, name[6:], value))
        return spaces + others

    def _end(self, name: str) -> None:
        if self._text:
            self._flush()
        place = self._open.pop()
        last, (line, column) = self._found[-1] if self._found else None, self._at()
        if last and last[3] is place and last[0] not in (4, 12) and self._is_empty_tag():
            line, column = last[1:3]
        self._found.append((2, line, column, place, place[5], None))

    def _is_empty_tag(self) -> bool:
        """Whether the element that ends is written as `<a/>`, which Java places at its start."""
        end = self._parser.CurrentByteIndex - self._offset
        return self._content[max(end - 2, 0) : end] == b"/>"

    def _characters(self, text: str) -> None:
        if not self._text:
            self._text_at = self._at()
        self._text.append(text)

    def _start_cdata(self) -> None:
        self._flush()
        self._characters("")

    def _flush(self, kind: int = 4) -> None:
        text, place = "".join(self._text), self._open[-1]
        self._text.clear()
        self.count += bool(text)
        if text := text.strip(BLANKS) if self.trim else text:
            self._found.append((kind, *self._text_at, place, place[5], text))

    def _passed_over(self, *content: str) -> None:
        self._flush()
        self.count += 1

    def _refuse_entity(self, name: str, *rest: Any) -> Any:
        raise KettleError(f"{self.origin}, line {self._at()[0]}, needs an external entity, and those are not read")
