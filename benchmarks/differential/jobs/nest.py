"""A random tree of files while it grows, and the names and values that it draws on."""

import os
import random
from typing import NamedTuple

VARIABLES = ("A", "B", "C", "PROPERTY")
"""The last is set in kettle.properties."""
PROPERTIES = "PROPERTY=stored\n"
SHOWN = " ".join(f"{name}=[${{{name}}}]" for name in VARIABLES)


class Place(NamedTuple):
    """What may be drawn at a point of the tree. Parallel branches must not race for a variable or for the rows."""

    depth: int
    folder: str = ""
    in_parallel: bool = False
    keeps_rows: bool = False

    def below(self, folder):
        return self._replace(depth=self.depth - 1, folder=folder)


class Nest(random.Random):
    def __init__(self, seed, folder):
        super().__init__(seed)
        self.folder = folder / str(seed)
        self.names = 0
        self.is_parallel = False
        self.parameters = dict.fromkeys(self.some(0.3), "given")
        self.arguments = self.one([], ["first", "${A}"])
        (self.folder / "sub").mkdir(parents=True, exist_ok=True)

    def one(self, *options):
        return self.choice(options)

    def maybe(self, chance=0.5):
        return self.random() < chance

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def some(self, chance):
        return [name for name in self.sample(VARIABLES, len(VARIABLES)) if self.maybe(chance)]

    def value(self, variable):
        """It names only this variable or an earlier one, so no two name each other."""
        other = self.choice(VARIABLES[: VARIABLES.index(variable) + 1])
        text = self.name("v")
        return self.one("", text, text, f"${{{other}}}", f"{text}${{{other}}}", f"%%{other}%%")

    def declared(self):
        return {name: self.one("", self.name("default"), self.name("default")) for name in self.some(0.35)}

    def reference(self, place, path, folder_variable="Internal.Entry.Current.Directory"):
        relative = os.path.relpath(path, self.folder / place.folder)
        return {"specification_method": "filename", "filename": f"${{{folder_variable}}}/{relative}"}

    def below(self, place):
        return place.below(self.one("", "", "sub"))
