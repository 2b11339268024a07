"""How output files are named."""

from pykitchen.api import Tags, tag
from pykitchen.values.date_mask import format_instant


class Stamp(Tags):
    """The date and time in a file's name."""

    add_date: bool = tag("add_date", "Add `_yyyyMMdd` to the name.")
    add_time: bool = tag("add_time", "Add `_HHmmss` to the name.")
    own_format: bool = tag("SpecifyFormat", "Add the time under a mask instead.")
    mask: str = tag("date_time_format", "That mask.")

    def text(self, millis: int | None = None) -> str:
        own = self.own_format and self.mask
        return format_instant(own or "_yyyyMMdd" * self.add_date + "_HHmmss" * self.add_time, millis)
