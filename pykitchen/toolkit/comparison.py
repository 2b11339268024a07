"""The tests on a number that Simple evaluation and Evaluate files metrics share."""

import operator
from collections.abc import Callable

from pykitchen.api import KettleError, Tags, tag

_ORDER_TESTS: dict[str, Callable[[float, float], bool]] = {
    "different": operator.ne,
    "smaller": operator.lt,
    "smallequal": operator.le,
    "greater": operator.gt,
    "greaterequal": operator.ge,
}


class Comparison(Tags):
    number_test: str = tag("successnumbercondition", "The test for numbers and dates.", default="equal")
    value: str = tag("comparevalue", "What to compare with.", variables=True)
    least: str = tag("minvalue", "The lower bound of `between`.", variables=True)
    most: str = tag("maxvalue", "Its upper bound.", variables=True)

    def holds(self, found: float, read: Callable[[str], float]) -> bool:
        if self.number_test == "between":
            return read(self.least) <= found <= read(self.most)
        if self.number_test in ("inlist", "notinlist"):
            listed = [read(item.strip()) for item in self.value.split(",")]
            return found in listed if self.number_test == "inlist" else found not in listed
        return _ORDER_TESTS.get(self.number_test, operator.eq)(found, read(self.value))


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise KettleError(f"[{text}] is not a number") from None
