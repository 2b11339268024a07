import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.kettle import error, grid, rows, step

TREE = {"in/b.csv": "1\n2\n3", "in/a.csv": "1\r\n", "in/tmp.csv": "", "in/sub/c.csv": "é", "in/A.CSV": ""}


@pytest.fixture(autouse=True)
def tree():
    for name, content in TREE.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())


def once(*steps):
    return rows(*steps, batch_sizes=[7])


@pytest.mark.parametrize(
    ("file", "settings", "expected"),
    [
        ({"filemask": r".*\.csv", "exclude_filemask": "tmp.*"}, {}, "a.csv b.csv"),
        ({"filemask": r"[bc]\.csv", "include_subfolders": True}, {}, "b.csv c.csv"),
        ({}, {"filter": {"filterfiletype": "only_folders"}}, "sub"),
        ({"filemask": "sub|a.csv"}, {}, "a.csv"),
        ({"filemask": "sub|a.csv"}, {"filter": {"filterfiletype": "all_files"}}, "a.csv sub"),
        ({}, {"limit": 2}, "A.CSV a.csv"),
        ({"name": ["in/b.csv", "absent", "in/a.csv"]}, {}, "b.csv a.csv"),
        ({"name": "absent", "file_required": True}, {"doNotFailIfNoFile": True}, ""),
    ],
)
def test_file_names(file, settings, expected):
    assert " ".join(row[1] for row in rows(step("GetFileNames", file={"name": "in", **file}, **settings))) == expected


def test_required_files():
    assert "absent does not exist" in error(step("GetFileNames", file={"name": "absent", "file_required": True}))
    assert "matches [x]" in error(step("GetFileNames", file={"name": "in", "filemask": "x", "file_required": True}))


def test_file_names_from_rows():
    listing = step(
        "GetFileNames", filefield=True, filename_Field="f", wildcard_Field="w", rownum=True, rownum_field="n"
    )
    found = rows(grid("f, w", [["in", "[ab].*"], [None, None], ["in/sub", None]]), listing)
    assert [(row[0], row[3], row[-1]) for row in found] == [
        ("in", "a.csv", 1),
        ("in", "b.csv", 2),
        ("in/sub", "c.csv", 3),
    ]


def test_a_link_to_a_folder_above_is_not_followed():
    Path("in/sub/up").symlink_to("..")
    assert [(row[1], row[-1]) for row in rows(step("GetSubFolders", file={"name": "in"}))] == [("sub", 2), ("up", 5)]


@pytest.mark.parametrize(
    ("kind", "smart", "count"), [("LINEFEED", False, 3), ("LINEFEED", True, 4), ("CRLF", False, 1)]
)
def test_rows_count(kind, smart, count):
    counting = {"rowseparator_format": kind, "smartCount": smart, "files_count": True}
    assert rows(step("GetFilesRowsCount", file={"name": "in"}, rows_count_fieldname="n", **counting)) == [(count, 4)]


def test_exists_and_locked():
    exists = step("FileExists", filenamefield="f", resultfieldname="e", includefiletype=True, filetypefieldname="t")
    found = rows(
        grid("f", ["in", "in/a.csv", "no", None]), exists, step("FileLocked", filenamefield="f", resultfieldname="l")
    )
    assert [row[1:] for row in found] == [(True, "folder", False), (True, "file", False), *[(False, None, False)] * 2]


def transfer(type, pairs, **settings):
    return grid("s, t", pairs), step(type, sourcefilenamefield="s", targetfilenamefield="t", **settings)


def test_process_files():
    assert "is not set to create it" in error(*transfer("ProcessFiles", [["in/a.csv", "new/a"]]))
    pairs = [["in/a.csv", "new/a"], ["in/b.csv", "in/tmp.csv"]]
    once(*transfer("ProcessFiles", pairs, operation_type="move", createparentfolder=True, simulate=True))
    assert not Path("new").exists()
    once(*transfer("ProcessFiles", pairs, operation_type="move", createparentfolder=True))
    assert [Path(name).exists() for name in ("in/a.csv", "new/a", "in/b.csv")] == [False, True, True]
    once(*transfer("ProcessFiles", [["in/b.csv", "in/./b.csv"]], operation_type="move", overwritetargetfile=True))
    assert Path("in/b.csv").read_text() == TREE["in/b.csv"]


def members(name):
    with zipfile.ZipFile(name) as archive:
        return {member: archive.read(member).decode() for member in archive.namelist()}


def test_zip_file():
    once(*transfer("ZipFile", [["in/tmp.csv", "z.zip"]]))
    once(*transfer("ZipFile", [["in/a.csv", "z.zip"], ["in/b.csv", "z.zip"]], operation_type="delete"))
    assert members("z.zip") == {"a.csv": TREE["in/a.csv"], "b.csv": TREE["in/b.csv"]}
    assert not Path("in/a.csv").exists()
    Path("in/a.csv").write_text("new")
    once(*transfer("ZipFile", [["in/a.csv", "z.zip"]], overwritezipentry=True))
    assert members("z.zip") == {"a.csv": "new", "b.csv": TREE["in/b.csv"]}


@pytest.mark.parametrize("added", [["in/a.csv"], ["in/a.csv", "in/a.csv"]], ids=["appended", "written anew"])
def test_zip_file_keeps_the_bytes_of_older_names(added):
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.writestr("NAME", "x")
        archive.writestr("é", "y")
    Path("z.zip").write_bytes(Path("z.zip").read_bytes().replace(b"NAME", "数据".encode("gbk")))
    once(*transfer("ZipFile", [[name, "z.zip"] for name in added], overwritezipentry=True))
    with zipfile.ZipFile("z.zip", metadata_encoding="gbk") as archive:
        assert archive.namelist() == ["数据", "é", "a.csv"]
        assert archive.read("数据") == b"x"


def test_change_encoding_loses_no_character():
    pair = [["in/sub/c.csv", "new.csv"]]
    assert "'é' does not fit" in error(*transfer("ChangeFileEncoding", pair, targetencoding="US-ASCII"))
    assert not Path("new.csv").exists()
    once(*transfer("ChangeFileEncoding", pair, targetencoding="UnicodeLittle"))
    assert Path("new.csv").read_bytes() == b"\xff\xfe\xe9\0"


def test_change_encoding_in_place_loses_nothing():
    pair = [["in/sub/c.csv"] * 2]
    assert "does not fit" in error(*transfer("ChangeFileEncoding", pair, targetencoding="US-ASCII"))
    once(*transfer("ChangeFileEncoding", pair, targetencoding="ISO-8859-1"))
    assert Path("in/sub/c.csv").read_bytes() == b"\xe9"


def execute(**settings):
    results = {"resultfieldname": "out", "errorfieldname": "err", "exitvaluefieldname": "status"}
    return step("ExecProcess", processfield="c", **results, **settings)


def test_arguments_stay_text_and_much_error_output_does_not_hang():
    code = "import sys; sys.stderr.write('e' * 200000); print(sys.argv[1]); print(2); sys.exit(3)"
    arguments = {"argumentField": [{"argumentFieldName": name} for name in ("a1", "a2", "a3")]}
    source = grid("c, a1, a2, a3", [[sys.executable, "-c", code, "$HOME; 'x'"]])
    found = once(source, execute(argumentsInFields=True, argumentFields=arguments, outputlinedelimiter="|"))
    assert found[0][4:] == ("$HOME; 'x'|2", "e" * 200000, 3)


def test_a_program_that_is_not_there():
    assert rows(grid("c", ["./absent x"]), execute())[0][3] == 1
    assert 'Row 1: ./absent ended with the status 1: Cannot run program "./absent"' in error(
        grid("c", ["./absent"]), execute(failwhennotsuccess=True)
    )
