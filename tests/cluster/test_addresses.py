import socket
import sys

import pytest

from pykitchen.cli.launch import launch
from pykitchen.cli.options import PAN
from pykitchen.cluster import connect
from pykitchen.cluster.address import require_tls
from pykitchen.core.errors import KettleError, MissingExtra
from tests.support.kettle import grid, transformation


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """No socket can be made and no name looked up."""
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("a name was looked up"))
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket was made"))


@pytest.mark.parametrize("host", ["tcp://scheduler.invalid", "scheduler.invalid", "tcp://127.0.0.1.invalid"])
def test_another_machine_needs_tls(host):
    with pytest.raises(KettleError, match=r"unencrypted.*-notls"):
        connect(f"{host}:8786")


def test_the_command_line_refuses_before_anything_runs(capsys):
    assert launch(PAN, [f"-file={transformation(grid('a', 'x'))}", "-cluster=tcp://scheduler.invalid:8786"]) == 1
    printed = capsys.readouterr().out
    assert "unencrypted" in printed and "Dispatching" not in printed


@pytest.mark.parametrize("address", ["", "4", "http://localhost:1", "tcp://a.invalid@127.0.0.1:1", "tcp://localhost"])
def test_malformed(address):
    with pytest.raises(KettleError, match="none of tls://HOST:PORT"):
        connect(address)


def test_what_the_rule_lets_pass():
    for text in ("tcp://127.0.0.1:1", "localhost:1", "tcp://[::1]:1", "tls://scheduler.invalid:1"):
        assert require_tls(text, "scheduler", wanted=True) is None
    assert require_tls("tcp://scheduler.invalid:1", "scheduler", wanted=False) is None


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtra, match=r"\.\[cluster\]"):
        connect("local")
