"""LibreOffice opens what we write, and we read and change what it writes."""

import csv
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

from tests.steps.excel.books import book, reader, write, writer
from tests.support.kettle import grid, rows
from tests.support.servers import program

SOURCE = grid(
    "text, n:Number, day:Date:yyyy-MM-dd HH:mm, flag:Boolean, sum, link",
    [
        ("=1+1", "1234.5", "2024-02-29 13:14", "Y", "B2*2", "https://example.org/a b"),
        (" 北京 <&> é", None, None, "N", None, None),
        ("007", "-0.25", "1950-01-02 00:00", None, "SUM(B2:B4)", "'Sheet1'!A1"),
    ],
)
FIELDS = [
    {"name": "text", "hyperlinkField": "link", "commentField": "text"},
    {"name": "n", "format": "#,##0.00"},
    {"name": "day", "format": "yyyy-mm-dd hh:mm"},
    {"name": "flag"},
    {"name": "sum", "formula": True},
]


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    office = program("soffice", "apt-get install libreoffice-calc-nogui")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}"

    def converted(kind, *files):
        command = [office, profile, "--headless", "--convert-to", kind, "--outdir", "converted", *files]
        subprocess.run(command, check=True, capture_output=True, timeout=300)

    return converted


def shown(convert, *files):
    convert("csv:Text - txt - csv (StarCalc):44,34,76", *files)
    texts = (Path("converted", file).with_suffix(".csv").read_text("utf-8") for file in files)
    return [list(csv.reader(text.splitlines())) for text in texts]


def test_new_workbooks_show_their_values(convert):
    for name in ("a.xlsx", "b.xls"):
        write(SOURCE, writer(name, {"autosizecolums": True, "protect_sheet": True}, fields={"field": FIELDS}))
    write(SOURCE, writer("c.xls", kind="ExcelOutput", fields={"field": FIELDS[:2]}))
    expected = [
        ["text", "n", "day", "flag", "sum"],
        ["=1+1", "1,234.50", "2024-02-29 13:14", "TRUE", "2469"],
        [" 北京 <&> é", "", "", "FALSE", ""],
        ["007", "-0.25", "1950-01-02 00:00", "", "1234.25"],
    ]
    in_xls = [[{"TRUE": "1", "FALSE": "0"}.get(text, text) for text in row] for row in expected]  # as from any writer
    assert shown(convert, "a.xlsx", "b.xls", "c.xls") == [expected, in_xls, [row[:2] for row in expected]]


def test_its_own_workbooks_are_read_and_added_to(convert):
    moment = datetime(2024, 2, 29, 13, 14, 15)
    book("form.xlsx", [["é", moment, "=SUM(B2:B3)*2"]])
    for kind in ("ods", "xls", "xlsx"):
        convert(kind, "form.xlsx")
        assert rows(reader(f"converted/form.{kind}", "a, b:Date, c:Integer")) == [("é", moment, 0)]
    for name in ("a.xlsx", "b.xls"):
        template = {"enabled": True, "filename": f"converted/form{name[1:]}"}
        options = {"template": template, "startingCell": "A2", "header": False, "forceFormulaRecalculation": True}
        write(grid("k, v:Integer", [("北", 1), ("b", 2)]), writer(name, {"if_sheet_exists": "reuse"}, **options))
    expected = [["é", "2024-02-29 13:14:15", "6"], ["北", "1", ""], ["b", "2", ""]]
    assert shown(convert, "a.xlsx", "b.xls") == [expected, expected]
