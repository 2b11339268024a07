"""Workbooks whose values Kettle, or Calamine, would change without a word."""

import zipfile
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
import xlwt

from pykitchen.formats.excel import xlsx_sections
from tests.steps.excel.books import book, content, reader, write, writer
from tests.support.kettle import error, grid, rows

BOTH = pytest.mark.parametrize("name", ["in.xlsx", "in.xls"])


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))


@pytest.mark.parametrize("in_sections", [False, True])
def test_blanks_stay_without_a_mark(in_sections, monkeypatch):
    texts = ["  42", "bolt  ", "\ta\n", " a b "] * 300
    rewritten(book("in.xlsx", [[text] for text in texts]), b' xml:space="preserve"', b"")
    monkeypatch.setattr("pykitchen.formats.excel.xlsx_mending._BLOCK_BYTES", 1001)
    if in_sections:
        monkeypatch.setattr("pykitchen.formats.excel.reading.SMALL_BYTES", 0)
        monkeypatch.setattr(xlsx_sections, "SECTION_BYTES", 1)
    assert rows(reader("in.xlsx", "v"), batch_sizes=[500]) == [(text,) for text in texts]


def test_blanks_stay_in_the_result_of_a_formula():
    rewritten(book("in.xlsx", [[7]]), b't="n"><v>7</v>', b't="str"><f>B1</f><v> a </v>')
    assert rows(reader("in.xlsx", "v")) == [(" a ",)]


def test_zip_headers_may_give_other_times_than_the_directory():
    whole = Path(book("in.xlsx", [["a"]])).read_bytes()
    head, *members = whole.split(b"PK\3\4")
    Path("in.xlsx").write_bytes(b"PK\3\4".join([head, *(each[:6] + b"\1\0!X" + each[10:] for each in members)]))
    assert rows(reader("in.xlsx", "v")) == [("a",)]


@BOTH
def test_days_before_1900_are_read(name):
    cells = [(-3650, "yyyy-mm-dd"), (-1.25, "yyyy-mm-dd hh:mm"), (45351, "yyyy-mm-dd"), (0, "hh:mm")]
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for row, (serial, shown) in enumerate(cells):
        new.active.cell(row + 1, 2, serial).number_format = shown
        sheet.write(row, 1, serial, xlwt.easyxf(num_format_str=shown))
    (new if name.endswith("xlsx") else old).save(name)
    assert [day for _, day in rows(reader(name, "k, v:Date"), batch_sizes=[7])] == [
        datetime(1890, 1, 1),
        datetime(1899, 12, 28, 18),
        datetime(2024, 2, 29),
        datetime.combine(datetime(1899, 12, 31), time()),
    ]


@BOTH
def test_a_number_in_a_date_field_is_read_under_the_mask_or_as_true_milliseconds(name):
    book(name, [[20240229], ["20240301"], [1709424000000], [86400000 * 40], [0]])
    days = [(2024, 2, 29), (2024, 3, 1), (2024, 3, 3), (1970, 2, 10), (1970, 1, 1)]
    assert rows(reader(name, "v:Date:yyyyMMdd")) == [(datetime(*day),) for day in days]


@pytest.mark.parametrize(
    ("layout", "cell", "message"),
    [
        ("v:Date", 45351, "milliseconds since 1970"),
        ("v:Timestamp:yyyy-MM-dd", 20240229, "milliseconds since 1970"),
        ("v:Number", "1234,5", "in the place of a decimal sign"),
        ("v:Integer", 110101199003074517, "has lost its last digits"),
        ("v:String:#", 110101199003074517, "has lost its last digits"),
    ],
)
def test_a_cell_that_would_be_misread_is_an_error(layout, cell, message):
    found = error(reader(book("in.xlsx", [[cell]]), layout))
    assert "cell A1, field [v]" in found and message in found


def test_large_round_numbers_and_measures_are_read():
    book("in.xlsx", [[10**18, 1.2345678901234567e18]])
    assert rows(reader("in.xlsx", "a:Integer, b:Number")) == [(10**18, pytest.approx(1.2345678901234567e18))]


def test_a_title_or_moved_columns_are_errors():
    book("in.xlsx", [["Stock"], [], ["id", "name"], ["1", "bolt"]])
    assert "Set the sheet's start row to 2" in error(reader("in.xlsx", "id, name", header=True))
    below = {"header": True, "sheets": {"sheet": {"name": "Sheet1", "startrow": 2}}}
    assert rows(reader("in.xlsx", "id, name", **below)) == [("1", "bolt")]
    assert "the column [id] would be read into the field [name]" in error(reader("in.xlsx", "name, id", **below))


def test_one_of_the_listed_sheets_has_to_exist():
    listed = {"sheets": {"sheet": {"name": "Orders"}}}
    assert "has no sheet [Orders], only: Sheet1" in error(reader(book("in.xlsx", [["a"]]), "v", **listed))
    assert rows(reader("in.xlsx", "v", error_ignored=True, **listed)) == []


@pytest.mark.parametrize("path", ["out.xlsx", "out.xls"])
def test_numbers_too_long_for_a_cell_are_written_as_text(path):
    values = [["110101199003074517", "-1234567890123456.5"], [10**18, Decimal(1) / 3], ["999999999999999", None]]
    write(grid("a:Integer, b:BigNumber", values), writer(path, header=False))
    [sheet] = content(path).values()
    assert [row[0] for row in sheet] == ["110101199003074517", 1e18, 999999999999999]
    assert [row[1] for row in sheet[:2]] == ["-1234567890123456.5", pytest.approx(1 / 3)]
