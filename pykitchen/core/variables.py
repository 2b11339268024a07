"""Kettle variables: `${NAME}`, `%%NAME%%` and `$[41,42]`."""

import re
from collections.abc import Mapping

from pykitchen.core import redaction
from pykitchen.core.errors import KettleError

MAX_NESTING = 50
MAX_EXPANDED_LENGTH = 256 << 20

_BRACES = re.compile(r"\$\{([^}]*)\}")
_PERCENTS = re.compile(r"%%([^%\n]+)%%")
REFERENCE = re.compile(f"{_BRACES.pattern}|{_PERCENTS.pattern}")
_BYTES = re.compile(r"\$\[(\s*[0-9a-fA-F]{1,4}\s*(?:,\s*[0-9a-fA-F]{1,4}\s*)*)\]")


class Variables(dict[str, str]):
    """The variables of one job, transformation, entry or step."""

    def copy(self) -> "Variables":
        return Variables(self)

    def changes_since(self, before: "Variables") -> dict[str, str | None]:
        """None stands for a variable that was unset."""
        return {name: self.get(name) for name, _ in before.items() ^ self.copy().items()}

    def apply(self, changes: Mapping[str, str | None]) -> None:
        for name, value in changes.items():
            if value is None:
                self.pop(name, None)
            else:
                self[name] = value

    def expand(self, text: str) -> str:
        """Replace the variables in `text`, and those in their values. Unknown ones stay as written.

        `%%NAME%%` goes first, so it can spell part of a name, as in `${DB_%%STAGE%%}`.
        """
        if "%%" in text:
            text = self._substitute(_PERCENTS, text, (), {})
        if "$" not in text:
            return text
        text = self._substitute(_BRACES, text, (), {})
        return _BYTES.sub(lambda found: "".join(chr(int(code, 16)) for code in found[1].split(",")), text)

    def _substitute(self, pattern: re.Pattern[str], text: str, within: tuple[str, ...], known: dict[str, str]) -> str:
        """A text that names a variable whose value is that very text stays as it is. So `A=${A}` is no loop."""
        length = 0
        names_itself = False

        def value(found: re.Match[str]) -> str:
            nonlocal length, names_itself
            name = found[1]
            names_itself = names_itself or self.get(name) == text
            if names_itself or name not in self:
                return found[0]
            if name in within or len(within) >= MAX_NESTING:
                raise KettleError(f"The variable {within[0]} never ends: {' -> '.join((*within, name))}")
            if name not in known:
                known[name] = self._substitute(pattern, self[name], (*within, name), known)
                if redaction.names_a_password(name):
                    redaction.remember(known[name])
            length += len(known[name])
            if length > MAX_EXPANDED_LENGTH:
                raise KettleError(f"The variable {name} makes a text of more than {MAX_EXPANDED_LENGTH} characters")
            return known[name]

        expanded = pattern.sub(value, text)
        return text if names_itself else expanded


def unresolved(text: str) -> list[str]:
    """The names of the variables that are left in an expanded text."""
    return [braces or percents for braces, percents in REFERENCE.findall(text)]


def is_true(text: str | None) -> bool:
    """How Kettle reads text as a Boolean."""
    return (text or "").upper() in ("Y", "YES", "TRUE", "1")
