import random
import struct
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from msoffcrypto.format.ooxml import OOXMLFile

from pykitchen.formats.excel import xlsx_sections
from tests.steps.excel.books import book, reader
from tests.support.kettle import error, grid, rows

BOTH = pytest.mark.parametrize("name", ["in.xlsx", "in.xls"])
MOMENT = datetime(2024, 2, 29, 13, 14, 15)


@BOTH
@pytest.mark.parametrize(
    ("layout", "cells", "expected"),
    [
        ("v", ["007", 42, True, MOMENT, " a "], ["007", "42.0", "Y", "2024/02/29 13:14:15.000", " a "]),
        ("v:String:#", [13800138000, 1234.5, "x"], ["13800138000", "1234", "x"]),
        ("v:Integer", [2.5, -3.7, "12", True, 0], [3, -4, 12, 1, 0]),
        ("v:BigNumber", [0.1, "1.25"], [Decimal("0.1"), Decimal("1.25")]),
        ("v:Boolean", [False, "Y", 1], [False, True, True]),
        (
            "v:Date:dd.MM.yyyy",
            [MOMENT, "01.03.2024", date(1950, 1, 2)],
            [MOMENT, datetime(2024, 3, 1), datetime(1950, 1, 2)],
        ),
        ("v:Timestamp", [MOMENT], [MOMENT]),
    ],
)
def test_each_cell_is_converted_by_its_own_type(name, layout, cells, expected, java_options):
    java_options("-Duser.timezone=America/Sao_Paulo")
    book(name, [[cell] for cell in cells * 20])
    assert rows(reader(name, layout), batch_sizes=(7, 50_000)) == [(value,) for value in expected * 20]


def test_times_and_durations_count_from_the_engines_first_day():
    book("in.xlsx", [[time(12, 30)], [timedelta(hours=36)]])
    assert rows(reader("in.xlsx", "v:Date")) == [(datetime(1899, 12, 31, 12, 30),), (datetime(1900, 1, 1, 12),)]
    assert rows(reader("in.xlsx", "v:Date", spreadsheet_type="JXL"))[0] == (datetime(1899, 12, 30, 12, 30),)


@BOTH
def test_sheets_start_where_they_are_told_to(name):
    book(name, First=[[], [None, "title"], [None, "k", "v"], [None, "a", 1]], Second=[["k"], ["b"], ["c", 3]], Empty=[])
    areas = [{"name": "second"}, {"name": "Gone"}, {"name": "Empty"}, {"name": "First", "startrow": 2, "startcol": 1}]
    added = {"sheetfield": "sheet", "sheetrownumfield": "row", "rownumfield": "n", "shortFileFieldName": "file"}
    assert rows(reader(name, "k, v:Integer", header=True, sheets={"sheet": areas}, **added)) == [
        ("b", None, "Second", 2, 1, name),
        ("c", 3, "Second", 3, 2, name),
        ("a", 1, "First", 4, 3, name),
    ]


@BOTH
@pytest.mark.parametrize(
    ("skip", "stop", "expected"),
    [(True, False, "a a b"), (False, False, "a a a b"), (True, True, "a a"), (None, False, "a a")],
)
def test_empty_rows(name, skip, stop, expected):
    book(name, [["a"], [None, 0], [], ["b"]])
    found = rows(reader(name, [{"name": "v", "repeat": True}], noempty=skip, stoponempty=stop))
    assert found == [(value,) for value in expected.split()]


def test_formatted_rows_at_the_end_count_if_empty_rows_do():
    made = openpyxl.Workbook()
    made.active["A1"], made.active["A3"].number_format = "a", "0.00"
    made.save("in.xlsx")
    assert rows(reader("in.xlsx", "v", noempty=False)) == [("a",), (None,), (None,)]
    assert rows(reader("in.xlsx", "v")) == [("a",)]


def test_a_bad_cell_is_named_or_ignored():
    book("in.xlsx", [["a", 1], ["b", "many"], ["c", "3"]])
    message = error(reader("in.xlsx", "k, v:Integer"))
    assert "in.xlsx, sheet [Sheet1], row 2, cell B2, field [v]" in message and "many" in message
    assert rows(reader("in.xlsx", "k, v:Integer", limit=1)) == [("a", 1)]
    assert rows(reader("in.xlsx", "k, v:Integer", error_ignored=True)) == [("a", 1), ("b", None), ("c", 3)]
    lists = {"line_number_files_destination_directory": "bad", "line_number_files_extension": "line"}
    strict = reader("in.xlsx", "k, v:Integer", error_ignored=True, error_line_skipped=True, strict_types=True, **lists)
    assert rows(strict) == [("a", 1)]
    assert next(Path("bad").glob("in.xlsx_Sheet1.*.line")).read_text().split() == ["2", "3"]


def test_rows_name_the_files():
    names = grid("f", [book("a.xls", [["a"]]), book("b.xlsx", [["b"]])])
    named = reader("", "v", accept_filenames=True, accept_stepname="grid", accept_field="f")
    assert rows(names, named) == [("a",), ("b",)]


def test_only_a_required_file_has_to_exist():
    assert rows(reader("gone.xls", "v")) == []
    assert "gone.xls does not exist" in error(reader("", "v", file={"name": "gone.xls", "file_required": True}))


def test_a_password_opens_a_workbook():
    with open(book("plain.xlsx", [[n] for n in range(500)]), "rb") as plain, open("in.xlsx", "wb") as locked:
        OOXMLFile(plain).encrypt("sesame", locked)
    assert rows(reader("in.xlsx", "v:Integer", password="sesame", limit=2), batch_sizes=[7]) == [(0,), (1,)]
    assert "protected by a password, and the step has none" in error(reader("in.xlsx", "v"))
    assert "password does not open it" in error(reader("in.xlsx", "v", password="other"))


@BOTH
def test_what_is_no_whole_workbook_is_explained(name):
    whole = Path(book(name, [["a"]])).read_bytes()
    for damaged, expected in (b"", "is empty"), (b"<html>", "starts with [<html>]"), (whole[:700], "cannot be read"):
        Path(name).write_bytes(damaged)
        assert expected in error(reader(name, "v"))


def test_an_archive_may_not_expand_without_limit(monkeypatch):
    monkeypatch.setattr("pykitchen.formats.text.compression.FREE_BYTES", 1000)
    with zipfile.ZipFile(book("in.xlsx", [["a"]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(20 << 20))
    assert "PYKITCHEN_MAX_EXPANSION" in error(reader("in.xlsx", "v"))


def test_a_container_whose_directory_is_out_of_order_is_read():
    """JXL, and so Kettle's Excel output, writes such files."""
    whole = bytearray(Path(book("in.xls", [["a"]])).read_bytes())
    entry = whole.index("Workbook".encode("utf-16-le"))
    whole[entry + 128 : entry + 256] = whole[entry : entry + 128]
    whole[entry + 128 : entry + 130] = b"Z\0"
    whole[entry + 244 : entry + 252] = struct.pack("<iI", -2, 0)  # an empty stream
    whole[entry + 68 : entry + 72] = struct.pack("<I", 2)  # on the side of the smaller names
    Path("in.xls").write_bytes(whole)
    assert rows(reader("in.xls", "v")) == [("a",)]


@pytest.mark.parametrize("seed", range(12))
def test_a_sheet_gives_the_same_rows_when_it_is_read_in_sections(seed, monkeypatch):
    dice, cells = random.Random(seed), [None, None, "a <row r='1'>", "中", 7, 2.5, True, MOMENT]
    workbook = openpyxl.Workbook()
    for row in sorted(dice.sample(range(1, 3000), 1500)):
        for column in range(1 + row // 700 % 3, 4 + row // 900):
            workbook.active.cell(row, column, dice.choice(cells))
    workbook.active.cell(3100, 1).number_format = "0.00"
    workbook.save("in.xlsx")
    step = reader("in.xlsx", "a, b, c, d, e, f", noempty=seed % 2 == 0, sheetrownumfield="row")
    whole = rows(step, batch_sizes=[50_000])
    monkeypatch.setattr("pykitchen.formats.excel.reading.SMALL_BYTES", 0)
    monkeypatch.setattr(xlsx_sections, "SECTION_BYTES", dice.randrange(9000))
    assert len(list(xlsx_sections.sections(Path("in.xlsx").read_bytes(), "Sheet", len))) > 5
    assert rows(step, batch_sizes=[700]) == whole
    assert len(whole) > 1000
