"""How output files are named."""

from typing import ClassVar

from pykitchen import storage
from pykitchen.api import Copy, KettleError, Tags, tag
from pykitchen.values.date_mask import format_instant


class Stamp(Tags):
    """The date and time in a file's name."""

    time_mask: ClassVar[str] = "_HHmmss"

    add_date: bool = tag("add_date", "Add `_yyyyMMdd` to the name.", inject="INC_DATE_IN_FILENAME")
    add_time: bool = tag("add_time", "Add `_HHmmss` to the name.", inject="INC_TIME_IN_FILENAME")
    own_format: bool = tag("SpecifyFormat", "Add the time under a mask instead.", inject="SPECIFY_DATE_FORMAT")
    mask: str = tag("date_time_format", "That mask.", inject="DATE_FORMAT")

    def text(self, millis: int | None = None) -> str:
        if self.own_format and self.mask:
            return format_instant(self.mask, millis)
        mask = "_yyyyMMdd" if self.add_date else ""
        if self.add_time:
            mask += self.time_mask
        return format_instant(mask, millis) if mask else ""


class OutputName(Stamp):
    """The `<file>` element of an output step. A step with other tags redeclares those in a subclass."""

    name: str = tag("name", "The file, without its extension.", variables=True, inject="FILENAME")
    extension: str = tag("extention|extension", "Its extension.", variables=True, inject="EXTENSION")
    add_copy: bool = tag(
        "split", "Add the step's copy number to the name.", inject="INC_STEPNR_IN_FILENAME", code="file_add_stepnr"
    )
    add_partition: bool = tag(
        "haspartno", "Add the step's partition.", inject="INC_PARTNR_IN_FILENAME", code="file_add_partnr"
    )
    split_every: int = tag(
        "splitevery",
        "Rows in each numbered part.",
        variables=True,
        inject="SPLIT_EVERY",
        code="file_split_rows|file_split",
    )

    def validate(self) -> None:
        storage.check(self.name)

    def stem(self, copy: Copy, part: int = 0, name: str | None = None, millis: int | None = None) -> str:
        """The name, or another one, with all that is added to it before the extension."""
        name = self.name if name is None else name
        if not name:
            raise KettleError("No file is named")
        partition = copy.variables.get("Internal.Step.Partition.ID") or "null"
        stem = name + self.text(millis)
        if self.add_copy:
            stem += f"_{copy.number}"
        if self.add_partition:
            stem += f"_{partition}"
        if self.split_every > 0:
            stem += f"_{part}"
        return stem

    def full(self, copy: Copy, part: int = 0, name: str | None = None, millis: int | None = None) -> str:
        return self.stem(copy, part, name, millis) + self.suffix

    @property
    def suffix(self) -> str:
        return self.extension and f".{self.extension}"
