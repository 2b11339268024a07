"""Tells what the state for `-resume` must not hold, and where a resumed run can find it again."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from pykitchen import redaction
from pykitchen.errors import KettleError
from pykitchen.values.fields import Type
from pykitchen.variables import Variables, unresolved

_ENCRYPTED = re.compile(r"\bEncrypted -?[0-9a-f]{8}")
_HINT = r"(?i)passw|pwd=|identified\s|:[^\s]*@|Encrypted "
"""Any text that shows a password by its form has one of these."""
_SETTING = re.compile(r"<(\w+)>([^<]*(?:\$\{|%%)[^<]*)</")
_LOGIN = re.compile(r"\b\w{1,20}://[^/\s:@<]*:[^/\s<]*@[^/\s<]*")


def setting_for(variable: str) -> str:
    """The setting that gives a resumed run the value of a variable that was not stored."""
    return "PYKITCHEN_RESUME_" + re.sub(r"\W", "_", variable).upper()


def is_named_or_encrypted(name: str, value: str) -> bool:
    return redaction.names_a_password(name) or bool(_ENCRYPTED.search(value))


class Passwords:
    """What a run has learnt so far."""

    def __init__(self) -> None:
        self._variables: set[str] = set()
        self._logins: dict[str, None] = {}

    def learn(self, text: str) -> None:
        """From a Kettle file or an address: the variables that stand for passwords, and the logins of URLs."""
        for name, value in _SETTING.findall(text):
            if redaction.names_a_password(name):
                self._variables.update(unresolved(value))
        if "@" in text:
            self._logins |= dict.fromkeys(map(html.unescape, _LOGIN.findall(text)))

    def knowledge(self) -> object:
        """Changes when a text that has passed as harmless may no longer do so."""
        return len(self._variables), redaction.known()[-1:]

    def in_variable(self, name: str, value: str | None) -> bool:
        if value and (redaction.names_a_password(name) or name in self._variables):
            redaction.remember(value)
            return True
        return bool(value and _in_text(value))

    def in_column(self, name: str, type: Type, values: pl.Series) -> bool:
        if type not in (Type.STRING, Type.BINARY) or values.null_count() == len(values):
            return False
        if redaction.names_a_password(name) or name in self._variables:
            return True
        if type == Type.BINARY:
            return any(values.bin.contains(password.encode()).any() for password in redaction.known())
        suspects = values.str.contains(_HINT) | values.str.contains_any(redaction.known() or ["\0"])
        return any(map(_in_text, values.filter(suspects).unique()))

    def restored(self, url: str, variables: Variables) -> str:
        """A URL that was stored as `user:***@host`, with the password that a file or variable has for that login."""
        if not (hidden := _LOGIN.search(url)):
            return url
        logins = _LOGIN.findall(" ".join(_expanded([*self._logins, *variables.copy().values()], variables)))
        fitting = (login for login in logins if redaction.without_passwords(login) == hidden[0])
        return url.replace(hidden[0], next(fitting, hidden[0].replace(":***@", "@")))


def _in_text(text: str) -> bool:
    """`scott/tiger@db` is how Oracle's tools take a login."""
    in_login = "@" in text and any(f"/{password}@" in text for password in redaction.known())
    return in_login or redaction.redacted(text) != text or bool(_ENCRYPTED.search(text))


def _expanded(texts: Iterable[str], variables: Variables) -> Iterable[str]:
    for text in texts:
        with suppress(KettleError):
            yield variables.expand(text)
