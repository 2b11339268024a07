"""Univariate statistics: one row with the count, mean, deviation, extremes and percentiles of numeric fields.

>>> show(grid("x:Integer", [1, 2, 3]), step("UnivariateStats", univariate_stats={"source_field_name": "x"}))
x(N) | x(mean) | x(stdDev) | x(min) | x(max) | x(median)
3.0 | 2.0 | 1.0 | 1.0 | 3.0 | 2.0
"""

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
        self.count = 0
        self.sum = 0.0
        self.squares = 0.0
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
        """Each figure that is wanted, with its name."""
        wanted = self.wanted
        ordered = self.values.sort()
        if wanted.count:
            yield "N", float(self.count)
        if wanted.mean:
            yield "mean", self.sum / self.count if self.count else math.nan
        if wanted.deviation:
            yield "stdDev", self._deviation()
        if wanted.least:
            yield "min", self._percentile(ordered, 0)
        if wanted.greatest:
            yield "max", self._percentile(ordered, 1)
        if wanted.median:
            yield "median", self._percentile(ordered, 0.5)
        if wanted.share >= 0:
            yield f"{round(wanted.share * 100, 2):g}th percentile", self._percentile(ordered, wanted.share)

    def _deviation(self) -> float:
        if self.count <= 1:
            return math.inf if self.count else math.nan
        return math.sqrt(max(self.squares - self.sum * self.sum / self.count, 0) / (self.count - 1))

    def _percentile(self, ordered: pl.Series, share: float) -> float:
        def at(rank: float) -> float:
            if not len(ordered):
                return math.nan
            within = min(max(int(rank), 1), len(ordered))
            return float(ordered[within - 1])

        place = share * (len(ordered) + 1 if self.wanted.interpolate else len(ordered))
        lower = at(place)
        upper = at(place + 1)
        if lower == upper:
            return lower
        if not self.wanted.interpolate:
            return upper if place % 1 else (lower + upper) / 2
        weight = math.floor(place) + 1 - place
        return weight * lower + (1 - weight) * upper


class UnivariateStats(Operator[Settings]):
    effects = always(NOTHING)
    statistics: list[Statistics]

    def start(self) -> None:
        self.statistics = [Statistics(wanted) for wanted in self.settings.wanted]

    def process(self, batch: Batch) -> tuple[()]:
        columns = [batch[wanted.field] for wanted in self.settings.wanted]
        for column in columns:
            if not column.field.type.is_numeric:
                raise KettleError(f"The field [{column.field.name}] is a {column.field.type.value}, not a number")
        numbers = [column.to(Type.NUMBER) for column in columns]  # a bad row must fail before anything is added
        for statistics, values in zip(self.statistics, numbers, strict=True):
            statistics.add(values.drop_nulls())
        return ()

    def finish(self) -> Iterator[Batch]:
        columns = []
        for statistics in self.statistics:
            for figure, value in statistics.results():
                columns.append(Column.of(Field(f"{statistics.wanted.field}({figure})", Type.NUMBER), [value]))
        yield Batch.of(columns, 1)
