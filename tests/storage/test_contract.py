"""What every storage that can be written must do. A subclass gives the fixture `url`, of an empty folder."""

import io
import zipfile

import pytest

from pykitchen.core.errors import Stopped
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.storage import locate, remote, working_for
from tests.support.servers import PASSWORD


def put(file, content, append=False):
    with file.write(append) as stream:
        stream.write(content)
    return file


def names(folder):
    return [child.name for child in folder.children()]


class Contract:
    @pytest.fixture
    def folder(self, url):
        return locate(url)

    @pytest.mark.parametrize("odd", ["订单 1.txt", "a%20b+c#LATEST?x=1&y;z@.txt"])
    def test_write_append_and_read(self, folder, odd):
        file = folder.child(odd)
        assert file.status() is None
        put(file, b"older and longer")
        put(file, b"one")
        put(file, b"two", append=True)
        assert locate(file.url).read_bytes() == b"onetwo"
        assert file.status()[:2] == (False, 6) and file.status().modified > 1.6e12
        assert folder.children() == [file] and file.parent == folder
        assert put(folder.child("new"), b"", append=True).read_bytes() == b""

    def test_reading_can_seek(self, folder, monkeypatch):
        monkeypatch.setattr(remote, "RANGE_BYTES", 40_000)
        content = bytes(range(256)) * 400
        with put(folder.child("f"), content).read() as stream:
            assert stream.read() == content
            stream.seek(-3, io.SEEK_END)
            assert stream.read(10) == content[-3:]

    def test_folders(self, folder):
        inner = folder.child("a/b")
        inner.make_folder()
        inner.make_folder()
        file = put(inner.child("f"), b"1")
        assert names(folder) == ["a"] and inner.is_folder() and not file.child("below").exists()
        with pytest.raises(OSError):
            inner.delete()
        folder.child("a").move_to(folder.child("moved"))
        assert names(folder) == ["moved"]
        folder.child("moved/b/f").delete()
        folder.child("moved/b").delete()
        assert not folder.child("moved/b").exists()

    def test_a_file_appears_only_when_whole(self, folder):
        file = put(folder.child("f"), b"older")
        with pytest.raises(ZeroDivisionError), file.replace() as stream:
            stream.write(b"half")
            raise ZeroDivisionError
        with file.replace() as stream, io.TextIOWrapper(stream) as text:
            text.write("newer")
            text.flush()
            assert file.read_bytes() == b"older"
        assert (names(folder), file.read_bytes()) == (["f"], b"newer")

    def test_moves_replace_and_cross_storages(self, folder):
        put(folder.child("b"), b"older")
        put(locate("here"), b"newer").move_to(folder.child("a"))
        folder.child("a").move_to(folder.child("b"))
        assert names(folder) == ["b"] and not locate("here").exists()
        folder.child("b").move_to(locate("back"))
        assert (names(folder), locate("back").read_bytes()) == ([], b"newer")

    def test_errors_name_the_file_without_the_password(self, folder):
        with pytest.raises(FileNotFoundError) as raised:
            folder.child("missing").read_bytes()
        assert raised.value.filename.endswith("missing") and PASSWORD not in f"{raised.value}{folder}{folder!r}"

    def test_archives_on_it(self, folder):
        with folder.child("a.zip").write() as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("in/b.txt", "zipped")
        assert locate(f"zip:{folder.url}/a.zip!/in/b.txt").read_bytes() == b"zipped"


class RemoteContract(Contract):
    def test_a_stop_ends_a_transfer_and_leaves_nothing(self, folder):
        stop = Stop()
        with pytest.raises(Stopped), working_for(stop, Variables()), folder.child("f").write() as stream:
            stream.write(b"1")
            stop.set()
        assert names(folder) == []

    def test_a_file_that_is_replaced_while_it_is_read_is_an_error(self, folder, monkeypatch):
        monkeypatch.setattr(remote, "RANGE_BYTES", 4)
        with put(folder.child("f"), b"the first one").read() as stream:
            stream.read(4)
            put(folder.child("f"), b"the second, longer one")
            with pytest.raises(OSError, match="changed while it was being read"):
                stream.read()


class TestLocal(Contract):
    @pytest.fixture
    def url(self, tmp_path):
        (tmp_path / "folder").mkdir()
        return str(tmp_path / "folder")

    def test_replacing_keeps_permissions_and_links(self, folder):
        real = put(folder.child("real"), b"older")
        real.path.chmod(0o600)
        folder.child("link").path.symlink_to("real")
        with folder.child("link").replace() as stream:
            stream.write(b"newer")
        assert (real.read_bytes(), real.path.stat().st_mode & 0o777) == (b"newer", 0o600)
