"""Java's `DecimalFormat`: the exact definition, one value at a time."""

import functools
import math
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Decimal
from typing import NamedTuple

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.values.locales import locale
from pykitchen.values.numbers import EXACT, java_digits

NAN = "\ufffd"
INFINITY = "∞"
DECIMAL_SIGNS = (".", ",")

_PART = re.compile(r"(?P<quoted>'(?:[^']|'')+'(?!')|'')|(?P<number>[#0,.]+(?:E0+)?)|(?P<other>¤¤|.)", re.DOTALL)
_DIGITS = re.compile(r"(#*)(0*)(#*)")


class MisplacedGrouping(ValueError):
    """A text such as `1234,5`, which Java reads as 12345 where the comma groups digits."""


TIE_PLACES = 3
"""From so many places on, Java rounds a lone 5 behind the last one down: 0.0005 is 0.000, while 0.005 is 0.01."""


class Affixes(NamedTuple):
    """The texts around a number's digits."""

    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class NumberMask:
    pattern: str
    decimal: str
    grouping: str
    positive: Affixes
    negative: Affixes
    multiplier: int
    min_whole: int
    max_whole: int
    """Only matters with an exponent."""
    min_fraction: int
    max_fraction: int
    group_size: int
    always_point: bool
    exponent_digits: int

    @property
    def has_usual_signs(self) -> bool:
        """Nothing stands around the digits but a minus before a negative number."""
        return self.positive == ("", "") and self.negative == ("-", "")

    @property
    def is_engineering(self) -> bool:
        """Exponents are multiples of `max_whole`."""
        return self.max_whole > max(self.min_whole, 1)

    def format(self, value: float | int | Decimal) -> str:
        if isinstance(value, float):
            if math.isnan(value):
                return NAN
            value *= self.multiplier
            shortest = java_digits(value)
            exact = Decimal(value)
            if self.exponent_digits and value.is_integer() and 0 < abs(value) < 2**63:
                # Java takes the digits of a whole number for too low, so a tie goes up.
                exact = EXACT.add(shortest, Decimal("0.1").copy_sign(exact))
        else:
            exact = EXACT.multiply(Decimal(value), self.multiplier)
            shortest = exact
        prefix, suffix = self.negative if exact.is_signed() else self.positive
        if exact.is_infinite():
            return prefix + INFINITY + suffix
        layout = self._scientific if self.exponent_digits else self._fixed
        return prefix + layout(shortest.copy_abs(), exact.copy_abs()) + suffix

    def parse(self, text: str, lenient: bool = False) -> Decimal:
        """Read all of `text` or, if `lenient`, the longest number at its start."""
        if text == NAN:
            return Decimal("NaN")
        readings = [(found.end(), sign, found) for sign, form in self._forms if (found := form.match(text))]
        if readings:
            end, sign, found = max(readings, key=lambda reading: reading[0])
            if lenient or end == len(text):
                return self._number(sign, found)
        signs = f'"{self.decimal}" as the decimal sign'
        if self.group_size:
            signs += f' and "{self.grouping}" for groups'
        raise ValueError(f"[{text}] is not a number of the mask [{self.pattern}] with {signs}")

    def _number(self, sign: str, found: re.Match[str]) -> Decimal:
        if found["infinite"]:
            return Decimal(sign + "Infinity")
        if found["fraction"] is None:
            self.check_grouping(found["whole"], found.string)
        whole = "".join(filter(str.isdecimal, found["whole"]))
        number = Decimal(f"{sign}0{whole}.{found['fraction'] or ''}E{found['exponent'] or 0}")
        return number if self.multiplier == 1 else EXACT.divide(number, self.multiplier)

    def check_grouping(self, whole: str, text: str) -> None:
        """Raise `MisplacedGrouping`. whole: the digits and grouping signs of a text that has no decimal sign."""
        if self._is_decimal_sign_in(whole):
            raise MisplacedGrouping(
                f'[{text}] has "{self.grouping}" in the place of a decimal sign, but under the mask '
                f'[{self.pattern}] that groups digits. Set the decimal sign to "{self.grouping}" and the '
                f'grouping sign to "{self.decimal}".'
            )

    def _is_decimal_sign_in(self, whole: str) -> bool:
        """Whether the digits have one grouping sign, where nobody would group them."""
        if self.grouping not in DECIMAL_SIGNS or whole.count(self.grouping) != 1:
            return False
        before, after = whole.split(self.grouping)
        is_padded = self.min_whole > len(after)
        starts_well = 1 <= len(before) <= len(after) and (is_padded or int(before) > 0)
        return not (starts_well and len(after) in (3, self.group_size))

    @functools.cached_property
    def _forms(self) -> list[tuple[str, re.Pattern[str]]]:
        point = re.escape(self.decimal)
        group = f"{re.escape(self.grouping)}*" if self.group_size and self.grouping != self.decimal else ""
        number = (
            rf"(?:(?P<infinite>{INFINITY})|(?={group}{point}?\d)(?P<whole>(?:{group}\d)*+)"
            rf"(?:{group}{point}(?P<fraction>\d*+))?+(?:E(?P<exponent>-?\d{{1,9}}))?+)"
        )
        return [
            (sign, re.compile(re.escape(prefix) + number + re.escape(suffix)))
            for sign, (prefix, suffix) in (("", self.positive), ("-", self.negative))
        ]

    def _fixed(self, shortest: Decimal, exact: Decimal) -> str:
        whole, _, fraction = format(_rounded(shortest, exact, self.max_fraction), "f").partition(".")
        whole = whole.lstrip("0").rjust(self.min_whole, "0")
        fraction = fraction.rstrip("0").ljust(self.min_fraction, "0")
        if size := self.group_size:
            first = len(whole) % size or size
            later_groups = [whole[start : start + size] for start in range(first, len(whole), size)]
            whole = self.grouping.join([whole[:first], *later_groups])
        if not whole and not fraction:
            whole = "0"
        return whole + self.decimal + fraction if fraction or self.always_point else whole

    def _scientific(self, shortest: Decimal, exact: Decimal) -> str:
        number = _rounded(shortest, exact, self.max_whole + self.max_fraction - 1 - shortest.adjusted())
        digits = "".join(map(str, number.as_tuple().digits)).strip("0")
        point = number.adjusted() + 1
        if not self.is_engineering:
            wholes = self.min_whole
        elif digits:
            wholes = (point - 1) % self.max_whole + 1
        else:
            wholes = 1
        exponent = point - wholes if digits else 0
        digits = digits.ljust(max(wholes, self.min_whole + self.min_fraction), "0")
        fraction = self.decimal + digits[wholes:] if digits[wholes:] or self.always_point else ""
        sign = "-" if exponent < 0 else ""
        return f"{digits[:wholes]}{fraction}E{sign}{abs(exponent):0{self.exponent_digits}}"


def _rounded(shortest: Decimal, exact: Decimal, places: int) -> Decimal:
    """Java prints the shortest digits that identify a double, but rounds by its exact binary value."""
    unit = Decimal(1).scaleb(-places)
    if places >= TIE_PLACES and shortest == Decimal(5).scaleb(-places - 1):
        return Decimal(0)
    if shortest.quantize(unit, context=EXACT) == shortest:
        return shortest
    return exact.quantize(unit, ROUND_HALF_EVEN, EXACT)


class _Form:
    """One side of a mask's `;`, as it is read from left to right."""

    def __init__(self) -> None:
        self.prefix = ""
        self.number = ""
        self.suffix = ""

    def add_text(self, text: str) -> None:
        if self.number:
            self.suffix += text
        else:
            self.prefix += text


def _read_forms(pattern: str, symbols: dict[str, str]) -> tuple[list[_Form], int]:
    """The positive form and, if there is one, the negative; and the multiplier."""
    forms = [_Form()]
    multiplier = 1
    for part in _PART.finditer(pattern):
        text = part[0]
        form = forms[-1]
        if part["number"]:
            form.number += text
        elif text == ";" and form.number and len(forms) == 1:
            forms.append(_Form())
        elif text in (";", "'"):
            raise KettleError(f"The number mask [{pattern}] has a stray {text}")
        elif part["quoted"]:
            form.add_text(text[1:-1].replace("''", "'") or "'")
        else:
            multiplier = {"%": 100, "‰": 1000}.get(text, multiplier)
            form.add_text(symbols.get(text, text))
    return forms, multiplier


@system.remembered
def number_mask(
    pattern: str, decimal: str = "", grouping: str = "", currency: str = "", language: str = ""
) -> NumberMask:
    """Compile a mask. Signs that are not given are those of the locale `language`, by default the system's."""
    signs = locale(language)
    symbols = {"¤": currency or signs.currency, "¤¤": signs.currency_code}
    if any(part[0] in symbols for part in _PART.finditer(pattern)):
        # Java has separate signs for money, which Kettle leaves as the locale's.
        decimal = ""
        grouping = ""
    forms, multiplier = _read_forms(pattern, symbols)
    positive = Affixes(forms[0].prefix, forms[0].suffix)
    negative = Affixes(forms[-1].prefix, forms[-1].suffix)
    if negative == positive or pattern.endswith(";"):
        negative = Affixes("-" + positive.prefix, positive.suffix)

    number, _, exponent = forms[0].number.partition("E")
    whole, point, fraction = number.partition(".")
    group_size = len(whole.rpartition(",")[2]) if "," in whole else 0
    whole = whole.replace(",", "")
    fraction = fraction.replace(",", "")
    if point and whole + fraction and "0" not in whole + fraction:  # #.# means 0.#, and .# means .0
        if whole:
            whole = whole[:-1] + "0"
        else:
            fraction = "0" + fraction[1:]
    if not _DIGITS.fullmatch(whole + fraction) or "0#" in whole or "#0" in fraction or number.endswith(","):
        raise KettleError(f"The number mask [{pattern}] is malformed: write it like #,##0.00")
    return NumberMask(
        pattern=pattern,
        decimal=decimal[:1] or signs.decimal,
        grouping=grouping[:1] or signs.grouping,
        positive=positive,
        negative=negative,
        multiplier=multiplier,
        min_whole=whole.count("0"),
        max_whole=len(whole),
        min_fraction=fraction.count("0"),
        max_fraction=len(fraction),
        group_size=group_size,
        always_point=bool(point) and not (whole and fraction),
        exponent_digits=len(exponent),
    )
