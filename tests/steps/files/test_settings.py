"""The effect of single settings, with the results that Kettle gives."""

import os
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.entries import result_names, tree
from tests.support.kettle import error, fields, grid, rows, run, step, transformation

ONCE = [1000]
PAIR = grid("k, v", [("a", "b")])
CSV = {"filename": "in.txt", "separator": ";", "buffer_size": 100, "fields": fields("a:String")}
THREE_BYTES = {"name": "a", "type": "String", "width": 3}
FIXED = {"filename": "in.txt", "line_width": 3, "buffer_size": 100, "fields": {"field": THREE_BYTES}}
IN = {"name": "in.txt", "type": "CSV"}
TEXT = {"file": IN, "separator": ";", "format": "mixed", "fields": fields("a:String")}
CONTENT = {"file": IN, "fields": {"field": {"name": "a", "type": "String", "element_type": "content"}}}
VALUES = {"file": IN, "fields": {"field": {"name": "a", "type": "String", "column": "value"}}}
ENTRIES = {"keyfield": "k", "valuefield": "v"}
LINES = {"separator": ";", "format": "UNIX"}
MONEY = {"name": "a", "type": "Number", "format": "¤0.00", "currency": "€"}


def read(content, type, **settings):
    Path("in.txt").write_text(content, encoding="utf-8")
    return rows(step(type, **settings), batch_sizes=ONCE)


def written(*steps):
    outcome = run(transformation(*steps))
    assert outcome.ok, outcome.errors
    return tree("out")


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize(
    ("type", "tag", "settings"),
    [
        ("CsvInput", "add_filename_result", CSV),
        ("FixedInput", "add_to_result_filenames", FIXED),
        ("TextFileInput", "add_to_result_filenames", TEXT),
        ("LoadFileInput", "addresultfile", CONTENT),
        ("PropertyInput", "isaddresult", VALUES),
    ],
)
def test_an_input_adds_its_file_to_the_result(type, tag, settings, wanted):
    Path("in.txt").write_text("k=v")
    outcome = run(transformation(step(type, **settings, **{tag: wanted})))
    assert result_names(outcome) == (["in.txt"] if wanted else [])


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize(
    ("type", "tag", "settings"),
    [("TextFileOutput", "add_to_result_filenames", LINES), ("PropertyOutput", "AddToResult", ENTRIES)],
)
def test_an_output_adds_its_file_to_the_result(type, tag, settings, wanted):
    outcome = run(transformation(PAIR, step(type, file={"name": "out.txt", tag: wanted}, **settings)))
    assert result_names(outcome) == (["out.txt"] if wanted else [])


@pytest.mark.parametrize(
    ("type", "settings"), [("TextFileInput", TEXT), ("LoadFileInput", CONTENT), ("PropertyInput", VALUES)]
)
def test_a_field_names_the_file(type, settings):
    Path("in.txt").write_text("k=v")
    outcome = run(transformation(step(type, include=True, include_field="from", **settings), step("RowsToResult")))
    assert outcome.rows[0]["from"] == str(Path("in.txt").absolute())


def test_fields_describe_the_file():
    Path("in.txt").write_text("abc")
    os.utime("in.txt", (86_400, 86_400))
    expected = {
        "extensionFieldName": "txt",
        "pathFieldName": str(Path.cwd()),
        "sizeFieldName": 3,
        "hiddenFieldName": False,
        "lastModificationTimeFieldName": datetime(1970, 1, 2),
        "uriNameFieldName": f"file://{Path.cwd()}/in.txt",
        "rootUriNameFieldName": "file:///",
    }
    reader = step("TextFileInput", **TEXT, **{tag: tag for tag in expected})
    assert run(transformation(reader, step("RowsToResult"))).rows == [{"a": "abc", **expected}]


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("a\nb\nc\nd\ne\nf\n", {"line_wrapped": True, "nr_wraps": 2}, ["abc", "def"]),
        ("t\nu\na\nb\n", {"layout_paged": True, "nr_lines_per_page": 9, "nr_lines_doc_header": 2}, ["a", "b"]),
        ("a\\;b;c\n", {"escapechar": "\\", "enclosure": '"'}, ["a;b"]),
        ("31.04.2024", {"fields": fields("a:Date:dd.MM.yyyy"), "date_format_lenient": True}, [datetime(2024, 5, 1)]),
        ("1 Mai 2024", {"fields": fields("a:Date:d MMM yyyy"), "date_format_locale": "de_DE"}, [datetime(2024, 5, 1)]),
    ],
)
def test_text_file_input(content, settings, expected):
    assert read(content, "TextFileInput", **TEXT | settings) == [(value,) for value in expected]


def test_a_strict_date_has_no_31_april():
    Path("in.txt").write_text("31.04.2024")
    strict = {"fields": fields("a:Date:dd.MM.yyyy"), "date_format_lenient": False}
    assert "31.04.2024" in error(step("TextFileInput", **TEXT | strict))


@pytest.mark.parametrize(("type", "settings"), [("CsvInput", CSV), ("FixedInput", FIXED), ("TextFileInput", TEXT)])
def test_a_currency_sign_is_read(type, settings):
    """Kettle forgets the field's sign in these steps, and fails on the value."""
    money = {"fields": {"field": MONEY | {"width": 7}}, "encoding": "UTF-8"}
    assert read("€1.50", type, **settings | money) == [(1.5,)]


def test_a_currency_sign_is_written():
    output = step("TextFileOutput", file={"name": "out/a"}, fields={"field": MONEY}, encoding="UTF-8", **LINES)
    assert written(grid("a:Number", [1.5]), output) == {"a": "€1.50\n"}


def test_a_missing_file_gets_a_note():
    """Kettle has this text, but leaves the note empty if it reads no file at all."""
    Path("out").mkdir()
    notes = {"error_line_files_destination_directory": "out", "error_line_files_extension": "lost"}
    reader = step("TextFileInput", **TEXT | {"file": IN | {"file_required": True}}, error_ignored=True, **notes)
    ((name, note),) = written(reader).items()
    assert name.startswith("in.txt.")
    assert name.endswith(".lost")
    assert note.strip() == "This file does not exist"


def test_a_skipped_file_goes_to_the_error_hop_with_the_reason():
    Path("in.txt").write_text("no archive")
    skipping = {"error_ignored": True, "skip_bad_files": True, "file_error_field": "file"}
    packed = {"file": IN | {"compression": "GZip"}, "file_error_message_field": "why"}
    hop = {"source_step": "TextFileInput", "target_step": "RowsToResult"}
    reader = step("TextFileInput", **TEXT | skipping | packed)
    (row,) = run(transformation(reader, step("RowsToResult"), errors=[hop])).rows
    assert row["file"].endswith("in.txt")
    assert "in.txt" in row["why"]


@pytest.mark.parametrize(("resolves", "expected"), [(True, "PropertyInput"), (False, "${Internal.Step.Name}")])
def test_variables_in_properties(resolves, expected):
    assert read("k=${Internal.Step.Name}", "PropertyInput", resolvevaluevariable=resolves, **VALUES) == [(expected,)]


def test_an_output_creates_its_folder_only_if_told():
    def outputs(creates):
        yield step("TextFileOutput", file={"name": "out/a/text"}, create_parent_folder=creates, **LINES)
        yield step("PropertyOutput", file={"name": "out/b/entries", "create_parent_folder": creates}, **ENTRIES)

    text, _ = outputs(False)
    assert "out/a" in error(PAIR, text)
    assert written(PAIR, *outputs(True)).keys() == {"a/text", "b/entries"}


@pytest.mark.parametrize(
    ("naming", "pattern"),
    [
        ({"add_date": True}, "a_" + "[0-9]" * 8 + ".txt"),
        ({"add_time": True}, "a_" + "[0-9]" * 6 + ".txt"),
        ({"add_date": True, "SpecifyFormat": True, "date_time_format": "-yyyy"}, "a-2???.txt"),
        ({"date_time_format": "-yyyy"}, "a.txt"),
        ({"split": True, "haspartno": True}, "a_0_null.txt"),
    ],
)
def test_what_is_added_to_a_name(naming, pattern):
    (name,) = written(PAIR, step("TextFileOutput", file={"name": "out/a", "extention": "txt"} | naming, **LINES))
    assert Path(name).match(pattern)


@pytest.mark.parametrize(
    ("type", "settings"),
    [("CsvInput", CSV), ("FixedInput", FIXED), ("TextFileInput", TEXT), ("LoadFileInput", CONTENT)],
)
def test_the_signs_of_a_number_are_read(type, settings):
    number = {"name": "a", "type": "Number", "format": "#,##0.0", "decimal": ",", "group": ".", "width": 7}
    assert read("1.234,5", type, **settings | {"fields": {"field": number | {"element_type": "content"}}}) == [
        (1234.5,)
    ]


@pytest.mark.parametrize(("type", "settings"), [("CsvInput", CSV), ("FixedInput", FIXED), ("TextFileInput", TEXT)])
def test_a_field_has_its_length_and_precision(type, settings):
    Path("in.txt").write_text("1.5")
    number = {"name": "a", "type": "Number", "length": 6, "precision": 2, "position": 0, "width": 3}
    structure = step("StepMetastructure")
    ((*_, length, precision, _),) = rows(step(type, **settings | {"fields": {"field": number}}), structure)
    assert (length, precision) == (6, 2)


@pytest.mark.parametrize(
    ("field", "expected"), [({"format": "0.0", "decimal": ","}, "1,5"), ({"length": 5, "precision": 2}, " 001.50")]
)
def test_how_a_number_is_written(field, expected):
    number = {"name": "a", "type": "Number"} | field
    output = step("TextFileOutput", file={"name": "out/a"}, fields={"field": number}, **LINES)
    assert written(grid("a:Number", [1.5]), output) == {"a": f"{expected}\n"}


def test_old_files_say_zipped():
    run(transformation(PAIR, step("TextFileOutput", file={"name": "a", "extention": "txt", "zipped": True}, **LINES)))
    assert zipfile.Path("a.zip", "a.txt").read_text() == "a;b\n"
    assert rows(step("TextFileInput", **TEXT | {"file": IN | {"name": "a.zip", "zipped": True}})) == [("a",)]


@pytest.mark.parametrize(("restarts", "numbers"), [(False, [1, 2]), (True, [0, 0])])
def test_rows_name_the_files_of_properties(restarts, numbers):
    Path("one").write_text("k=a")
    Path("two").write_text("k=b")
    named = {"filefield": True, "filename_Field": "file", "rownum": True, "rownum_field": "n"}
    found = rows(grid("file:String", ["one", "two"]), step("PropertyInput", resetrownumber=restarts, **VALUES, **named))
    assert found == [("one", "a", numbers[0]), ("two", "b", numbers[1])]


def test_properties_begin_with_the_comment():
    output = step("PropertyOutput", file={"name": "out/a", "create_parent_folder": True}, comment="Mine", **ENTRIES)
    assert written(PAIR, output)["a"].startswith("#Mine")
