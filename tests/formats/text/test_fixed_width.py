"""Whole columns are cut as each line is alone."""

import random

import polars as pl
import pytest

from pykitchen.core.errors import BadRows
from pykitchen.formats.text import fixed_width
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes

CHARSETS = [
    "UTF-8",
    "GBK",
    "GB18030",
    "Shift_JIS",
    "Big5",
    "EUC-KR",
    "ISO-2022-JP",
    "IBM037",
    "windows-1252",
    "UTF-16LE",
]


def lines_of(chance, letters):
    return ["".join(chance.choices(letters, k=chance.randrange(9))) for _ in range(40)]


@pytest.mark.parametrize("encoding", CHARSETS)
@pytest.mark.parametrize("letters", ["ab 1", "a\n", "aé", "a中文 ", "中文", "Ã©\\~"])
def test_cells_by_bytes(encoding, letters):
    charset = text.charset(encoding)
    chance = random.Random(1)
    lines = lines_of(chance, letters)
    encoded = fixed_width.as_bytes(pl.Series(lines), charset, BadBytes())
    assert encoded.to_list() == [line.encode(charset, "replace") for line in lines]
    for start, length in [(0, 99), (0, 6), (2, 4), (1, 3), (6, 0), (50, 2)]:
        cells = [line[start : start + length] for line in encoded]
        expected = [cell.decode(charset, "replace") for cell in cells]
        if broken := [row for row, cell in enumerate(expected) if "\ufffd" in cell]:
            with pytest.raises(BadRows) as raised:
                fixed_width.by_bytes(encoded, start, length, charset)
            assert [failure.row for failure in raised.value.failures] == broken
        else:
            assert fixed_width.by_bytes(encoded, start, length, charset).to_list() == expected


@pytest.mark.parametrize("letters", ["ab ", "aé中", "a😀"])
def test_cells_by_characters(letters):
    lines = lines_of(random.Random(1), letters)
    spans = [(0, 3), (3, 0), (3, 2), (7, 9)]
    found = fixed_width.by_characters(pl.Series(lines), spans)
    expected = [[text.part(line, start, start + length) for line in lines] for start, length in spans]
    assert [cells.to_list() for cells in found] == expected
