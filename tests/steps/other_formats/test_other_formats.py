import gzip
import struct
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.steps.other_formats import cube_input
from tests.support.kettle import error, grid, rows, run, step, transformation

LAYOUT = "s, i:Integer, n:Number, b:Boolean, d:Date:yyyy-MM-dd, g:BigNumber, t:Timestamp, a:Internet Address, y:Binary"
ROW = ["Zoë", -5, 1.5, "Y", "1960-02-29", "12345678901234567890.5", "1969/12/31 23:59:59.123456000", "10.0.0.1", "ab"]


def cube(kind, **settings):
    return step(kind, file={"name": str(Path("rows.cube").absolute())}, **settings)


def test_a_cube_keeps_every_type(monkeypatch):
    monkeypatch.setattr(cube_input, "_CHUNK", 700)
    written = rows(grid(LAYOUT, [ROW, [None] * 9] * 20), cube("CubeOutput"))
    assert rows(cube("CubeInput")) == written
    assert rows(cube("CubeInput", limit=3)) == written[:3]


def test_a_cube_has_kettles_bytes_and_a_cut_one_is_refused():
    rows(grid("s, i:Integer", [["é", 1], [None, 2]]), cube("CubeOutput"))
    content = gzip.decompress(Path("rows.cube").read_bytes())
    assert content.startswith(bytes.fromhex("00000002 00000002 00000000 00000001") + b"s")
    assert content.endswith(bytes.fromhex("00 00000002 c3a9 00 0000000000000001  01 00 0000000000000002"))
    for cut, message in (content[:-1], "row 2 cannot be read"), (content[:30], "its list of fields"):
        Path("rows.cube").write_bytes(gzip.compress(cut))
        assert message in error(cube("CubeInput"))


def dbase(records, count=None, **settings):
    columns = [(b"NAME", b"C", 4), (b"N", b"N", 4), (b"DAY", b"D", 8), (b"OK", b"L", 1), (b"I", b"I", 4)]
    header = struct.pack("<B3xIHH20x", 3, count or len(records), 33 + 32 * len(columns), 22)
    header += b"".join(struct.pack("<11sc4xB15x", *column) for column in columns)
    Path("in.dbf").write_bytes(header + b"\r" + b"".join(records))
    return step("XBaseInput", file_dbf=str(Path("in.dbf").absolute()), **settings)


def test_dbase():
    full, blank = b" \xd6\xd0a  1.520240229T\x07\0\0\0", b" ab" + b" " * 15 + b"\0" * 4
    expected = [("中a", 1.5, datetime(2024, 2, 29), True, 7.0), ("ab", None, None, False, 0.0)]
    assert rows(dbase([full, b"*" + full[1:], blank] * 10, charset_name="GBK")) == expected * 10
    assert "record 2, field [NAME]" in error(dbase([blank, full], charset_name="UTF-8"))
    assert "ends after 1 of 2 records" in error(dbase([full], count=2))


@pytest.mark.parametrize(
    ("name", "pointer", "content"),
    [
        ("in.dbt", b"         1", bytes(512) + b"long\r\nt\xe9xt\x1a\x1a"),
        ("in.DBT", b"         1", (bytes(20) + b"\0\4").ljust(1024) + b"\xff\xff\x08\0\x12\0\0\0long\r\nt\xe9xt.."),
        ("in.fpt", b"\x08\0\0\0", (bytes(7) + b"\x40").ljust(512) + b"\0\0\0\1\0\0\0\x0along\r\nt\xe9xt.."),
    ],
    ids=["dBase III", "dBase IV", "Visual FoxPro"],
)
def test_dbase_memos(name, pointer, content):
    header = struct.pack("<B3xIHH20x11sc4xB15x", 0x83, 2, 65, 1 + len(pointer), b"NOTE", b"M", len(pointer))
    Path("in.dbf").write_bytes(header + b"\r " + pointer + b" " * (1 + len(pointer)))
    reading = step("XBaseInput", file_dbf="in.dbf")
    assert rows(reading) == [(None,), (None,)]
    Path(name).write_bytes(content)
    assert rows(reading) == [("long\r\ntéxt",), (None,)]
    Path(name).write_bytes(content[:-5])
    assert "record 1, field [NOTE]" in error(reading)


def yaml_input(content, **types):
    Path("in.yaml").write_text(content)
    fields = [{"name": key, "path": key, "type": kind} for key, kind in types.items()]
    return step("YamlInput", file={"name": str(Path("in.yaml").absolute())}, fields={"field": fields})


def test_yaml():
    content = "a: &x {k: 1}\nb: 2024-02-29\n---\n- {a: 1.50}\n- {a: yes}"
    expected = [("{k:  1}", datetime(2024, 2, 29)), ("1.5", None), ("true", None)]
    assert rows(yaml_input(content, a="String", b="Date")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: [1\nb: 2", "line 2"),
        ("a: &x [*x]", "aliases"),
        ("[" * 1000 + "]" * 1000, "nested too deeply"),
        ("a: !unknown 1", "is not YAML that can be read"),
    ],
    ids=range(4),
)
def test_bad_yaml_is_explained(content, message):
    assert message in error(yaml_input(content, a="String"))


@pytest.mark.parametrize("wanted", [False, True])
def test_cubes_as_result_files(wanted):
    writing = step("CubeOutput", file={"name": "rows.cube", "add_to_result_filenames": wanted})
    for steps in [grid("s", ["a"]), writing], [cube("CubeInput", addfilenameresult=wanted), step("Dummy")]:
        assert [Path(name).name for name in run(transformation(*steps)).files] == (["rows.cube"] if wanted else [])


@pytest.mark.parametrize("late", [False, True])
def test_a_cube_without_rows(late):
    rows(grid("s", []), step("CubeOutput", file={"name": "rows.cube", "do_not_open_newfile_init": late}))
    assert Path("rows.cube").exists() != late


def test_dbase_adds_the_number_and_the_file():
    added = {"add_rownr": True, "field_rownr": "number", "include": True, "include_field": "file"}
    reading = dbase([b" ab" + b" " * 15 + b"\0" * 4] * 2, **added)
    found = run(transformation(reading, step("RowsToResult"))).rows
    assert [(row["number"], row["file"]) for row in found] == [(n, Path("in.dbf").absolute().as_uri()) for n in (1, 2)]
