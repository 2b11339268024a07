"""Which rows of a batch may address the same rows of a table."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from pykitchen.db.catalogue import Kind, name_of
from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.keyed.fidelity import TEXTS, finds_itself
from pykitchen.db.keyed.statements import EQUAL, Statement, Term, Where
from pykitchen.db.session import Row, rows_of
from pykitchen.db.table import Table
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import row_numbers
from pykitchen.values.fields import Field, Type
from pykitchen.values.keys import equality_key


class Families(NamedTuple):
    """Rows of different families cannot see each other's writes. A family is named by its first row."""

    of_row: pl.Series
    spelling: pl.Series
    """Alike for the rows whose keys are exactly the same."""
    terms: list[Term]
    """Those that keep the families apart."""


def families(dialect: Dialect, table: Table, where: Where, writes: Iterable[Statement], batch: Batch) -> Families:
    """Only an equality tells rows apart, and only if each write leaves its column with the value that is tested."""
    catalogue = dialect.catalogue(table)
    writes = list(writes)
    terms: list[Term] = []
    exact: list[pl.Series] = []
    loose: list[pl.Series] = []
    for term in where if catalogue.isolated else ():
        if not term.is_equality or name_of(term.column) in catalogue.rewritten or not _is_stable(term, writes):
            continue
        sent = dialect.session.storable(batch[term.positions[0]])
        storage = catalogue.storage_of(term.column)
        if not finds_itself(sent, storage):
            continue
        key = exact_key(sent)
        collated = sent.field.type == Type.STRING and storage.kind in TEXTS and storage.kind != Kind.EXACT_TEXT
        twins = dialect.twins(table, term.column, key) if collated else key
        if twins is not None:
            terms.append(term)
            exact.append(key)
            loose.append(twins)
    spelling = first_alike(exact, len(batch))
    all_are_exact = all(key is twins for key, twins in zip(exact, loose, strict=True))
    family = spelling if all_are_exact else first_alike(loose, len(batch))
    for term, key in zip(terms, exact, strict=True):
        if term.test == EQUAL and key.has_nulls():  # such a row matches nothing, and nothing matches it
            family = family.zip_with(key.is_not_null(), row_numbers(len(batch)))
    return Families(family, spelling, terms)


def exact_key(column: Column) -> pl.Series:
    """Equal for equal values, whatever the field says about case and collation."""
    return equality_key(Column(Field("", column.field.type), column.values), signed_zero=False)


def exact_rows(batch: Batch, positions: Iterable[int]) -> list[Row]:
    """For each row, the `exact_key` of its values at these positions."""
    return rows_of([exact_key(batch[position]).to_list() for position in positions], len(batch))


def frame_of(keys: Iterable[pl.Series]) -> pl.DataFrame:
    """With the columns named by their positions."""
    return pl.DataFrame({str(position): key for position, key in enumerate(keys)})


def first_alike(keys: list[pl.Series], height: int) -> pl.Series:
    """For each row, the first row that has the same keys."""
    if not keys:
        return pl.zeros(height, pl.UInt32, eager=True)
    frame = frame_of(keys)
    if frame.n_unique() == height:
        return row_numbers(height)
    return frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series()


def _is_stable(term: Term, writes: list[Statement]) -> bool:
    for statement in writes:
        written = [position for column, position in statement.sets if column.sql == term.column.sql]
        if written != [term.positions[0]] and (written or statement.verb == "INSERT"):
            return False
    return True
