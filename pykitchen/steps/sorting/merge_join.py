"""Merge join: the inner or outer join of two streams.

>>> inputs = grid("id:Integer", [1, 2], "people"), grid("owner:Integer, pet", [(2, "cat")], "pets")
>>> keys = {"keys_1": {"key": "id"}, "keys_2": {"key": "owner"}}
>>> join = step("MergeJoin", join_type="LEFT OUTER", step1="people", step2="pets", **keys)
>>> show(*inputs, join, hops=["people > MergeJoin", "pets > MergeJoin"])
id | owner | pet
1 | null | null
2 | 2 | cat
"""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import Batch, Effects, Info, Step, Tags, Uses, always, tag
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
    left_keys: tuple[str, ...] = tag("keys_1/key", "The keys of the first.", inject="KEY_FIELD1", code="keys_1")
    right_keys: tuple[str, ...] = tag("keys_2/key", "The keys of the second.", inject="KEY_FIELD2", code="keys_2")


class MergeJoin(Step[Settings]):
    effects = always(Effects(difference="The join is right even if an input is not sorted as Kettle expects"))

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([*settings.left_keys, *settings.right_keys])

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        left = Side(settings.left, settings.left_keys, required=settings.kind in (Kind.INNER, Kind.LEFT))
        right = Side(settings.right, settings.right_keys, required=settings.kind in (Kind.INNER, Kind.RIGHT))
        return joined(self, [left, right])
