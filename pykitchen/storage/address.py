"""The server part of a URL."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from pykitchen.core.errors import KettleError

_HOST = r"(?P<host>\[[^\]]*\]|[^:/\\@]*)(?::(?P<port>\d{0,5}))?(?P<path>[/\\].*)?"
_FORMS = (
    re.compile(rf"(?:(?P<user>[^:/]*)(?::(?P<password>[^/]*))?@)?{_HOST}", re.DOTALL),
    re.compile(rf"(?P<user>[^:/]*):(?P<password>.*?)@{_HOST}", re.DOTALL),  # a password with a bare slash
)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def authority(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def url(self) -> str:
        """With the login, spelled so that the log recognises the password."""
        login = quote(self.user, "")
        if self.password:
            login += ":" + quote(self.password, "")
        return f"{self.scheme}://{login}@{self.authority}" if login else str(self)


def split(url: str) -> tuple[Address, str]:
    """The server and the path as written. Passwords are taken as users type them, with `@`, `#` or `/`."""
    scheme, _, rest = url.partition("://")
    found = next(filter(None, (form.fullmatch(rest) for form in _FORMS)), None) if rest else None
    if not found or int(found["port"] or 0) > 65535:
        scheme = url.partition(":")[0]
        shown = url.rpartition("@")[2]
        raise KettleError(f"[{shown}] is not an address of the form {scheme}://user:password@host:port/path")
    port = int(found["port"] or 0) or None
    user = unquote(found["user"] or "")
    password = unquote(found["password"] or "")
    return Address(scheme.lower(), found["host"], port, user, password), found["path"] or "/"


def normal(path: str) -> str:
    """An absolute path without `.`, `..` and empty parts."""
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))


def escaped(path: str) -> str:
    """A path as Kettle's URLs spell it."""
    return path.replace("%", "%25").replace(" ", "%20")
