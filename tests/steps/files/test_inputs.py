import gzip
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.formats.text import compression, lines
from pykitchen.steps.files import fixed_input
from tests.support.kettle import error, fields, grid, rows, run, step, transformation


@pytest.fixture(autouse=True, params=[8, 1 << 16], ids=["small blocks", "one block"])
def block_size(request, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", request.param)
    monkeypatch.setattr(fixed_input, "BLOCK_BYTES", request.param)


def saved(content, name="in.txt"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def csv(content, layout="a, b", type="CsvInput", **settings):
    usual = {"separator": ",", "enclosure": '"', "header": True, "newline_possible": False, "fields": fields(layout)}
    return step(type, "read", filename=saved(content), **usual | settings)


def text(content, layout="a", file=None, **settings):
    usual = {"separator": ";", "enclosure": '"', "format": "mixed", "fields": fields(layout)}
    return step("TextFileInput", "read", file={"name": saved(content), **(file or {})}, **usual | settings)


def firsts(*steps):
    return " ".join(str(row[0]) for row in rows(*steps))


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,é\n2,y\n",
        "\ufeffa,b\r\n1,é\r\n2,y",
        "\n\na,b\r1,é\r\r2,y\r",
        '"a","b"\n"1","é"\n2,y,extra\n\n',
        "b,other,a\né,,1\ny,,2\n",
        "a,b\r\n1,é\r\n2,y\r\n".encode("utf-16"),
    ],
)
@pytest.mark.parametrize("lazy", [False, True])
def test_csv_as_people_save_it(content, lazy):
    assert rows(csv(content, "a:Integer, b", lazy_conversion=lazy)) == [(1, "é"), (2, "y")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1;2\n", "line 1: the header [a;b] lacks the separator [,]"),
        ("Sales report\na,b\n", "line 1: the header [Sales report]"),
        ('a,b\n"x\ny",2024-01-02\n\nz,02.01.2024\n', "in.txt, line 5, field [b]: [02.01.2024]"),
    ],
)
def test_csv_that_does_not_fit(content, message):
    assert message in error(csv(content, "a, b:Date:yyyy-MM-dd"))


def test_csv_bad_rows_take_the_error_hop():
    steps = csv("a,b\n1,2\nx,y\n3,z\n", "a:Integer, b:Integer"), step("Dummy", "good"), step("Dummy", "bad")
    handling = {"source_step": "read", "target_step": "bad", "nr_valuename": "errors"}
    assert rows(*steps, hops=["read > good", "read > bad"], errors=[handling]) == [(None, None, 2), (3, None, 1)]


def test_csv_lines_with_too_few_fields_go_on():
    found = rows(csv("a,b,c\n1,x\r\ny\nz,2\n\n3,4,5\n6", "a, b, c", newline_possible=True))
    assert found == [("1", "x\r\ny\nz", "2"), ("3", "4", "5"), ("6", None, None)]


@pytest.mark.parametrize(("type", "pack"), [("CsvInput", bytes), ("ParallelGzipCsvInput", gzip.compress)])
def test_parallel_copies_read_each_row_once(type, pack):
    content = "a,b\n" + "".join(f'{n},"two\nlines"\n' for n in range(30))
    found = rows(csv(pack(content.encode()), "a:Integer, b", type, parallel=True, copies=3), batch_sizes=[7])
    assert sorted(found) == [(n, "two\nlines") for n in range(30)]


def test_csv_tells_empty_from_missing_when_asked(java_options):
    java_options("-DKETTLE_EMPTY_STRING_DIFFERS_FROM_NULL=Y")
    assert rows(csv("a,b\n1,\n2\n")) == [("1", ""), ("2", None)]


PAGED = {"layout_paged": True, "nr_lines_per_page": 2}


def line_filter(wanted, **settings):
    return {"filter": [{"filter_string": wanted, **settings}]}


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("h h 1 2 f f", {"header": True, "nr_headerlines": 2, "footer": True, "nr_footerlines": 2}, "1 2"),
        ("h f", {"header": True, "footer": True, "nr_footerlines": 3}, ""),
        (" h 1  2", {"header": True}, "1 2"),
        ("h 1  2", {"header": True, "noempty": False}, "1 None 2"),
        ("h 1 a 2 b 3", {"header": True, "line_wrapped": True}, "1a 2b 3"),
        ("t h 1 2 f h 3 4 f h 5", PAGED | {"header": True, "footer": True}, "1 2 3 4 5"),
        ("t 1 a 2 b 3 c", PAGED | {"line_wrapped": True}, "1a 2b 3c"),
        ("#h 1 #c 2#", {"header": True, "filters": line_filter("#", filter_position=0)}, "1 2#"),
        ("1 2 END 3", {"filters": line_filter("Base64: RU5E", filter_is_last_line=True)}, "1 2"),
        ("d1 x d2", {"filters": line_filter("D", filter_position=0, filter_is_positive=True)}, "d1 d2"),
        ("1 x 2", {"filter": True, "filter_string": "x"}, "1 2"),
        ("h 1 2 3 4", {"header": True, "limit": 3}, "1 2"),
        ('5"disk 6 7"', {}, '5"disk 6 7"'),
    ],
)  # fmt: skip
def test_which_lines_are_data(content, settings, expected):
    assert firsts(text(content.replace(" ", "\n"), **settings)) == expected


@pytest.mark.parametrize("saved", ["${SIGN}", "Base64: JHtTSUdOfQ=="])
def test_a_line_filter_takes_variables(saved):
    assert rows(text("1\n#x\n2", filters=line_filter(saved)), parameters={"SIGN": "#"}) == [("1",), ("2",)]


def test_null_default_and_repeat():
    listed = [{"name": "a", "repeat": True}, {"name": "b", "type": "Integer", "nullif": "n/a", "ifnull": "0"}]
    assert rows(text("x;1\n;N/A\n  \ny;\n", fields={"field": listed})) == [("x", 1), ("x", 0), ("x", 0), ("y", 0)]


def test_ignored_errors_are_counted_and_listed():
    report = {"error_count_field": "n", "error_fields_field": "names", "error_text_field": "text"}
    read = text("1\nx\n3\n", "a:Integer:#", error_ignored=True, line_number_files_destination_directory="bad", **report)
    message = "Couldn't parse field [Integer] with value [x], format [#] on data row [2]."
    assert rows(read) == [(1, 0, None, None), (None, 1, "a", message), (3, 0, None, None)]
    assert {file.read_text() for file in Path("bad").glob("in.txt.*")} == {"1\n"}


@pytest.mark.parametrize(("by_file", "last"), [(True, 3), (False, 2)])
def test_skipped_lines_count_only_within_the_file(by_file, last):
    numbering = {"rownum": True, "rownum_field": "n", "rownumByFile": by_file}
    read = text("1\nx\n3\n", "a:Integer", error_ignored=True, error_line_skipped=True, **numbering)
    assert rows(read) == [(1, 1), (3, last)]


def test_a_bad_value_past_the_limit_does_no_harm():
    assert firsts(text("1\n2\nx\n", "a:Integer", limit=2)) == "1 2"


def test_text_that_does_not_fit():
    assert "lacks the separator [;]" in error(text("a,b\n1,2\n", "a, b", header=True))
    assert "line 2: the line does not end in CRLF" in error(text("1\r\n2\n", format="DOS"))
    assert firsts(text("1\r\n2", format="DOS")) == "1 2"


@pytest.mark.parametrize(
    ("unit", "encoding", "width"), [("Characters", "GBK", 2), ("Bytes", "GBK", 4), ("Bytes", "UTF-8", 6)]
)
def test_fixed_widths(unit, encoding, width):
    listed = [{"name": "a", "position": 0, "length": width}, {"name": "b", "position": width, "length": 5}]
    content = ("北京12\n" * 20).encode(encoding)
    read = text(content, file={"type": "Fixed"}, length=unit, encoding=encoding, fields={"field": listed})
    assert rows(read) == [("北京", "12")] * 20


def test_files_that_rows_name():
    saved("1\n", "folder/x.txt"), saved("2\n3\n", "folder/y.txt")
    naming = {"accept_filenames": True, "accept_stepname": "grid", "accept_field": "f", "passing_through_fields": True}
    found = rows(grid("f", ["in.txt", "folder"]), text("0", shortFileFieldName="short", **naming))
    assert found == [
        ("in.txt", "0", "in.txt"),
        ("folder", "1", "x.txt"),
        ("folder", "2", "y.txt"),
        ("folder", "3", "y.txt"),
    ]


def test_a_bad_file_can_be_skipped():
    saved(gzip.compress(b"1\n"), "good.gz")
    files = {"name": ["in.txt", "good.gz"], "compression": "GZip"}
    assert "in.txt is not a whole GZip file" in error(text("plain", file=files))
    read = text("plain", file=files, error_ignored=True, skip_bad_files=True, file_error_field="file")
    assert firsts(read) == "1"
    handling = {"source_step": "read", "target_step": "bad"}
    assert rows(read, step("Dummy", "bad"), hops=["read > bad"], errors=[handling]) == [
        (str(Path("in.txt").absolute()),)
    ]


def test_every_file_of_a_zip_is_read():
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, content in {"folder/": "", "a.txt": "h\n1\n", "b.txt": "h\n2\n"}.items():
            archive.writestr(name, content)
    assert firsts(text("", file={"name": "in.zip", "compression": "Zip"}, header=True)) == "1 2"


def test_archives_that_are_cut_short_or_expand_too_far(monkeypatch):
    assert "not a whole GZip file" in error(text(gzip.compress(b"1\n")[:-4], file={"compression": "GZip"}))
    monkeypatch.setattr(compression, "FREE_BYTES", 0)
    assert "PYKITCHEN_MAX_EXPANSION" in error(text(gzip.compress(b"1" * 10**6), file={"compression": "GZip"}))


def fixed(content, **settings):
    listed = [{"name": "a", "type": "Integer", "width": 2, "trim_type": "both"}, {"name": "b", "width": 3}]
    return step("FixedInput", filename=saved(content), line_feed=True, fields={"field": listed}, **settings)


@pytest.mark.parametrize("content", ["idxxx\n 1éx\n22abc\n", "idxxx\r\n 1éx\r\n22abc", "idxxx 1éx22abc\n\n\n"])
def test_fixed_input(content):
    assert rows(fixed(content, header=True)) == [(1, "éx"), (22, "abc")]


def test_fixed_input_in_parallel():
    read = fixed("".join(f"{n:2}abc\n" for n in range(25)), parallel=True, copies=3, line_width=5, file_type="UNIX")
    assert sorted(rows(read, batch_sizes=[7])) == [(n, "abc") for n in range(25)]


@pytest.mark.parametrize(("width", "pieces"), [(99, ["<a>\n b\n</a>\n"]), (5, ["<a>\n ", "b\n</a", ">\n"])])
def test_fixed_input_reads_any_text_into_a_single_field(width, pieces):
    field = {"name": "text", "type": "String", "width": width}
    read = step("FixedInput", filename=saved("<a>\n b\n</a>\n"), line_feed=True, fields={"field": field})
    assert rows(read) == [(piece,) for piece in pieces]


def test_fixed_input_refuses_lines_of_other_widths():
    assert "line 2: the line does not have the 5 bytes" in error(fixed(" 1abc\n 2a\n 3abc\n"))
    assert "check the widths, which count bytes" in error(fixed(" 1abé"))


def entries(content, **settings):
    listed = {"field": [{"name": "k", "column": "key"}, {"name": "v", "column": "value"}]}
    return step("PropertyInput", file={"name": saved(content)}, fields=listed, **settings)


def test_properties_and_ini_files():
    assert rows(entries("a=1\\\n  2\nb:\\u4e2d\nc=3", limit=2)) == [("a", "12"), ("b", "中")]
    ini = "\ufefftop=0\r\n[one]\r\nKey = é\r\n  b=${Key}\r\n; note\r\n[two]\r\nc=${one/Key}%"
    found = rows(entries(ini, file_type="ini", ini_section=True, ini_section_field="s"))
    assert found == [("top", "0", "?"), ("Key", "é", "one"), ("b", "é", "one"), ("c", "é%", "two")]
    assert "has no section [three]" in error(entries(ini, file_type="ini", section="three"))


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-8-sig", "utf-16"])
def test_properties_as_notepad_saves_them(encoding):
    assert rows(entries("a=é\r\n".encode(encoding))) == [("a", "é")]


def test_load_file_content():
    saved(b"\xff\0", "a.bin"), saved("", "empty")
    listed = {"field": [{"name": "c", "type": "Binary"}, {"name": "n", "element_type": "size"}]}
    skipping = {"IsIgnoreEmptyFile": True, "IsIgnoreMissingPath": True}
    load = step("LoadFileInput", IsInFields=True, DynamicFilenameField="f", fields=listed, **skipping)
    assert rows(grid("f", ["empty", "absent", "a.bin"]), load) == [("a.bin", b"\xff\0", 2)]


def test_lazy_values_fail_only_where_they_are_used():
    read = csv("a,b\n2024-01-02,x\n", "a:Date:yyyy-MM-dd, b:Integer", lazy_conversion=True)
    assert rows(read, step("SelectValues", fields=fields("a"))) == [(datetime(2024, 1, 2),)]
    assert not run(transformation(read, step("TextFileOutput", file={"name": "out"}))).ok


def test_small_files_keep_their_own_columns_numbers_and_errors():
    names = grid("f", [saved("a,b\n1,x\n2,y\n", "1.csv"), saved("a,b\n3,z\n", "2.csv"), saved("b,a\nw,4\n", "3.csv")])
    read = csv("", "a:Integer, b", filename_field="f", include_filename=True, rownum_field="n")
    assert rows(names, read) == [(1, "x", "1.csv", 1), (2, "y", "1.csv", 2), (3, "z", "2.csv", 1), (4, "w", "3.csv", 1)]
    saved("a,b\n\nbad,z\n", "2.csv")
    assert "2.csv, line 3, field [a]" in error(names, read)


def test_a_file_that_cannot_be_loaded_takes_the_error_hop():
    load = step("LoadFileInput", "load", IsInFields=True, DynamicFilenameField="f", fields=fields("c"))
    steps = grid("f", [saved("x"), "absent"]), load, step("Dummy", "bad")
    handling = {"source_step": "load", "target_step": "bad"}
    assert rows(*steps, hops=["grid > load > bad"], errors=[handling]) == [("absent",)]


@pytest.mark.parametrize("read", [csv, text])
def test_an_enclosure_that_is_the_separator_only_separates(read):
    source = read("a;b;c\n1;;3\n;5;6\n", "a, b, c", separator=";", enclosure=";", header=True, nr_headerlines=1)
    assert rows(source) == [("1", None, "3"), (None, "5", "6")]


@pytest.mark.parametrize("kind", ["CsvInput", "TextFileInput"])
def test_blocks_that_are_converted_side_by_side_keep_their_order_up_to_a_bad_row(kind, monkeypatch):
    monkeypatch.setattr("pykitchen.core.machine.cores", lambda: 4)
    monkeypatch.setattr("pykitchen.formats.text.lines.BLOCK_BYTES", 16)
    monkeypatch.setattr("pykitchen.formats.text.pooling.ENOUGH_LINES", 1)
    numbers = "".join(f"{number}\n" for number in range(100))
    file = {"filename": "in.csv"} if kind == "CsvInput" else {"file": {"name": "in.csv", "type": "CSV"}}
    source = step(kind, separator=",", fields=fields("id:Integer"), **file)
    Path("in.csv").write_text(numbers)
    assert rows(source, batch_sizes=[7]) == [(number,) for number in range(100)]
    Path("in.csv").write_text(f"{numbers}bad\nworse\n{numbers}worst\n")
    assert "line 101, field [id]" in error(source, step("Dummy"))
