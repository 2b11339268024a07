"""Joins the exact definition of a function on values to a vectorised form that serves most of them."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from pykitchen.core.errors import BadRows, Failure

FEW = 16
"""Up to this many values, Python is done before Polars has started."""

DType = pl.DataType | type[pl.DataType]


def each(
    values: pl.Series,
    exact: Callable[[Any], Any],
    dtype: DType,
    fast: Callable[[pl.Series], pl.Series | None] | None = None,
    queries: int = 1,
) -> pl.Series:
    """Apply `exact` to the values that are not null. A value that repeats may be worked out only once.

    `fast` gives the same results for a whole column, with null for the values that it leaves to `exact`, or None
    to leave them all. The `ValueError`s and `ArithmeticError`s of `exact` are raised together as `BadRows`.
    `queries` says roughly how many of Polars' `fast` runs: the more, the longer a column must be to pay for them.
    """
    return each_row([values], exact, dtype, fast if len(values) > queries * FEW else None)


def each_row(
    columns: Sequence[pl.Series],
    exact: Callable[..., Any],
    dtype: DType,
    fast: Callable[..., pl.Series | None] | None = None,
) -> pl.Series:
    """As `each`, for a function of several columns of one length. It is null where any of them is."""
    first = columns[0]
    result = fast(*columns) if fast and len(first) > FEW else None
    if result is None:
        return _once_each(columns, range(len(first)), exact, dtype).alias(first.name)
    if result.null_count() == max(column.null_count() for column in columns):
        return result
    missing = result.is_null()
    for column in columns:
        missing &= column.is_not_null()
    rest = missing.arg_true()
    found = _once_each([column.gather(rest) for column in columns], rest.to_list(), exact, dtype)
    if not result.dtype.is_nested():
        return result.scatter(rest, found)
    sources = row_numbers(len(result)).scatter(rest, row_numbers(len(rest)) + len(result))
    return pl.concat([result, found]).gather(sources)


def narrowed(values: pl.Series, *forms: Callable[[pl.Series], pl.Series | None]) -> pl.Series | None:
    """Several vectorised forms as one: each is given what those before it leave."""
    result = None
    for form in forms:
        if result is None:
            result = form(values)
        elif result.null_count() - values.null_count() > FEW:
            rest = (result.is_null() & values.is_not_null()).arg_true()
            found = form(values.gather(rest))
            if found is not None:
                result = result.scatter(rest, found)
    return result


def _once_each(columns: Sequence[pl.Series], rows: Sequence[int], exact: Callable[..., Any], dtype: DType) -> pl.Series:
    # To Polars 0.0 and -0.0 are one value.
    if len(rows) <= 4 * FEW or any(column.dtype.is_float() or column.dtype.is_nested() for column in columns):
        return _apply(columns, rows, exact, dtype)
    keys = pl.DataFrame({f"c{n}": column for n, column in enumerate(columns)})
    distinct = keys.unique()
    if 2 * len(distinct) > len(keys):
        return _apply(columns, rows, exact, dtype)
    numbers = keys.join(distinct.with_row_index(), keys.columns, "left", maintain_order="left")["index"]
    try:
        return _apply(distinct.get_columns(), range(len(distinct)), exact, dtype).gather(numbers)
    except BadRows as bad:
        messages = {failure.row: failure.message for failure in bad.failures}
        pairs = zip(rows, numbers.to_list(), strict=True)
        raise BadRows([Failure(row, messages[number]) for row, number in pairs if number in messages]) from None


def _apply(columns: Sequence[pl.Series], rows: Sequence[int], exact: Callable[..., Any], dtype: DType) -> pl.Series:
    results = []
    failures = []
    arguments = zip(*[column.to_list() for column in columns], strict=True)
    for row, values in zip(rows, arguments, strict=True):
        try:
            results.append(None if None in values else exact(*values))
        except (ValueError, ArithmeticError) as error:
            failures.append(Failure(row, str(error)))
    if failures:
        raise BadRows(failures)
    return pl.Series(results, dtype=dtype)


def over(values: pl.Series, expression: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Evaluate an expression of one column."""
    return values.to_frame("value").select(expression(pl.col("value"))).to_series()


def without(values: pl.Series, unwanted: pl.Series) -> pl.Series:
    """The values, with null where `unwanted` is true."""
    if not unwanted.any():
        return values
    return values.clear(1).zip_with(unwanted.fill_null(False), values)


def repeated(value: object, count: int) -> pl.Series:
    """`pl.repeat` without the cost of a query."""
    return pl.Series([value]).new_from_index(0, count)


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def numbers_from(first: int, count: int) -> pl.Series:
    """Integers in steps of one. A range of Polars is a query, which costs as much as a list of a thousand."""
    if count > 1000:
        return pl.int_range(first, first + count, eager=True)
    return pl.Series(list(range(first, first + count)), dtype=pl.Int64)


def fail_where(bad: pl.Series, message: str, field: str | None = None) -> None:
    """Raise `BadRows` if `bad` is true for any row."""
    if bad.any():
        raise BadRows([Failure(row, message, field) for row in bad.arg_true()])
