"""Takes the secrets out of what the history keeps of a run: its parameters, its settings and its log."""

import re
from collections.abc import Mapping
from contextlib import suppress

from pykitchen.core import redaction, system
from pykitchen.core.errors import Unsupported
from pykitchen.model.library import Library
from pykitchen.model.passwords import decrypt
from pykitchen.watchers.history.passwords import Passwords
from pykitchen.watchers.history.runs import Subject

HIDDEN = "***"

_HINTS = ("pass", "pw", "identified", "token", "secret", "key", "auth", "bearer", "encrypted ", "eyj", "senha", "密码")
"""A line that shows a secret by its form has one of these. Looking for them is far quicker than for the forms."""
_BY_FORM = re.compile(r"\b(Encrypted |Bearer |(?<=: )Basic )[\w+/=.~-]{6,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*")
_ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]{1,80})(?:"?: ?"|\]? ?= ?\[?)([^\s&;,"\]]+)""")


class Hiding:
    """It knows more as the run goes on, since a value may turn out to be a secret only when it is used."""

    def __init__(self, library: Library) -> None:
        self._passwords = Passwords(library)
        self._values: set[str] = set()
        for name, value in system.properties().items():
            if redaction.names_a_secret(name):
                self._keep_out(value)

    def knowledge(self) -> object:
        return self._passwords.knowledge()

    def secrets(self) -> set[str]:
        """One of several lines, such as a key, is known by each."""
        lines = (line for value in (*self._values, *redaction.known()) for line in value.splitlines())
        return {line for line in lines if len(line) >= redaction.SHORTEST}

    def is_secret(self, name: str, value: str | None) -> bool:
        if not value or not self._passwords.in_variable(name, value):
            return False
        self._keep_out(value)
        return True

    def values(self, given: Mapping[str, str]) -> dict[str, str]:
        return {name: HIDDEN if self.is_secret(name, value) else value for name, value in given.items()}

    def subject(self, subject: Subject) -> Subject:
        parameters = self.values(subject.parameters)
        arguments = [HIDDEN if self._is_secret_argument(each) else each for each in subject.arguments]
        file = redaction.without_passwords(subject.file)
        return subject._replace(file=file, parameters=parameters, arguments=arguments)

    def text(self, text: str) -> str:
        """It keeps the number of lines."""
        text = redaction.without_values(text, self.secrets())
        return "\n".join(map(_without_forms, text.split("\n"))) if _has_hint(text) else text

    def _is_secret_argument(self, argument: str | None) -> bool:
        """A mistyped option, such as `-password=x`, is an argument too."""
        return self.is_secret("", argument) or bool(argument and _without_forms(argument) != argument)

    def _keep_out(self, value: str) -> None:
        self._values.add(value)
        with suppress(Unsupported):
            self._values.add(decrypt(value))


def _has_hint(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def _without_forms(line: str) -> str:
    if not _has_hint(line):
        return line
    line = _BY_FORM.sub(rf"\1{HIDDEN}", redaction.redacted(line))
    return _ASSIGNMENT.sub(_without_secret_value, line)


def _without_secret_value(assignment: re.Match[str]) -> str:
    if redaction.names_a_secret(assignment[1]):
        return assignment[0].removesuffix(assignment[2]) + HIDDEN
    return assignment[0]
