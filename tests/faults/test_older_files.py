"""What a failed run does to the files of an earlier one, and what still works beside that."""

import os
import threading
from pathlib import Path

import pytest

from pykitchen.storage import drafts, local_drafts
from tests.faults.test_files import WRITERS
from tests.support.entries import succeeds, tree
from tests.support.kettle import fields, grid, run, step, transformation

GOOD = grid("k, v", [("a", "1"), ("b", "2"), ("c", "3")])
BAD = grid("k, v", [("a", "1"), ("b", "2"), ("c", "three")])
CONVERT = step("SelectValues", "convert", fields={"meta": {"name": "v", "type": "Integer", "conversion_mask": "0"}})
ABORT = step("Abort", abort_option="ABORT_WITH_ERROR")
FILE = Path("out/a.x")
LINES = "a;1\nb;2\nc;3\n"


def text(name="text", file=(), **settings):
    file = {"name": "out/a", "extention": "x", **dict(file)}
    return step("TextFileOutput", name, file=file, separator=";", format="UNIX", **settings)


@pytest.fixture(autouse=True)
def older():
    Path("out").mkdir()
    FILE.write_text("older")
    os.utime(FILE, (1000, 1000))


def contents():
    return {file.name: file.read_bytes() for file in Path("out").iterdir()}


@pytest.mark.parametrize("later", [[], [step("Dummy")]], ids=["last", "followed"])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_failed_source_leaves_the_older_file_and_offers_it_to_no_mail(kind, later):
    FILE.unlink()
    assert run(transformation(GOOD, WRITERS[kind])).ok
    before = contents()
    outcome = run(transformation(BAD, CONVERT, WRITERS[kind], *later), batch_rows=1)
    assert (outcome.ok, contents(), list(outcome.files)) == (False, before, [])


@pytest.mark.parametrize("later", [[], [step("Dummy")]], ids=["last", "followed"])
def test_the_older_file_keeps_its_date(later):
    assert not run(transformation(BAD, CONVERT, text(), *later)).ok
    assert (FILE.read_text(), FILE.stat().st_mtime) == ("older", 1000)


def test_parts_are_replaced_together():
    for part in range(2):
        Path(f"out/a_{part}.x").write_text("older")
    assert not run(transformation(BAD, CONVERT, text(file={"splitevery": 1})), batch_rows=1).ok
    assert set(contents().values()) == {b"older"}


def test_more_files_than_can_be_open(monkeypatch):
    monkeypatch.setattr("pykitchen.steps.files.text_file_output.MOST_OPEN_FILES", 1)
    monkeypatch.setattr(drafts, "_MOST_DESCRIPTORS", 0)
    rows = grid("k, v", [("out/a", "1"), ("out/b", "2"), ("out/a", "3")])
    assert run(transformation(rows, text(fileNameInField=True, fileNameField="k", header=True)), batch_rows=1).ok
    assert contents() == {"a.x": b"k;v\nout/a;1\nout/a;3\n", "b.x": b"k;v\nout/b;2\n"}


@pytest.mark.parametrize("mode", ["ABORT_WITH_ERROR", "ABORT"])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_written_before_an_abort_appears(kind, mode):
    FILE.unlink()
    assert run(transformation(grid("k, v", [("older", "0")]), WRITERS[kind])).ok
    [file] = Path("out").iterdir()
    before = file.read_bytes()
    endless = step("Delay", timeout=100, scaletime="milliseconds")
    run(transformation(GOOD, endless, WRITERS[kind], ABORT | {"abort_option": mode}), batch_rows=1)
    assert file.read_bytes() not in (before, b"")


def test_a_run_that_an_abort_ends_without_an_error_writes_its_files():
    assert run(transformation(GOOD, step("Abort", row_threshold=1, abort_option="ABORT"), text())).ok
    assert FILE.read_text() == "a;1\nb;2\n"


def test_rejects_appear_and_the_good_rows_do_not():
    Path("out/rejects.x").write_text("older")
    wait = step("Delay", timeout=300, scaletime="milliseconds")
    source = grid("k, v", [("a", "1"), ("b", "two"), *[("c", "3")] * 20])
    steps = source, wait, CONVERT, text(), text("rejects", {"name": "out/rejects"})
    errors = [{"source_step": "convert", "target_step": "rejects"}]
    hops = ["grid > Delay > convert > text", "convert > rejects > Abort"]
    assert not run(transformation(*steps, ABORT, hops=hops, errors=errors), batch_rows=1).ok
    assert contents() == {"a.x": b"older", "rejects.x": b"b;two\n"}


def test_rejects_appear_when_there_are_too_many():
    source = grid("k, v", [("a", "one"), ("b", "two"), ("c", "three")])
    errors = [{"source_step": "convert", "target_step": "text", "max_errors": 1}]
    assert not run(transformation(source, CONVERT, text(), errors=errors)).ok
    assert FILE.read_text().startswith("a;one\n")


def test_a_new_text_file_and_an_append_keep_what_was_written():
    steps = BAD, CONVERT, text(file={"append": True}), text("new", {"name": "out/new"})
    assert not run(transformation(*steps)).ok
    assert contents() == {"a.x": b"oldera;1\nb;2\n", "new.x": b"a;1\nb;2\n"}


@pytest.mark.parametrize("order", [1, -1])
def test_one_step_begins_the_file_and_another_appends(order):
    wait = step("BlockUntilStepsFinish", steps={"step": {"name": "head", "CopyNr": 0}})
    steps = [grid("title", ["top"], "title"), text("head"), GOOD, wait, text(file={"append": True})]
    hops = ["title > head", "grid > BlockUntilStepsFinish > text"][::order]
    assert run(transformation(*steps[::order], hops=hops)).ok
    assert FILE.read_text() == "top\n" + LINES


def test_a_later_step_reads_the_new_file():
    name = step("Constant", fields={"field": {"name": "file", "type": "String", "nullif": str(FILE.absolute())}})
    reader = step("CsvInput", filename_field="file", separator=";", header=False, fields=fields("k:String, v:String"))
    steps = GOOD, text(), step("BlockingStep"), name, reader, step("RowsToResult")
    assert [row["k"] for row in run(transformation(*steps)).rows] == ["a", "b", "c"]


def test_links_permissions_and_the_owner_hold():
    FILE.rename("out/real")
    FILE.symlink_to("real")
    owner = (12345, 12346) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown("out/real", *owner)
    os.chmod("out/real", 0o640)
    assert run(transformation(GOOD, text())).ok
    status = os.stat("out/real")
    assert (FILE.is_symlink(), status.st_mode & 0o777, status.st_uid, status.st_gid) == (True, 0o640, *owner)
    assert Path("out/real").read_text() == LINES and status.st_mtime > 1000


def test_a_file_with_two_names_changes_under_both():
    os.link(FILE, "out/twin")
    assert run(transformation(GOOD, text())).ok
    assert tree("out") == {"a.x": LINES, "twin": LINES}


def test_a_folder_that_takes_no_new_file(monkeypatch):
    class Refused(drafts.Scratch):
        def __init__(self, name, mode=0o600):
            if name.parent.name == "out":
                raise PermissionError(13, "Permission denied")
            super().__init__(name, mode)

    monkeypatch.setattr(local_drafts, "Scratch", Refused)
    assert not run(transformation(BAD, CONVERT, text())).ok and FILE.read_text() == "older"
    assert run(transformation(GOOD, text())).ok and FILE.read_text() == LINES
    succeeds("WRITE_TO_FILE", filename=FILE, content="newest")
    assert contents() == {"a.x": b"newest"}


def test_a_pipe_stays_one():
    FILE.unlink()
    os.mkfifo(FILE)
    read = []
    reader = threading.Thread(target=lambda: read.append(FILE.read_text()))
    reader.start()
    assert run(transformation(GOOD, text())).ok
    reader.join()
    assert (read, FILE.is_fifo()) == ([LINES], True)
