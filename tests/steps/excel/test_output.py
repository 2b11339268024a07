import os
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlrd
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font

from pykitchen import Unsupported
from pykitchen.formats.excel.xlsx_sheet import pushed
from tests.steps.excel.books import book, content, reader, write, writer
from tests.support.kettle import BATCH_SIZES, error, fields, grid, rows, step

BOTH = pytest.mark.parametrize("name", ["out.xlsx", "out.xls"])
REUSE = {"if_file_exists": "reuse", "if_sheet_exists": "reuse"}
TWO = grid("k, v:Integer", [("a", 1), ("b", None)])


def listed(*items):
    return {"field": list(items)}


@BOTH
@pytest.mark.parametrize("size", BATCH_SIZES)
def test_parts_have_a_header_and_a_footer(name, size):
    write(grid("n:Integer", range(23)), writer(name, {"splitevery": 20}, footer=True), batch_rows=size)
    assert content(name.replace(".", "_0."))["Sheet1"] == [["n"], *([n] for n in range(20)), ["n"]]
    assert content(name.replace(".", "_1."))["Sheet1"] == [["n"], [20], [21], [22], ["n"]]


@BOTH
@settings(max_examples=8)
@given(st.lists(st.text(st.sampled_from("a =<&\"'\r\n\t\0\x07_x0041é北😀\uffff"), min_size=1), min_size=1))
def test_any_text_comes_back(name, texts):
    texts = [*texts, "_x0041_", "_x0041_x0042_", "=1+1", "é" * 32_767]
    for number, text in enumerate(texts):
        Path(f"{number:03}.txt").write_bytes(text.encode())
    files = {"name": [f"{number:03}.txt" for number in range(len(texts))]}
    write(step("LoadFileInput", file=files, fields=fields("v")), writer(name, header=False))
    assert rows(reader(name, "v"), batch_sizes=[50_000]) == [(text,) for text in texts]


@BOTH
def test_dates_come_back(name, java_options):
    java_options("-Duser.timezone=Asia/Shanghai")
    days = ["2024-02-29 13:14:15.678", "1900-02-28 00:00:00.000", "1900-03-01 06:00:00.000", "1815-06-18 11:00:00.000"]
    layout = "d:Date:yyyy-MM-dd HH:mm:ss.SSS"
    write(grid(layout, days), writer(name, fields=listed({"name": "d", "format": "yyyy-mm-dd"})))
    assert rows(reader(name, layout, header=True)) == [(datetime.fromisoformat(day),) for day in days]


@BOTH
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"header": False}, [["a", 1], ["b", 8]]),
        ({"appendLines": True}, [["x", 7], ["y", 8], ["k", "v"], ["a", 1], ["b", None]]),
        ({"appendLines": True, "appendOmitHeader": True, "appendOffset": -1}, [["x", 7], ["a", 1], ["b", None]]),
        (
            {"header": False, "appendLines": True, "appendEmpty": 1},
            [["x", 7], ["y", 8], [None] * 2, ["a", 1], ["b", None]],
        ),
        (
            {"header": False, "rowWritingMethod": "push", "startingCell": "A2"},
            [["x", 7], ["a", 1], ["b", None], ["y", 8]],
        ),
        ({"header": False, "startingCell": "b2"}, [["x", 7, None], ["y", "a", 1], [None, "b", None]]),
    ],
)
def test_writing_into_a_sheet(name, options, expected):
    book(name, Other=[["kept"]], Sheet1=[["x", 7], ["y", 8]])
    write(TWO, writer(name, REUSE, **options))
    assert content(name) == {"Other": [["kept"]], "Sheet1": expected}


@BOTH
def test_sheets_are_replaced_in_place_and_copied_to_the_end(name):
    book(name, First=[["old"]], Form=[["title"]])
    write(TWO, writer(name, {"if_file_exists": "reuse", "sheetname": "first"}, header=False))
    template = {"sheet_enabled": True, "sheetname": "Form", "hidden": True}
    write(TWO, writer(name, REUSE | {"sheetname": "北"}, header=False, template=template, startingCell="A2"))
    data = [["a", 1], ["b", None]]
    assert list(content(name).items()) == [("first", data), ("Form", [["title"]]), ("北", [["title", None], *data])]


@BOTH
def test_steps_that_share_a_file_lose_no_sheet(name):
    writers = [writer(name, REUSE | {"sheetname": sheet}, name=sheet) for sheet in "ABC"]
    write(TWO | {"distribute": False}, *writers, hops=[f"grid > {sheet}" for sheet in "ABC"])
    assert content(name) == {sheet: [["k", "v"], ["a", 1], ["b", None]] for sheet in "ABC"}


def test_a_template_keeps_its_chart_styles_and_formulas():
    made = openpyxl.Workbook()
    sheet, chart = made.active, BarChart()
    sheet.title, sheet["A1"], sheet["B3"], sheet["D1"].font = "Sheet1", "Title", "=SUM(B1:B2)", Font(bold=True)
    sheet["A1"].comment = Comment("old", "me")
    sheet.merge_cells("C3:D3")
    chart.add_data(Reference(sheet, 2, 1, 2, 2))
    sheet.add_chart(chart)
    made.create_sheet("Totals")["A1"] = "=Sheet1!B3+B3"
    made.save("form.xlsx")
    key = {"name": "k", "styleCell": "D1", "hyperlinkField": "k", "commentField": "k"}
    options = {"header": False, "startingCell": "A2", "rowWritingMethod": "push", "forceFormulaRecalculation": True}
    options |= {"template": {"enabled": True, "filename": "form.xlsx"}}
    file = {"if_sheet_exists": "reuse", "autosizecolums": True, "protect_sheet": True, "password": "secret"}
    write(TWO, writer("out.xlsx", file, fields=listed(key, {"name": "v", "format": "0.00"}), **options))
    written = openpyxl.load_workbook("out.xlsx")
    sheet = written["Sheet1"]
    assert (sheet["B5"].value, written["Totals"]["A1"].value) == ("=SUM(B1:B4)", "=Sheet1!B5+B3")
    assert (sheet["A3"].font.b, sheet["A3"].font.u, sheet["B2"].number_format) == (True, "single", "0.00")
    assert (sheet["A3"].hyperlink.target, sheet["A3"].comment.text, sheet["A1"].comment.text) == ("b", "b", "old")
    assert (str(sheet.merged_cells), sheet.protection.password, sheet.column_dimensions["A"].width) == (
        "C5:D5",
        "DAA7",
        3,
    )
    chart = "xl/charts/chart1.xml"
    assert zipfile.ZipFile("out.xlsx").read(chart) == zipfile.ZipFile("form.xlsx").read(chart)


@pytest.mark.parametrize(("formula", "expected"), [("=SUM(A2:A3)*2", 6), ("NO.SUCH(A2)", None)])
def test_formulas_are_recalculated_or_left_without_results(formula, expected):
    layout = listed({"name": "n"}, {"name": "f", "formula": True})
    source = grid("n:Integer, f", [(1, formula), (2, None)])
    write(source, writer("out.xlsx", fields=layout, forceFormulaRecalculation=True))
    assert rows(reader("out.xlsx", "n:Integer, f:Integer", header=True)) == [(1, expected), (2, None)]


def test_a_shared_formula_survives_the_loss_of_its_first_cell():
    source = zipfile.ZipFile(book("plain.xlsx", [["=B1+1"], ["=B2+1"]]))
    with zipfile.ZipFile("out.xlsx", "w") as target:
        for part in source.namelist():
            xml = source.read(part).replace(b"<f>B1+1", b'<f t="shared" ref="A1:A2" si="0">B1+1')
            target.writestr(part.replace("styles", "Styles"), xml.replace(b"<f>B2+1", b'<f t="shared" si="0">'))
    write(grid("v", ["new"]), writer("out.xlsx", REUSE, header=False))
    assert zipfile.ZipFile("out.xlsx").read("xl/Styles.xml")
    assert b"<f>B2+1</f>" in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


def test_existing_cells_can_keep_their_styles():
    made = openpyxl.Workbook()
    made.active.title, made.active["A1"].number_format = "Sheet1", "0%"
    made.save("out.xlsx")
    options = {"header": False, "leaveExistingStylesUnchanged": True, "fields": listed({"name": "n", "format": "0.0"})}
    write(grid("n:Integer", [1, 2]), writer("out.xlsx", REUSE, **options))
    assert [cell.number_format for cell in openpyxl.load_workbook("out.xlsx").active["A"]] == ["0%", "0.0"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUM($A$1:B7)+LOG10(A2)+A3", "SUM($A$1:B17)+LOG10(A2)+A13"),
        ("\"A5\"&'My data'!A5&Other!A5:A6&'It''s'!A5", "\"A5\"&'My data'!A15&Other!A5:A6&'It''s'!A5"),
        ("SUM(3:4,A:A)+1E5+[1]Far!A5+Table1[Q3]", "SUM(13:14,A:A)+1E5+[1]Far!A5+Table1[Q3]"),
    ],
)
def test_references_follow_pushed_rows(formula, expected):
    assert pushed(formula, "my data", 2, 10, is_own=True) == expected


def test_excel_output_has_fonts_and_masks_and_appends():
    source = grid("d:Date:yyyy-MM-dd, n:Number, b:Boolean", [("2024-02-29", None, "Y"), (None, "1.5", None)])
    looks = {"header_font_bold": True, "header_font_color": "red", "row_font_name": "courier", "header_row_height": 400}
    layout = listed({"name": "d", "format": "dd/MM/yyyy 'at' h a"}, {"name": "n"}, {"name": "b"})
    for _ in range(2):
        write(source, writer("out.xls", {"nullisblank": True}, "ExcelOutput", append=True, custom=looks, fields=layout))
    assert content("out.xls")["Sheet1"] == [["d", "n", "b"], *[[45351, None, "Y"], [None, 1.5, None]] * 2]
    made = xlrd.open_workbook("out.xls", formatting_info=True)
    title, day = (made.xf_list[made[0].cell_xf_index(row, 0)] for row in (0, 1))
    assert (made.font_list[title.font_index].bold, made.font_list[title.font_index].colour_index) == (1, 10)
    assert made.font_list[day.font_index].name == "Courier New"
    assert made.format_map[day.format_key].format_str == 'dd/mm/yyyy "at" h AM/PM'
    assert made[0].rowinfo_map[0].height == 400


def test_rows_are_not_pushed_under_the_formulas_of_an_xls_file():
    book("out.xls", [[xlwt.Formula("1+1")]])
    assert "Use xlsx" in error(TWO, writer("out.xls", REUSE, rowWritingMethod="push"))


@pytest.mark.parametrize(
    ("name", "source", "options", "expected"),
    [
        ("out.xls", step("RowGenerator", limit=65_536, fields=fields("a")), {}, "holds 65,536 rows at most"),
        ("out.xlsx", step("RowGenerator", limit=1_048_577, fields=fields("a")), {}, "holds 1,048,576 rows at most"),
        ("out.xls", TWO, {"startingCell": "IV1"}, "holds 256 columns at most"),
        ("out.xlsx", grid("a", ["a", "x" * 32_768]), {}, "longer than the 32,767 characters"),
        ("out.xlsx", TWO, {"file": {"sheetname": "a/b"}}, "[a/b] cannot name a sheet"),
        ("out.xlsx", TWO, {"startingCell": "top"}, "[top] is not the address of a cell"),
        ("out.xlsx", TWO, {"template": {"enabled": True, "filename": "gone.xlsx"}}, "gone.xlsx does not exist"),
        ("out.xls", grid("f", ["SUM("]), {"fields": listed({"name": "f", "formula": True})}, "[SUM(] in A2"),
    ],
)
def test_a_failure_leaves_the_older_file(name, source, options, expected):
    before = Path(book(name, [["older"]])).read_bytes()
    assert expected in error(source, writer(name, **options))
    assert Path(name).read_bytes() == before
    assert not [each for each in os.listdir() if each.endswith(".part")]


@BOTH
def test_the_folder_is_created_on_request(name):
    write(TWO, writer(f"new/{name}", {"create_parent": True}))
    assert Path("new", name).exists()


@BOTH
@pytest.mark.parametrize(("retain", "left"), [(None, 9), (False, None)])
def test_a_null_clears_a_cell_unless_nulls_are_retained(name, retain, left):
    write(grid("k, v:Integer", [("x", 8), ("y", 9)]), writer(name, header=False))
    write(TWO, writer(name, {**REUSE, "retain_null_values": retain}, header=False))
    assert rows(reader(name, "k, v:Integer", header=False)) == [("a", 1), ("b", left)]


def test_extending_validations_is_refused_where_there_may_be_some():
    write(TWO, writer("out.xlsx", {"if_file_exists": "new"}, extend_data_validation=True))
    with pytest.raises(Unsupported, match="extend_data_validation"):
        write(TWO, writer("out.xlsx", REUSE, extend_data_validation=True))
