"""Carte's configuration file, a `<slave_config>`."""

import socket
from dataclasses import dataclass, field

import psutil

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import KettleError, LoadError
from pykitchen.formats.carte.orders import RepositoryLogin
from pykitchen.model import xml
from pykitchen.model.passwords import decrypt
from pykitchen.server.tls import KeyStore

_WITHOUT_EFFECT = ("masters", "sequences", "autosequence", "jetty_options", "slaveserver/get_properties_from_master")


@dataclass(frozen=True)
class Configuration:
    host: str
    port: int
    user: str = ""
    password: str = field(default="", repr=False)
    key_store: KeyStore | None = None
    repository: RepositoryLogin | None = None
    """The one of `runJob` and `runTrans`."""
    most_log_lines: int = 0
    """In one answer. 0 means all."""
    kept_minutes: int = 1440
    """How long a run that has ended, or was never started, stays on the list."""
    without_effect: tuple[str, ...] = ()
    """The tags that ask for what only Kettle's own clusters or Jetty have."""

    @classmethod
    def of_address(cls, host: str, port: str) -> "Configuration":
        return cls(
            host,
            port_number(port),
            most_log_lines=_number("", "KETTLE_MAX_LOG_SIZE_IN_LINES"),
            kept_minutes=_number("", "KETTLE_CARTE_OBJECT_TIMEOUT_MINUTES") or cls.kept_minutes,
        )

    @classmethod
    def read(cls, name: str) -> "Configuration":
        file = storage.locate(name, system.working_folder())
        if not file.exists():
            file = storage.locate(name)
        root = xml.parse(file.read_bytes(), file)
        if root.tag != "slave_config":
            raise LoadError(f"{file} is no configuration of Carte: its root is <{root.tag}>, not <slave_config>")
        server = root.first("slaveserver")
        interface = _text(server, "network_interface")
        host = _address_of(interface) if interface else _text(server, "hostname")
        if not host:
            raise LoadError(f"{file} names no <hostname> in its <slaveserver>. 0.0.0.0 means every address.")
        return cls(
            host,
            port_number(_text(server, "port") or "80"),
            _text(server, "username"),
            _password(server, "password"),
            _key_store(server.first("sslConfig")),
            _repository(root.first("repository")),
            _number(_text(root, "max_log_lines"), "KETTLE_MAX_LOG_SIZE_IN_LINES"),
            _number(_text(root, "object_timeout_minutes"), "KETTLE_CARTE_OBJECT_TIMEOUT_MINUTES") or cls.kept_minutes,
            tuple(path for path in _WITHOUT_EFFECT if root.first(path).children or root.get(path).strip()),
        )


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise KettleError(f"The port is [{text}]; it must be a number up to 65535")
    return int(text)


def _text(node: xml.Node, tag: str) -> str:
    return system.properties().expand(node.get(tag)).strip()


def _password(node: xml.Node, tag: str) -> str:
    return decrypt(system.properties().expand(node.get(tag)))


def _number(text: str, setting: str) -> int:
    """As in Carte, the setting stands in for a missing tag, and a negative number is as 0."""
    text = text or system.setting(setting, "0").strip()
    if not text.removeprefix("-").isdecimal():
        raise KettleError(f"[{text}] is not a number, which {setting} and its tag in the configuration must be")
    return max(int(text), 0)


def _address_of(interface: str) -> str:
    interfaces = psutil.net_if_addrs()
    for address in interfaces.get(interface, ()):
        if address.family == socket.AF_INET:
            return str(address.address)
    raise KettleError(f"The network interface [{interface}] has no IPv4 address. There are: {', '.join(interfaces)}")


def _key_store(node: xml.Node) -> KeyStore | None:
    if node is xml.ABSENT:
        return None
    if not _text(node, "keyStore"):
        raise LoadError("<sslConfig> names no <keyStore>")
    password = _password(node, "keyStorePassword")
    return KeyStore(_text(node, "keyStore"), password, _password(node, "keyPassword") or password)


def _repository(node: xml.Node) -> RepositoryLogin | None:
    name = _text(node, "name")
    return RepositoryLogin(name, _text(node, "username"), _password(node, "password")) if name else None
