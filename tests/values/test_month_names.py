import pytest

from pykitchen.values.column import Column
from pykitchen.values.date_mask import date_mask
from pykitchen.values.fields import Field, Type

JANUARY_5_2020 = 1_578_182_400_000


@pytest.mark.parametrize(
    ("pattern", "language", "expected"),
    [
        ("MMMM", "it_IT", "Gennaio"),
        ("MMMM yyyy", "it_IT", "gennaio 2020"),
        ("MMMM", "ru", "Январь"),
        ("'x' MMMM", "ru", "x Январь"),
        ("d MMMM", "ru", "5 января"),
        ("LLLL yyyy", "ru", "Январь 2020"),
        ("d LLL", "ru", "5 Янв."),
        ("MMMM", "pl_PL", "styczeń"),
        ("MMMM", "de_DE", "Januar"),
    ],
)
@pytest.mark.parametrize("count", [1, 2000])
def test_a_month_outside_a_date_has_its_own_name(pattern, language, expected, count):
    field = Field("day", Type.DATE).but(mask=pattern, locale=language, zone="UTC")
    assert Column.of(field, [JANUARY_5_2020] * count).texts().to_list() == [expected] * count


@pytest.mark.parametrize("text", ["5 Январь 2020", "5 января 2020", "5 Янв. 2020"])
def test_the_letter_l_reads_both_names(text):
    assert date_mask("d LLLL yyyy", "ru", "UTC").parse(text) == JANUARY_5_2020 * 10**6
