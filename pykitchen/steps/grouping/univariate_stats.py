"""Univariate statistics: one row with the count, mean, deviation, extremes and percentiles of numeric fields."""

import math
from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag


class Wanted(Tags):
    field: str = tag("source_field_name", "The field.", required=True)
    count: bool = tag("N", "Give the number of values.", default=True)
    mean: bool = tag("mean", "Give the mean.", default=True)
    deviation: bool = tag("stdDev", "Give the sample's standard deviation.", default=True)
    least: bool = tag("min", "Give the least value.", default=True)
    greatest: bool = tag("max", "Give the greatest value.", default=True)
    median: bool = tag("median", "Give the median.", default=True)
    share: float = tag("percentile", "A percentile to give, from 0 to 1; none if negative.", default=-1.0)
    interpolate: bool = tag("interpolate", "Percentiles may lie between two values.", default=True)


class Settings(Tags):
    wanted: tuple[Wanted, ...] = tag("univariate_stats", "The fields.")


class Statistics:
    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self.count, self.sum, self.squares = 0, 0.0, 0.0
        self.values = pl.Series(dtype=pl.Float64)
        """All of them if a percentile is wanted, else only the extremes."""

    def add(self, values: pl.Series) -> None:
        self.count += len(values)
        self.sum = pl.Series([self.sum]).append(values).cum_sum()[-1]
        self.squares = pl.Series([self.squares]).append(values * values).cum_sum()[-1]
        self.values.append(values)
        if self.count and not self.wanted.median and self.wanted.share < 0:
            self.values = pl.Series([self.values.min(), self.values.max()])

    def results(self) -> Iterator[tuple[str, float]]:
        wanted, count, ordered = self.wanted, self.count, self.values.sort()
        spread = max(self.squares - self.sum * self.sum / count, 0) / (count - 1) if count > 1 else math.inf
        figures = [
            (wanted.count, "N", float(count)),
            (wanted.mean, "mean", self.sum / count if count else math.nan),
            (wanted.deviation, "stdDev", math.sqrt(spread) if count else math.nan),
            (wanted.least, "min", self._percentile(ordered, 0)),
            (wanted.greatest, "max", self._percentile(ordered, 1)),
            (wanted.median, "median", self._percentile(ordered, 0.5)),
            (
                wanted.share >= 0,
                f"{round(wanted.share * 100, 2):g}th percentile",
                self._percentile(ordered, wanted.share),
            ),
        ]
        return ((f"{wanted.field}({name})", value) for given, name, value in figures if given)

    def _percentile(self, ordered: pl.Series, share: float) -> float:
        def at(rank: float) -> float:
            return float(ordered[min(max(int(rank), 1), len(ordered)) - 1]) if len(ordered) else math.nan

        place = share * (len(ordered) + self.wanted.interpolate)
        lower, upper = at(place), at(place + 1)
        if lower == upper:
            return lower
        if not self.wanted.interpolate:
            return upper if place % 1 else (lower + upper) / 2
        weight = math.floor(place) + 1 - place
        return weight * lower + (1 - weight) * upper


class UnivariateStats(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        self.statistics = [Statistics(wanted) for wanted in self.settings.wanted]

    def process(self, batch: Batch) -> tuple[()]:
        columns = [batch[wanted.field] for wanted in self.settings.wanted]
        for column in columns:
            if not column.field.type.is_numeric:
                raise KettleError(f"The field [{column.field.name}] is a {column.field.type.value}, not a number")
        for statistics, values in zip(self.statistics, [column.to(Type.NUMBER) for column in columns], strict=True):
            statistics.add(values.drop_nulls())
        return ()

    def finish(self) -> Iterator[Batch]:
        results = (result for statistics in self.statistics for result in statistics.results())
        yield Batch.of((Column.of(Field(name, Type.NUMBER), [value]) for name, value in results), 1)
