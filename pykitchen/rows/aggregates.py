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
        self._held = self._folded = self._taken = 0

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
        rows = self._parts[0] if self._held == self._folded and len(self._parts) == 1 else self._fold_all()
        closed = rows["group"] < end
        self._hold(rows.filter(~closed))
        found = self.results(rows.filter(closed))
        first, self._taken = self._taken, end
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
        self._parts, self._held, self._folded = [rows], len(rows), len(rows)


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
        choices = (
            [full.last(ignore_nulls=True), VALUE.first()] if last else [VALUE.first(), full.first(ignore_nulls=True)]
        )
        self.picked = pl.coalesce(choices)


class Extreme(Aggregate):
    """The least or the greatest value; of equal ones, the first. With `null_wins`, null is the least."""

    def __init__(self, greatest: bool, null_wins: bool = False) -> None:
        super().__init__()
        self.greatest, self.null_wins = greatest, null_wins
        self.empty_wins = not (greatest or null_wins)
        """An empty text is the least, although a null is skipped."""

    def rows(self, column: Column) -> pl.DataFrame:
        settled = column.settled()
        key, values = order_key(settled), settled.values
        if column.field.type not in (Type.STRING, Type.BIGNUMBER) and not column.field.lazy:
            return key.to_frame("value")
        return pl.DataFrame({"value": column.stored, "key": key.fill_null(values) if self.empty_wins else key})

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        if "key" in rows.columns:
            key = pl.col("key")
            best = key.max() if self.greatest else key.min()
            row = key.eq_missing(pl.when(key.has_nulls()).then(None).otherwise(best) if self.null_wins else best)
            return _by_group(rows, pl.col("value", "key").get(row.arg_max())).select(rows.columns)
        best = (VALUE.nan_max() if rows["value"].dtype.is_float() else VALUE.max()) if self.greatest else VALUE.min()
        return _by_group(rows, pl.when(~VALUE.has_nulls()).then(best) if self.null_wins else best).select(rows.columns)

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        return folded.with_columns(VALUE.replace(NEGATIVE_ZERO, -0.0)) if folded["value"].dtype.is_float() else folded


class Sum(Aggregate):
    def __init__(self, kind: Type, average: bool = False, keep_zeros: bool = False) -> None:
        super().__init__()
        self.kind, self.average, self.keep_zeros = kind, average, keep_zeros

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
            return folded.with_columns(
                value=sums.averages(folded["value"], folded["count"], self.kind, self.keep_zeros)
            )
        return folded.with_columns(value=sums.narrowed(folded["value"], self.kind))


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
        states: dict[int, tuple[float, float, float, int]] = {}
        for value, count, squares, group in rows.drop_nulls().iter_rows():
            if state := states.get(group):
                mean, count, squares, _ = state
                count, step = count + 1, value - mean
                mean += step / count
                value, squares = mean, squares + step * (value - mean)
            states[group] = value, count, squares, group
        return pl.DataFrame(list(states.values()), rows.schema, orient="row")

    def results(self, folded: pl.DataFrame) -> pl.DataFrame:
        return folded.with_columns(value=(pl.col("squares") / (pl.col("count") - int(self.of_sample))).sqrt())


class Percentile(Aggregate):
    """Between the two nearest values, as the position `percent * (n + 1)` says, or else the nearest rank."""

    def __init__(self, percent: float, nearest_rank: bool = False) -> None:
        super().__init__()
        self.percent, self.nearest_rank = percent, nearest_rank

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

        lower, upper = at(place.floor()), at(place.ceil())
        step = pl.when(place == place.floor()).then(0.0).otherwise((place - place.floor()) * (upper - lower))
        between = pl.when(as_stored).then(lower).when(lower + step == 0).then(0.0).otherwise(lower + step)
        return _by_group(rows, count=pl.len()).select("group", value=between) if len(rows) else rows
