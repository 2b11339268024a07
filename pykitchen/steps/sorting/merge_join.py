"""Merge join: the inner or outer join of two streams."""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import Batch, Effects, Info, Step, Tags, always, tag
from pykitchen.toolkit.sorting.joining import Side, joined


class Kind(Enum):
    INNER = "INNER"
    LEFT = "LEFT OUTER"
    RIGHT = "RIGHT OUTER"
    FULL = "FULL OUTER"


class Settings(Tags):
    kind: Kind = tag("join_type", "Which rows without a match are kept.", inject="JOIN_TYPE")
    left: Info = tag("step1", "The first input.", required=True, inject="LEFT_STEP")
    right: Info = tag("step2", "The second input.", required=True, inject="RIGHT_STEP")
    left_keys: tuple[str, ...] = tag("keys_1/key", "The keys of the first.", inject="KEY_FIELD1")
    right_keys: tuple[str, ...] = tag("keys_2/key", "The keys of the second.", inject="KEY_FIELD2")


class MergeJoin(Step[Settings]):
    effects = always(Effects(difference="The join is right even if an input is not sorted as Kettle expects"))

    def run(self) -> Iterator[Batch]:
        s = self.settings
        left = Side(s.left, s.left_keys, s.kind in (Kind.INNER, Kind.LEFT))
        return joined(self, [left, Side(s.right, s.right_keys, s.kind in (Kind.INNER, Kind.RIGHT))])
