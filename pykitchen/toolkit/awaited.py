"""A copy of another step, for the steps that wait until it has ended."""

from pykitchen.api import Tags, tag


class Awaited(Tags):
    name: str = tag("name", "The step.")
    copy: str = tag("CopyNr", "Which of its copies.")

    @property
    def number(self) -> int:
        return int(self.copy) if self.copy.isdecimal() else 0
