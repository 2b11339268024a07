"""Reads the JSONPath dialect of Jayway's library, which Kettle uses."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.formats.json import reading
from pykitchen.formats.json.filters import MISSING, OPERATORS, Operand, Test
from pykitchen.formats.json.path import All, Containers, Filter, Indexes, Keys, Move, Only, Path, Slice, matches
from pykitchen.values import java_regex

_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NAME = r"[^.\[( ]+"
_NAME_IN_FILTER = r"[^.\[() =!<>~&|]+"
_OPERATOR = r"===|!==|==|!=|<=|>=|=~|<|>|[a-zA-Z]+"
_LENGTH = r"\.(?:length|size)\(\)"


def parse(text: str, null_if_missing: bool) -> Path:
    """null_if_missing: an object that lacks the last name gives null, not nothing."""
    text = text.strip()
    reader = _Reader(text if text[:1] in ("$", "@") else f"$.{text}", null_if_missing)
    reader.need("[$@]")
    path = reader.path(_NAME, null_if_missing)
    if reader.take(r"\(.*\)$"):
        return (Only(lambda value, root: False),)  # with Kettle's options, a function never has a result
    reader.need("$")
    return path


class _Reader:
    def __init__(self, text: str, null_if_missing: bool) -> None:
        self.text = text
        self.null_if_missing = null_if_missing
        self.at = 0

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.text, self.at):
            self.at = match.end()
        return match

    def need(self, pattern: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise self._error()

    def path(self, name: str, null_if_missing: bool) -> Path:
        moves: list[Move] = []
        while not (name is _NAME_IN_FILTER and re.match(_LENGTH, self.text[self.at :])):
            dots = self.take(r"\.{1,3}|(?=\[)")
            if not dots:
                break
            if len(dots[0]) > 1:
                moves.append(Containers())
            moves.append(self._move(name))
        if moves and isinstance(last := moves[-1], Keys):
            moves[-1] = replace(last, is_last=True, null_if_missing=null_if_missing)
        return _with_scans(moves)

    def _move(self, name: str) -> Move:
        if self.take(r"\*|\[\s*\*\s*\]"):
            return All()
        if names := self.take(rf"\[\s*((?:{_TEXT})(?:\s*,\s*(?:{_TEXT}))*)\s*\]"):
            return Keys(tuple(reading.parse(f"[{names[1]}]", "The path")))
        if numbers := self.take(r"\[(\s*-?\d+\s*(?:,\s*-?\d+\s*)*)\]"):
            return Indexes(tuple(map(int, numbers[1].split(","))))
        if ends := self.take(r"\[\s*(-?\d+)?\s*:\s*(-?\d+)?\s*(?::\s*-?\d*\s*)?\]"):
            return Slice(*(int(end) if end else None for end in ends.groups()))
        if self.take(r"\[\s*\?\s*(?=\()"):
            test = self._test()
            self.need(r"\s*\]")
            return Filter(test)
        return Keys((self.need(name)[0],))

    def _either(self) -> Test:
        return self._joined(r"\s*\|\|", self._both, any)

    def _both(self) -> Test:
        return self._joined(r"\s*&&", self._test, all)

    def _joined(self, sign: str, part: Callable[[], Test], rule: Callable[[Any], bool]) -> Test:
        tests = [part()]
        while self.take(sign):
            tests.append(part())
        if len(tests) == 1:
            return tests[0]
        return lambda item, root: rule(test(item, root) for test in tests)

    def _test(self) -> Test:
        if self.take(r"\s*!"):
            inner = self._test()
            return lambda item, root: not inner(item, root)
        if self.take(r"\s*\("):
            inner = self._either()
            self.need(r"\s*\)")
            return inner
        start = self.at
        left = self._operand(self.null_if_missing)
        if sign := self.take(rf"\s*({_OPERATOR})"):
            if not (holds := OPERATORS.get(sign[1].lower())):
                raise self._error()
            right = self._operand(self.null_if_missing)
            return lambda item, root: holds(left(item, root), right(item, root))
        self.at = start
        present = self._operand(False)
        return lambda item, root: present(item, root) is not MISSING

    def _operand(self, null_if_missing: bool) -> Operand:
        if start := self.take(r"\s*([@$])"):
            path = self.path(_NAME_IN_FILTER, null_if_missing)
            return _found(path, start[1] == "$", bool(self.take(_LENGTH)))
        value: Any
        if pattern := self.take(r"\s*/((?:[^/\\]|\\.)*)/([imsxuU]*)"):
            value = java_regex.compiled(f"(?{pattern[2]}){pattern[1]}" if pattern[2] else pattern[1])
        else:
            literal = self.need(rf"""\s*({_TEXT}|\[(?:{_TEXT}|[^\]'"])*\]|-?[\d.]+(?:[eE]-?\d+)?|true|false|null)""")
            value = reading.parse(literal[1], "The path")
        return lambda item, root: value

    def _error(self) -> KettleError:
        hint = "A name with blanks or dots is written as in $['a name']"
        return KettleError(f"The path [{self.text}] cannot be read from character {self.at + 1} on. {hint}")


def _found(path: Path, from_root: bool, length: bool) -> Operand:
    single = all(isinstance(move, Keys) or (isinstance(move, Indexes) and len(move.numbers) == 1) for move in path)

    def operand(item: Any, root: Any) -> Any:
        found = matches(path, root if from_root else item, root)
        value: Any = next(iter(found), MISSING) if single else found
        if not length:
            return value
        return len(value) if type(value) in (list, dict) else None

    return operand


def _with_scans(moves: list[Move]) -> Path:
    """Behind `..`, Jayway makes some moves in a way of its own."""
    path: list[Move] = []
    for position, move in enumerate(moves):
        if path and isinstance(path[-1], Containers):
            is_last = position == len(moves) - 1
            if isinstance(move, Filter):
                path.append(Only(move.accepts))
            elif isinstance(move, Keys) and is_last and len(move.names) > 1 and not move.null_if_missing:
                path.append(_having(move.names))
            if not is_last and not isinstance(move, Keys):
                move = _Scanned(move if isinstance(move, All | Filter) else None)
        path.append(move)
    return tuple(path)


def _having(names: tuple[str, ...]) -> Only:
    return Only(lambda value, root: type(value) is dict and all(name in value for name in names))


class _Scanned(Move):
    """Takes every item of an array, whatever the move says; only on objects is it made."""

    def __init__(self, move: Move | None) -> None:
        self.move = move

    def find(self, value: Any, root: Any) -> Any:
        if type(value) is list:
            return value
        return self.move.find(value, root) if self.move else ()
