"""The effect of single settings, with the results that Kettle gives."""

import os
import threading
import zipfile
from pathlib import Path

import pytest

from tests.support.entries import giving_rows, lay_out, lines, result_names, run_entry, succeeds, tree
from tests.support.kettle import entry

ADD_IN = entry("ADD_RESULT_FILENAMES", "add", fields=lines(name="in"))
UNZIP = {"zipfilename": "a.zip", "targetdirectory": "out", "createfolder": True}
ZIP = {"sourcedirectory": "in", "zipfilename": "new.zip"}
MOVE = {
    "fields": lines(source_filefolder="in", destination_filefolder="out"),
    "iffileexists": "overwrite_file",
    "success_condition": "success_if_no_errors",
}
ASIDE = MOVE | {"iffileexists": "move_file", "destinationFolder": "aside"}
DATE = "_" + "[0-9]" * 8
TIME = "_" + "[0-9]" * 9


def archive(path, member="m.txt"):
    with zipfile.ZipFile(path, "w") as made:
        made.writestr(zipfile.ZipInfo(member, (2001, 2, 3, 0, 0, 0)), "text")


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize(
    ("type", "tag", "settings", "added"),
    [
        ("CREATE_FILE", "add_filename_result", {"filename": "new"}, ["new"]),
        ("FILE_COMPARE", "add_filename_result", {"filename1": "in/a", "filename2": "in/b"}, ["a", "b"]),
        ("WAIT_FOR_FILE", "add_filename_result", {"filename": "in/a"}, ["a"]),
        ("UNZIP", "addfiletoresult", UNZIP, ["m.txt"]),
        ("ZIP_FILE", "addfiletoresult", ZIP, ["new.zip"]),
    ],
)
def test_files_are_added_to_the_result(type, tag, settings, added, wanted):
    lay_out("in/a")
    Path("in/b").write_text("in/a")
    archive("a.zip")
    assert result_names(run_entry(type, **settings, **{tag: wanted})) == (added if wanted else [])


@pytest.mark.parametrize(
    ("settings", "alike"),
    [
        ({"compareonly": "all"}, False),
        ({"compareonly": "only_files"}, True),
        ({"compareonly": "only_folders"}, False),
        ({"compareonly": "specify", "wildcard": ".*txt"}, True),
        ({"compareonly": "only_files", "compare_filesize": True}, False),
    ],
)
def test_what_is_compared_of_folders(settings, alike):
    lay_out("one/a.txt", "other/a.txt", "other/more/")
    assert run_entry("FOLDERS_COMPARE", filename1="one", filename2="other", **settings).ok == alike


@pytest.mark.parametrize("creates", [True, False])
def test_write_to_file_creates_its_folder_only_if_told(creates):
    assert run_entry("WRITE_TO_FILE", filename="out/a", content="text", createParentFolder=creates).ok == creates
    assert tree("out") == ({"a": "text"} if creates else {})


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({"source_files": "filenamesresult"}, 2),
        ({"source_files": "filenamesresult", "result_filenames_wildcard": "a.*"}, 1),
        ({"source_files": "previousresult", "result_field_wildcard": "take"}, 1),
        (
            {
                "source_files": "previousresult",
                "result_field_wildcard": "take",
                "result_field_includesubfolders": "deep",
            },
            2,
        ),
    ],
)
def test_which_files_are_measured(settings, count):
    lay_out("in/a.txt", "in/b.csv", "in/deep/c.txt")
    before = [giving_rows("folder:String, take:String, deep:String", [("in", ".*txt", "Y")]), ADD_IN]
    test = {"evaluation_type": "count", "successnumbercondition": "equal", "comparevalue": count}
    succeeds("EVAL_FILES_METRICS", after=before, result_field_file="folder", **test, **settings)


@pytest.mark.parametrize(
    ("settings", "pattern"),
    [
        ({"add_date": True}, f"a.txt{DATE}"),
        ({"add_time": True, "AddDateBeforeExtension": True}, f"a{TIME}.txt"),
        ({"add_date": True, "SpecifyFormat": True, "date_time_format": "-yyyy"}, "a.txt-2???"),
    ],
)
def test_the_time_in_a_moved_name(settings, pattern):
    lay_out("in/a.txt", "out/")
    succeeds("MOVE_FILES", **MOVE, **settings)
    (name,) = tree("out")
    assert Path(name).match(pattern)


@pytest.mark.parametrize(
    ("settings", "pattern"),
    [
        ({"add_moved_time": True}, f"a.txt{TIME}"),
        ({"add_moved_time": True, "AddMovedDateBeforeExtension": True}, f"a{TIME}.txt"),
        ({"SpecifyMoveFormat": True, "moved_date_time_format": "-yyyy"}, "a.txt-2???"),
    ],
)
def test_the_time_in_a_name_that_is_moved_aside(settings, pattern):
    lay_out("in/a.txt", "out/a.txt", "aside/")
    succeeds("MOVE_FILES", **ASIDE, **settings)
    (name,) = tree("aside")
    assert Path(name).match(pattern)


@pytest.mark.parametrize(
    ("choice", "contents"),
    [
        ("do_nothing", ["aside/a.txt"]),
        ("overwrite_file", ["in/a.txt"]),
        ("unique_name", ["aside/a.txt", "in/a.txt"]),
    ],
)
def test_a_file_that_exists_aside_too(choice, contents):
    lay_out("in/a.txt", "out/a.txt", "aside/a.txt")
    succeeds("MOVE_FILES", ifmovedfileexists=choice, **ASIDE)
    assert sorted(tree("aside").values()) == contents


@pytest.mark.parametrize(("flattens", "name"), [(True, "a.txt"), (False, "deep/a.txt")])
def test_moving_keeps_the_folders_unless_told(flattens, name):
    lay_out("in/deep/a.txt", "out/deep/")
    succeeds("MOVE_FILES", include_subfolders=True, move_empty_folders=True, DoNotKeepFolderStructure=flattens, **MOVE)
    assert tree("out") == {name: "in/deep/a.txt"}


@pytest.mark.parametrize(("clears", "expected"), [(True, ["b"]), (False, ["a", "b"])])
def test_earlier_result_files_are_dropped(clears, expected):
    lay_out("in/a", "b")
    outcome = run_entry("ADD_RESULT_FILENAMES", after=[ADD_IN], fields=lines(name="b"), delete_all_before=clears)
    assert result_names(outcome) == expected


@pytest.mark.parametrize(("overwrites", "content"), [(True, "in/a"), (False, "out/a")])
def test_a_result_file_replaces_another_only_if_told(overwrites, content):
    lay_out("in/a", "out/a")
    copying = {"action": "copy", "destination_folder": "out", "OverwriteFile": overwrites}
    succeeds("COPY_MOVE_RESULT_FILENAMES", after=[ADD_IN], success_condition="success_if_no_errors", **copying)
    assert tree("out") == {"a": content}


def test_a_wildcard_chooses_the_archives():
    lay_out("in/")
    archive("in/a.zip", "first")
    archive("in/b.zip", "second")
    succeeds("UNZIP", **UNZIP | {"zipfilename": "in", "wildcardSource": ".*b.zip"})
    assert list(tree("out")) == ["second"]


def test_an_unpacked_file_has_the_time_of_its_member():
    archive("a.zip")
    succeeds("UNZIP", adddate=True, addOriginalTimestamp=True, setOriginalModificationDate=True, **UNZIP)
    assert os.path.getmtime("out/m_20010203.txt") == 981_158_400


@pytest.mark.parametrize(
    ("type", "settings", "moved"),
    [
        ("UNZIP", UNZIP | {"afterunzip": 2, "create_move_to_directory": True}, "a.zip"),
        ("ZIP_FILE", ZIP | {"afterzip": 2, "createMoveToDirectory": True}, "a"),
    ],
)
def test_the_folder_for_the_sources_is_created(type, settings, moved):
    lay_out("in/a")
    archive("a.zip")
    succeeds(type, movetodirectory="done", **settings)
    assert os.listdir("done") == [moved]


def test_the_compression_rate():
    lay_out("in/")
    Path("in/a").write_text(" ".join(str(n * n % 977) for n in range(20_000)))

    def size(rate):
        succeeds("ZIP_FILE", **ZIP | {"zipfilename": f"{rate}.zip", "compressionrate": rate})
        return os.path.getsize(f"{rate}.zip")

    assert size(0) > os.path.getsize("in/a") > size(3) > size(2)


def test_waiting_goes_on_while_the_file_grows():
    whole = threading.Event()

    def grow():
        for _ in range(15):
            with open("a", "a") as stream:
                stream.write("more")
            whole.wait(0.1)
        whole.set()

    lay_out("a")
    writer = threading.Thread(target=grow)
    writer.start()
    succeeds("WAIT_FOR_FILE", filename="a", check_cycle_time=1, file_size_check=True)
    assert whole.is_set()
    writer.join()


@pytest.mark.parametrize("is_true", [True, False])
def test_the_answer_when_a_file_never_comes(is_true):
    outcome = run_entry(
        "WAIT_FOR_FILE", filename="a", maximum_timeout=1, check_cycle_time=1, success_on_timeout=is_true
    )
    assert outcome.ok == is_true


@pytest.mark.parametrize(("appends", "content"), [(True, "out/a+"), (False, "+")])
def test_write_to_file_appends(appends, content):
    lay_out("out/a")
    succeeds("WRITE_TO_FILE", filename="out/a", content="+", appendFile=appends)
    assert tree("out") == {"a": content}


def test_exclusions_in_packing_and_unpacking():
    lay_out("in/a.txt", "in/b.tmp", "in/c.bak")
    succeeds("ZIP_FILE", sourcedirectory="in", zipfilename="a.zip", wildcardexclude=".*tmp")
    succeeds("UNZIP", wildcardexclude=".*bak", **UNZIP)
    assert list(tree("out")) == ["a.txt"]


@pytest.mark.parametrize("creates", [True, False])
def test_the_folder_of_an_archive_is_created_only_if_told(creates):
    lay_out("in/a")
    run_entry("ZIP_FILE", sourcedirectory="in", zipfilename="out/a.zip", createparentfolder=creates)
    assert Path("out/a.zip").exists() == creates
