"""The line and field splitter, against a plain reading of its grammar."""

import csv
import io
import random
import tracemalloc
from unittest import mock

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pykitchen.core.errors import KettleError
from pykitchen.formats.text import blocks, lines, open_row, small_blocks
from pykitchen.formats.text.signs import Signs
from pykitchen.values.bad_bytes import BadBytes

WIDTH = 3


def read(content, signs, block=1 << 16, encoding="UTF-8", columns=range(WIDTH)):
    """Each line as its number and cells."""
    with mock.patch.object(lines, "BLOCK_BYTES", block):
        found = list(lines.read_lines(io.BytesIO(content), "in.csv", encoding, signs, BadBytes(tolerant=False)))
    return [row for each in found for row in zip(each["number"], *lines.cells(each, signs, columns), strict=True)]


def exact(text, separator, enclosure):
    """None if an enclosure stays open."""
    rows, at = [], 0
    while at < len(text):
        number, cells = len((text[:at] + ".").splitlines()), []
        while True:
            start, enclosed = at, text.startswith(enclosure, at)
            if enclosed:
                at += len(enclosure)
                while not text.startswith(enclosure, at) or text.startswith(enclosure * 2, at):
                    if at >= len(text):
                        return None
                    at += 2 * len(enclosure) if text.startswith(enclosure, at) else 1
            while at < len(text) and not text.startswith((separator, "\r", "\n"), at):
                at += 1
            cell = text[start:at]
            if enclosed and cell.rstrip(" ").endswith(enclosure):
                cell = cell.rstrip(" ")[len(enclosure) : -len(enclosure)].replace(enclosure * 2, enclosure)
            cells.append(cell or None)
            if not text.startswith(separator, at):
                break
            at += len(separator)
        at += 2 if text.startswith("\r\n", at) else 1
        rows.append((number, *(cells + [None] * WIDTH)[:WIDTH]))
    return rows


SIGNS = st.sampled_from([(",", '"'), ("\t", "'"), ("||", '"'), ("，", "§"), ("<>", "~#")])
PIECES = st.lists(
    st.sampled_from(["a", "数", " ", "\x1f", "x^", "S", "S", "E", "E", "\n", "\n", "\r\n", "\r"]), max_size=30
)


@settings(max_examples=500)
@given(PIECES, SIGNS, st.sampled_from([5, 16, 1 << 16]), st.sampled_from(["UTF-8", "GBK", "UTF-16"]))
def test_any_text_splits_as_the_grammar_says(pieces, signs, block, encoding):
    text = "".join(pieces).replace("S", signs[0]).replace("E", signs[1])
    expected = exact(text, *signs)
    if expected is None:
        with pytest.raises(KettleError, match="never closed"):
            read(text.encode(encoding), Signs(*signs), block, encoding)
    else:
        assert read(text.encode(encoding), Signs(*signs), block, encoding) == expected


@given(PIECES, SIGNS, st.sampled_from(["\n", "\r\n"]))
def test_a_few_enclosures_among_many_bare_lines(pieces, signs, end):
    text = f"a{end}" * 20 + "".join(pieces).replace("S", signs[0]).replace("E", signs[1]) + end
    expected = exact(text, *signs)
    assume(expected)
    with mock.patch.object(blocks, "_SAMPLE_LINES", 2):
        assert read(text.encode(), Signs(*signs)) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("strays", [[], ['a"b', '"a"b', '"', "\n", "\r"]])
def test_a_few_cells_with_line_breaks_among_whole_lines(monkeypatch, end, strays):
    monkeypatch.setattr(small_blocks, "SMALL_BYTES", 0)
    cells = ["a", "", '"b"', '"c,""d"""', '"e\nf"', '"g\r\n\r\n""h"",i\r\n"', '"\n,\n"']
    chance = random.Random(7)
    for _ in range(150):
        rows = [",".join(chance.choices(cells * 4 + strays, k=WIDTH)) for _ in range(chance.randint(1, 6))]
        text = "".join(row + end for row in ["a"] * 4 + rows)
        if expected := exact(text, ",", '"'):
            assert read(text.encode(), Signs(",", '"'), chance.choice([40, 1 << 16])) == expected, text


@given(st.lists(st.lists(st.text('ab ,"\r\né#\\', max_size=5), min_size=WIDTH, max_size=WIDTH), max_size=30))
def test_what_a_csv_writer_wrote_comes_back(table):
    written = io.StringIO()
    csv.writer(written).writerows(table)
    found = read(written.getvalue().encode(), Signs(",", '"'), 64)
    assert [list(row[1:]) for row in found] == [[cell or None for cell in row] for row in table]


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.text('a,"\n', max_size=3), max_size=WIDTH + 1), max_size=8),
    st.lists(st.sampled_from([None, *range(WIDTH)]), max_size=WIDTH),
)
def test_some_columns_are_read_as_if_all_were(table, columns):
    written = io.StringIO()
    csv.writer(written).writerows(table)
    content = written.getvalue().encode()
    whole = read(content, Signs(",", '"'))
    expected = [(number, *(None if n is None else cells[n] for n in columns)) for number, *cells in whole]
    assert read(content, Signs(",", '"'), columns=columns) == expected


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        (r"a\;b;c", ("a;b", "c", None)),
        (r'"a \"b\"";c\\;d', ('a "b"', "c\\", "d")),
        (r'"a""b";x\"y;"p\;q"', ('a""b', 'x\\"y', "p\\;q")),
        (r"C:\temp;\\\;", ("C:\\temp", "\\;", None)),
    ],
)
def test_escapes(line, cells):
    assert read(line.encode(), Signs(";", '"', "\\")) == [(1, *cells)]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\nb\n\xff\n", "UTF-8", r"line 3: .*xff.* does not fit the encoding UTF-8"),
        (b"a\nb\nc\nd\n\xff\xff\n", "GBK", "line 5: .* does not fit the encoding gbk"),
        ("id,name\n".encode("utf-16-le"), "UTF-8", "Try UTF-16LE"),
        (b'a\n"b\nc\n', "UTF-8", r'line 2: an enclosure \("\) is never closed'),
    ],
)
def test_errors_name_the_line(content, encoding, message):
    with pytest.raises(KettleError, match=message):
        read(content, Signs(",", '"'), 8, encoding)


@pytest.mark.parametrize(
    ("written", "quoting"),
    [(";", csv.QUOTE_MINIMAL), (";", csv.QUOTE_ALL), (",", csv.QUOTE_ALL), ("\t", csv.QUOTE_ALL)],
)
def test_any_separator_between_enclosed_cells_gives_the_rows_that_were_written(written, quoting):
    chance = random.Random(1)
    table = [["".join(chance.choices('a ,;"\n', k=chance.randint(1, 5))) for _ in range(3)] for _ in range(2000)]
    content = io.StringIO()
    csv.writer(content, delimiter=written, quoting=quoting, lineterminator="\n").writerows(table)
    signs = Signs(";", '"', any_separator=True)
    found = lines.read_lines(io.BytesIO(content.getvalue().encode()), "in.csv", "UTF-8", signs, BadBytes())
    assert [list(row) for block in found for row in zip(*lines.cells(block, signs, range(3)), strict=True)] == table


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE_BYTES", 100)
    with pytest.raises(KettleError, match="line 2: the line is longer"):
        read(b"a\n" + b"x" * 1000, Signs(","), 16)


@pytest.mark.parametrize(("separator", "enclosure"), [(",", '"'), ("||", "''"), (";", "«")])
def test_an_open_row_that_waits_in_a_file_reads_alike(monkeypatch, separator, enclosure):
    def outcome(text, in_memory):
        monkeypatch.setattr(open_row, "IN_MEMORY_BYTES", in_memory)
        try:
            return read(text.encode(), Signs(separator, enclosure), 4)
        except KettleError as error:
            return str(error)

    chance = random.Random(3)
    for _ in range(25):
        text = "".join(chance.choices(["a", "\n", "\n", "\r\n", separator, enclosure, enclosure * 2], k=25))
        assert outcome(text, 1) == outcome(text, 1000)


def test_the_rest_of_a_file_behind_an_unclosed_quote_is_not_held():
    content = b'a,b\n1,"open\n' + b"2,some more text\n" * 3_000_000
    tracemalloc.start()
    try:
        with pytest.raises(KettleError, match=r'line 2: an enclosure \("\) is never closed in \[1,"open\]'):
            read(content, Signs(",", '"'), 1 << 20)
        assert tracemalloc.get_traced_memory()[1] < len(content) // 2
    finally:
        tracemalloc.stop()


def test_an_enclosure_that_stays_open_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE_BYTES", 1 << 20)
    with pytest.raises(KettleError, match=r"line 1: an enclosure .* is not closed within 1 MiB"):
        read(b'"' + b"text\n" * 300_000 + b'"\n', Signs(",", '"'))


@pytest.mark.parametrize("enclosure", ["§", "~#"])
def test_a_doubled_enclosure_of_several_bytes_stands_for_one_beside_a_stray_one(enclosure):
    line = "EaEEbE,cE\n".replace("E", enclosure)
    assert read(line.encode(), Signs(",", enclosure)) == [(1, f"a{enclosure}b", f"c{enclosure}", None)]
