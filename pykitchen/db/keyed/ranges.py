"""Families for keys without `=`: rows whose ranges do not overlap cannot see each other's writes.

A row's *span* holds the bounds that it tests, what it writes to the tested columns, and what its matches hold.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from pykitchen.core.errors import BadRows
from pykitchen.db.catalogue import Catalogue, name_of
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.keyed.fidelity import kept
from pykitchen.db.keyed.identity import Families, first_alike
from pykitchen.db.keyed.statements import BETWEEN, Statement, Where
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


class Bound(NamedTuple):
    """A column that has to be above, or below, the value at a position."""

    column: TableColumn
    position: int
    strict: bool

    @property
    def gap(self) -> int:
        """An open end lies just inside its value, so that neighbours like [0, 10) and [10, 20) stay apart."""
        return 1 if self.strict else 0


Points = dict[str, tuple[TableColumn, Column]]
"""The values that make up spans, by their role, each with the column that it is meant for."""


def range_families(
    dialect: Dialect, table: Table, where: Where, writes: Collection[Statement], batch: Batch
) -> Families | None:
    """None unless the conditions bound numbers or dates from both sides, and these are stored as they are sent."""
    catalogue = dialect.catalogue(table)
    above = _bound(where, ">", 0)
    below = _bound(where, "<", 1)
    if not above or not below or not catalogue.isolated:
        return None
    points = _written(catalogue, writes, above, below, batch)
    if points is None:
        return None
    hits = None
    if above.column.sql == below.column.sql:
        inward = {"from": above.gap, "to": -below.gap}
    else:  # the table's rows are bands, between two columns
        found = _matched(dialect, table, where, below.column, above.column, batch)
        if found is None:
            return None
        hits = found[0].values
        points |= {"low": (below.column, found[1]), "high": (above.column, found[2])}
        inward = {"high": -above.gap, "low": below.gap}
    sent = {name: (column, dialect.session.storable(values)) for name, (column, values) in points.items()}
    places = _places(catalogue, sent)
    if places is None:
        return None
    places = places.select(pl.col(name) * 2 + inward.get(name.split()[0], 0) for name in places.columns)
    terms = [term for term in where if term.positions] if len(where.operands) == 2 else []
    return Families(_overlapping(places), _spelling(places, hits), terms)


def _written(
    catalogue: Catalogue, writes: Collection[Statement], above: Bound, below: Bound, batch: Batch
) -> Points | None:
    """The bounds, and what is written to their columns. None if the database has a say in that."""
    points = {"from": (above.column, batch[above.position]), "to": (below.column, batch[below.position])}
    for side, column in (("high", above.column), ("low", below.column)):
        for statement in writes:
            written = [position for each, position in statement.sets if each.sql == column.sql]
            if name_of(column) in catalogue.rewritten or (statement.verb == "INSERT" and not written):
                return None
            points |= {f"{side} {statement.verb}": (column, batch[position]) for position in written}
    return points


def _bound(where: Where, sign: str, end: int) -> Bound | None:
    for term in where:
        if term.test == BETWEEN:
            return Bound(term.column, term.positions[end], False)
        if term.test in (sign, f"{sign}="):
            return Bound(term.column, term.positions[0], term.test == sign)
    return None


def _matched(
    dialect: Dialect, table: Table, where: Where, low: TableColumn, high: TableColumn, batch: Batch
) -> Batch | None:
    """For each row: how many match, and how far they reach."""
    sql = f"SELECT count(*) AS c0, min({low.sql}) AS c1, max({high.sql}) AS c2 FROM {table.sql} WHERE "
    if len(where.marked()[1]) != len(where.operands):
        return None
    columns, positions = zip(*where.operands, strict=True)
    fields = [Field("hits", Type.INTEGER), low.field, high.field]
    with suppress(DatabaseError, BadRows), dialect.session.attempt():
        if answers := dialect.answers(sql + where.marked()[0], batch.select(positions), fields, 0, columns):
            found = answers.rows.take(answers.asked.arg_sort())
            unreadable = (found[0].values > 0) & (found[1].values.is_null() | found[2].values.is_null())
            return None if unreadable.any() else found
    return None


def _places(catalogue: Catalogue, points: Points) -> pl.DataFrame | None:
    """The rank of each value among all of them, if the database is certain to order them alike."""
    kinds = {kind for column, values in points.values() for kind in (column.field.type, values.field.type)}
    if not all(kept(values, catalogue.storage_of(column)).all() for column, values in points.values()):
        return None
    if all(kind.is_temporal for kind in kinds):
        exact = pl.concat([values.to(Type.TIMESTAMP) for _, values in points.values()])
    elif all(kind.is_numeric for kind in kinds):
        if any(_is_long(values) for _, values in points.values()):
            return None
        exact = pl.concat([values.to(Type.NUMBER) for _, values in points.values()])
        if not exact.is_finite().all():
            return None
    else:
        return None
    ranks = exact.rank("dense").cast(pl.Int64)
    height = len(exact) // len(points)
    return pl.DataFrame({name: ranks.slice(n * height, height) for n, name in enumerate(points)})


def _is_long(numbers: Column) -> bool:
    """Whether a double might not tell them apart."""
    return numbers.field.type != Type.NUMBER and (numbers.values.cast(pl.String).str.len_bytes() > 15).any()


def _overlapping(places: pl.DataFrame) -> pl.Series:
    spans = places.select(start=pl.min_horizontal(pl.all()), end=pl.max_horizontal(pl.all())).with_row_index()
    apart = (pl.col("start") > pl.col("end").cum_max().shift()).fill_null(True)
    return first_alike([spans.sort("start").with_columns(run=apart.cum_sum()).sort("index")["run"]], len(places))


def _spelling(places: pl.DataFrame, hits: pl.Series | None) -> pl.Series:
    """Alike for rows that have the same matches, also once one of them is written."""
    fitting = [pl.col(name) >= pl.col("from") for name in places.columns if name.startswith("high ")]
    fitting += [pl.col(name) <= pl.col("to") for name in places.columns if name.startswith("low ")]
    by_match = pl.lit(False if hits is None or any(name.endswith("UPDATE") for name in places.columns) else hits == 1)
    keys = places.with_row_index().select(
        by_match.alias("by_match"),
        pl.when(~by_match & ~pl.all_horizontal(True, *fitting).fill_null(False)).then("index").alias("alone"),
        pl.when(by_match).then("from" if hits is None else "low").otherwise("from").alias("start"),
        pl.when(by_match).then("to" if hits is None else "high").otherwise("to").alias("end"),
    )
    return first_alike(keys.get_columns(), len(places))
