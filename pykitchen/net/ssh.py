"""SSH and SFTP connections. A new host's key is remembered, and a changed one is refused."""

import importlib.util
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pykitchen.core import system
from pykitchen.core.errors import KettleError, MissingExtra
from pykitchen.core.stop import Stop
from pykitchen.net import calls, known_hosts

if TYPE_CHECKING:
    import paramiko

_NEEDS = "needs="
_USUAL_KEYS = ("id_rsa", "id_ecdsa", "id_ed25519", "id_dsa")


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
    strict: bool = False
    """A host has to be known beforehand, here or to OpenSSH."""

    def __str__(self) -> str:
        return f"The SSH server {self.host}:{self.port}"


def require(feature: str) -> None:
    if not importlib.util.find_spec("paramiko"):
        raise MissingExtra(feature, "ssh")


def connect(login: Login) -> "paramiko.SSHClient":
    """A client that is logged in. The caller closes it."""
    require("SSH")
    import logging

    import paramiko

    logging.getLogger("paramiko").handlers = [logging.NullHandler()]  # or it prints tracebacks of its own
    seconds = login.timeout or calls.timeout()
    client = paramiko.SSHClient()
    proof = _Proof(login)
    with ExitStack() as on_failure, calls.explained(str(login), Stop(), paramiko.SSHException):
        on_failure.callback(client.close)
        host = _Host(login)
        client.set_missing_host_key_policy(host)  # type: ignore[arg-type]
        try:
            client.connect(
                login.host,
                login.port,
                sock=login.proxy.connect(login.host, login.port, seconds) if login.proxy else None,
                compress=login.compress,
                timeout=seconds,
                banner_timeout=seconds,
                auth_timeout=seconds,
                channel_timeout=seconds,
                transport_factory=host.transport,  # type: ignore[arg-type]
                auth_strategy=proof,  # type: ignore[arg-type]
            )
        except paramiko.ssh_exception.IncompatiblePeer as error:
            if not host.known:
                raise
            raise KettleError(
                f"{login} offers only older algorithms than it did before: {error}. {known_hosts.how_to_forget()}"
            ) from None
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


class _Host:
    """A server may use the old algorithms that it needed at first contact, until it shows that it has better ones."""

    def __init__(self, login: Login) -> None:
        self._login = login
        self._name = login.host if login.port == 22 else f"[{login.host}]:{login.port}"
        self.known = known_hosts.of(self._name)
        if login.strict and not self.known:
            self.known = known_hosts.of(self._name, Path.home() / ".ssh" / "known_hosts")
            if not self.known:
                raise KettleError(
                    f"{login} is not known, and StrictHostKeyChecking is on. "
                    f"Add its key to {known_hosts.path()}, as with ssh-keyscan."
                )

    def transport(self, sock: socket.socket, **options: Any) -> Any:
        from pykitchen.net import ssh_algorithms

        allowed = self._allowed() if self.known else ssh_algorithms.OLD
        return ssh_algorithms.Transport(sock, allowed, {line.kind for line in self.known}, **options)

    def missing_host_key(self, client: Any, hostname: str, key: "paramiko.PKey") -> None:
        """paramiko is told of no key, so it asks about each."""
        needed = client.get_transport().old_in_use
        shown = known_hosts.Known(key.get_name(), key.get_base64(), _NEEDS + ",".join(needed) if needed else "")
        if not self.known:
            known_hosts.add(self._name, shown)
        elif all(line.key != shown.key for line in self.known):
            raise KettleError(
                f"{self._login} shows the key {key.fingerprint}, which is not the one that it showed earlier. "
                + known_hosts.how_to_forget()
            )
        elif set(needed) < self._allowed():
            with suppress(KettleError):  # the file may be read-only on purpose
                known_hosts.add(self._name, shown)

    def _allowed(self) -> set[str]:
        comment = self.known[-1].comment.strip()
        return set(comment.removeprefix(_NEEDS).split(",")) if comment.startswith(_NEEDS) else set()


class _Proof:
    """Logs in with the key, then with the password. A server may ask for both."""

    def __init__(self, login: Login) -> None:
        from pykitchen.net.ssh_algorithms import private_key

        self._login = login
        self._keys = [private_key(login.key, login.passphrase)] if login.key else []
        if not login.key and not login.password:
            for name in _USUAL_KEYS:
                with suppress(OSError, KettleError):
                    self._keys.append(private_key((Path.home() / ".ssh" / name).read_bytes(), login.passphrase))

    def authenticate(self, transport: Any) -> None:
        import paramiko

        login = self._login
        user = login.user or system.setting("user.name")
        attempts = [partial(transport.log_in_with, user, key) for key in self._keys]
        if login.password:
            attempts.append(partial(transport.auth_password, user, login.password))
        for attempt in attempts:
            with suppress(paramiko.AuthenticationException):
                attempt()
            if transport.is_authenticated():
                return
        raise KettleError(f"{login} refused the login of [{login.user}]. Check the password or key.")
