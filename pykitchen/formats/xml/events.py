"""An XML document as a stream of events, each with its place in the tree."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.parsers import expat

from pykitchen.core.errors import KettleError
from pykitchen.formats.xml.documents import MOST_DEPTH, TOO_DEEP
from pykitchen.values.text import BLANKS

START = 1
END = 2
TEXT = 4
START_DOCUMENT = 7
END_DOCUMENT = 8
ATTRIBUTE = 10
CDATA = 12
NAMESPACE = 13
KINDS = {
    START: "START_ELEMENT",
    END: "END_ELEMENT",
    TEXT: "CHARACTERS",
    START_DOCUMENT: "START_DOCUMENT",
    END_DOCUMENT: "END_DOCUMENT",
    ATTRIBUTE: "ATTRIBUTE",
    CDATA: "CDATA",
    NAMESPACE: "NAMESPACE",
}
"""The numbers and names of Java's StAX."""

SLOTS = ("kind", "location", "value", "id", "parent_id", "level", "path", "parent_path", "name")
"""Events stand in one flat list, with these slots each. Those from `id` on are the element's place."""
WIDTH = len(SLOTS)


class Events:
    def __init__(self, origin: object, *, prefixes: bool, trim: bool, texts: bool, locations: bool) -> None:
        self.origin = origin
        self.prefixes = prefixes
        self.trim = trim
        self.texts = texts
        self.locations = locations
        self._open: list[tuple[Any, ...]] = [(0, None, 0, "", None, None)]
        self._found: list[Any] = [START_DOCUMENT, (1, 1), None, *self._open[0]]
        self._text: list[str] = []
        self._text_at = (0, 0)
        self._start_at: object = None
        self._last_id = 0
        self._others = 0
        self._content = b""
        """The piece that is being parsed, behind the last two bytes of the one before."""
        self._offset = 0
        self._parser = self._new_parser()

    def _new_parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate("UTF-8")
        parser.buffer_text = not self.locations
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters if self.locations else self._text.append
        parser.CommentHandler = self._passed_over
        parser.ProcessingInstructionHandler = self._passed_over
        parser.StartCdataSectionHandler = self._start_cdata
        parser.EndCdataSectionHandler = lambda: self._flush(CDATA)
        parser.ExternalEntityRefHandler = self._refuse_entity
        parser.SkippedEntityHandler = self._refuse_entity
        return parser

    @property
    def count(self) -> int:
        """Of the events so far, as Java counts them: without attributes, but with those that are passed over."""
        return 2 * self._last_id + self._others

    def read(self, texts: Iterable[str]) -> Iterator[list[Any]]:
        try:
            for text in texts:
                content = text.encode()
                overlap = self._content[-2:]
                self._offset += len(self._content) - len(overlap)
                self._content = overlap + content
                self._parser.Parse(content, False)
                found = self._found
                self._found = []
                yield found
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            yield self._found
            raise KettleError(f"{self.origin} is not well-formed: {error}") from None
        self._others += 2
        yield [*self._found, END_DOCUMENT, self._at(), None, *self._open[0]]

    def _at(self) -> tuple[int, int]:
        return self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._text:
            self._flush()
        if ":" in name and not self.prefixes:
            name = name.rpartition(":")[2]
        parent, _, level, path, _, _ = self._open[-1]
        if level >= MOST_DEPTH:
            raise KettleError(f"{self.origin} {TOO_DEEP}")
        self._last_id += 1
        place = (self._last_id, parent, level + 1, f"{path}/{name}", path, name)
        self._open.append(place)
        at = self.locations and self._at()
        self._start_at = at
        self._found += (START, at, None, *place)
        if attributes:
            self._attributes(attributes, at, place[:-1])

    def _attributes(self, attributes: dict[str, str], at: object, place: tuple[Any, ...]) -> None:
        others: list[Any] = []
        for name, value in attributes.items():
            if name != "xmlns" and not name.startswith("xmlns:"):
                others += (ATTRIBUTE, at, value, *place, name if self.prefixes else name.rpartition(":")[2])
            elif self.prefixes:
                self._found += (NAMESPACE, at, value, *place, name[6:])
        self._found += others

    def _end(self, name: str) -> None:
        if self._text:
            self._flush()
        self._found += (END, self.locations and self._end_at(), None, *self._open.pop())

    def _end_at(self) -> object:
        """Java places the end of `<a/>` at its start."""
        end = self._parser.CurrentByteIndex - self._offset
        is_empty = self._open[-1][0] == self._last_id and self._content[max(end - 2, 0) : end] == b"/>"
        return self._start_at if is_empty else self._at()

    def _characters(self, text: str) -> None:
        if not self._text:
            self._text_at = self._at()
        self._text.append(text)

    def _start_cdata(self) -> None:
        self._flush()
        self._characters("")

    def _flush(self, kind: int = TEXT) -> None:
        text = "".join(self._text)
        self._text.clear()
        if text:
            self._others += 1
        if self.trim:
            text = text.strip(BLANKS)
        if text and self.texts:
            self._found += (kind, self._text_at, text, *self._open[-1])

    def _passed_over(self, *content: str) -> None:
        self._flush()
        self._others += 1

    def _refuse_entity(self, name: str, *rest: Any) -> Any:
        raise KettleError(f"{self.origin}, line {self._at()[0]}, needs an external entity, and those are not read")
