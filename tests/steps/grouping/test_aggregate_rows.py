import pytest

from tests.support.kettle import grid, rows, step


def aggregated(values, function, layout="n:Integer"):
    aggregate = step("AggregateRows", fields={"field": {"name": "n", "rename": "result", "type": function}})
    return rows(grid(layout, values), aggregate)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("SUM", 6.0),
        ("SOMME", 6.0),
        ("AVERAGE", 2.0),
        ("COUNT", 3.0),
        ("MIN", 1),
        ("MAX", 3),
        ("FIRST", 2),
        ("NONE(=first value)", 2),
        ("FIRST INCLUDING NULL", 2),
        ("LAST", 1),
        ("LAST INCLUDING NULL", None),
    ],
)
def test_functions(function, expected):
    assert aggregated([None, 2, 3, 1, None], function) == [(expected,)]


def test_big_numbers_are_compared_by_value():
    assert str(aggregated(["9", "10.5", "-20"], "MAX", "n:BigNumber")[0][0]) == "10.5"


def test_without_rows_there_is_still_a_result():
    assert aggregated([], "COUNT") == [(0.0,)]
    assert aggregated([], "AVERAGE") == [(None,)]
