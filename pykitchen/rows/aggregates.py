"""The aggregates. Each holds rows of (group, value), and folds them into fewer that give the same result.

So memory grows with the open groups rather than with their rows, except for percentiles, distinct counts and texts.
"""

import math

import polars as pl

from pykitchen.rows import sums
from pykitchen.rows.sums import VALUE
from pykitchen.values.column import Column
from pykitchen.values.exact import row_numbers, without
from pykitchen.values.fields import Field, Type
from pykitchen.values.keys import NEGATIVE_ZERO, order_key

_FEW_ROWS = 20_000


def _by_group(rows: pl.DataFrame, *values: pl.Expr, **named: pl.Expr) -> pl.DataFrame:
    return rows.group_by("group", maintain_order=True).agg(*values, **named)


class Aggregate:
    """Groups are numbered from 0, and their results are taken in that order."""

    def __init__(self) -> None:
        self._parts: list[pl.DataFrame] = []
        self._held = 0
        """The rows in all the parts."""
        self._folded = 0
        """How many the last fold left."""
        self._taken = 0
        """The groups whose results have been given."""

    def rows(self, column: Column) -> pl.DataFrame:
        """What to hold for each value. This changes nothing, so it may fail for bad rows."""
        return column.values.to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        """The `group` and `value` of each group. One that is left out gets null."""
        return folded

    def add(self, groups: pl.Series, rows: pl.DataFrame) -> None:
        self._parts.append(rows.hstack([groups.alias("group")]))
        self._held += len(rows)
        if self._held > 2 * self._folded + _FEW_ROWS or len(self._parts) > _FEW_ROWS // 20:
            self._hold(self._fold_all())

    def take(self, end: int) -> pl.Series:
        """The results of the groups before `end`, which get no more rows."""
        is_folded = self._held == self._folded and len(self._parts) == 1
        rows = self._parts[0] if is_folded else self._fold_all()
        closed = rows["group"] < end
        self._hold(rows.filter(~closed))
        found = self.results(rows.filter(closed))
        first = self._taken
        self._taken = end
        if len(found) == end - first and found["group"].is_sorted():
            return found["value"]
        places = row_numbers(0).clear(end - first).scatter(found["group"] - first, row_numbers(len(found)))
        return found["value"].gather(places) if len(found) else found["value"].clear(end - first)

    def _fold_all(self) -> pl.DataFrame:
        rows = pl.concat(self._parts, rechunk=True)
        if rows["group"].is_sorted():  # once Polars knows that, it groups without hashing
            rows = rows.with_columns(rows["group"].set_sorted())
        return self.fold(rows)

    def _hold(self, rows: pl.DataFrame) -> None:
        self._parts = [rows]
        self._held = len(rows)
        self._folded = len(rows)


class Count(Aggregate):
    def __init__(self, nulls: bool) -> None:
        super().__init__()
        self.nulls = nulls

    def rows(self, column: Column) -> pl.DataFrame:
        counted = pl.repeat(True, len(column), eager=True) if self.nulls else column.nulled().is_not_null()
        return counted.cast(pl.Int64).to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        return _by_group(rows, VALUE.sum()).select("value", "group")


class CountDistinct(Aggregate):
    def rows(self, column: Column) -> pl.DataFrame:
        return order_key(column.but(ignore_case=False, collation=None)).to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        return _by_group(rows.drop_nulls(), VALUE.unique()).explode("value").select("value", "group")

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        return _by_group(folded, value=pl.len().cast(pl.Int64))


class Pick(Aggregate):
    """The first or the last value."""

    def __init__(self, last: bool, nulls: bool) -> None:
        super().__init__()
        self.picked = VALUE.last(ignore_nulls=not nulls) if last else VALUE.first(ignore_nulls=not nulls)

    def rows(self, column: Column) -> pl.DataFrame:
        stored = without(column.stored, column.values.is_null()) if column.field.lazy else column.stored
        return stored.to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        return _by_group(rows, self.picked).select("value", "group")


class TextPick(Pick):
    """The first or the last text that is not empty. The group's very first counts as the first, even if it is."""

    def __init__(self, last: bool) -> None:
        super().__init__(last, nulls=False)
        full = pl.when(VALUE != "").then(VALUE)
        if last:
            self.picked = pl.coalesce(full.last(ignore_nulls=True), VALUE.first())
        else:
            self.picked = pl.coalesce(VALUE.first(), full.first(ignore_nulls=True))


class Extreme(Aggregate):
    """The least or the greatest value; of equal ones, the first. With `null_wins`, null is the least."""

    def __init__(self, greatest: bool, null_wins: bool = False) -> None:
        super().__init__()
        self.greatest = greatest
        self.null_wins = null_wins
        self.empty_wins = not (greatest or null_wins)
        """An empty text is the least, although a null is skipped."""

    def rows(self, column: Column) -> pl.DataFrame:
        settled = column.settled()
        key = order_key(settled)
        values = settled.values
        if column.field.type not in (Type.STRING, Type.BIGNUMBER) and not column.field.lazy:
            return key.to_frame("value")
        return pl.DataFrame({"value": column.stored, "key": key.fill_null(values) if self.empty_wins else key})

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        best = self._value_by_key() if "key" in rows.columns else self._value(rows["value"].dtype)
        return _by_group(rows, best).select(rows.columns)

    def _value_by_key(self) -> pl.Expr:
        key = pl.col("key")
        best = key.max() if self.greatest else key.min()
        if self.null_wins:
            best = pl.when(key.has_nulls()).then(None).otherwise(best)
        return pl.col("value", "key").get(key.eq_missing(best).arg_max())

    def _value(self, dtype: pl.DataType) -> pl.Expr:
        greatest = VALUE.nan_max() if dtype.is_float() else VALUE.max()
        best = greatest if self.greatest else VALUE.min()
        return pl.when(~VALUE.has_nulls()).then(best) if self.null_wins else best

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        return folded.with_columns(VALUE.replace(NEGATIVE_ZERO, -0.0)) if folded["value"].dtype.is_float() else folded


class Sum(Aggregate):
    def __init__(self, kind: Type, average: bool = False, keep_zeros: bool = False) -> None:
        super().__init__()
        self.kind = kind
        self.average = average
        self.keep_zeros = keep_zeros

    def rows(self, column: Column) -> pl.DataFrame:
        values = column.to(self.kind)
        values = values.cast(pl.Int128) if self.kind == Type.INTEGER else values
        return values.to_frame("value").with_columns(count=pl.lit(1, pl.Int64))

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.drop_nulls("value")
        counts = _by_group(rows, pl.col("count").sum())
        return counts.with_columns(value=sums.totals(rows, self.kind)).select(rows.columns) if len(rows) else rows

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        if self.average:
            values = sums.averages(folded["value"], folded["count"], self.kind, self.keep_zeros)
        else:
            values = sums.narrowed(folded["value"], self.kind)
        return folded.with_columns(value=values)


class Concatenation(Aggregate):
    """The texts, from the first that is not empty."""

    def __init__(self, separator: str) -> None:
        super().__init__()
        self.separator = separator

    def rows(self, column: Column) -> pl.DataFrame:
        return column.texts().to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.drop_nulls()
        if (rows["value"] == "").any():
            rows = rows.filter((VALUE != "").cum_max().over("group"))
        return self.joined(rows)

    def joined(self, rows: pl.DataFrame) -> pl.DataFrame:
        return _by_group(rows, VALUE).select(VALUE.list.join(self.separator), "group")


class Deviation(Aggregate):
    """The standard deviation by Welford's method, whose digits depend on going row by row."""

    def __init__(self, of_sample: bool) -> None:
        super().__init__()
        self.of_sample = of_sample

    def rows(self, column: Column) -> pl.DataFrame:
        squares = pl.when(VALUE.is_finite()).then(0.0).otherwise(math.nan)
        return column.to(Type.NUMBER).to_frame("value").with_columns(count=pl.lit(1.0), squares=squares)

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A folded row holds its group's mean as its value. Only a group's first row can be a folded one."""
        states: dict[int, tuple[float, float, float, int]] = {}
        for value, count, squares, group in rows.drop_nulls().iter_rows():
            state = states.get(group)
            if state is None:
                states[group] = value, count, squares, group
                continue
            mean, count, squares, _ = state
            count += 1
            step = value - mean
            mean += step / count
            squares += step * (value - mean)
            states[group] = mean, count, squares, group
        return pl.DataFrame(list(states.values()), rows.schema, orient="row")

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        divisor = pl.col("count") - 1 if self.of_sample else pl.col("count")
        return folded.with_columns(value=(pl.col("squares") / divisor).sqrt())


class Percentile(Aggregate):
    """Between the two nearest values, as the position `percent * (n + 1)` says, or else the nearest rank."""

    def __init__(self, percent: float, nearest_rank: bool = False) -> None:
        super().__init__()
        self.percent = percent
        self.nearest_rank = nearest_rank

    def rows(self, column: Column) -> pl.DataFrame:
        return order_key(Column(Field("", Type.NUMBER), column.to(Type.NUMBER))).to_frame("value")

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        rows = folded.drop_nulls().sort("group", "value").with_columns(VALUE.replace(NEGATIVE_ZERO, -0.0))
        count = pl.col("count").cast(pl.Float64)
        place = (self.percent / 100 * count).ceil() if self.nearest_rank else self.percent * (count + 1) / 100
        as_stored = ~place.is_between(1, count, "left") | self.nearest_rank
        place = place.clip(1, count)

        def at(rank: pl.Expr) -> pl.Expr:
            return pl.lit(rows["value"]).gather((count.cum_sum() - count + rank - 1).cast(pl.UInt32))

        lower = at(place.floor())
        upper = at(place.ceil())
        step = pl.when(place == place.floor()).then(0.0).otherwise((place - place.floor()) * (upper - lower))
        between = pl.when(as_stored).then(lower).when(lower + step == 0).then(0.0).otherwise(lower + step)
        return _by_group(rows, count=pl.len()).select("group", value=between) if len(rows) else rows
