import gzip
import shutil
import zipfile
from pathlib import Path

import pytest

from pykitchen.steps.files import text_file_output
from tests.support.kettle import BATCH_SIZES, error, fields, grid, run, step, transformation

NUMBERS = grid("n", ["1", "2", "3", "4", "5"])


def output(file=None, **settings):
    usual = {"separator": ",", "enclosure": '"', "format": "UNIX", "enclosure_fix_disabled": False}
    return step("TextFileOutput", file={"name": "out/f", **(file or {})}, **usual | settings)


def written(*steps):
    """The files in `out`. They must be the same for every batch size."""
    results = []
    for size in BATCH_SIZES:
        shutil.rmtree("out", ignore_errors=True)
        outcome = run(transformation(*steps), size)
        assert outcome.ok, outcome.errors
        results.append({file.name: file.read_bytes() for file in Path("out").iterdir()})
    assert all(result == results[0] for result in results)
    return results[0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, b'1.5,"a,""b"""\n,\n'),
        ({"separator": "||", "format": "DOS"}, b'1.5||"a,""b"""\r\n||\r\n'),
        ({"separator": ".", "format": "None"}, b'"1.5"."a,""b""".'),
        ({"header": True, "enclosure_forced": True, "endedLine": "end"}, b'n,"t"\n1.5,"a,""b"""\n,\nend'),
        ({"fields": fields("t"), "enclosure": "", "encoding": "UTF-16"}, '\ufeffa,"b"\n\n'.encode("utf-16-be")),
    ],
)
def test_layouts(settings, expected):
    assert written(grid("n:Number, t", [["1.5", 'a,"b"'], [None, None]]), output(**settings)) == {"f": expected}


@pytest.mark.parametrize(
    ("every", "settings", "parts"),
    [
        (2, {}, ["12", "34", "5"]),
        (3, {"header": True}, ["n12", "n34", "n5"]),
        (5, {"header": True, "footer": True}, ["n123n", "n45n"]),
    ],
)
def test_parts(every, settings, parts):
    found = written(NUMBERS, output({"splitevery": every, "extention": "txt"}, format="None", **settings))
    assert found == {f"f_{n}.txt": part.encode() for n, part in enumerate(parts)}


@pytest.mark.parametrize("most_parked", [1, 1000])
@pytest.mark.parametrize(("compression", "unpack"), [("None", bytes), ("GZip", gzip.decompress)])
def test_rows_name_more_files_than_may_be_open(compression, unpack, most_parked, monkeypatch):
    monkeypatch.setattr(text_file_output, "MOST_PARKED", most_parked)
    monkeypatch.setattr(text_file_output, "MOST_OPEN_FILES", 2)
    source = grid("f, n", [["out/a", 1], ["out/b", 2], ["out/c", 3], ["out/../out/a", 4], ["out/a", 5], ["out/b", 6]])
    write = output(fileNameInField=True, fileNameField="f", header=True, fields=fields("n"), compression=compression)
    assert run(transformation(source, write), 1).ok
    found = {file.name[0]: unpack(file.read_bytes()) for file in Path("out").iterdir()}
    assert found == {"a": b"n\n1\n4\n5\n", "b": b"n\n2\n6\n", "c": b"n\n3\n"}


def test_rows_of_one_file_keep_their_order():
    source = grid("f, n", [[f"out/{n % 2}", n] for n in range(10)])
    write = output(fileNameInField=True, fileNameField="f", fields=fields("n"), format="None", endedLine="!")
    assert written(source, write) == {"0": b"02468", "1": b"13579!"}


def test_appending_adds_no_second_header_or_mark():
    write = output({"append": True, "do_not_open_new_file_init": True}, header=True, encoding="UTF-16")
    for _ in range(2):
        assert run(transformation(grid("n", ["1"]), write)).ok
    assert Path("out/f").read_bytes().decode("utf-16-be") == "\ufeffn\n1\n1\n"


def test_zip():
    write = output({"extention": "csv", "append": True}, compression="Zip")
    assert run(transformation(NUMBERS, write)).ok
    assert "cannot be appended" in error(NUMBERS, write)
    assert zipfile.Path("out/f.zip", "f.csv").read_text() == "1\n2\n3\n4\n5\n"


def test_bytes_are_written_as_they_are():
    Path("in.bin").write_bytes(bytes(range(256)))
    load = step("LoadFileInput", file={"name": "in.bin"}, fields=fields("c:Binary"))
    assert written(load, output(format="None")) == {"f": bytes(range(256))}


def test_a_character_that_the_encoding_lacks():
    assert "'中' does not fit the encoding ISO-8859-1" in error(grid("t", ["中"]), output(encoding="ISO-8859-1"))


def test_properties():
    source = grid("f, k, v", [["a", "x y", "é\\u00e9"], ["b", "k", "2"], ["a", "x y", "later"], ["a", "z", None]])
    write = step("PropertyOutput", keyfield="k", valuefield="v", fileNameInField=True, fileNameField="f")
    assert run(transformation(source, write)).ok
    assert Path("a").read_text().splitlines()[1:] == [r"x\ y=\u00E9\\u00e9", "z="]
    assert Path("b").read_text().splitlines()[1:] == ["k=2"]
