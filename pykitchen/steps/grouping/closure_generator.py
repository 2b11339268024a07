"""Closure generator: from parents and children, every ancestor of each child with its distance.

>>> closure = step("ClosureGenerator", parent_id_field="boss", child_id_field="id", distance_field="levels")
>>> show(grid("boss:Integer, id:Integer", [(1, 2), (2, 3)]), closure)
boss | id | levels
1 | 2 | 1
2 | 2 | 0
1 | 3 | 2
2 | 3 | 1
3 | 3 | 0
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Step, Tags, Type, always, tag
from pykitchen.rows.java_hash import buckets, hash_codes
from pykitchen.rows.layouts import as_field
from pykitchen.rows.matching import keys_of
from pykitchen.values.exact import row_numbers
from pykitchen.values.key_index import KeyIndex


class Settings(Tags):
    parent: str = tag("parent_id_field", "The parent's id.", required=True)
    child: str = tag("child_id_field", "The child's id.", required=True)
    distance: str = tag("distance_field", "The field to add.")
    root_is_zero: bool = tag("is_root_zero", "An Integer parent of 0 means none.")


class ClosureGenerator(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        pairs = Batch.concat([batch.select([settings.parent, settings.child]).settled() for batch in self.read()])
        index = KeyIndex()
        numbers, _ = index.add(keys_of([pairs[1]], len(pairs)))
        last_of_each_child = numbers.to_frame("number").with_row_index().group_by("number").last().sort("number")
        parents, children = pairs.take(last_of_each_child["index"]).columns
        is_root = parents.nulled().is_null()
        if settings.root_is_zero and parents.field.type == Type.INTEGER:
            is_root |= parents.stored.eq_missing(0)
        above = index.find(keys_of([as_field(parents, children.field)], len(parents)))
        ids = Column(parents.field, pl.concat([as_field(children, parents.field).stored, parents.stored]))
        links = _in_java_order(self._links(above, is_root, children), children, ids)
        for start in range(0, max(len(links), 1), self.batch_rows):
            child, ancestor, distance = links.slice(start, self.batch_rows).select("child", "ancestor", "distance")
            ends = Batch.of([ids]).take(ancestor).add(*Batch.of([children]).take(child).columns)
            yield ends.add(Column(Field(settings.distance, Type.INTEGER, 10, 0), distance.cast(pl.Int64)))

    def _links(self, above: pl.Series, is_root: pl.Series, children: Column) -> pl.DataFrame:
        """Climb from all children at once. An `ancestor` counts through the children's ids, then their parents'."""
        count = len(above)
        at = pl.col("at")
        level = pl.DataFrame({"child": row_numbers(count), "at": row_numbers(count)})
        levels = [level.select("child", ancestor=at, distance=0)]
        while True:
            level = level.filter(at.is_not_null(), ~pl.lit(is_root).gather(at))
            if not len(level):
                return pl.concat(levels)
            self.stop.check()
            levels.append(level.select("child", ancestor=at + count, distance=len(levels)))
            level = level.with_columns(at=pl.lit(above).gather(at))
            looped = level.filter(at == pl.col("child"))["child"]
            if len(looped):
                raise KettleError(f"The child [{children.texts()[looped[0]]}] is its own ancestor")


def _in_java_order(links: pl.DataFrame, children: Column, ids: Column) -> pl.DataFrame:
    """Kettle keeps a hash map of the children, and for each a hash map of its ancestors."""

    def codes(column: Column, places: str) -> pl.Expr:
        return pl.lit(hash_codes(column).fill_null(0)).gather(pl.col(places))

    outer = buckets(codes(children, "child"), pl.lit(len(children)))
    inner = buckets(codes(ids, "ancestor"), pl.len().over("child"))
    return links.sort(outer, "child", inner, "distance")
