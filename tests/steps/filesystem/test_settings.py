"""The effect of single settings, with the results that Kettle gives."""

import zipfile
from pathlib import Path

import pytest

from tests.support.entries import lay_out, result_names, tree
from tests.support.kettle import fields, grid, rows, run, step, transformation

ONCE = [1000]
PAIR = grid("source:String, target:String", [("in/a.txt", "new")])
TESTING = {"filenamefield": "source", "resultfieldname": "answer"}
TRANSFER = {"sourcefilenamefield": "source", "targetfilenamefield": "target"}
RECODING = {"filenamefield": "source", "targetfilenamefield": "target", "targetencoding": "UTF-8"}
COUNTING = {"file": {"name": "in/a.txt"}, "rowseparator_format": "LINEFEED", "rows_count_fieldname": "rows"}


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize(
    ("type", "tag", "settings", "added"),
    [
        ("FileExists", "addresultfilenames", TESTING, "a.txt"),
        ("FileLocked", "addresultfilenames", TESTING, "a.txt"),
        ("ProcessFiles", "addresultfilenames", TRANSFER | {"operation_type": "copy"}, "new"),
        ("ZipFile", "addresultfilenames", TRANSFER, "new"),
        ("ChangeFileEncoding", "addsourceresultfilenames", RECODING, "a.txt"),
        ("ChangeFileEncoding", "addtargetresultfilenames", RECODING, "new"),
        ("GetFileNames", "isaddresult", {"filefield": True, "filename_Field": "source"}, "a.txt"),
        ("GetFilesRowsCount", "isaddresult", COUNTING | {"filefield": True, "filename_Field": "source"}, "a.txt"),
    ],
)
def test_a_file_is_added_to_the_result(type, tag, settings, added, wanted):
    lay_out("in/a.txt")
    outcome = run(transformation(PAIR, step(type, **settings, **{tag: wanted})))
    assert result_names(outcome) == ([added] if wanted else [])


def test_the_source_has_its_own_charset():
    lay_out("in/")
    Path("in/a.txt").write_bytes(b"\xe9")
    rows(PAIR, step("ChangeFileEncoding", sourceencoding="ISO-8859-1", **RECODING), batch_sizes=ONCE)
    assert Path("new").read_bytes() == "é".encode()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["a.txt", "b.txt"]),
        ({"exclude_wildcard_Field": "skip"}, ["b.txt"]),
        ({"dynamic_include_subfolders": True}, ["a.txt", "b.txt", "c.txt"]),
    ],
)
def test_rows_say_which_files_to_list(settings, expected):
    lay_out("in/a.txt", "in/b.txt", "in/deep/c.txt")
    places = grid("folder:String, take:String, skip:String", [("in", ".*txt", "a.*")])
    listing = step("GetFileNames", filefield=True, filename_Field="folder", wildcard_Field="take", **settings)
    names = rows(places, listing, step("SelectValues", fields=fields("short_filename")), batch_sizes=ONCE)
    assert names == [(name,) for name in expected]


def test_rows_say_whose_subfolders_to_list():
    lay_out("in/one/", "other/two/")
    listing = step("GetSubFolders", foldername_dynamic=True, foldername_field="folder")
    names = step("SelectValues", fields=fields("folder, short_folderName"))
    assert rows(grid("folder:String", ["in", "other"]), listing, names) == [("in", "one"), ("other", "two")]


def test_rows_are_counted_by_a_custom_separator_beside_the_files():
    lay_out("in/a.txt")
    custom = {"rowseparator_format": "CUSTOM", "row_separator": "t", "files_count": True}
    counting = step("GetFilesRowsCount", files_count_fieldname="files", **COUNTING | custom)
    assert run(transformation(counting, step("RowsToResult"))).rows == [{"rows": 2, "files": 1}]


@pytest.mark.parametrize(
    ("settings", "member"),
    [
        ({"baseFolderField": "folder"}, "a.txt"),
        ({"keepsourcefolder": True}, "{here}/in/deep/a.txt"),
        ({"keepsourcefolder": True, "baseFolderField": "folder"}, "deep/a.txt"),
    ],
)
def test_the_name_of_a_zipped_file(settings, member):
    lay_out("in/deep/a.txt")
    here = Path.cwd().as_posix()
    names = grid("source:String, target:String, folder:String", [(f"{here}/in/deep/a.txt", "new", f"{here}/in")])
    rows(names, step("ZipFile", **TRANSFER, **settings), batch_sizes=ONCE)
    with zipfile.ZipFile("new") as archive:
        assert archive.namelist() == [member.format(here=here)]


def test_a_zipped_file_moves_to_the_folder_of_its_row():
    lay_out("in/a.txt", "in/done/")
    names = grid("source:String, target:String, folder:String", [("in/a.txt", "new", "in/done")])
    rows(names, step("ZipFile", operation_type="move", movetofolderfield="folder", **TRANSFER), batch_sizes=ONCE)
    assert tree("in") == {"done/a.txt": "in/a.txt"}
