"""Multiway merge join: the inner or full outer join of any number of streams."""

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
    keys: tuple[str, ...] = tag("keys/key", "For each input, its keys with commas between.", inject="KEY_FIELDS")
    count: int = tag("number_input", "The number of inputs.")
    element: Node = tag(".", "`step0`, `step1` and so on: the inputs. One without an enabled hop is left out.")
    injected: tuple[str, ...] = tag("injected_steps/step", "The inputs, if injected.", inject="INPUT_STEPS")
    read_directly = ("step[0-9]*",)


class MultiwayMergeJoin(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        s = self.settings
        steps = s.injected or [s.element.get(f"step{number}") for number in range(s.count)]
        if len(s.keys) < len(steps):
            raise KettleError(f"There are {len(steps)} inputs, but keys for only {len(s.keys)}")
        sides = [
            Side(step, [name.strip() for name in keys.split(",")], s.kind == Kind.INNER)
            for step, keys in zip(steps, s.keys, strict=False)
            if step.lower() in self.copy.input_steps
        ]
        return joined(self, sides, first_varies_fastest=True) if sides else iter(())
