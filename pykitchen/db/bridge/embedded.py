"""Databases that live inside the JVM. Java's shutdown hooks do not run here, so their files are seen to in time."""

import re

_H2_FILE = re.compile(r"jdbc:h2:(?!mem:|tcp:|ssl:|zip:)", re.IGNORECASE)
_HSQLDB_FILE = re.compile(r"jdbc:hsqldb:(?!mem:|res:|hsqls?:|https?:|\.(?:;|$))", re.IGNORECASE)
_EMBEDDED = re.compile(r"jdbc:(?:h2:(?!tcp:|ssl:)|hsqldb:(?!hsqls?:|https?:)|derby:(?!//)|sqlite:)", re.IGNORECASE)


def is_embedded(url: str) -> bool:
    """No other process can use it meanwhile."""
    return bool(_EMBEDDED.match(url))


def properties(url: str) -> dict[str, str]:
    """HSQLDB writes late, and leaves a lock behind, unless it is told to shut down with its last login."""
    return {"shutdown": "true"} if _HSQLDB_FILE.match(url) else {}


def closing(url: str) -> str | None:
    """For a database that is to stay open until the run ends: the SQL to end with, if any. None for others."""
    if _HSQLDB_FILE.match(url) and "shutdown=true" not in url.lower():
        return ""
    return "CHECKPOINT SYNC" if _H2_FILE.match(url) and "db_close_delay" in url.lower() else None


def existing(url: str) -> str:
    """The URL for a login that creates no database."""
    if _H2_FILE.match(url) or _HSQLDB_FILE.match(url):
        return url if "ifexists=" in url.lower() else f"{url};ifexists=true"
    return url if "memory:" in url else re.sub(r"(?i);create=true", "", url)
