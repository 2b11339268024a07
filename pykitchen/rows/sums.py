"""Sums and averages with Java's digits: Numbers are added from left to right, and the other types exactly."""

import functools
import itertools
from decimal import Decimal

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.values import arithmetic, numbers
from pykitchen.values.fields import Type

GROUP = pl.col("group")
VALUE = pl.col("value")


def totals(rows: pl.DataFrame, kind: Type) -> pl.Series:
    """The sum of each group's values, none of which is null, in the order in which the groups first appear."""
    groups = rows.group_by("group", maintain_order=True)
    if kind == Type.INTEGER:
        return groups.agg(VALUE.cast(pl.Int128).sum())["value"]
    if kind == Type.NUMBER:
        return _double_totals(rows)
    if (scaled := _scaled(rows)) is not None:
        return _unscaled(scaled.group_by("group", maintain_order=True).agg(VALUE.sum(), pl.col("scale").max()))
    return pl.Series([_exact_total(texts) for texts in groups.agg(VALUE)["value"].to_list()], dtype=pl.String)


def _exact_total(texts: list[str]) -> str:
    return numbers.plain(functools.reduce(numbers.EXACT.add, map(Decimal, texts)))


def _double_totals(rows: pl.DataFrame) -> pl.Series:
    """Polars adds more than two values in an order of its own, and starts from 0.0, which swallows a -0.0."""
    groups = rows.group_by("group", maintain_order=True)
    sums, ordered = groups.agg(VALUE.sum(), ordered=pl.len() > 2).select("value", "ordered")
    if ordered.any():
        longer = rows if ordered.all() else rows.filter(pl.len().over("group") > 2)
        exact = longer.group_by("group", maintain_order=True).agg(VALUE.cum_sum().last())["value"]
        sums = sums.scatter(ordered.arg_true(), exact)
    if (sums == 0).any():
        is_negative_zero = (VALUE == 0) & (1 / VALUE < 0)
        sums = sums.set(groups.agg(is_negative_zero.all())["value"], -0.0)
    return sums


def running_totals(rows: pl.DataFrame, kind: Type) -> pl.Series:
    """For each row, the sum of its group's values so far. The groups are runs of rows."""
    if kind != Type.BIGNUMBER:
        value = VALUE.cast(pl.Int128) if kind == Type.INTEGER else VALUE
        return rows.select(value.cum_sum().forward_fill().over("group"))["value"]
    if (scaled := _scaled(rows)) is not None:
        running = VALUE.cum_sum().forward_fill(), pl.col("scale").cum_max().forward_fill()
        return _unscaled(scaled.select(each.over("group") for each in running))
    return _exact_running_totals(rows)


def _exact_running_totals(rows: pl.DataFrame) -> pl.Series:
    sums: list[str | None] = []
    for _, run in itertools.groupby(rows.select("group", "value").iter_rows(), lambda row: row[0]):
        total = None
        for _, text in run:
            if text is not None:
                total = Decimal(text) if total is None else numbers.EXACT.add(total, Decimal(text))
            sums.append(None if total is None else numbers.plain(total))
    return pl.Series(sums, dtype=pl.String)


def narrowed(sums: pl.Series, kind: Type) -> pl.Series:
    """Sums in their type's column form. Those of Integers are wider until here, so that none wraps around."""
    if kind != Type.INTEGER:
        return sums
    fitting = sums.cast(pl.Int64, strict=False)
    if fitting.null_count() > sums.null_count():
        raise KettleError(
            f"The sum {sums.filter(fitting.is_null()).drop_nulls()[0]} is outside the range of an Integer. "
            "Make the field a BigNumber first."
        )
    return fitting


def averages(sums: pl.Series, counts: pl.Series, kind: Type, keep_zeros: bool = False) -> pl.Series:
    """Those of Integers are cut towards zero. With `keep_zeros`, that of a BigNumber 1.0 is 1.0 and not 1."""
    if kind == Type.NUMBER:
        return sums.cast(pl.Float64) / counts
    if kind == Type.INTEGER:
        return (sums.abs() // counts.cast(pl.Int128) * sums.sign()).cast(pl.Int64)
    divisors = counts.cast(pl.String)
    return arithmetic.quotients(sums, divisors) if keep_zeros else arithmetic.divide(sums, divisors, kind)


def _scaled(rows: pl.DataFrame) -> pl.DataFrame | None:
    """BigNumbers as decimals, each with its own scale, unless their sum might not fit."""
    texts = rows["value"]
    scale = numbers.scale_of(texts)
    longest = texts.str.len_bytes().max()
    if not isinstance(longest, int) or longest + scale + len(str(len(rows))) >= 38:
        return None
    own = (VALUE.str.len_bytes() - VALUE.str.find(".", literal=True) - 1).fill_null(VALUE.str.len_bytes() * 0)
    return rows.select(GROUP, VALUE.cast(pl.Decimal(38, scale)), scale=own.cast(pl.Int64))


def _unscaled(sums: pl.DataFrame) -> pl.Series:
    text = VALUE.cast(pl.String)
    end = (text.str.find(".", literal=True) + 1 + pl.col("scale")).fill_null(text.str.len_bytes())
    return sums.select(text.str.slice(0, end).str.strip_suffix("."))["value"]
