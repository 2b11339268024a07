import io
import random

import polars as pl
import pytest

from pykitchen.core.errors import KettleError
from pykitchen.formats.text import lines, small_blocks
from pykitchen.formats.text.signs import Signs
from pykitchen.values.bad_bytes import BadBytes

SIGNS = [Signs(";", '"'), Signs(";", '"', any_separator=True), Signs(";", '"', "\\"), Signs(";;", "é"), Signs("")]
PIECES = ["a", "é", ";", ";", ",", '"', '"a"', '"a;,"', "\\", "\n", "\n", "\r\n", "\r", "\v\x85"]


def read(content, signs, join):
    try:
        blocks = lines.read_lines(io.BytesIO(content), "in.csv", "UTF-8", signs, BadBytes(), join)
        return pl.concat([lines.NO_LINES, *blocks]).rows()
    except KettleError as error:
        return str(error)


@pytest.mark.parametrize("signs", SIGNS)
def test_python_finds_the_lines_that_polars_finds(signs, monkeypatch):
    chance = random.Random(7)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(8))) for _ in range(100)]
    cases = [(text.encode(), signs, chance.random() < 0.7) for text in texts]
    found = [read(*case) for case in cases]
    monkeypatch.setattr(small_blocks, "SMALL_BYTES", 0)
    assert found == [read(*case) for case in cases]
