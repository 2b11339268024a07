import gzip
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from unittest import mock

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.tools.compare import rows, surplus, table_files
from pykitchen.tools.compare.findings import Kind, Status
from pykitchen.tools.compare.judging import Judge
from pykitchen.tools.compare.results import Item


def judged(kind, paths, scratch=Path()):
    """pykitchen's comes first, then Kettle's two."""
    return Judge(scratch, lambda size: None).judged(Item(kind, "it", paths))


def tables(columns, *runs):
    with tempfile.TemporaryDirectory() as top:
        paths = []
        for number, run in enumerate(runs):
            folder = Path(top, str(number))
            folder.mkdir()
            with table_files.writing(folder, table_files.Heading("it", columns, ["text"] * len(columns))) as file:
                file.writelines(table_files.line(None if cell is None else str(cell) for cell in row) for row in run)
            paths += folder.iterdir()
        return judged(Kind.TABLE, paths, Path(top))


def files(*contents):
    paths = [Path(str(number)) for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        content(path) if callable(content) else path.write_bytes(content)
    return judged(Kind.FILE, paths)


cells = st.sampled_from([None, "", "\\N", "a", "a\tb", "a\nb", "\\", "é", "中"])
some_rows = st.lists(st.tuples(cells, cells), max_size=12)


@settings(max_examples=40)
@given(some_rows, some_rows, st.sampled_from([3, 1000]))
def test_the_counts_are_those_of_the_two_multisets(ours, kettles, block_bytes):
    with mock.patch.object(rows, "BLOCK_BYTES", block_bytes), mock.patch.object(surplus, "BUCKET_ROWS", 4):
        finding = tables(["a", "b"], ours, kettles, kettles[::-1])
    assert (finding.pykitchen_rows, finding.kettle_rows) == (len(ours), len(kettles))
    assert finding.only_kettle == (Counter(kettles) - Counter(ours)).total()
    assert finding.only_pykitchen == (Counter(ours) - Counter(kettles)).total()
    assert (finding.status == Status.SAME) == (Counter(ours) == Counter(kettles))


def test_keys_that_follow_a_race_are_left_out_and_the_rest_is_still_compared():
    columns = ["customer_key", "customer_id", "name"]
    kettles = [(1, 7, "Ann"), (2, 8, "Bob"), (3, 9, "Cé")], [(2, 7, "Ann"), (1, 8, "Bob"), (3, 9, "Cé")]
    finding = tables(columns, [(3, 7, "Ann"), (2, 8, "Bob"), (1, 9, "Cé")], *kettles)
    assert (finding.status, finding.not_comparable) == (Status.SAME, {"customer_key": "numbers and random words"})
    assert tables(columns, [(3, 8, "Ann"), (2, 7, "Bob"), (1, 9, "Cé")], *kettles).status == Status.DIFFERENT


@pytest.mark.parametrize(
    ("ours", "status"),
    [("2027-01-02 10:00:05", Status.SAME), ("2027-02-01 10:00:05", Status.DIFFERENT), (None, Status.DIFFERENT)],
)
def test_of_a_clock_the_day_is_still_compared(ours, status):
    assert tables(["at"], [[ours]], [["2027-01-02 10:00:01.5"]], [["2027-01-02 10:00:09"]]).status == status


def test_a_table_whose_size_varies_is_not_comparable():
    assert tables(["a"], [], [[1]], [[1], [2]]).status == Status.NOT_COMPARABLE


def test_a_time_in_a_report_hides_none_of_its_figures():
    report = b"Made at 10:00:0%d\nTotal %d\n"
    assert files(report % (2, 50), report % (1, 50), report % (3, 50)).status == Status.SAME
    assert files(report % (2, 51), report % (1, 50), report % (3, 50)).status == Status.DIFFERENT


@pytest.mark.parametrize("ours", [b"a\r\nb\r\n", b"a\nb", b"a\nb\n\n", b"\xef\xbb\xbfa\nb\n", b"a \nb\n", b"b\na\n"])
def test_each_byte_of_a_text_counts(ours):
    assert files(ours, b"a\nb\n", b"a\nb\n").status == Status.DIFFERENT


def test_the_order_of_lines_counts_only_where_kettle_keeps_one():
    finding = files(b"a\nc\nb\n", b"a\nb\nc\n", b"a\nb\nc\n")
    assert (finding.summary, finding.examples) == ("The same lines in another order, from line 2 on", [(["b"], ["c"])])
    finding = files(b"a\nc\nb\n", b"a\nb\nc\n", b"c\nb\na\n")
    assert (finding.status, finding.not_comparable) == (Status.SAME, {"": "order"})


def zipped(text, level):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
            archive.writestr("inner.gz", gzip.compress(text.encode(), level))

    return write


def workbook(text, level):
    def write(path):
        book = openpyxl.Workbook()
        book.properties.creator = str(level)
        book.active.append([text, 1])
        book.save(path)

    return write


@pytest.mark.parametrize("packed", [zipped, workbook])
def test_packed_files_are_compared_by_their_content(packed):
    assert files(packed("a\n", 1), packed("a\n", 9), packed("a\n", 9)).status == Status.SAME
    assert files(packed("b\n", 9), packed("a\n", 9), packed("a\n", 9)).status == Status.DIFFERENT


def test_a_damaged_archive_is_compared_by_its_bytes():
    assert files(b"PK\3\4one", b"PK\3\4two", b"PK\3\4two").status == Status.DIFFERENT


def test_a_log_is_not_comparable():
    log = b"2027/01/02 10:00:00 - main - Start of job execution\n"
    assert files(log + b"more\n", log, log).status == Status.NOT_COMPARABLE


def test_kettles_values_on_other_rows_are_told_from_other_values():
    kettle = [(1, "Ann"), (2, "Bob")]
    assert tables(["key", "name"], [(2, "Ann"), (1, "Bob")], kettle, kettle).is_rearranged
    assert not tables(["key", "name"], [(1, "Ann"), (3, "Bob")], kettle, kettle).is_rearranged
