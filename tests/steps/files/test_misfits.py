"""Text files that are not quite what the step is set up for."""

import zipfile

import pytest

from tests.steps.files.test_inputs import block_size, csv, text  # noqa: F401
from tests.support.kettle import error, rows, step


def headed(content, layout="id, name", **settings):
    return text(content, layout, **{"separator": ",", "header": True} | settings)


BOTH = pytest.mark.parametrize("reader", [csv, headed])


@BOTH
@pytest.mark.parametrize("title", ["Stock list, March\n", "Stock,,\nMarch,,\n,,\n"])
@pytest.mark.parametrize("layout", ["id, name, home_town", "ID:Integer, name, other"])
def test_a_title_above_the_header_is_an_error(reader, title, layout):
    message = error(reader(title + 'id,name,"Home town"\n1,bolt,Oslo\n', layout))
    assert "the fields' names stand here" in message or "[Stock] is not" in message or "[March] is not" in message


@BOTH
def test_a_header_that_is_repeated_or_names_other_things_is_no_title(reader):
    assert rows(reader("id,name\n1,a\nid,name\n", "id, name")) == [("1", "a"), ("id", "name")]
    assert rows(reader("Nr,Wer\n1,name\n", "id, name")) == [("1", "name")]


def test_a_header_among_ignored_errors_is_skipped():
    source = headed("Stock\nid,name\n1,a\n", "id:Integer, name", error_ignored=True, error_line_skipped=True)
    assert rows(source) == [(1, "a")]


def test_a_short_title_does_not_empty_a_column():
    assert "the field [c] would stay empty" in error(csv("Stock, March\nid,name,town\n1,bolt,Oslo\n", "a, b, c"))
    assert rows(csv('id,name\n1,"bolt, long"\n', "a, b, c")) == [("1", "bolt, long", None)]


def test_moved_columns_are_an_error_where_fields_go_by_position():
    assert "the column [name] would be read into the field [id]" in error(headed("name,id\na,1\n"))
    assert "the column [c] would be read into the field [b]" in error(headed("a,c\n1,2\n", "a, b, c"))
    assert rows(headed(",b,c\n1,2,3\n", "a, b, c, d")) == [("1", "2", "3", None)]
    assert rows(headed("name,full name\na,b\n", "short, name")) == [("a", "b")]


@BOTH
@pytest.mark.parametrize("header", ['"id","name","n"', '"Number","What","Count"'])
def test_enclosed_cells_may_have_another_separator(reader, header):
    content = header + '\n"1","a, b","5"\n"2","x"",y\nz",6\n"3";"c";"7"\n'
    expected = [(1, "a, b", 5), (2, 'x",y\nz', 6), (3, "c", 7)]
    assert rows(reader(content, "id:Integer, name, n:Integer", separator=";")) == expected


def test_another_separator_without_enclosures_is_an_error():
    assert "lacks the separator [;]" in error(headed("Nr,Wer\n1,a\n", separator=";"))
    assert "lacks the separator [,]" in error(headed("id;name\n1,5;a\n"))
    assert rows(headed('id;name\n"1";"a"\n')) == [("1", "a")]


@BOTH
@pytest.mark.parametrize("encoding", ["UTF-8", "GBK", "windows-1252"])
def test_bad_bytes_fail_only_a_value_that_is_read(reader, encoding):
    content = b"n\x81,name,x\n1,Ann,\x81\n"
    assert rows(reader(content, "id, name", encoding=encoding)) == [("1", "Ann")]
    message = error(reader(content + b"2,Jos\x81,\n", "id, name", encoding=encoding))
    assert "line 3, field [name]: b'\\x81' does not fit the encoding" in message


def test_bad_bytes_are_not_among_the_errors_that_are_ignored():
    assert "does not fit" in error(headed(b"id,name\n1,Jos\xe9\n", error_ignored=True))


def test_a_row_with_bad_bytes_takes_the_error_hop():
    steps = csv(b"a,b\n1,x\n2,\xe9\n3,z\n"), step("Dummy", "bad"), step("Dummy", "good")
    handling = {"source_step": "read", "target_step": "bad"}
    assert rows(*steps, hops=["read > good", "read > bad"], errors=[handling]) == [("1", "x"), ("3", "z")]


@pytest.mark.parametrize("unit", ["Bytes", "Characters"])
def test_bad_bytes_do_not_shift_fixed_positions(unit):
    listed = {"field": [{"name": "a", "position": 2, "length": 2}]}
    source = text(b"\xe9\xb0ab\n", file={"type": "Fixed"}, length=unit, encoding="UTF-8", fields=listed)
    assert rows(source) == [("ab",)]


@BOTH
def test_ebcdic_lines_end_in_nl(reader):
    content = "id,name\x851,bolt\x85".encode("cp037")
    assert rows(reader(content, "id, name", encoding="IBM037")) == [("1", "bolt")]


@pytest.mark.parametrize(("header", "expected"), [(True, "1 3"), (False, "h 1 h 3")])
def test_a_zip_gives_its_first_file_and_those_that_continue_it(header, expected):
    members = {"part1.txt": "h\n1\n", "part1.ctl": "h\n2\n", "readme.txt": "Hello\nyou\n", "part2.txt": "h\n3\n"}
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    found = rows(text("", file={"name": "in.zip", "compression": "Zip"}, header=header))
    assert " ".join(value for (value,) in found) == expected
