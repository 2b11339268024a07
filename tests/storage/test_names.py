import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.redaction import without_passwords
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.storage import check, locate, working_for
from tests.storage.test_contract import names, put


@pytest.mark.parametrize("password", ["plain", "p@ss", "p/ss", "p#s?s", "p:ss", "密 码"])
def test_passwords_are_taken_as_typed_and_never_shown(password):
    file = locate(f"sftp://me:{password}@host.invalid:2222/in box/a@b")
    assert (file.address.password, str(file)) == (password, "sftp://host.invalid:2222/in box/a@b")
    assert locate(file.url) == file
    assert without_passwords(file.url) == "sftp://me:***@host.invalid:2222/in%20box/a@b"


def test_bad_addresses_are_refused():
    with pytest.raises(Unsupported, match="smb: addresses"):
        check("zip:smb://host.invalid/a.zip!/b")
    with pytest.raises(KettleError, match=r"^\[host:port/a\] is not an address"):
        locate("sftp://me:secret@host:port/a")


@pytest.fixture
def path_map(monkeypatch, tmp_path):
    entries = r"D:\etl=/srv/etl; d:/ETL/big/ = /mnt/big;E:=/e;\\NAS\share=/mnt/share;/old=/new;pvfs://Lake=s3://s3"
    monkeypatch.setenv("PYKITCHEN_PATH_MAP", rf"{entries};C:\={tmp_path}")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (r"D:\etl\in\A.txt", "/srv/etl/in/A.txt"),
        ("d:/ETL", "/srv/etl"),
        (r"D:\\etl/x\..\Big\a", "/mnt/big/a"),
        ("file:///D:/etl/a%20b", "/srv/etl/a b"),
        (r"file://D:\etl\a", "/srv/etl/a"),
        (r"e:\a", "/e/a"),
        (r"\\nas\SHARE\a", "/mnt/share/a"),
        ("//nas/share/a", "/mnt/share/a"),
        ("file://///nas/share/a", "/mnt/share/a"),
        ("//other/share/a", "/other/share/a"),
        ("/old/a", "/new/a"),
        ("/older/a", "/older/a"),
        (r"zip:D:\etl\a.zip!\b", "zip:/srv/etl/a.zip!/b"),
        ("pvfs://Lake/bucket/key", "s3://bucket/key"),
    ],
)
def test_the_path_map(path_map, name, expected):
    assert str(locate(name)) == expected


@pytest.mark.parametrize("name", [r"D:\etl2\a", r"D:\etl\..\a", "D:etl", "file:///Z:/a", r"\\nas\other\a"])
def test_an_unmapped_windows_path_is_refused_with_the_remedy(path_map, name):
    with pytest.raises(KettleError, match=r"PYKITCHEN_PATH_MAP=(\w:|//nas/other)=/srv/etl"):
        locate(name)


def test_below_a_mapped_folder_case_does_not_matter(path_map, tmp_path):
    (tmp_path / "In").mkdir()
    (tmp_path / "In/Data.csv").touch()
    assert locate(r"C:\in\DATA.CSV").path == tmp_path / "In/Data.csv"
    assert locate(r"C:\IN\New.csv").path == tmp_path / "In/New.csv"
    (tmp_path / "In/data.csv").touch()
    with pytest.raises(KettleError, match="could mean any of"):
        locate(r"C:\in\DATA.CSV")


def test_the_map_may_be_a_variable_and_a_lost_backslash_is_explained():
    with working_for(Stop(), Variables(PYKITCHEN_PATH_MAP="D:=/d")):
        assert str(locate(r"D:\a")) == "/d/a"
    with working_for(Stop(), Variables(PYKITCHEN_PATH_MAP="D:etl=/d")), pytest.raises(KettleError, match="backslash"):
        locate(r"D:\etl")


@pytest.mark.parametrize("scheme", ["zip", "tgz"])
def test_archives_are_folders(scheme):
    members = {"in/a b.txt": b"1", "../up.txt": b"2"}
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as zipped, tarfile.open("a.tgz", "w:gz") as tar:
        for name, content in members.items():
            zipped.writestr(name, content)
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    root = locate(f"{scheme}:{locate(f'a.{scheme}').url}")
    assert names(root) == ["in", "up.txt"] and root.child("in").is_folder() and not root.child("other").exists()
    assert [locate(root.child(name).url).read_bytes() for name in members] == [b"1", b"2"]
    with pytest.raises(OSError, match="can only be read"):
        root.child("up.txt").delete()
    Path(f"a.{scheme}").write_text("something else")
    with pytest.raises(OSError, match="damaged or of another kind"):
        root.children()


def test_gzip_is_read_written_and_appended_to():
    put(put(locate("gz:a.txt.gz!/a.txt"), b"one"), b"two", append=True)
    assert gzip.decompress(Path("a.txt.gz").read_bytes()) == b"onetwo"
    assert [(file.name, file.read_bytes()) for file in locate("gz:a.txt.gz").children()] == [("a.txt", b"onetwo")]
    Path("a.txt.gz").write_bytes(Path("a.txt.gz").read_bytes()[:-5])
    with pytest.raises(OSError, match="damaged"):
        locate("gz:a.txt.gz!/a.txt").read_bytes()
