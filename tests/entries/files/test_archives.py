import zipfile
from pathlib import Path

import pytest

from tests.support.entries import fails, giving_rows, lay_out, succeeds, tree


def archive(members, path="a.zip"):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def members(path="a.zip"):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name).decode() for name in file.namelist()}


def test_there_and_back():
    lay_out("in/a.csv", "in/sub/数据.csv", "in/b.txt")
    before = tree("in")
    succeeds("ZIP_FILE", sourcedirectory="in", zipfilename="a.zip", include_subfolders=True, afterzip=1)
    assert tree("in") == {}
    succeeds("UNZIP", zipfilename="a.zip", targetdirectory="out", createfolder=True, rootzip=True, afterunzip=1)
    assert tree("out/a") == before
    assert not Path("a.zip").exists()


def test_an_archive_in_its_own_source_is_neither_zipped_nor_deleted():
    lay_out("in/a")
    succeeds(
        "ZIP_FILE", sourcedirectory="in", zipfilename=archive({"old": "x"}, "in/a.zip"), ifzipfileexists=1, afterzip=1
    )
    assert members("in/a.zip") == {"old": "x", "a": "in/a"}


def test_a_failed_append_loses_nothing():
    lay_out("in/a")
    assert "holds a" in fails(
        "ZIP_FILE", sourcedirectory="in", zipfilename=archive({"a": "x"}), ifzipfileexists=1, afterzip=1
    )
    assert (members(), tree("in")) == ({"a": "x"}, {"a": "in/a"})


def test_rows_name_the_files():
    lay_out("in/sub/a", "in/b")
    rows = giving_rows("a, b, c, d", [(name, None, None, "a.zip") for name in ("in/sub/a", "in/b")])
    succeeds("ZIP_FILE", after=[rows], isfromprevious=True, ifzipfileexists=1, stored_source_path_depth="2 : a/b.txt")
    assert set(members()) == {"sub/a", "in/b"}


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped"])
def test_no_member_lands_outside(name):
    source = archive({"fine": "", name: ""})
    assert "outside the target" in fails(
        "UNZIP", zipfilename=source, targetdirectory="out", createfolder=True, afterunzip=1
    )
    assert tree("out") == {}
    assert Path(source).exists() and not Path("escaped").exists()


@pytest.mark.parametrize(
    ("choice", "content"), [("SKIP", "out/a"), ("OVERWRITE_ZIP_BIG", "out/a"), ("OVERWRITE_DIFF_SIZE", "new")]
)
def test_existing_files(choice, content):
    lay_out("out/a")
    succeeds("UNZIP", zipfilename=archive({"a": "new"}), targetdirectory="out", iffileexists=choice)
    assert tree("out") == {"a": content}


def test_a_damaged_member_leaves_no_file():
    source = Path(archive({"a": "content"}))
    source.write_bytes(source.read_bytes().replace(b"content", b"changed"))
    assert "CRC" in fails("UNZIP", zipfilename=source, targetdirectory="out", createfolder=True)
    assert tree("out") == {}


def test_an_append_keeps_names_of_an_unknown_charset():
    lay_out("in/a")
    source = Path(archive({"NAME": "x"}))
    source.write_bytes(source.read_bytes().replace(b"NAME", "数据".encode("gbk")))
    succeeds("ZIP_FILE", sourcedirectory="in", zipfilename=source, ifzipfileexists=1)
    with zipfile.ZipFile(source, metadata_encoding="gbk") as file:
        assert file.namelist() == ["数据", "a"]


def test_names_from_chinese_windows(monkeypatch):
    source = Path(archive({"NAME": "x"}))
    source.write_bytes(source.read_bytes().replace(b"NAME", "数据".encode("gbk")))
    assert "PYKITCHEN_ZIP_ENCODING" in fails("UNZIP", zipfilename=source, targetdirectory="out", createfolder=True)
    monkeypatch.setenv("PYKITCHEN_ZIP_ENCODING", "GBK")
    succeeds("UNZIP", zipfilename=source, targetdirectory="out")
    assert tree("out") == {"数据": "x"}
