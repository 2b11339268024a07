"""JSON text as Python values. Kettle forgives single quotes, missing quotes, spare commas and raw line breaks."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import msgspec

from pykitchen.core.errors import KettleError

MOST_DEPTH = 200
"""Documents that are nested this deep are always read."""
TOO_DEEP = f"is nested too deeply: the limit is {MOST_DEPTH} levels"
PADDING = "\0\x1a"
"""What fixed buffers and DOS leave behind a document."""

_SPACE = re.compile(r"\s*")
_GAP = re.compile(r"[\s,]*")
_TAIL = re.compile(rf"[\s,;{PADDING}]*")
_QUOTED = re.compile(r""""((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'""", re.DOTALL)
_BARE_KEY = re.compile(r"""[^:,{}\[\]"'/]+""")
_BARE_VALUE = re.compile(r"""[^,{}\[\]"'][^,{}\[\]"]*""")
_NUMBER = re.compile(r"-?(?:\d{1,4000}(\.\d*)?|(\.\d+))([eE][-+]?\d{1,5})?", re.ASCII)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_LETTERS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))
_WORDS = {"true": True, "false": False, "null": None, "NaN": float("nan")}


def _fraction(text: str) -> float | Decimal:
    """A number that is too long for a double keeps its digits."""
    return Decimal(text) if len(text) > 18 else float(text)


def decoder(shape: Any) -> Callable[[str | bytes], Any]:
    """Reads strict JSON. For any other text it raises one of `NOT_STRICT`."""
    return msgspec.json.Decoder(shape, float_hook=_fraction).decode


NOT_STRICT = (ValueError, ArithmeticError, RecursionError)
_strict = decoder(Any)


def parse(text: str, origin: object, finish: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """Objects are dicts, or what `finish` makes of them. Numbers are `int`, `float` or `Decimal`."""
    if not finish:
        try:
            return _strict(text)
        except NOT_STRICT:
            pass
    reader = _Forgiving(text, origin, finish)
    value = reader.value(0)
    if reader.skip(_TAIL):
        raise reader.error("the end of the document (read a file of several documents line by line)")
    return value


class _Forgiving:
    def __init__(self, text: str, origin: object, finish: Callable[[dict[str, Any]], Any] | None) -> None:
        self.text = text
        self.origin = origin
        self.finish = finish
        self.at = 0

    def value(self, depth: int) -> Any:
        if depth > MOST_DEPTH:
            raise KettleError(f"{self.origin} {TOO_DEEP}")
        sign = self.skip(_SPACE)
        if sign == "{":
            return self._object(depth + 1)
        if sign == "[":
            return self._array(depth + 1)
        if quoted := self._take(_QUOTED):
            return _unescaped(quoted[1:-1])
        word = self._take(_BARE_VALUE if depth else _NUMBER).strip()
        if not word:
            raise self.error("a value" if depth else "{ or [")
        if number := _NUMBER.fullmatch(word):
            return _fraction(word) if number.lastindex else int(word)
        return _WORDS.get(word, word)

    def skip(self, pattern: re.Pattern[str]) -> str:
        """Pass over a gap, and give the character behind it."""
        self._take(pattern)
        return self.text[self.at : self.at + 1]

    def error(self, expected: str) -> KettleError:
        line = self.text.count("\n", 0, self.at) + 1
        column = self.at - self.text.rfind("\n", 0, self.at)
        rest = self.text[self.at : self.at + 30]
        found = f"has {json.dumps(rest, ensure_ascii=False)}" if rest else "ends"
        return KettleError(f"{self.origin} is not JSON: line {line}, column {column} {found} in place of {expected}")

    def _object(self, depth: int) -> Any:
        members = {}
        self.at += 1
        while self.skip(_GAP) != "}":
            quoted = self._take(_QUOTED)
            key = _unescaped(quoted[1:-1]) if quoted else self._take(_BARE_KEY).strip()
            if not (quoted or key) or self.skip(_SPACE) != ":":
                raise self.error("a colon" if quoted or key else "a name or }")
            self.at += 1
            members[key] = self.value(depth)
        self.at += 1
        return self.finish(members) if self.finish else members

    def _array(self, depth: int) -> list[Any]:
        items = []
        self.at += 1
        while self.skip(_GAP) != "]":
            items.append(self.value(depth))
        self.at += 1
        return items

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[0]


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_character, text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # joins surrogate pairs


def _character(escape: re.Match[str]) -> str:
    four_digits, two_digits, letter = escape.groups()
    if letter:
        return _LETTERS.get(letter, letter)
    return chr(int(four_digits or two_digits, 16))
