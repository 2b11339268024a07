import math
import random
from decimal import Decimal

from pykitchen.db.postgresql import copy
from pykitchen.db.table import TableColumn
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


def test_a_double_keeps_15_digits_in_a_numeric_column():
    rng = random.Random(1)
    tens = [10.0**exponent for exponent in range(-12, 19)]
    numbers = [0.0, 5e-324, 1.7e308, *tens]
    numbers += [ten * (1 + step * 2**-53) for ten in tens for step in range(-60, 60)]
    numbers += [rng.randrange(10**6) / 100 * rng.randrange(20) - rng.randrange(10**5) / 100 for _ in range(20_000)]
    numbers += [rng.uniform(-1, 1) * rng.choice(tens) for _ in range(20_000)]
    numbers += [(rng.randrange(10**14, 10**15) + 0.5) / rng.choice(tens) for _ in range(20_000)]
    field = Field("n", Type.NUMBER)
    *texts, infinite, nan, null = copy.texts_for(
        Column.of(field, [*numbers, math.inf, math.nan, None]), TableColumn("n", field, "numeric")
    )
    assert [f"{Decimal(text):f}" for text in texts] == [f"{Decimal(f'{number:.15g}'):f}" for number in numbers]
    assert (infinite, nan, null) == ("inf", "nan", None)
