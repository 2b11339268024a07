"""A table in memory. Keys match as Kettle compares values: exactly, with null equal to null and below all else."""

import operator
from collections.abc import Callable, Iterator

import polars as pl

from pykitchen.db.keyed.identity import exact_key, frame_of
from pykitchen.db.keyed.lookup import Matches
from pykitchen.db.keyed.statements import BETWEEN, IS_NOT_NULL, IS_NULL, NULL_SAFE, OPEN_START, Where
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field
from pykitchen.values.key_index import KeyIndex
from pykitchen.values.keys import order_key

MOST_PAIRS = 5_000_000
"""Of a key and a row, that are formed at a time where a condition may hold for most of them."""

Test = Callable[[pl.Expr, pl.Expr], pl.Expr]
_TESTS: dict[str, tuple[Test, ...]] = {
    **dict.fromkeys(("=", NULL_SAFE), (operator.eq,)),
    **dict.fromkeys(("<>", "!="), (operator.ne,)),
    **dict.fromkeys(("<=", OPEN_START), (operator.le,)),
    **dict.fromkeys((IS_NULL, IS_NOT_NULL), ()),
    "<": (operator.lt,),
    ">": (operator.gt,),
    ">=": (operator.ge,),
    BETWEEN: (operator.ge, operator.le),
}


def can_match(where: Where) -> bool:
    return all(term.test in _TESTS for term in where)


class LoadedTable:
    def __init__(self, where: Where, content: Batch) -> None:
        """`content` has a column for each term, and then those to return. Of several matches the first is taken."""
        for n, term in enumerate(where):
            if not term.positions:
                content = content.filter(content[n].nulled().is_null() == (term.test == IS_NULL))
        self._where = where
        self._columns = [content[n] for n, term in enumerate(where) for _ in term.positions]
        self._tests = [test for term in where for test in _TESTS[term.test]]
        self._rows = content.select(range(len(where), len(content.fields)))
        self._index = KeyIndex()
        if self._tests and set(self._tests) == {operator.eq}:
            _, is_first = self._index.add(frame_of(map(exact_key, self._columns)))
            self._rows = self._rows.filter(is_first)
        self._rows = Batch(self._rows.fields, self._rows.frame.rechunk())

    def match(self, batch: Batch) -> Matches:
        """The keys have the types of their columns."""
        keys = [batch[position] for position in self._where.positions]
        if not keys or not len(self._rows):
            places = pl.repeat(0 if len(self._rows) else None, len(batch), dtype=pl.UInt32, eager=True)
        elif self._index.count:
            places = self._index.find(frame_of(map(exact_key, keys)))
        else:
            places = self._by_rank(keys)
        return Matches(places.is_not_null().cast(pl.UInt32), self._rows.take(places))

    def _by_rank(self, keys: list[Column]) -> pl.Series:
        ranks = frame_of(map(_ranks, self._columns, keys))
        height = len(self._rows)
        stored = ranks[:height].select(pl.all().name.prefix("stored")).with_row_index("place").lazy()
        asked = ranks[height:]
        tests = [test(pl.col(f"stored{n}"), pl.col(str(n))) for n, test in enumerate(self._tests)]
        firsts = [
            some.lazy().join_where(stored, *tests).group_by(asked.columns).agg(pl.col("place").min()).collect()
            for some in self._portions(asked.unique())
        ]
        return asked.join(pl.concat(firsts), asked.columns, "left", maintain_order="left")["place"]

    def _portions(self, keys: pl.DataFrame) -> Iterator[pl.DataFrame]:
        tests = set(self._tests)
        narrow = operator.eq in tests or (tests & {operator.lt, operator.le} and tests & {operator.gt, operator.ge})
        return keys.iter_slices(max(MOST_PAIRS // len(self._rows), 5000 if narrow else 1))


def _ranks(stored: Column, asked: Column) -> pl.Series:
    both = Column(Field("", stored.field.type), pl.concat([stored.values, asked.values]))
    return order_key(both, signed_zero=False).rank("dense").fill_null(0)
