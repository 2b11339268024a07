"""Joins the exact definition of a function on values to a vectorised form that serves most of them."""

from collections.abc import Callable
from typing import Any

import polars as pl

from pykitchen.errors import BadRows, Failure

FEW = 16
"""Up to this many values, Python is done before Polars has started."""


def each(
    values: pl.Series,
    exact: Callable[[Any], Any],
    dtype: pl.DataType | type[pl.DataType],
    fast: Callable[[pl.Series], pl.Series | None] | None = None,
) -> pl.Series:
    """Apply `exact` to the values that are not null.

    `fast` gives the same results for a whole column, with null for the values that it leaves to `exact`, or None
    to leave them all. The `ValueError`s and `ArithmeticError`s of `exact` are raised together as `BadRows`.
    """
    result = fast(values) if fast and len(values) > FEW else None
    if result is None:
        return pl.Series(values.name, _apply(exact, range(len(values)), values), dtype)
    if result.null_count() == values.null_count():
        return result
    rest = (result.is_null() & values.is_not_null()).arg_true()
    return result.scatter(rest, pl.Series(_apply(exact, rest.to_list(), values.gather(rest)), dtype=dtype))


def _apply(exact: Callable[[Any], Any], rows: range | list[int], values: pl.Series) -> list[Any]:
    results, failures = [], []
    for row, value in zip(rows, values.to_list(), strict=True):
        try:
            results.append(None if value is None else exact(value))
        except (ValueError, ArithmeticError) as error:
            failures.append(Failure(row, str(error)))
    if failures:
        raise BadRows(failures)
    return results


def over(values: pl.Series, expression: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Evaluate an expression of one column."""
    return values.to_frame("value").select(expression(pl.col("value"))).to_series()
