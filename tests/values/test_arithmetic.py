from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.core.errors import BadRows
from pykitchen.values import arithmetic, date_arithmetic, exact, likeness, text, text_edits
from pykitchen.values.fields import Type
from pykitchen.values.numbers import plain
from pykitchen.values.rounding import Rounding, rounded

digits = st.integers(-999, 999) | st.integers() | st.integers(-200, 200).map(lambda n: n * 25)
VALUES = {
    Type.INTEGER: st.integers(-9, 9) | st.integers(-(2**63), 2**63 - 1),
    Type.NUMBER: st.floats() | st.builds(lambda n, places: n / 10**places, digits, st.integers(0, 5)),
    Type.BIGNUMBER: st.builds(lambda n, e: plain(Decimal(f"{n}e-{e}")), digits, st.integers(0, 5) | st.integers(0, 45)),
}


def agree(monkeypatch, compute):
    def result(few):
        monkeypatch.setattr(exact, "FEW", few)
        try:
            return [repr(value) for value in compute()]
        except BadRows as bad:
            return bad.failures

    assert result(0) == result(99)


def columns(data, *kinds):
    rows = data.draw(st.lists(st.tuples(*(st.none() | values for values, _ in kinds)), min_size=1, max_size=8))
    return [pl.Series(values, dtype=dtype) for values, (_, dtype) in zip(zip(*rows, strict=True), kinds, strict=True)]


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=50)
@given(data=st.data())
def test_vectorised_arithmetic_agrees_with_the_exact_one(kind, monkeypatch, data):
    a, b = columns(data, *[(VALUES[kind], kind.dtype)] * 2)
    for operation in (
        arithmetic.add,
        arithmetic.subtract,
        arithmetic.multiply,
        arithmetic.divide,
        arithmetic.remainder,
    ):
        agree(monkeypatch, lambda operation=operation: operation(a, b, kind))
    if kind == Type.BIGNUMBER:
        agree(monkeypatch, lambda: arithmetic.quotients(a, b))


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=100)
@given(data=st.data(), mode=st.sampled_from(Rounding))
def test_vectorised_rounding_agrees_with_the_exact_one(kind, monkeypatch, data, mode):
    values, places = columns(data, (VALUES[kind], kind.dtype), (st.integers(-3, 5) | st.integers(-50, 50), pl.Int64))
    agree(monkeypatch, lambda: rounded(values, kind, places, mode))


@given(data=st.data())
def test_months_are_added_alike(monkeypatch, data):
    dates, months = columns(data, (st.integers(-(10**14), 10**14), pl.Int64), (st.integers(-3000, 3000), pl.Int64))
    agree(monkeypatch, lambda: date_arithmetic.plus_months(dates, months))


@given(st.lists(st.text("aZ1_ '-éÉßÿµªя中😀×", max_size=6), min_size=1), st.integers(0, 3), st.integers(1, 3))
def test_text_is_capitalised_and_cut_alike(monkeypatch, texts, start, length):
    column = pl.Series(texts)
    agree(monkeypatch, lambda: text_edits.capitalised(column))
    agree(monkeypatch, lambda: text.cut(column, start, start + length))
    agree(monkeypatch, lambda: text.cut(column, -start - length, -start or None))


@pytest.mark.parametrize(
    ("operation", "kind", "a", "b", "result"),
    [
        (arithmetic.divide, Type.INTEGER, -7, 2, -3),
        (arithmetic.remainder, Type.INTEGER, -7, 2, -1),
        (arithmetic.divide, Type.NUMBER, 5.0, 3.0, 5 / 3),
        (arithmetic.add, Type.BIGNUMBER, "1.50", "-1.5", "0.00"),
        (arithmetic.multiply, Type.BIGNUMBER, "2.50", "4.0", "10"),
        (arithmetic.divide, Type.BIGNUMBER, "1", "3", "0." + "3" * 34),
        (arithmetic.divide, Type.BIGNUMBER, "1", str(2**60), f"{Decimal(f'{5**60}e-60'):f}"),
    ],
)
@pytest.mark.parametrize("count", [1, 40])
def test_results_are_javas(operation, kind, a, b, result, count):
    assert operation(pl.Series([a] * count), pl.Series([b] * count), kind).to_list() == [result] * count


def test_an_integer_never_wraps_around():
    with pytest.raises(BadRows, match="outside the range of an Integer") as bad:
        arithmetic.multiply(pl.Series([1] * 20 + [2**62]), pl.Series([2] * 21), Type.INTEGER)
    assert [failure.row for failure in bad.value.failures] == [20]


@pytest.mark.parametrize("code", likeness.COLUMN_FORMS)
@given(st.lists(st.none() | st.text("abHhWpfcsSzl -1ß", max_size=9), min_size=1, max_size=8))
def test_sounds_are_coded_alike(monkeypatch, code, texts):
    agree(
        monkeypatch, lambda: exact.each(pl.Series(texts, dtype=pl.String), code, pl.String, likeness.COLUMN_FORMS[code])
    )


def test_a_superscript_or_fraction_ends_a_word():
    assert text_edits.capitalised(pl.Series(["m²net ½x a1b_c"])).to_list() == ["M²Net ½X A1b_c"]
