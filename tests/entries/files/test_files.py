import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables
from pykitchen.net.line_ends import with_line_ends
from pykitchen.toolkit.files.deleting import doomed
from tests.support.entries import fails, giving_rows, lay_out, lines, run_entry, succeeds, tree
from tests.support.kettle import entry


@pytest.fixture(autouse=True)
def files():
    lay_out("in/a.csv", "in/数据.txt", "in/sub/c.csv", "in/empty/")


def pair(source="in", destination="out", wildcard=""):
    return lines(source_filefolder=source, destination_filefolder=destination, wildcard=wildcard)


def metric(**settings):
    return {"fields": lines(source_filefolder="in", include_subFolders="Y"), **settings}


@pytest.mark.parametrize(
    ("type", "settings", "ok"),
    [
        ("FILE_EXISTS", {"filename": "in/sub"}, True),
        ("FILE_EXISTS", {"filename": "in/.*"}, False),
        ("FILES_EXIST", {"fields": {"field": [{"name": "in/a.csv"}, {"name": "none"}]}}, False),
        ("FOLDER_IS_EMPTY", {"foldername": "in/empty"}, True),
        ("FOLDER_IS_EMPTY", {"foldername": "in", "specify_wildcard": True, "wildcard": "c.*"}, True),
        ("FOLDER_IS_EMPTY", {"foldername": "in"}, False),
        ("CREATE_FILE", {"filename": "in/a.csv", "fail_if_file_exists": True}, False),
        ("CREATE_FOLDER", {"foldername": "in", "fail_of_folder_exists": True}, False),
        ("DELETE_FILE", {"filename": "in"}, True),
        ("DELETE_FILE", {"filename": "none", "fail_if_file_not_exists": True}, False),
        ("FILE_COMPARE", {"filename1": "in/a.csv", "filename2": "in/a.csv"}, True),
        ("FILE_COMPARE", {"filename1": "in/a.csv", "filename2": "in/sub/c.csv"}, False),
        ("CHECK_FILES_LOCKED", {"fields": lines(name="in")}, True),
        ("WAIT_FOR_FILE", {"filename": "in/a.csv"}, True),
        ("EVAL_FILES_METRICS", metric(evaluation_type="count", comparevalue=3), True),
        ("EVAL_FILES_METRICS", metric(comparevalue=33), True),
        ("EVAL_FILES_METRICS", metric(comparevalue=1, scale="kbytes", successnumbercondition="greater"), False),
        ("MOVE_FILES", {"fields": pair("in", "in/empty"), "simulate": True}, True),
        ("WRITE_TO_FILE", {"filename": "in/a.csv", "content": "数", "encoding": "ISO-8859-1"}, False),
        ("CONNECTED_TO_REPOSITORY", {}, False),
    ],
)
def test_entries_that_change_nothing(type, settings, ok):
    before = tree("in")
    assert run_entry(type, **settings).ok == ok
    assert tree("in") == before


@pytest.mark.parametrize("written", ["${UNSET}/x", "${BLANK}", "${BLANK}/", "${BLANK}/x", "/", "/x/..", "x/${BLANK}"])
def test_the_guard_refuses(written):
    with pytest.raises(KettleError, match="Nothing is deleted"):
        doomed(written, Variables(BLANK=""), wholly=True)


@pytest.mark.parametrize(
    ("type", "settings"),
    [
        ("DELETE_FOLDERS", {"fields": lines(name="in/${BLANK}")}),
        ("DELETE_FILES", {"fields": lines(name="in/${BLANK}")}),
        ("DELETE_FILES", {"fields": lines(name="in", filemask="${BLANK}")}),
        ("DELETE_FILE", {"filename": "in/${UNSET}"}),
    ],
)
def test_deletes_are_guarded(type, settings):
    assert "Nothing is deleted" in fails(type, parameters={"BLANK": ""}, **settings)
    assert len(tree("in")) == 3


def test_delete_files_from_rows_needs_a_wildcard_field():
    assert "need 2 fields" in fails("DELETE_FILES", after=[giving_rows("a", ["in"])], arg_from_previous=True)
    succeeds("DELETE_FILES", after=[giving_rows("a, b", [("in", ".*csv")])], arg_from_previous=True)
    assert set(tree("in")) == {"数据.txt", "sub/c.csv"}


@pytest.mark.parametrize("type", ["DELETE_FILES", "DELETE_FOLDERS"])
def test_deletes_do_not_follow_links(type):
    lay_out("elsewhere/precious")
    Path("in/link").symlink_to(Path("elsewhere").absolute())
    succeeds(type, fields=lines(name="in"), include_subfolders=True)
    assert not Path("in/sub/c.csv").exists()
    assert set(tree("elsewhere")) == {"precious"}


@pytest.mark.parametrize(
    ("settings", "copied"),
    [
        ({"fields": pair("EMPTY_SOURCE_URL-0-in", "EMPTY_DEST_URL-0-out")}, {"a.csv", "数据.txt"}),
        ({"fields": pair(wildcard=r".*\.csv"), "include_subfolders": True}, {"a.csv", "sub/c.csv"}),
        ({"fields": pair("in/a.csv", "out/b.csv"), "destination_is_a_file": True}, {"b.csv"}),
    ],
)
@pytest.mark.parametrize(("type", "left"), [("COPY_FILES", lambda n: 3), ("MOVE_FILES", lambda n: 3 - n)])
def test_copy_and_move(type, left, settings, copied):
    succeeds(type, create_destination_folder=True, **settings)
    assert set(tree("out")) == copied
    assert len(tree("in")) == left(len(copied))


def test_a_skipped_file_is_not_removed():
    lay_out("out/a.csv")
    outcome = succeeds("COPY_FILES", fields=pair(), remove_source_files=True, add_result_filesname=True)
    assert tree("out") == {"a.csv": "out/a.csv", "数据.txt": "in/数据.txt"}
    assert set(tree("in")) == {"a.csv", "sub/c.csv"}
    assert len(outcome.files) == 1


@pytest.mark.parametrize(
    ("type", "settings"),
    [
        ("COPY_FILES", {"overwrite_files": True, "remove_source_files": True}),
        ("MOVE_FILES", {"iffileexists": "overwrite_file"}),
        ("MOVE_FILES", {"iffileexists": "delete_file"}),
    ],
)
def test_a_file_sent_to_itself_survives(type, settings):
    Path("alias").symlink_to("in")
    run_entry(type, fields=pair("in", "alias"), **settings)
    assert len(tree("in")) == 3


@pytest.mark.parametrize(
    ("choice", "ok", "stays", "names"),
    [
        ("do_nothing", False, True, "a.csv"),
        ("fail", False, True, "a.csv"),
        ("delete_file", True, False, "a.csv"),
        ("unique_name", True, False, r"a.csv a.csv\d{8}_\d{9}"),
        ("move_file", True, False, r"a.csv old/a.csv_\d{8}"),
    ],
)
def test_move_onto_an_existing_file(choice, ok, stays, names):
    lay_out("out/a.csv")
    elsewhere = {"destinationFolder": "out/old", "create_move_to_folder": True, "add_moved_date": True}
    assert run_entry("MOVE_FILES", fields=pair("in/a.csv"), iffileexists=choice, **elsewhere).ok == ok
    assert Path("in/a.csv").exists() == stays
    assert re.fullmatch(names, " ".join(sorted(tree("out"))))
    assert tree("out")["a.csv"] == "out/a.csv"


@pytest.mark.parametrize(("condition", "limit", "moved"), [("no_errors", 9, False), ("errors_less", 2, True)])
def test_success_conditions(condition, limit, moved):
    both = {"field": [pair("none", "in/empty")["field"], pair("in/a.csv", "in/empty")["field"]]}
    run_entry("MOVE_FILES", fields=both, success_condition=f"success_if_{condition}", nr_errors_less_than=limit)
    assert Path("in/empty/a.csv").exists() == moved


def test_folders_compare_by_path():
    whole = {"include_subfolders": True, "copy_empty_folders": True, "create_destination_folder": True}
    succeeds("COPY_FILES", fields=pair(), **whole)
    compare = {"filename1": "in", "filename2": "out", "include_subfolders": True, "compare_filecontent": True}
    succeeds("FOLDERS_COMPARE", **compare)
    Path("out/sub/c.csv").write_text("changed")
    assert not run_entry("FOLDERS_COMPARE", **compare).ok


def test_process_result_files():
    add = entry("ADD_RESULT_FILENAMES", fields=lines(name="in"))
    choice = {"specify_wildcard": True, "wildcardexclude": ".*txt", "RemovedSourceFilename": True}
    where = {"destination_folder": "out", "CreateDestinationFolder": True, "AddDestinationFilename": True}
    outcome = succeeds("COPY_MOVE_RESULT_FILENAMES", after=[add], action="move", **choice, **where)
    assert outcome.files == [str(Path(name).absolute()) for name in ("in/数据.txt", "out/a.csv")]


def test_line_ends_are_guessed_and_the_mode_is_kept():
    file = Path("in/a.csv")
    file.write_bytes(b"a\nb\r\n")
    file.chmod(0o750)
    for expected in (b"a\r\nb\r\n", b"a\nb\n"):
        succeeds("DOS_UNIX_CONVERTER", fields=lines(source_filefolder=file, ConversionType="guess"))
        assert (file.read_bytes(), file.stat().st_mode & 0o777) == (expected, 0o750)


@given(st.text("a\r\n"), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 4))
def test_line_ends_do_not_depend_on_chunks(text, ending, size):
    assert b"".join(with_line_ends(io.BytesIO(text.encode()), ending, size)) == re.sub(b"\r?\n", ending, text.encode())


def test_an_unknown_storage_is_refused_before_anything_runs():
    with pytest.raises(Unsupported, match="nowhere"):
        run_entry("COPY_FILES", after=[entry("DELETE_FILE", filename="in/a.csv")], fields=pair("in", "nowhere://x/y"))
    assert len(tree("in")) == 3
