import os
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from pykitchen.core.errors import Unsupported
from tests.support.entries import fails, giving_rows, lay_out, run_entry, succeeds, tree
from tests.support.servers import PASSWORD, USER


@contextmanager
def ftp_server(base=FTPHandler, port=0, **members):
    """Serves the folder `remote`, and yields the settings that reach it."""
    lay_out("remote/", "local/")
    users = DummyAuthorizer()
    users.add_user(USER, PASSWORD, os.path.abspath("remote"), perm="elradfmw")
    members = {"authorizer": users, "auth_failed_timeout": 0, **members}
    server, ended = FTPServer(("127.0.0.1", port), type("Handler", (base,), members), IOLoop()), threading.Event()

    def serve():
        while not ended.is_set():
            server.serve_forever(0.01, blocking=False, handle_exit=False)
        server.close_all()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield {"servername": "127.0.0.1", "port": server.address[1], "username": USER, "password": PASSWORD}
    finally:
        ended.set()
        thread.join()


@pytest.fixture(autouse=True)
def folders_that_stay(monkeypatch, tmp_path):
    """The server would change the working folder of the whole process."""
    monkeypatch.setenv("PYKITCHEN_INSTALL_DIR", str(tmp_path))


@pytest.fixture
def server():
    with ftp_server() as settings:
        yield settings


@pytest.mark.parametrize("active", [False, True])
def test_get_and_move(server, active):
    lay_out("remote/in/数据.csv", "remote/in/b.txt", "remote/in/folder.csv/")
    moving = {"movefiles": True, "movetodirectory": "/done/today", "createmovefolder": True}
    outcome = succeeds(
        "FTP", **server, ftpdirectory="in", wildcard=".*csv", targetdirectory="local", active=active, **moving
    )
    assert tree("local") == {"数据.csv": "remote/in/数据.csv"}
    assert set(tree("remote")) == {"done/today/数据.csv", "in/b.txt"}
    assert len(outcome.files) == 1


def test_only_new_files(server):
    lay_out("remote/a", "local/a", "local/b")
    succeeds("FTP", **server, targetdirectory="local", only_new=True, remove=True)
    succeeds("FTP_PUT", **server, localDirectory="local", only_new=True, remove=True)
    assert (tree("remote"), tree("local")) == ({"a": "remote/a", "b": "local/b"}, {"a": "local/a"})


def test_binary_content_is_kept(server):
    content = bytes(range(256)) * 9000 + b"\r\n"
    Path("local/a").write_bytes(content)
    succeeds("FTP_PUT", **server, localDirectory="local", binary=True, remove=True)
    succeeds("FTP", **server, targetdirectory="local", binary=True)
    assert Path("local/a").read_bytes() == content


def test_delete(server):
    lay_out("remote/a", "remote/b", "remote/c")
    succeeds("FTP_DELETE", **server)
    assert "Nothing is deleted" in fails(
        "FTP_DELETE", **server, parameters={"D": ""}, ftpdirectory="/${D}", wildcard=".*"
    )
    succeeds("FTP_DELETE", **server, wildcard="a", success_condition="success_is_all_files_downloaded")
    succeeds("FTP_DELETE", after=[giving_rows("name", ["b"])], **server, copyprevious=True)
    assert set(tree("remote")) == {"c"}


def test_wrong_password(server):
    errors = fails("FTP", **server | {"password": "wrong-secret"}, targetdirectory="local")
    assert "refused the login" in errors and "wrong-secret" not in errors


def test_a_dropped_download_leaves_no_file_and_removes_nothing():
    def send_half(handler, file):
        handler.respond("150 Here it comes")
        handler.data_channel.socket.send(b"half")
        handler.close()

    with ftp_server(ftp_RETR=send_half) as server:
        lay_out("remote/a")
        assert "The FTP server" in fails("FTP", **server, targetdirectory="local", remove=True)
    assert (tree("local"), tree("remote")) == ({}, {"a": "remote/a"})


def test_an_unconfirmed_upload_removes_nothing():
    with ftp_server(ftp_STOR=lambda handler, file: (handler.respond("150 Send it"), handler.close())) as server:
        lay_out("local/a")
        assert "The FTP server" in fails("FTP_PUT", **server, localDirectory="local", remove=True)
    assert set(tree("local")) == {"a"}


@pytest.mark.parametrize("kind", ["AUTH_TLS_FTP_CONNECTION", "IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION"])
def test_ftps(certificate, kind):
    implicit = {
        "handle": lambda handler: handler.secure_connection(handler.ssl_context),
        "handle_ssl_established": FTPHandler.handle,
    }
    required = {
        "certfile": certificate.file,
        "ssl_context": None,
        "tls_control_required": True,
        "tls_data_required": True,
    }
    with ftp_server(TLS_FTPHandler, **required, **(implicit if "IMPLICIT" in kind else {})) as server:
        lay_out("local/a")
        succeeds("FTPS_PUT", **server, connection_type=kind, localDirectory="local", remove=True)
        certificate.trust()
        succeeds("FTPS_GET", **server, connection_type=kind, targetdirectory="local", remove=True)
    assert (tree("local"), tree("remote")) == ({"a": "local/a"}, {})


@pytest.mark.parametrize(
    ("choice", "passes", "contents"),
    [
        ("ifFileExistsSkip", True, ["local/a"]),
        ("ifFileExistsCreateUniq", True, ["local/a", "remote/a"]),
        ("ifFileExistsFail", False, ["local/a"]),
    ],
)
def test_a_file_that_exists(server, choice, passes, contents):
    lay_out("remote/a", "local/a")
    assert run_entry("FTP", **server, targetdirectory="local", only_new=True, ifFileExists=choice).ok == passes
    assert sorted(tree("local").values()) == contents


def test_a_download_can_stay_out_of_the_result(server):
    lay_out("remote/a")
    assert not succeeds("FTP", **server, targetdirectory="local", isaddresult=False).files
    assert set(tree("local")) == {"a"}


def test_the_encoding_of_names():
    with ftp_server(encoding="gbk") as server:
        lay_out("remote/数据")
        succeeds("FTP", **server, targetdirectory="local", control_encoding="GBK")
    assert set(tree("local")) == {"数据"}


@pytest.mark.parametrize("type", ["FTP", "FTP_DELETE"])
def test_a_proxy_gets_both_logins(type):
    logins = DummyAuthorizer()
    logins.add_user(f"{USER}@127.0.0.1 gate", f"{PASSWORD} open", ".")
    with ftp_server(authorizer=logins) as server:
        proxy = {"proxy_host": "127.0.0.1", "proxy_port": server["port"], "proxy_username": "gate"}
        other = {"proxy_password": "open", "protocol": "FTP", "wildcard": "none", "targetdirectory": "local"}
        succeeds(type, **server, **proxy, **other)


def test_a_socks_proxy_is_refused(server):
    with pytest.raises(Unsupported, match="SOCKS"):
        run_entry("FTP", **server, socksproxy_host="127.0.0.1")
