"""Tells what the state for `-resume` must not hold, and where a resumed run can find it again."""

import html
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import polars as pl

from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables, unresolved
from pykitchen.model.library import Library
from pykitchen.values.fields import Type
from pykitchen.watchers.history.handovers import Handovers

_ENCRYPTED = re.compile(r"\bEncrypted -?[0-9a-f]{8}")
_TOKEN = (
    r"\bBearer \S{6}|\bBasic [A-Za-z0-9+/]{11,}=|\beyJ[\w-]{8,}\.[\w-]{8,}\.|PRIVATE KEY-----"
    r'|(?i:(?:token|api[_-]?key|access[_-]?key|secret|signature|[?&]sig|[?&]key)(?:=|": ?")[^\s&"]{6})'
)
_LONG_WORD = re.compile(r"(?=.*[A-Za-z])[\w+=-]{16,}")
_SHORTEST_IN_HEADER = 8
_HINT = rf"{_TOKEN}|(?i:passw|pwd=|identified\s|:[^\s]*@|Encrypted )"
"""Any text that shows a password by its form has one of these."""
_SETTING = re.compile(r"<(\w+)>([^<]*(?:\$\{|%%)[^<]*)</")
_LOGIN = re.compile(r"\b\w{1,20}://[^/\s:@<]*:[^/\s<]*@[^/\s<]*")


def setting_for(variable: str) -> str:
    """The setting that gives a resumed run the value of a variable that was not stored."""
    return "PYKITCHEN_RESUME_" + re.sub(r"\W", "_", variable).upper()


def is_named_or_encrypted(name: str, value: str, named: Callable[[str], bool]) -> bool:
    return named(name) or bool(_ENCRYPTED.search(value))


class Passwords:
    """What a run has learnt so far."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._handovers = Handovers(system.properties())
        self._secret_names: set[str] = set()
        self._secret_names_for: object = None
        self._logins: dict[str, None] = {}

    def learn(self, text: str) -> None:
        """From a Kettle file or an address: the variables that stand for passwords, and the logins of URLs."""
        for name, value in _SETTING.findall(text):
            if redaction.names_a_password(name):
                redaction.note_handed(*unresolved(value))
        if "@" in text:
            self._logins |= dict.fromkeys(map(html.unescape, _LOGIN.findall(text)))

    def knowledge(self) -> object:
        """Changes when a text that has passed as harmless may no longer do so."""
        return len(self._handed()), redaction.known()[-1:], redaction.known_headers()[-1:]

    def in_variable(self, name: str, value: str | None) -> bool:
        if not value:
            return False
        if redaction.names_a_secret(name):
            redaction.remember(value)
            return True
        if name.lower() in self._handed() or (name.lower().endswith("key") and _LONG_WORD.fullmatch(value)):
            redaction.remember_header(value)  # for its copies under other names
            return True
        return _in_text(value) or _in_header(value)

    def in_column(self, name: str, type: Type, values: pl.Series) -> bool:
        if type not in (Type.STRING, Type.BINARY) or values.null_count() == len(values):
            return False
        if redaction.names_a_secret(name) or name.lower() in self._handed():
            return True
        if type == Type.BINARY:
            return any(values.bin.contains(password.encode()).any() for password in redaction.known())
        headers = redaction.known_headers()
        if values.is_in([*headers, *(header.rpartition(" ")[2] for header in headers)]).any():
            return True
        suspects = values.str.contains(_HINT) | values.str.contains_any(redaction.known() or ["\0"])
        return any(map(_in_text, values.filter(suspects).unique()))

    def _handed(self) -> set[str]:
        """The variables and fields whose values reach a setting for a secret, in any file that is loaded."""
        names = redaction.handed()
        files = self._library.loaded
        if names and self._secret_names_for != (len(names), len(files)):
            self._secret_names_for = len(names), len(files)
            self._handovers.learn(files)
            self._secret_names = self._handovers.behind(names)
        return self._secret_names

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
    return in_login or redaction.redacted(text) != text or bool(_ENCRYPTED.search(text) or re.search(_TOKEN, text))


def _in_header(value: str) -> bool:
    """Also as a part of one, as where a script has put `Bearer` before it."""
    return len(value) >= _SHORTEST_IN_HEADER and any(value in header for header in redaction.known_headers())


def _expanded(texts: Iterable[str], variables: Variables) -> Iterable[str]:
    for text in texts:
        with suppress(KettleError):
            yield variables.expand(text)
