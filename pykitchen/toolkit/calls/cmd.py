"""Command lines for Windows' cmd, in which a value stays text."""

import re
from collections.abc import Callable, Iterable

from pykitchen.api import KettleError

VARIABLES = {"PYKITCHEN_PERCENT": "%"}
"""For cmd's environment. It has no escape for a percent sign, but does not read again what a variable gave."""

_CMD_VARIABLE = re.compile(r"((?<!%)%[A-Za-z_][\w()]*(?::[^%]*)?%(?!%))")
"""Such as `%TEMP%` and `%DATE:~0,4%`. With doubled signs it is Kettle's."""
_ONE_WORD = re.compile(r'(?:[^\s"&|<>^(),;=]|"[^"]*")+')
"""All that cmd would split at or act on stands inside quotes."""


def text(value: str) -> str:
    return value.replace("%", "%PYKITCHEN_PERCENT%")


def written(argument: str, expand: Callable[[str], str]) -> str:
    """An argument from the job's file. Only a `%NAME%` that stands there is left for cmd to replace."""
    parts = _CMD_VARIABLE.split(argument)
    parts[::2] = [text(expand(part)) for part in parts[::2]]
    return "".join(parts)


def line(script: str, arguments: Iterable[str]) -> str:
    """For arguments from `text` or `written`."""
    words = [f'"{text(script)}"', *map(_word, arguments)]
    return f'cmd.exe /D /V:OFF /S /C "{" ".join(words)}"'


def _word(argument: str) -> str:
    if re.search(r"[\r\n]", argument):
        raise KettleError("An argument holds a line break, which cmd cannot hand to a script")
    if _ONE_WORD.fullmatch(argument):
        return argument
    doubled = argument.replace('"', '""')
    return f'"{doubled}"'
