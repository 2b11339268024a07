"""The differences between two tables of any size, which may be in databases of different kinds."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from pykitchen.api import Batch, Column, Fields, KettleError, Type
from pykitchen.db.session import Session
from pykitchen.rows.merging import Cursor, aligned, paired_off
from pykitchen.rows.sorting import Sorter
from pykitchen.values.batch import shown_row
from pykitchen.values.keys import comparable, same


class Difference(NamedTuple):
    code: str
    message: str
    column: str | None = None
    key: str | None = None
    reference_value: str | None = None
    compare_value: str | None = None


class Side(NamedTuple):
    """One of the two tables."""

    session: Session
    schema: str
    table: str

    def __str__(self) -> str:
        return self.session.readable(self.table, self.schema)

    def fields(self, excluded: Sequence[str]) -> Fields:
        found = self.session.visible_fields(self.schema, self.table)
        if found is None:
            raise KettleError(f"The table {self} does not exist, or may not be read")
        unwanted = {name.lower() for name in excluded}
        return Fields(field for field in found if field.name.lower() not in unwanted)

    def rows(self, columns: Sequence[str]) -> Generator[Batch, None, None]:
        listed = ", ".join(map(self.session.delimited, columns))
        return self.session.query(f"SELECT {listed} FROM {self}")


@dataclass
class Tally:
    reference_rows: int = 0
    compare_rows: int = 0
    missing: int = 0
    changed: int = 0
    extra: int = 0

    @property
    def errors(self) -> int:
        return self.missing + self.changed + self.extra


class Window:
    """The rows of both tables for one range of keys. The key columns come first."""

    def __init__(self, old: Batch, new: Batch, key_count: int) -> None:
        firsts, lasts = paired_off(old, new, range(key_count))
        rows = Batch.concat([old, new])
        self._sizes = len(old), len(new)
        self._key_count = key_count
        self._before = rows.take(firsts)
        self._after = rows.take(lasts)
        self._is_missing = lasts < len(old)
        self._is_extra = firsts >= len(old)
        self._unequal = [~same(*pair) for pair in zip(self._before.columns, self._after.columns, strict=True)]
        self._is_changed = pl.select(pl.any_horizontal(self._unequal)).to_series()

    def count_into(self, tally: Tally) -> None:
        tally.reference_rows += self._sizes[0]
        tally.compare_rows += self._sizes[1]
        tally.missing += int(self._is_missing.sum())
        tally.changed += int(self._is_changed.sum())
        tally.extra += int(self._is_extra.sum())

    def differences(self, reference: Side, other: Side) -> Iterator[Difference]:
        """In the order of the keys, and in Kettle's words."""
        rows = (self._is_missing | self._is_extra | self._is_changed).arg_true()
        names = self._before.fields.names[: self._key_count]
        texts = zip(rows, self._before.take(rows).text_rows(), self._after.take(rows).text_rows(), strict=True)
        for row, before, after in texts:
            shown = shown_row(before[: self._key_count])
            key = " and ".join(f"{name} = {_quoted(text)}" for name, text in zip(names, before, strict=False))
            if self._is_missing[row]:
                message = f"Record in reference table '{reference}' was not found in compare table with key '{shown}'"
                yield Difference("TAC005", message, key=key)
            elif self._is_extra[row]:
                message = f"Record found in compare table '{other}' was not found in reference table for key '{shown}' "
                yield Difference("TAC004", message, key=key)
            else:
                yield from self._changes(row, key, before, after)

    def _changes(
        self, row: int, key: str, before: Sequence[str | None], after: Sequence[str | None]
    ) -> Iterator[Difference]:
        message = "Field difference found between reference and compare data."
        for field, unequal, old, new in zip(self._before.fields, self._unequal, before, after, strict=True):
            if unequal[row]:
                shown = _quoted if field.type == Type.STRING else _bare
                yield Difference("TAC006", message, field.name, key, shown(old), shown(new))


class Comparison(NamedTuple):
    reference: Side
    other: Side
    keys: Sequence[str]
    excluded: Sequence[str]

    def obstacles(self) -> Iterator[Difference]:
        """Why the tables cannot be compared, in Kettle's words."""
        reference, other, keys, excluded = self
        if not reference.table:
            yield Difference("TAC008", "No reference table defined for compare operation, skipping row.")
        if not other.table:
            yield Difference("TAC008", "No compare table defined for compare operation, skipping row.")
        if not keys:
            yield Difference("TAC007", f"No key fields defined comparing tables '{reference}' and '{other}'")
        if not (reference.table and other.table and keys):
            return
        old = reference.fields(excluded)
        new = other.fields(excluded)
        if len(old) != len(new):
            yield Difference(
                "TAC001",
                f"The number of fields in reference table '{reference}' is different ({len(old)}) "
                f"from the number of fields in compare table '{other}' ({len(new)})",
            )
            return
        for code, role, side, fields in (("TAC002", "reference", reference, old), ("TAC003", "compare", other, new)):
            for key in keys:
                if fields.find(key) is None:
                    yield Difference(code, f"Key '{key}' was not found in {role} table '{side}'")

    def windows(self) -> Iterator[Window]:
        """The tables are sorted here, since two databases need not agree on an order."""
        old = self._columns(self.reference)
        new = self._columns(self.other)
        if all(new.find(name) is not None for name in old.names):
            new = Fields(new[new.position(name)] for name in old.names)
        pairs = zip(Batch.nulls(old).settled().columns, Batch.nulls(new).settled().columns, strict=True)
        common = Fields(comparable(*pair)[0].field for pair in pairs)
        with ExitStack() as resources:
            cursors = [self._sorted(self.reference, old, common, resources)]
            cursors.append(self._sorted(self.other, new, common, resources))
            for old_rows, new_rows in aligned(cursors):
                yield Window(old_rows, new_rows, len(self.keys))

    def _columns(self, side: Side) -> Fields:
        fields = side.fields(self.excluded)
        keys = [fields[fields.position(name)] for name in self.keys]
        return Fields([*keys, *(field for field in fields if field not in keys)])

    def _sorted(self, side: Side, own: Fields, common: Fields, resources: ExitStack) -> Cursor:
        keys = range(len(self.keys))
        sorter = Sorter(keys, resources)
        with closing(side.rows(own.names)) as batches:
            for batch in batches:
                pairs = zip(common, batch.columns, strict=True)
                sorter.add(Batch.of(Column(field, column.to(field.type)) for field, column in pairs))
        return Cursor(sorter, keys)


def _bare(text: str | None) -> str:
    return "null" if text is None else text


def _quoted(text: str | None) -> str:
    return f"'{_bare(text)}'"
