"""The effect of single settings, with the results that Kettle gives."""

from operator import attrgetter
from pathlib import Path

import openpyxl
import pytest
import xlrd
from openpyxl.styles import Font

from pykitchen import Unsupported
from tests.steps.excel.books import book, reader, write, writer
from tests.support.entries import result_names
from tests.support.kettle import grid, rows, run, step, transformation

BOTH_STEPS = pytest.mark.parametrize("kind", ["ExcelOutput", "TypeExitExcelWriterStep"])
ONE = grid("k:String", ["a"])
REUSE = {"if_file_exists": "reuse", "if_sheet_exists": "reuse"}
HEADER = 0
ROW = 1


@pytest.mark.parametrize("wanted", [True, False])
def test_the_input_adds_its_file_to_the_result(wanted):
    outcome = run(transformation(reader(book("in.xls", [["a"]]), "k:String", add_to_result_filenames=wanted)))
    assert result_names(outcome) == (["in.xls"] if wanted else [])


def test_a_currency_sign_is_read():
    money = {"name": "price", "type": "Number", "format": "¤0.00", "currency": "€"}
    assert rows(reader(book("in.xls", [["€1.50"]]), [money])) == [(1.5,)]


@BOTH_STEPS
@pytest.mark.parametrize("wanted", [True, False])
def test_an_output_adds_its_file_to_the_result(kind, wanted):
    outcome = run(transformation(ONE, writer("out.xls", kind=kind, add_to_result_filenames=wanted)))
    assert result_names(outcome) == (["out.xls"] if wanted else [])


@BOTH_STEPS
@pytest.mark.parametrize(
    ("naming", "pattern"),
    [
        ({"add_date": True}, "out_" + "[0-9]" * 8 + ".xls"),
        ({"add_time": True}, "out_" + "[0-9]" * 6 + ".xls"),
        ({"add_date": True, "SpecifyFormat": True, "date_time_format": "-yyyy"}, "out-2???.xls"),
    ],
)
def test_what_is_added_to_a_name(kind, naming, pattern):
    write(ONE, writer("out.xls", naming, kind))
    (file,) = Path().glob("*.xls")
    assert file.match(pattern)


@BOTH_STEPS
@pytest.mark.parametrize("waits", [True, False])
def test_no_rows_give_a_file_unless_it_waits_for_one(kind, waits):
    write(grid("k:String", []), writer("out.xls", {"do_not_open_newfile_init": waits}, kind))
    assert Path("out.xls").exists() != waits


def test_the_folder_is_created():
    write(ONE, writer("new/out.xls", {"create_parent_folder": True}, "ExcelOutput"))
    assert Path("new/out.xls").is_file()


@pytest.mark.parametrize(
    ("tag", "value", "row", "attribute", "expected"),
    [
        ("header_font_name", "tahoma", HEADER, "font.name", "Tahoma"),
        ("header_font_name", "courier", HEADER, "font.name", "Courier New"),
        ("header_font_size", 14, HEADER, "font.height", 280),
        ("header_font_italic", True, HEADER, "font.italic", 1),
        ("header_font_underline", "double", HEADER, "font.underline_type", 2),
        ("header_font_orientation", "minus_45", HEADER, "alignment.rotation", 135),
        ("header_font_orientation", "vertical", HEADER, "alignment.rotation", 255),
        ("header_alignment", "right", HEADER, "alignment.hor_align", 3),
        ("header_background_color", "red", HEADER, "background.pattern_colour_index", 10),
        ("row_font_size", 8, ROW, "font.height", 160),
        ("row_font_color", "red", ROW, "font.colour_index", 10),
        ("row_background_color", "grey_25pct", ROW, "background.pattern_colour_index", 22),
    ],
)
def test_looks(tag, value, row, attribute, expected):
    write(ONE, writer("out.xls", kind="ExcelOutput", custom={"header_font_color": "green", tag: value}))
    written = xlrd.open_workbook("out.xls", formatting_info=True)
    style = written.xf_list[written.sheet_by_index(0).cell_xf_index(row, 0)]
    style.font = written.font_list[style.font_index]
    assert attrgetter(attribute)(style) == expected


def test_a_picture_in_the_header_is_refused():
    with pytest.raises(Unsupported, match="header_image"):
        run(transformation(ONE, writer("out.xls", kind="ExcelOutput", custom={"header_image": "logo.png"})))


@pytest.mark.parametrize(("activates", "expected"), [(True, "New"), (False, "Sheet1")])
def test_the_sheet_that_the_workbook_opens_on(activates, expected):
    write(ONE, writer(book("out.xlsx", [["old"]]), REUSE | {"sheetname": "New"}, makeSheetActive=activates))
    assert openpyxl.load_workbook("out.xlsx").active.title == expected


def test_a_title_takes_the_style_of_a_cell():
    made = openpyxl.Workbook()
    made.active["D9"].font = Font(italic=True)
    made.save("out.xlsx")
    field = {"name": "k", "titleStyleCell": "D9"}
    write(ONE, writer("out.xlsx", REUSE | {"sheetname": "Sheet"}, fields={"field": field}))
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["A1"].font.italic, sheet["A2"].font.italic) == (True, False)


@pytest.mark.parametrize(("field", "author"), [("who", "Ann"), (None, "Kettle PDI")])
def test_the_author_of_a_comment(field, author):
    commented = {"name": "k", "commentField": "k", "commentAuthorField": field}
    write(grid("k:String, who:String", [("a", "Ann")]), writer("out.xlsx", fields={"field": commented}))
    assert openpyxl.load_workbook("out.xlsx").active["A2"].comment.author == author


@pytest.mark.parametrize(
    ("cell", "field", "expected"),
    [
        (" a ", {"type": "String", "trim_type": "left"}, "a "),
        ("1'234", {"type": "Number", "format": "#,##0", "group": "'"}, 1234.0),
    ],
)
def test_how_a_text_cell_is_read(cell, field, expected):
    assert rows(reader(book("in.xls", [[cell]]), [{"name": "a"} | field])) == [(expected,)]


def test_a_field_has_its_length_and_precision():
    number = {"name": "a", "type": "Number", "length": 6, "precision": 2}
    ((*_, length, precision, _),) = rows(reader(book("in.xls", [[1.5]]), [number]), step("StepMetastructure"))
    assert (length, precision) == (6, 2)


def test_a_field_names_the_file():
    assert rows(reader(book("in.xls", [["a"]]), "k:String", filefield="from")) == [
        ("a", str(Path("in.xls").absolute()))
    ]
