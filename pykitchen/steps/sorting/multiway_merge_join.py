"""Multiway merge join: the inner or full outer join of any number of streams.

>>> inputs = grid("x", "123", "a"), grid("y", "23", "b"), grid("z", "12", "c")
>>> join = step("MultiwayMergeJoin", "join", number_input=3, step0="a", step1="b", step2="c", keys={"key": [*"xyz"]})
>>> show(*inputs, join, hops=["a > join", "b > join", "c > join"])
x | y | z
2 | 2 | 2
"""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import NOTHING, Batch, KettleError, Step, Tags, always, tag
from pykitchen.model.xml import Node
from pykitchen.toolkit.sorting.joining import Side, joined


class Kind(Enum):
    INNER = "INNER"
    FULL = "FULL OUTER"


class Settings(Tags):
    kind: Kind = tag("join_type", "Whether rows without a match are kept.", inject="JOIN_TYPE")
    keys: tuple[str, ...] = tag(
        "keys/key", "For each input, its keys with commas between.", inject="KEY_FIELDS", code="keys"
    )
    count: int = tag("number_input", "The number of inputs.")
    element: Node = tag(".", "`step0`, `step1` and so on: the inputs. One without an enabled hop is left out.")
    injected: tuple[str, ...] = tag("injected_steps/step", "The inputs, if injected.", inject="INPUT_STEPS")
    read_directly = ("step[0-9]*",)
    stored_as = {"step{0}": "step{0}"}


class MultiwayMergeJoin(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        steps = settings.injected or [settings.element.get(f"step{number}") for number in range(settings.count)]
        if len(settings.keys) < len(steps):
            raise KettleError(f"There are {len(steps)} inputs, but keys for only {len(settings.keys)}")
        sides = []
        for step, keys in zip(steps, settings.keys, strict=False):
            if step.lower() in self.copy.input_steps:
                names = [name.strip() for name in keys.split(",")]
                sides.append(Side(step, names, required=settings.kind == Kind.INNER))
        return joined(self, sides, first_varies_fastest=True) if sides else iter(())
