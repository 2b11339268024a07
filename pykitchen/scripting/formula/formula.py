"""A formula that fills a field."""

import functools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.core.errors import BadRows, Failure, KettleError, Unsupported
from pykitchen.scripting.formula import columns, exact, values
from pykitchen.scripting.formula.decimals import Decimals
from pykitchen.scripting.formula.syntax import Call, Reference, parse, terms
from pykitchen.scripting.formula.vectors import NoColumnForm, Vector
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import FEW
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import double_text, long, plain

_LACKING = re.compile(r"\{|ARRAY|CSV|HASCHANGED|ERROR\b|INDEX|ISREF|LOOKUP|MESSAGE|SEQUENCEQUOTER")
_READERS: dict[Type, Callable[[Any], values.Value]] = {Type.BIGNUMBER: Decimal, Type.BOOLEAN: values.FieldFlag}


@functools.lru_cache(maxsize=4096)
def check(formula: str) -> None:
    """Raise `Unsupported` for a function that Kettle has and we lack."""
    called: list[str] = []
    with suppress(KettleError):  # Kettle finds a syntax error when the first row arrives
        if _LACKING.search(formula.upper()):
            called = [term.name for term in terms(parse(formula)) if isinstance(term, Call)]
    if lacking := [name for name in called if _LACKING.match(name.removeprefix("NORMALIZE"))]:
        raise Unsupported(f"These are not supported in formulas: {', '.join(dict.fromkeys(lacking))}")


class Formula:
    def __init__(self, text: str, field: Field) -> None:
        self._text = text
        self._field = field
        self._term = parse(text)
        self._names = list(dict.fromkeys(term.field for term in terms(self._term) if isinstance(term, Reference)))
        self._exact = exact.compiled(self._term, {name: at for at, name in enumerate(self._names)})
        self._has_begun = False
        self._writes_plainly = False
        """In a String field whose first result is text or null, Kettle writes later ones without a mask."""
        self._refuses_flags = False
        """Kettle checks only the first result for being a Boolean in a field of another type."""

    def column(self, batch: Batch) -> Column:
        used = {name: batch[name].settled() for name in self._names}
        if len(batch) and not self._has_begun:
            self._begin(used.values())
        result = pl.Series(dtype=self._field.dtype).clear(len(batch))
        rest = pl.int_range(len(batch), eager=True)
        if len(batch) > FEW:
            with suppress(NoColumnForm, BadRows):
                vector = columns.evaluate(self._term, used, len(batch))
                result = self._converted(vector, used.values())
                rest = vector.unsure.arg_true()
        if len(rest) > FEW and self._field.type in (Type.BIGNUMBER, Type.NUMBER):
            with suppress(NoColumnForm, BadRows):
                found = self._with_all_digits(used, rest)
                result = result.clone().scatter(rest, found)
                rest = rest.filter(found.is_null())
        if len(rest):
            result = self._exactly(_rows(used.values(), rest), rest.to_list(), result.clone())
        return Column(self._field, result)

    def _begin(self, used: Iterable[Column]) -> None:
        self._has_begun = True
        kind = self._field.type
        with suppress(ValueError, ArithmeticError):  # it is reported with the batch's other failures
            first = self._exact(_rows(used, pl.Series([0]))[0])
            self._writes_plainly = kind == Type.STRING and isinstance(first, str | values.FieldTimestamp | None)
            self._refuses_flags = kind != Type.BOOLEAN and first is not None and values.is_flag(first)

    def _converted(self, vector: Vector, used: Iterable[Column]) -> pl.Series:
        kind = self._field.type
        if self._writes_plainly:
            texts = vector.texts()
            if vector.type == Type.BOOLEAN or (vector.type == Type.NUMBER and texts.str.contains("E").any()):
                raise NoColumnForm
            return texts
        if vector.type.is_numeric and kind in (Type.NUMBER, Type.INTEGER):
            return vector.doubles.cast(kind.dtype, strict=False)
        if (vector.type, kind) == (Type.DATE, Type.STRING) and any(each.field.type == Type.TIMESTAMP for each in used):
            raise NoColumnForm
        if vector.type == Type.INTEGER:
            digits = vector.values.cast(pl.Int64, strict=False).cast(pl.String)
            return Column(Field("", Type.BIGNUMBER), digits).to(kind)
        if vector.type == Type.BOOLEAN and kind == Type.BOOLEAN:
            return vector.values
        return Column(Field("", vector.type), vector.expect(Type.STRING, Type.DATE)).to(kind)

    def _with_all_digits(self, used: Mapping[str, Column], rows: pl.Series) -> pl.Series:
        picked = {name: Column(column.field, column.stored.gather(rows)) for name, column in used.items()}
        texts = Decimals(picked, len(rows)).settled(self._term)
        return texts if self._field.type == Type.BIGNUMBER else texts.cast(pl.Float64) + 0.0

    def _exactly(self, rows: list[tuple[Any, ...]], numbers: list[int], result: pl.Series) -> pl.Series:
        """Results may be of several types, each of which is converted as a column."""
        outcome = functools.lru_cache(maxsize=4096)(lambda row: self._typed(self._exact(row)))
        by_type: dict[Type, dict[int, Any]] = defaultdict(dict)
        failures = []
        for number, row in zip(numbers, rows, strict=True):
            try:
                kind, value = outcome(row)
                by_type[kind][number] = value
            except (ValueError, ArithmeticError) as error:
                reason = str(error) if isinstance(error, ValueError) else "A number is out of range"
                failures.append(Failure(number, f"{reason}, in the formula {self._text}", self._field.name))
        for kind, found in by_type.items():
            positions = list(found)
            try:
                column = Column.of(Field(self._field.name, kind), found.values())
                result.scatter(positions, column.to(self._field.type))
            except BadRows as bad:
                failures += [failure._replace(row=positions[failure.row]) for failure in bad.failures]
        if failures:
            raise BadRows(sorted(failures))
        return result

    def _typed(self, value: values.Value | None) -> tuple[Type, Any]:
        wanted = self._field.type
        if value is None or isinstance(value, str):
            return Type.STRING, value
        if isinstance(value, bytes):
            return Type.BINARY, value
        if self._writes_plainly or (wanted == Type.STRING and isinstance(value, values.FieldTimestamp)):
            return Type.STRING, _unmasked(value)
        if values.is_flag(value):
            if self._refuses_flags:
                raise ValueError(f"The result is a Boolean, but the field's type is {wanted.value}")
            return Type.BOOLEAN, bool(value)
        if isinstance(value, values.Moment) or (isinstance(value, values.Days) and wanted.is_temporal):
            return Type.DATE, values.moment(value).instant
        if wanted == Type.NUMBER:
            double = value if isinstance(value, float) else float(values.settled(values.number(value)))
            return wanted, double + 0.0  # the sum makes 0.0 of -0.0
        number = values.settled(values.number(value))
        return (wanted, long(number)) if wanted == Type.INTEGER else (Type.BIGNUMBER, plain(number))


def _unmasked(value: values.Value) -> str:
    """As Java writes a formula's result, in which every number has become a decimal."""
    if isinstance(value, float) and math.isfinite(value):
        return str(Decimal(double_text(value)))
    return values.text(values.FieldFlag(value) if isinstance(value, bool) else value)


def _rows(used: Iterable[Column], numbers: pl.Series) -> list[tuple[Any, ...]]:
    """Each row's values. Behind them stands what keeps 1.0 from 1.00, and 0.0 from -0.0, when rows are compared."""
    picked = [Column(column.field, column.stored.gather(numbers)) for column in used]
    lists = [_values(column) for column in picked]
    for column in picked:
        if column.field.type == Type.BIGNUMBER:
            lists.append(column.stored.to_list())
        elif column.field.type == Type.NUMBER and (column.stored == 0).any():
            lists.append((1 / column.stored < 0).to_list())
    return list(zip(*lists, strict=True)) if lists else [()] * len(numbers)


def _moments(column: Column) -> list[values.Moment | None]:
    is_date = column.field.type == Type.DATE
    make = values.Moment if is_date else values.FieldTimestamp
    pairs = zip(column.to(Type.DATE), column.java_texts() if is_date else column.texts(), strict=True)
    return [None if instant is None else make(instant, written=written) for instant, written in pairs]


def _values(column: Column) -> list[Any]:
    kind = column.field.type
    if kind.is_temporal:
        return _moments(column)
    stored = column.to(kind).to_list()
    if read := _READERS.get(kind):
        return [None if value is None else read(value) for value in stored]
    return stored
