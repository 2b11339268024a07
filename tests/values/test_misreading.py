"""Values that Kettle reads as something else without a word."""

import random
from datetime import datetime

import pytest

from pykitchen.core.errors import BadRows
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from tests.support.kettle import error, grid, rows, step
from tests.support.scripts import calculation, javascript

ALONE_AND_IN_COLUMNS = pytest.mark.parametrize("count", [1, 40])


@ALONE_AND_IN_COLUMNS
@pytest.mark.parametrize("kind", [Type.NUMBER, Type.INTEGER, Type.BIGNUMBER])
@pytest.mark.parametrize("written", ["1234,5", "-12,50", "0,125", "1234,567", "1,2345", ",5"])
def test_a_decimal_sign_is_not_taken_for_grouping(count, kind, written):
    with pytest.raises(BadRows, match='Set the decimal sign to ","'):
        Column.parsed(Field("v", kind, mask="#,##0.##"), [written] * count)
    with pytest.raises(BadRows, match=r'Set the decimal sign to "\."'):
        Column.parsed(Field("v", kind, mask="", decimal=",", grouping="."), [written.replace(",", ".")] * count)


@ALONE_AND_IN_COLUMNS
@pytest.mark.parametrize(
    ("mask", "grouping", "written", "number"),
    [
        ("#,##0.##", ",", "1,234", 1234),
        ("#,##0.##", ",", "12,34,567", 1234567),
        ("#,##0.##", ",", "1234,567.5", 1234567.5),
        ("#,####", ",", "12,3456", 123456),
        ("0,000", ",", "0,012", 12),
        ("#,##0", " ", "12 34", 1234),
    ],
)
def test_grouping_that_cannot_be_a_decimal_sign_is_read(count, mask, grouping, written, number):
    field = Field("v", Type.NUMBER, mask=mask, grouping=grouping)
    assert Column.parsed(field, [written] * count).stored.to_list() == [number] * count


@pytest.mark.parametrize("mask", ["#,##0.##", "#,##", "#,####", "00,000"])
def test_columns_refuse_the_same_texts_as_single_values(mask):
    def refused(texts):
        try:
            Column.parsed(Field("v", Type.NUMBER, mask=mask), texts)
        except BadRows as bad:
            return [texts[failure.row] for failure in bad.failures]
        return []

    chance = random.Random(mask)
    texts = ["".join(chance.choices("0011223,,.", k=chance.randint(1, 8))) for _ in range(600)]
    assert refused(texts) == [each for each in texts if refused([each])]


def test_a_script_is_told_of_the_decimal_sign_and_may_catch_that():
    source = grid("v", ["1234,5"])
    assert "in the place of a decimal sign" in error(source, javascript("var n = str2num(v)", "n:Number"))
    catching = javascript("var n = -1; try { n = str2num(v) } catch (e) {}", "n:Number")
    assert rows(source, catching, batch_sizes=[7]) == [("1234,5", -1)]


@ALONE_AND_IN_COLUMNS
@pytest.mark.parametrize("formula", ["[v] * 2", "VALUE([v]) * 2"])
def test_a_formula_does_not_take_a_decimal_sign_for_grouping(count, formula):
    doubling = calculation("Formula", formula, "Number")
    assert "in the place of a decimal sign" in error(grid("v", ["1234,5"] * count), doubling)
    assert rows(grid("v", ["1,234"] * count), doubling, batch_sizes=[100]) == [("1,234", 2468)] * count


def timestamps(written, count, mask="yyyy-MM-dd HH:mm:ss", lenient=False):
    column = Column.parsed(Field("v", Type.TIMESTAMP, mask=mask, lenient_date=lenient), [written] * count)
    return set(column.but(mask="yyyy-MM-dd HH:mm:ss").texts())


@ALONE_AND_IN_COLUMNS
@pytest.mark.parametrize("written", ["2024-02-30 00:00:00", "2023-2-29 01:00:00.5", "2024-01-01 25:61:00"])
def test_a_strict_timestamp_has_to_exist(count, written):
    with pytest.raises(BadRows, match="the calendar has no such"):
        timestamps(written, count)


@ALONE_AND_IN_COLUMNS
def test_timestamps_that_are_read(count):
    assert timestamps("2024-02-30 00:00:00", count, lenient=True) == {"2024-03-01 00:00:00"}
    assert timestamps("2024-02-29 24:00:00", count) == {"2024-03-01 00:00:00"}
    assert timestamps("2024-03-04 10:00:00", count, "yyyy-dd-MM HH:mm:ss") == {"2024-04-03 10:00:00"}


@ALONE_AND_IN_COLUMNS
def test_a_short_fraction_is_widened_only_if_there_is_one(count):
    column = Column.parsed(Field("v", Type.TIMESTAMP), ["2021-03-05 10:20:30", "2021-03-05 10:20:30.05"] * count)
    assert column.but(mask="ss.SS").texts().to_list() == ["30.00", "30.050"] * count


def to_dates(numbers, mask):
    change = {"name": "v", "type": "Date", "conversion_mask": mask}
    return grid("v:Integer", numbers), step("SelectValues", fields={"meta": change})


@pytest.mark.parametrize(
    ("mask", "number", "moment"),
    [
        ("yyyyMMdd", 20240229, datetime(2024, 2, 29)),
        ("ddMMyyyy", 1032024, datetime(2024, 3, 1)),
        ("yyyyMMddHHmmss", 20240229131415, datetime(2024, 2, 29, 13, 14, 15)),
        ("yyyyMMdd", 1709424000000, datetime(2024, 3, 3)),
        ("yyyyMMddHHmm", 946684800000, datetime(2000, 1, 1)),
        ("HH:mm:ss", 20240229, datetime(1970, 1, 1, 5, 37, 20, 229000)),
    ],
)
def test_numbers_become_the_dates_that_they_spell(mask, number, moment):
    assert rows(*to_dates([number, None], mask)) == [(moment,), (None,)]


def test_a_number_that_spells_a_day_is_no_count_of_milliseconds():
    assert "Set the mask yyyyMMdd" in error(*to_dates([20240229], "yyyy-MM-dd"))
    assert "[20240230] is not a date" in error(*to_dates([20240230], "yyyyMMdd"))
