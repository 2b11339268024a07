"""Keeps passwords out of messages: by where they stand, and by their value once a file has used them."""

import re
from functools import lru_cache

SHORTEST = 6
"""A shorter password is too like the other words of a message to be told from them."""
MOST_KNOWN = 1000

_NAME = re.compile(r"passw|passphrase|pwd|(?:^|[_.]|db)pass$|secret|senha|密码", re.IGNORECASE)
_IN_URL = re.compile(
    r"(://[^/\s:@]*:|jdbc:oracle:\w+:[^/\s:@]+/)[^/\s]*(?=@)|([?;&](?:password|pwd)=)[^;&\s]*", re.IGNORECASE
)
_IN_COMMAND = re.compile(
    r"""(\b(?:identified\s+by|password)\s+)(?:'[^'\n]*'|"[^"\n]*")|((?:password|pwd)=)(?:'[^'\n]*'|[^\s;&'"\]]+)""",
    re.IGNORECASE,
)
_known: dict[str, None] = {}


@lru_cache(4096)
def names_a_password(variable: str) -> bool:
    return bool(_NAME.search(variable))


def remember(password: str) -> None:
    if len(password) >= SHORTEST and password not in _known:
        _known[password] = None
        for old in list(_known)[:-MOST_KNOWN]:
            _known.pop(old, None)


def known() -> list[str]:
    """The passwords that the run has used, the latest last."""
    return list(_known)


def without_passwords(text: str) -> str:
    """Hides those in URLs, which is safe for any text."""
    return _IN_URL.sub(r"\1\2***", text)


def redacted(message: str) -> str:
    """For a message that may quote a server, a statement or a command."""
    for password in sorted(filter(message.__contains__, known()), key=len, reverse=True):
        alone = rf"(?:(?<![\w/\\.])|(?<=-p)){re.escape(password)}(?![\w/\\])"  # not as a part of a word or path
        message = re.sub(alone, "***", message, flags=re.ASCII)
    return _IN_COMMAND.sub(r"\1\2***", without_passwords(message))


def shown_value(variable: str, value: str) -> str:
    """A variable's value for the log, unless it looks like a secret."""
    secret = names_a_password(variable) or re.search("pass|token|key", variable, re.IGNORECASE)
    return "***" if secret or value.startswith("Encrypted ") else redacted(value)
