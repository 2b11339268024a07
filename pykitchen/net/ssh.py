"""SSH and SFTP connections. A new host's key is remembered, and a changed one is refused."""

import importlib.util
import io
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pykitchen import system
from pykitchen.errors import KettleError, MissingExtra
from pykitchen.net import calls
from pykitchen.stop import Stop

if TYPE_CHECKING:
    import paramiko

_remembering = threading.Lock()


@dataclass(frozen=True)
class Proxy:
    kind: str
    """`HTTP` or `SOCKS5`."""
    host: str
    port: int
    user: str = ""
    password: str = field(default="", repr=False)

    def connect(self, host: str, port: int, timeout: float) -> socket.socket:
        from python_socks import ProxyError, ProxyType, sync

        proxy = sync.Proxy(ProxyType[self.kind], self.host, self.port, self.user or None, self.password or None, True)
        try:
            return proxy.connect(host, port, timeout)
        except ProxyError as error:
            raise KettleError(f"The proxy {self.host}:{self.port} does not connect to {host}: {error}") from None


@dataclass(frozen=True)
class Login:
    host: str
    port: int = 22
    user: str = ""
    password: str = field(default="", repr=False)
    key: bytes = field(default=b"", repr=False)
    """The content of a private key file. With neither key nor password, those in `~/.ssh` are tried."""
    passphrase: str = field(default="", repr=False)
    compress: bool = False
    proxy: Proxy | None = None
    timeout: float = 0
    """0 means the usual one."""

    def __str__(self) -> str:
        return f"The SSH server {self.host}:{self.port}"


def require(feature: str) -> None:
    if not importlib.util.find_spec("paramiko"):
        raise MissingExtra(feature, "ssh")


def known_hosts() -> Path:
    return Path(system.setting("PYKITCHEN_KNOWN_HOSTS") or system.kettle_folder() / "known_hosts")


def connect(login: Login) -> "paramiko.SSHClient":
    """A client that is logged in. The caller closes it."""
    require("SSH")
    import logging

    import paramiko

    logging.getLogger("paramiko").handlers = [logging.NullHandler()]  # or it prints tracebacks of its own
    seconds, client = login.timeout or calls.timeout(), paramiko.SSHClient()
    key = _private_key(login) if login.key else None
    with ExitStack() as on_failure, calls.explained(str(login), Stop(), paramiko.SSHException):
        on_failure.callback(client.close)
        if known_hosts().exists():
            client.load_system_host_keys(str(known_hosts()))
        client.set_missing_host_key_policy(_Remember())  # type: ignore[arg-type]
        try:
            client.connect(
                login.host,
                login.port,
                login.user or None,
                login.password or None,
                key,
                sock=login.proxy.connect(login.host, login.port, seconds) if login.proxy else None,
                compress=login.compress,
                allow_agent=False,
                look_for_keys=not (login.password or key),
                timeout=seconds,
                banner_timeout=seconds,
                auth_timeout=seconds,
                channel_timeout=seconds,
            )
        except paramiko.BadHostKeyException as error:
            raise KettleError(
                f"{login} shows the key {error.key.fingerprint}, but earlier showed {error.expected_key.fingerprint}. "
                f"If it was really changed, delete the server's line from {known_hosts()}."
            ) from None
        except paramiko.AuthenticationException:
            raise KettleError(f"{login} refused the login of [{login.user}]. Check the password or key.") from None
        on_failure.pop_all()
    return client


def open_sftp(client: "paramiko.SSHClient", timeout: float = 0) -> "paramiko.SFTPClient":
    import paramiko

    transport = client.get_transport()
    assert transport
    channel = transport.open_session()
    channel.settimeout(timeout or calls.timeout())
    channel.invoke_subsystem("sftp")
    return paramiko.SFTPClient(channel)


@contextmanager
def session(login: Login, stop: Stop) -> Iterator["paramiko.SSHClient"]:
    """A client for one block, which ends on `stop`. Errors of the connection come out as `KettleError`."""
    require("SSH")
    import paramiko

    with (
        calls.awaited(lambda: connect(login), stop) as client,
        stop.calling(client.close),
        calls.explained(str(login), stop, paramiko.SSHException, paramiko.SFTPError),
    ):
        yield client


class _Remember:
    def missing_host_key(self, client: "paramiko.SSHClient", hostname: str, key: "paramiko.PKey") -> None:
        try:
            known_hosts().parent.mkdir(parents=True, exist_ok=True)
            with _remembering, known_hosts().open("a") as file:
                file.write(f"\n{hostname} {key.get_name()} {key.get_base64()}\n")
        except OSError as error:
            raise KettleError(
                f"The key of {hostname} cannot be remembered in {known_hosts()}: {error.strerror}. "
                "Set PYKITCHEN_KNOWN_HOSTS to a file that can be written."
            ) from None


def _private_key(login: Login) -> "paramiko.PKey":
    import paramiko

    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
        with suppress(paramiko.SSHException, ValueError):
            return kind.from_private_key(io.StringIO(login.key.decode()), login.passphrase or None)
    raise KettleError("The private key cannot be read. Check its passphrase; it must be RSA, ECDSA or Ed25519.")
