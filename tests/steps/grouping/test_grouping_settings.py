"""What each setting of the grouping steps does, as recorded from Kettle."""

import pytest

from tests.support.kettle import grid, step
from tests.support.recorded import SIZES, Flow, listing, rejects

LETTERS = grid("a", "xXxx")
FOUR = grid("a:Integer", [1, 2, 3, 10])
ONLY_PERCENTILE = dict.fromkeys(["N", "mean", "stdDev", "min", "max", "median"], False) | {"source_field_name": "a"}
SIGNS = {"target_decimal_symbol": ",", "target_grouping_symbol": "."}
REDIRECT = {"reject_duplicate_row": True, "error_description": "again"}


def pivoted(layout, value, *after, gives, **target):
    target = {"field_name": "v", "key_value": "k", "target_name": "b", **target}
    pivot = listing("Denormaliser", target, key_field="key", group={"field": {"name": "id"}})
    return Flow(grid(f"id, key, {layout}", [(1, "k", value)]), pivot, *after, gives=gives)


FLOWS = {
    "clone: flag": Flow(
        grid("a", "x"),
        step("CloneRow", nrclones=1, addcloneflag=True, cloneflagfield="copy"),
        gives=["a|copy", "x|N", "x|Y"],
    ),
    "denormaliser: date mask": pivoted(
        "v", "31.01.2020", target_type="Date", target_format="dd.MM.yyyy", gives=["id|b", "1|31.01.2020"]
    ),
    "denormaliser: signs": pivoted(
        "v:Number", 1234.5, target_type="Number", target_format="#,##0.00", **SIGNS, gives=["id|b", "1|1.234,50"]
    ),
    "denormaliser: currency": pivoted(
        "v:Number",
        1234.5,
        target_type="Number",
        target_format="¤#,##0.00",
        target_currency_symbol="€",
        gives=["id|b", "1|€1,234.50"],
    ),
    "denormaliser: sizes": pivoted(
        "v:Number",
        1,
        *SIZES,
        target_type="Number",
        target_length=7,
        target_precision=2,
        gives=["Fieldname|Length|Precision", "id|-1|-1", "b|7|2"],
    ),
    "denormaliser: null": pivoted("v", "n/a", target_type="String", target_null_string="N/A", gives=["id|b", "1|"]),
    "sample: number": Flow(
        LETTERS, step("SampleRows", linesrange="2,4", linenumfield="line"), gives=["a|line", "X|2", "x|4"]
    ),
    "reservoir: seed": Flow(
        grid("a:Integer", range(100)),
        step("ReservoirSampling", reservoir_sampling={"sample_size": 2, "seed": 1}),
        gives=["a", "52", "18"],
    ),
    "unique: case counts": Flow(
        LETTERS, listing("Unique", {"name": "a", "case_insensitive": False}), gives=["a", "x", "X", "x"]
    ),
    "unique: case is ignored": Flow(
        LETTERS, listing("Unique", {"name": "a", "case_insensitive": True}), gives=["a", "x"]
    ),
    "unique: redirected": rejects(LETTERS, step("Unique", **REDIRECT), gives=["a|message|code", "x|again|UNR001"]),
    "hash set: redirected": rejects(
        LETTERS, step("UniqueRowsByHashSet", **REDIRECT), gives=["a|message|code", "x|again|UNRH001", "x|again|UNRH001"]
    ),
    "hash set: empty is null": Flow(
        grid("a, b", [(" ", 1), (None, 2)]),
        listing("UniqueRowsByHashSet", {"name": "a"}, store_values=False),
        gives=["a|b", "|1"],
    ),
    "hash set: empty is not null": Flow(
        grid("a, b", [(" ", 1), (None, 2)]),
        listing("UniqueRowsByHashSet", {"name": "a"}, store_values=True),
        gives=["a|b", "|1", "|2"],
    ),
    "statistics: interpolated": Flow(
        FOUR,
        step("UnivariateStats", univariate_stats=ONLY_PERCENTILE | {"percentile": 0.7, "interpolate": True}),
        gives=["a(70th percentile)", "6.5"],
    ),
    "statistics: not interpolated": Flow(
        FOUR,
        step("UnivariateStats", univariate_stats=ONLY_PERCENTILE | {"percentile": 0.7, "interpolate": False}),
        gives=["a(70th percentile)", "3.0"],
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives
