"""The forms for long columns, against Python's own."""

import random

import polars as pl
import pytest

from pykitchen.values import text
from pykitchen.values.fields import Trim

LETTERS = ["a", "é", "数", "あ", "\u00a0", "😀", "\x01"]


@pytest.fixture(autouse=True)
def all_columns_are_long(monkeypatch):
    monkeypatch.setattr(text, "_WORTH_A_LOOK", 0)


@pytest.mark.parametrize(("trim", "strip"), [(Trim.LEFT, str.lstrip), (Trim.RIGHT, str.rstrip), (Trim.BOTH, str.strip)])
def test_a_single_blank_is_found(trim, strip):
    for blank in text.BLANKS + "".join(LETTERS):
        for odd in (blank, blank + "a", "a" + blank):
            texts = ["word", None, "", odd]
            expected = [each and strip(each, text.BLANKS) for each in texts]
            assert text.trimmed(pl.Series(texts), trim).to_list() == expected


@pytest.mark.parametrize("length", [0, 1, 4, 30])
@pytest.mark.parametrize("letters", [LETTERS[:1], LETTERS[:4], LETTERS])
def test_texts_are_measured_and_fitted_in_utf16_units(length, letters):
    chance = random.Random(length)
    texts = [None, *("".join(chance.choices(letters, k=chance.randint(0, 8))) for _ in range(200))]
    column = pl.Series(texts)
    assert text.lengths(column).to_list() == [None, *(len(text.units(each)) for each in texts[1:])]
    assert text.fitted(column, length).to_list() == [
        text.fitted(pl.Series([each], dtype=pl.String), length)[0] for each in texts
    ]
