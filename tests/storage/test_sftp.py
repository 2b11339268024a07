from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.storage import locate, working_for
from tests.net.test_ssh import USER_KEY, ssh_server
from tests.storage.test_contract import RemoteContract, put
from tests.support.servers import PASSWORD, USER, free_port


@pytest.fixture
def url():
    with ssh_server(port := free_port()):
        Path("remote/folder").mkdir()
        yield f"sftp://{USER}:{PASSWORD}@127.0.0.1:{port}/folder"


class TestSftp(RemoteContract):
    pass


def test_a_key_comes_from_kettles_variables(url):
    Path("key").write_bytes(USER_KEY.export_private_key("pkcs1-pem"))
    with working_for(Stop(), Variables({"vfs.sftp.identity.127.0.0.1": "key"})):
        assert locate(url.replace(f":{PASSWORD}", "")).is_folder()
    with pytest.raises(KettleError, match="refused the login"):
        locate(url.replace(PASSWORD, "wrong")).exists()


@pytest.mark.parametrize("name", ["full", "drop"])
def test_a_failed_upload_is_an_error_and_the_next_one_works(url, name):
    with pytest.raises(OSError):
        put(locate(f"{url}/{name}"), bytes(100_000))
    assert put(locate(f"{url}/next"), b"1").read_bytes() == b"1"


def test_replacing_keeps_permissions(url):
    Path("remote/folder/f").touch(0o600)
    put(locate("new"), b"1").copy_to(locate(f"{url}/f"))
    assert (Path("remote/folder/f").read_bytes(), Path("remote/folder/f").stat().st_mode & 0o777) == (b"1", 0o600)


def test_strict_checking_trusts_no_first_contact(url, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    strict = Variables({"vfs.sftp.StrictHostKeyChecking": "yes"})
    with working_for(Stop(), strict), pytest.raises(KettleError, match="is not known"):
        locate(url).exists()
    assert locate(url).exists()
    with working_for(Stop(), strict):
        assert locate(url).exists()
