r"""CSV file input.

>>> write("in.csv", 'id,name\n1,"Lee, Ann"\n')
>>> csv = dict(separator=",", enclosure='"', header=True, fields=fields("id:Integer, name"))
>>> show(step("CsvInput", filename="in.csv", **csv))
id | name
1 | Lee, Ann
"""

from pykitchen.api import (
    tag,
)
from pykitchen.toolkit.text.csv_reading import CsvReading, CsvSettings


class Settings(CsvSettings):
    breaks: bool | None = tag("newline_possible", "A line with too few fields goes on.", inject="NEWLINE_POSSIBLE")


class CsvInput(CsvReading[Settings]):
    ignored_injection_keys = ("BUFFERSIZE", "FORMAT")

    def start(self) -> None:
        super().start()
        self.breaks = not self.settings.parallel if self.settings.breaks is None else self.settings.breaks
