"""A formula's arithmetic on columns of BigNumbers, with every digit and scale. A null is left to `exact`."""

from collections.abc import Callable, Mapping

import polars as pl

from pykitchen.scripting.formula import columns, exact, values
from pykitchen.scripting.formula.functions import COMPARISONS
from pykitchen.scripting.formula.syntax import Call, Reference, Term, terms
from pykitchen.scripting.formula.vectors import NoColumnForm, truth_of
from pykitchen.values import arithmetic
from pykitchen.values.column import Column
from pykitchen.values.exact import each, each_row, without
from pykitchen.values.fields import Type
from pykitchen.values.numbers import EXACT, plain, plain_doubles

_OPERATIONS: dict[str, Callable[[pl.Series, pl.Series], pl.Series]] = {
    "+": lambda a, b: arithmetic.add(a, b, Type.BIGNUMBER),
    "-": lambda a, b: arithmetic.subtract(a, b, Type.BIGNUMBER),
    "*": arithmetic.products,
}
_ROUND_PLACES = values.SETTLED_PLACES // 2
"""Long division finds this many places in a round."""
_LARGEST_DIVISOR = 10**20


class Decimals:
    def __init__(self, used: Mapping[str, Column], height: int) -> None:
        self._used = used
        self._height = height

    def settled(self, term: Term) -> pl.Series:
        texts = self._value(term, is_last=True)
        places = texts.str.len_bytes() - texts.str.find(".", literal=True) - 1
        long = without(texts, (places <= values.SETTLED_PLACES).fill_null(True))
        return each(long, lambda text: plain(values.settled(EXACT.create_decimal(text))), pl.String).fill_null(texts)

    def _value(self, term: Term, is_last: bool = False) -> pl.Series:
        """With `is_last`, nothing more is calculated from it, so a quotient may be settled at once."""
        if not any(isinstance(part, Reference) for part in terms(term)):
            return _constant(term).new_from_index(0, self._height)
        match term:
            case Reference(field):
                return _field(self._used[field])
            case Call("IF", (test, then, otherwise)):
                truth = self._truth(test)
                picked = pl.when(truth).then(self._value(then, is_last))
                return pl.select(picked.when(~truth).then(self._value(otherwise, is_last))).to_series()
            case Call("ABS", (number,)):
                return arithmetic.absolute(self._value(number, is_last), Type.BIGNUMBER)
            case Call("/", (a, b)):
                return _quotients(self._value(a), self._value(b), is_last)
            case Call(sign, (a, b)) if sign in _OPERATIONS:
                return _OPERATIONS[sign](self._value(a), self._value(b))
        raise NoColumnForm

    def _truth(self, test: Term) -> pl.Series:
        vector = columns.evaluate(test, self._used, self._height)
        match test:
            case Call(sign, (a, b)) if sign in COMPARISONS and vector.unsure.any():
                gaps = arithmetic.subtract(self.settled(a), self.settled(b), Type.BIGNUMBER)
                return pl.Series(COMPARISONS[sign](_signs(gaps), 0))
        return without(truth_of(vector), vector.unsure)


def _field(column: Column) -> pl.Series:
    series = column.values
    match column.field.type:
        case Type.BIGNUMBER | Type.INTEGER:
            return series.cast(pl.String)
        case Type.NUMBER:
            return plain_doubles(series).scatter((series == 0).arg_true(), "0.0")
    raise NoColumnForm


def _constant(term: Term) -> pl.Series:
    try:
        value = exact.compiled(term, {})(())
        if value is None:
            return pl.Series([None], dtype=pl.String)
        if values.is_number(value) and int(values.number(value).as_tuple().exponent) <= 0:
            return pl.Series([plain(values.number(value))])
    except (ValueError, ArithmeticError):
        pass
    raise NoColumnForm


def _signs(texts: pl.Series) -> pl.Series:
    return texts.str.contains("[1-9]").cast(pl.Int8) * (1 - 2 * texts.str.starts_with("-").cast(pl.Int8))


def _quotients(dividends: pl.Series, divisors: pl.Series, may_settle: bool) -> pl.Series:
    def exactly(a: str, b: str) -> str:
        return plain(values.quotient(EXACT.create_decimal(a), EXACT.create_decimal(b)))

    def fast(a: pl.Series, b: pl.Series) -> pl.Series:
        texts, ends = _long_division(a, b)
        return texts if may_settle else without(texts, ~ends)

    return each_row([dividends, without(divisors, _signs(divisors) == 0)], exactly, pl.String, fast)


def _long_division(dividends: pl.Series, divisors: pl.Series) -> list[pl.Series]:
    """The settled quotients, null where 128 bits are too few, and whether each ends within its places."""
    a = pl.col("a")
    b = pl.col("b")
    rest = pl.col("rest")
    fraction = pl.col("fraction")
    fits = dividends.str.len_bytes() + divisors.str.len_bytes() <= arithmetic.MOST_DIGITS
    numbers = arithmetic.unscaled(a=without(dividends, ~fits), b=without(divisors, ~fits)).select(
        negative=(a < 0) != (b < 0),
        a=a.abs() * arithmetic.ten_to(pl.col("b_scale")),
        b=b.abs() * arithmetic.ten_to(pl.col("a_scale")),
    )
    numbers = numbers.with_columns(b=pl.when(b < pl.lit(_LARGEST_DIVISOR, pl.Int128)).then(b))
    numbers = numbers.with_columns(whole=a // b, rest=a % b, fraction=pl.lit(0, pl.Int128))
    unit = 10**_ROUND_PLACES
    for _ in range(2):
        numbers = numbers.with_columns(fraction=fraction * unit + rest * unit // b, rest=rest * unit % b)
    rounds_up = rest * 10_000_000 >= b * 4_999_995  # a quotient is first rounded to six more places
    places = (fraction + rounds_up.cast(pl.Int128)).cast(pl.String).str.zfill(values.SETTLED_PLACES)
    size = (pl.col("whole").cast(pl.String) + "." + places.str.strip_chars_end("0")).str.strip_suffix(".")
    sign = pl.when("negative", a != 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return numbers.select(text=sign + size, ends=rest == 0).get_columns()
