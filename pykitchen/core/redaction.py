"""Keeps passwords out of messages: by where they stand, and by their value once a file has used them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pykitchen.core import environment

SHORTEST = 6
"""A shorter password is too like the other words of a message to be told from them."""
MOST_KNOWN = 1000

_NAME = re.compile(r"passw|passphrase|pwd|(?:^|[_.]|db)pass$|secret|senha|密码", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"token|bearer|credential|cookie|authoriz|(?:^|[_.])(?:pw|auth|jwt)$"
    r"|(?:api|access|private|auth|app|account|client|license|signing|encryption|subscription)[_.-]?key",
    re.IGNORECASE,
)
_ABOUT_ONE = re.compile(r"(?:url|uri|file|path|dir|count|type|name|date|time)$", re.IGNORECASE)
_IN_URL = re.compile(
    r"(://[^/\s:@]*:|jdbc:oracle:\w+:[^/\s:@]+/)[^/\s]*(?=@)|([?;&](?:password|pwd)=)[^;&\s]*", re.IGNORECASE
)
_SIGNS_OF_URLS = ("://", "jdbc:oracle:", "password=", "pwd=")
"""Each match of `_IN_URL` holds one of these, which are far quicker to look for."""
_IN_COMMAND = re.compile(
    r"""(\b(?:identified\s+by|password)\s+)(?:'[^'\n]*'|"[^"\n]*")|((?:password|pwd)=)(?:'[^'\n]*'|[^\s;&'"\]]+)""",
    re.IGNORECASE,
)

_SIGNS_OF_COMMANDS = ("dent", "password", "pwd=")
"""Likewise for `_IN_COMMAND`. They have no `i`, which it would also match without a dot."""


class _Secrets:
    def __init__(self) -> None:
        self.passwords: dict[str, None] = {}
        self.headers: dict[str, None] = {}
        self.handed: set[str] = set()


_secrets = environment.owned(_Secrets)


@lru_cache(4096)
def names_a_password(variable: str) -> bool:
    return bool(_NAME.search(variable))


@lru_cache(4096)
def names_a_secret(variable: str) -> bool:
    """A password, a token or a key."""
    return names_a_password(variable) or bool(_OTHER_NAME.search(variable) and not _ABOUT_ONE.search(variable))


def remember(password: str) -> None:
    _add(_secrets().passwords, password)


def remember_header(value: str) -> None:
    """It may be a secret, but is too often none to be hidden in messages."""
    _add(_secrets().headers, value)


def known_headers() -> list[str]:
    return list(_secrets().headers)


def note_handed(*names: str) -> None:
    """Variables or fields that a file hands to a setting for a password, a key or a header."""
    _secrets().handed.update(name.lower() for name in names if name)


def handed() -> set[str]:
    return _secrets().handed.copy()


def _add(latest: dict[str, None], value: str) -> None:
    if len(value) >= SHORTEST and value not in latest:
        latest[value] = None
        for old in list(latest)[:-MOST_KNOWN]:
            latest.pop(old, None)


def known() -> list[str]:
    """The passwords that the run has used, the latest last."""
    return list(_secrets().passwords)


def without_passwords(text: str) -> str:
    """Hides those in URLs, which is safe for any text."""
    folded = text.casefold()
    if not any(sign in folded for sign in _SIGNS_OF_URLS):
        return text
    return _IN_URL.sub(r"\1\2***", text)


def redacted(message: str) -> str:
    """For a message that may quote a server, a statement or a command."""
    return _IN_COMMAND.sub(r"\1\2***", without_passwords(without_values(message, known())))


def all_redacted(messages: Sequence[str]) -> Iterable[str]:
    """One look at all spares most the search in each."""
    together = "\n".join(messages)
    folded = together.casefold()
    has_sign = any(sign in folded for sign in (*_SIGNS_OF_URLS, *_SIGNS_OF_COMMANDS))
    return map(redacted, messages) if has_sign or any(each in together for each in known()) else messages


def without_values(message: str, passwords: Iterable[str]) -> str:
    for password in sorted(filter(message.__contains__, passwords), key=len, reverse=True):
        alone = rf"(?:(?<![\w/\\.])|(?<=-p)){re.escape(password)}(?![\w/\\])"  # not as a part of a word or path
        message = re.sub(alone, "***", message, flags=re.ASCII)
    return message


def shown_value(variable: str, value: str) -> str:
    """A variable's value for the log, unless it looks like a secret."""
    secret = names_a_secret(variable) or re.search("pass|token|key", variable, re.IGNORECASE)
    return "***" if secret or value.startswith("Encrypted ") else redacted(value)
