"""Who may use the server. None is built in: they come from the configuration or from a password file."""

import base64
import hashlib
import hmac
import ipaddress
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pykitchen.core import system
from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.log import Log
from pykitchen.server.configuration import Configuration

STOCK = "cluster"
"""Both the user and the password that Kettle ships with."""
_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class Logins:
    def __init__(self, digests: Mapping[str, str], origin: object) -> None:
        self._digests = dict(digests)
        """By user, as `_digest` makes them."""
        self._origin = origin

    @classmethod
    def find(cls, configuration: Configuration, log: Log) -> "Logins":
        """The first source that exists counts. If none does, a password file is made."""
        if system.setting("loginmodulename"):
            raise Unsupported("Logins through JAAS (loginmodulename) are not supported. Use a kettle.pwd.")
        if configuration.password:
            return cls({configuration.user: _digest(configuration.password)}, "the configuration")
        path = _password_file()
        if not path.exists():
            _make_password_file(path)
            log.minimal(f"There was no password file. The user [{STOCK}] now has a random password, which is in {path}")
        digests = _read(path, log)
        if not digests:
            raise KettleError(f"{path} holds no login. Add a line such as `ann: PASSWORD`.")
        return cls(digests, path)

    def drop_stock(self, log: Log) -> None:
        """For a server that other machines can reach."""
        if self.accepts(STOCK, STOCK):
            del self._digests[STOCK]
            message = f"The stock login {STOCK}/{STOCK} counts only on loopback. Change the password in {self._origin}."
            if not self._digests:
                raise KettleError(message)
            log.minimal(message)

    def accepts(self, user: str, password: str) -> bool:
        return hmac.compare_digest(self._digests.get(user, "").encode(), _digest(password).encode())


def _digest(password: str) -> str:
    """The form of Jetty's `MD5:`. Other passwords are brought into it, so that all are compared alike."""
    is_latin = all(ord(letter) < 256 for letter in password)
    return hashlib.md5(password.encode("iso-8859-1" if is_latin else "utf-8"), usedforsecurity=False).hexdigest()


def _password_file() -> Path:
    if named := system.setting("pentaho.carte.password.file"):
        return system.install_folder() / named
    own = system.kettle_folder() / "kettle.pwd"
    installed = system.install_folder() / "pwd" / "kettle.pwd"
    return installed if installed.exists() and not own.exists() else own


def _make_password_file(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as file:
        file.write(f"# Who may use the server, one a line. USER: PASSWORD\n{STOCK}: {secrets.token_hex(16)}\n")


def _read(path: Path, log: Log) -> dict[str, str]:
    content: bytes | str = path.read_bytes()
    with suppress(UnicodeDecodeError):
        content = path.read_text("utf-8-sig")
    digests = {}
    for user, value in system.read_properties(content, path).items():
        password = value.partition(",")[0].strip()  # roles follow, and mean nothing
        if password.startswith("CRYPT:"):
            log.minimal(f"[{user}] cannot log in: CRYPT: passwords are not read. Write it in {path} as MD5: or plain.")
        elif password.startswith("MD5:"):
            digests[user] = password.removeprefix("MD5:").lower()
        elif password.startswith("OBF:"):
            digests[user] = _digest(_revealed(password.removeprefix("OBF:"), f"The password of [{user}] in {path}"))
        elif password:
            digests[user] = _digest(password)
    return digests


def _revealed(text: str, what: str) -> str:
    """Each byte is four digits of base 36. One past ASCII has a U before it."""
    revealed = bytearray()
    try:
        while text:
            is_wide = text.startswith("U")
            text = text.removeprefix("U")
            high, low = divmod(int(text[:4], 36), 256)
            revealed.append(high if is_wide else (high + low - 254) // 2)
            text = text[4:]
        return revealed.decode()
    except ValueError:
        raise KettleError(f"{what} is not what Jetty writes behind OBF:") from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class LoginRequired:
    """Basic authentication, on every path. `host` is the name that the server was started with."""

    def __init__(self, app: ASGIApp, logins: Logins, host: str) -> None:
        self._app = app
        self._logins = logins
        self._host = host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if not self._admits(Request(scope)):
            answer = PlainTextResponse("A login is needed.\n", 401, {"WWW-Authenticate": 'Basic realm="Kettle"'})
        await answer(scope, receive, send)

    def _admits(self, request: Request) -> bool:
        user, _, password = _presented(request.headers.get("authorization", "")).partition(":")
        if user == password == STOCK and not self._is_from_this_machine(request):
            return False
        return self._logins.accepts(user, password)

    def _is_from_this_machine(self, request: Request) -> bool:
        """Loopback is also reached by a proxy's clients, and by a page whose own host name has been pointed at it."""
        if any(name in request.headers for name in _FORWARDING_HEADERS):
            return False
        with suppress(ValueError):
            host = request.url.hostname or ""
            return host == self._host or is_loopback(host)
        return False


def _presented(header: str) -> str:
    scheme, _, encoded = header.partition(" ")
    try:
        decoded = base64.b64decode(encoded) if scheme.lower() == "basic" else b""
    except ValueError:
        return ""
    try:
        return decoded.decode()
    except UnicodeDecodeError:  # as Java's clients send it
        return decoded.decode("iso-8859-1")
