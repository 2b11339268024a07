import pytest

from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


@pytest.mark.parametrize("count", [1, 50], ids=["exact", "on columns"])
@pytest.mark.parametrize(
    ("value", "mask", "expected"),
    [
        (0.005, "0.00", "0.01"),
        (0.0005, "0.000", "0.000"),
        (-0.00005, "0.0000", "-0.0000"),
        (0.00051, "0.000", "0.001"),
        (0.0025, "0.000", "0.003"),
        (5e-11, "0.0#########", "0.0"),
    ],
)
def test_a_lone_five_behind_the_last_place_is_rounded_as_java_does(value, mask, expected, count):
    assert set(Column.of(Field("x", Type.NUMBER, mask=mask), [value] * count).texts()) == {expected}
