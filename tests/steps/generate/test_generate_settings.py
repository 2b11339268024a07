"""What each setting of the steps that make rows does, as recorded from Kettle."""

from datetime import timedelta

import pytest

from tests.support.kettle import fields, grid, run, step, transformation, tuples
from tests.support.recorded import COMMA, SIZES, Flow, as_money, listing

ONE = grid("id", ["1"])
PRICE = {"name": "a", "type": "Number", "nullif": "1.234,5", **COMMA}
IN_EUROS = {"name": "a", "type": "Number", "nullif": "€1.5", "format": "¤0.00", "currency": "€"}
SIZED = {"name": "a", "type": "Number", "nullif": "1", "length": 7, "precision": 2}
EMPTY = {"name": "a", "type": "String", "nullif": "?", "set_empty_string": True}
TEXT = {"name": "b", "type": "String", "nullif": "x"}


def typed(value, **field):
    columns = [{"name": "a", "type": "String", **field}, {"name": "b", "type": "String"}]
    return listing("DataGrid", *columns, data={"line": {"item": [value, "x"]}})


FLOWS = {
    "constant: signs": Flow(ONE, listing("Constant", PRICE), gives=["id|a", "1|1,234.50"]),
    "constant: currency": Flow(ONE, listing("Constant", IN_EUROS), gives=["id|a", "1|$1.50"]),
    "constant: sizes": Flow(
        ONE, listing("Constant", SIZED), *SIZES, gives=["Fieldname|Length|Precision", "id|-1|-1", "a|7|2"]
    ),
    "constant: empty": Flow(ONE, listing("Constant", EMPTY), gives=["id|a", "1|"]),
    "generator: signs": Flow(listing("RowGenerator", PRICE, limit=1), gives=["a", "1.234,50"]),
    "generator: currency": Flow(
        listing("RowGenerator", SIZED | {"currency": "€"}, limit=1), as_money("a"), gives=["a", "€1.00"]
    ),
    "generator: sizes": Flow(
        listing("RowGenerator", SIZED, limit=1), *SIZES, gives=["Fieldname|Length|Precision", "a|7|2"]
    ),
    "generator: empty": Flow(listing("RowGenerator", EMPTY, TEXT, limit=1), gives=["a|b", "|x"]),
    "grid: signs": Flow(typed("1.234,5", type="Number", **COMMA), gives=["a|b", "1.234,50|x"]),
    "grid: currency": Flow(typed("1.5", type="Number", currency="€"), as_money("a"), gives=["a|b", "€1.50|x"]),
    "grid: empty": Flow(typed("?", set_empty_string=True), gives=["a|b", "|x"]),
    "grid: null": Flow(typed("n/a", field_null_if="n/a"), gives=["a|b", "|x"]),
    "cards: issuer and length": Flow(
        listing(
            "RandomCCNumberGenerator",
            {"cctype": "Visa", "cclen": 13, "ccsize": 1},
            cardNumberFieldName="card",
            cardTypeFieldName="issuer",
            cardLengthFieldName="digits",
        ),
        step("SelectValues", fields=fields("issuer, digits")),
        gives=["issuer|digits", "Visa|13"],
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives


def test_a_never_ending_generator_gives_each_row_its_time_and_the_one_before():
    times = {"row_time_field": "now", "last_time_field": "before"}
    generator = step("RowGenerator", limit=1, never_ending=True, interval_in_ms=30, **times)
    stop = step("Abort", row_threshold=1, abort_option="SAFE_STOP")
    first, second, *_ = tuples(run(transformation(generator, stop, step("RowsToResult")), batch_rows=1))
    assert second[1] == first[0]
    assert second[0] - first[0] >= timedelta(milliseconds=29)
