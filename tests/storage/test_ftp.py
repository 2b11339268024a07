from pathlib import Path

import pytest
from pyftpdlib.handlers import TLS_FTPHandler

from pykitchen.storage import locate
from tests.net.conftest import Certificate
from tests.net.test_ftp import folders_that_stay, ftp_server  # noqa: F401
from tests.storage.test_contract import RemoteContract, put
from tests.support.kettle import fields, grid, rows, step
from tests.support.servers import PASSWORD, USER, free_port


def address(server, scheme="ftp", password=PASSWORD):
    return f"{scheme}://{USER}:{password}@127.0.0.1:{server['port']}"


@pytest.fixture
def url(tmp_path):
    with ftp_server() as server:
        (tmp_path / "remote/folder").mkdir()
        yield f"{address(server)}/folder"


class TestFtp(RemoteContract):
    def test_a_file_that_is_replaced_while_it_is_read_is_an_error(self, folder):
        """Here it is none, since the file has been downloaded whole."""
        with put(folder.child("f"), b"the first one").read() as stream:
            put(folder.child("f"), b"the second, longer one")
            assert stream.read() == b"the first one"


def test_steps_write_list_and_read(url):
    output = step("TextFileOutput", file={"name": f"{url}/new/a", "extention": "txt"}, separator=";")
    rows(grid("word", ["é"]), output, batch_sizes=[7])
    files = {"name": f"{url}/new", "filemask": r".*\.txt"}
    assert rows(step("TextFileInput", file=files, separator=";", fields=fields("word"))) == [("é",)]


def test_a_server_that_hung_up_is_called_again():
    port = free_port()
    for content in (b"1", b"2"):
        with ftp_server(port=port) as server:
            assert put(locate(f"{address(server)}/f"), content).read_bytes() == content


def test_a_wrong_password_is_not_taken_for_a_missing_file():
    with ftp_server() as server, pytest.raises(OSError, match="refused the login"):
        locate(f"{address(server, password='wrong')}/f").exists()


def test_ftps(tmp_path, monkeypatch):
    certificate = Certificate(tmp_path, monkeypatch)
    certificate.trust()
    required = {"tls_control_required": True, "tls_data_required": True}
    with ftp_server(TLS_FTPHandler, certfile=certificate.file, ssl_context=None, **required) as server:
        assert put(locate(f"{address(server, 'ftps')}/f"), b"secret").read_bytes() == b"secret"
    assert Path(tmp_path, "remote/f").read_bytes() == b"secret"
