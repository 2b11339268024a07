from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.core.errors import BadRows
from pykitchen.values import exact
from pykitchen.values.calendar import from_days, to_days
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.keys import order_key
from pykitchen.values.numbers import double_text, plain

NUMBER_MASKS = ["", "#", "0.00", "#.#", "#,##0.###", "000000", "######.00", " #", "0.00%", "$#,##0.00;(#,##0.00)"]
NUMBER_MASKS += [
    "0.###E0",
    "##0.0#E00",
    "00.E0;(0)",
    ".00E0%",
    "##0.0##############E0",
    "#,####",
    "0.############",
    "0,000.",
    "#.0000",
    "0",
    "0.0#######",
    "0.000000000",
    "0%",
    "#,##0",
    "#,##0.00##",
    "0.00###",
    "#.",
    "#.00",
    " 000.0#;-000.0#",
    "00;(00)",
]
DATE_MASKS = ["", "yyyy-MM-dd", "yyyyMMdd", "d/M/yyyy H:m", "yyyy-MM-dd HH:mm:ss", "yyyyMMddHHmmssSSS", "dd.MM.yy"]
DATE_MASKS += ["yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "EEE, MMMM d yyyy h:mm a Z", "D u k K X", "yyyy-MM-dd HH:mm:ss.SSSSSS"]
DATE_MASKS += [
    "dd-MMM-yy",
    "yyyyDDD",
    "yy/D H:mm",
    "EEE MMM dd HH:mm:ss zzz yyyy",
    "M/d/yyyy hh:mm:ss a",
    "YYYY-ww W F G",
    "YY-w W F",
    "yyMMdd'T'kk",
    "HH:mm",
]
DATE_MASKS += ["ddMMMyyyy:HH:mm:ss.S", "yyyy-MM", "'x'", "[S] s.SSSS zzzz", "d MMM. yyyy H a X", "yyyy-MM-dd H:mm:ssZ"]
ZONES = ["UTC", "Asia/Shanghai", "America/Sao_Paulo", "Australia/Lord_Howe", "GMT-03:30"]

doubles = st.floats() | st.builds(lambda n, places: n / 10**places, st.integers(-(10**9), 10**9), st.integers(0, 6))
decimals = st.builds(
    lambda n, e: plain(Decimal(f"{n}e-{e}")), st.integers() | st.integers(-999, 999), st.integers(0, 9)
)
instants = st.integers(-7 * 10**13, 26 * 10**13) | st.integers(-(10**6), 10**6).map(lambda n: n * 1_800_000)
VALUES = {
    Type.NUMBER: doubles,
    Type.INTEGER: st.integers(-(2**63), 2**63 - 1),
    Type.BIGNUMBER: decimals,
    Type.DATE: instants,
    Type.TIMESTAMP: st.builds(lambda millis, nanos: millis * 10**6 + nanos, instants, st.sampled_from([0, 1, 500_000])),
}


def converted(column, kind, monkeypatch, few):
    monkeypatch.setattr(exact, "FEW", few)
    try:
        return [repr(value) for value in column.to(kind)]
    except BadRows as bad:
        return bad.failures


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=120)
@given(data=st.data())
def test_vectorised_masks_agree_with_the_exact_ones(kind, monkeypatch, data):
    signs = data.draw(st.sampled_from([("", ""), (",", "."), (",", ""), (".", " ")]))
    mask = data.draw(st.sampled_from(DATE_MASKS if kind.is_temporal else NUMBER_MASKS))
    field = Field("f", kind, mask=mask, decimal=signs[0], grouping=signs[1], zone=data.draw(st.sampled_from(ZONES)))
    lenient = data.draw(st.booleans())
    field = field.but(lenient_date=lenient, lenient_number=lenient, locale=data.draw(st.sampled_from(["", "fr", "ja"])))
    column = Column.of(field, data.draw(st.lists(st.none() | VALUES[kind], min_size=1, max_size=12)))
    assert converted(column, Type.STRING, monkeypatch, 0) == converted(column, Type.STRING, monkeypatch, 99)

    damage = data.draw(
        st.sampled_from([("", ""), ("1", "6"), ("0", ""), ("-", "+"), ("2", "3"), ("5", "5 k"), ("1", "001")])
    )
    texts = Column(field.but(type=Type.STRING), column.texts().str.replace(*damage, literal=True))
    assert converted(texts, kind, monkeypatch, 0) == converted(texts, kind, monkeypatch, 99)


@pytest.mark.parametrize(
    ("mask", "value", "text"),
    [
        ("0.00", 2.675, "2.67"),
        ("0.00", 0.135, "0.14"),
        ("0.00", -0.001, "-0.00"),
        ("#.#", 0.5, "0.5"),
        ("##.00", 0.07, ".07"),
        ("#,##0.0;(#)", -1234.25, "(1,234.2)"),
        ("0.##E0", 12345.0, "1.23E4"),
        ("'#'0%", 0.5, "#50%"),
    ],
)
def test_numbers_are_written_as_java_writes_them(mask, value, text):
    assert Column.of(Field("n", Type.NUMBER, mask=mask), [value] * 20).texts().unique().to_list() == [text]


@pytest.mark.parametrize("text", [" 1", "1 ", "+1", "1e3", "1,", "NaN", "99999999999999999999"])
def test_bad_integers_name_their_row_and_field(text):
    with pytest.raises(BadRows) as bad:
        Column.parsed(Field("qty", Type.INTEGER, mask="#"), ["1"] * 20 + [text])
    assert [(failure.row, failure.field) for failure in bad.value.failures] == [(20, "qty")]


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "pt_BR", "ar_EG"])
@pytest.mark.parametrize("years", [(1582, 1585), (2000, 2011), (9999, 10_000)])
def test_weeks_are_numbered_alike_in_bulk(monkeypatch, locale, years):
    days = range(to_days(years[0], 1, 1), to_days(years[1], 1, 1))
    column = Column.of(Field("f", Type.DATE, mask="Y w W F", locale=locale), [day * 86_400_000 for day in days])
    assert converted(column, Type.STRING, monkeypatch, 0) == converted(column, Type.STRING, monkeypatch, len(days))


def test_a_skipped_hour_is_refused_unless_lenient():
    field = Field("d", Type.DATE, mask="yyyy-MM-dd HH:mm", zone="Europe/Berlin")
    with pytest.raises(BadRows):
        Column.parsed(field, ["2023-03-26 02:30"] * 20)
    assert Column.parsed(field.but(lenient_date=True), ["2023-03-26 02:30"]).texts().item() == "2023-03-26 03:30"


@given(st.integers(-(10**6), 10**7))
def test_the_calendar_is_one_to_one(days):
    assert to_days(*from_days(days)) == days


@given(st.lists(decimals))
def test_big_numbers_sort_by_value(texts):
    order = order_key(Column.of(Field("b", Type.BIGNUMBER), texts)).arg_sort()
    assert [Decimal(texts[row]) for row in order] == sorted(map(Decimal, texts))


@given(st.lists(st.text("aZ中\uff41😀", min_size=1)))
def test_text_sorts_by_utf16_unit(texts):
    order = order_key(Column(Field("s"), pl.Series(texts, dtype=pl.String))).arg_sort()
    assert [texts[row] for row in order] == sorted(texts, key=lambda text: text.encode("utf-16-be"))


@given(st.lists(st.none() | doubles | st.integers(-(10**16), 10**16).map(float), min_size=1))
def test_doubles_have_javas_digits_in_bulk_too(monkeypatch, values):
    column = Column.of(Field("n", Type.NUMBER), values)
    assert converted(column, Type.BIGNUMBER, monkeypatch, 0) == converted(column, Type.BIGNUMBER, monkeypatch, 999)
    monkeypatch.setattr(exact, "FEW", 0)
    assert column.java_texts().to_list() == [None if value is None else double_text(value) for value in values]


@pytest.mark.parametrize(("mask", "text"), [("¤#,##0.00", "€1,234.50"), ("'¤'#,##0.00", "¤1.234,50")])
def test_a_mask_for_money_keeps_the_locales_signs(mask, text):
    field = Field("n", Type.NUMBER, mask=mask, decimal=",", grouping=".", currency="€")
    assert Column.of(field, [1234.5] * 20).texts().unique().to_list() == [text]
