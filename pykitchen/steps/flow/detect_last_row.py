"""Identify last row in a stream: adds whether a row is the last.

>>> show(grid("id:Integer", [1, 2]), step("DetectLastRow", resultfieldname="last"))
id | last
1 | False
2 | True
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Column, Field, Step, Tags, Type, always, tag


class Settings(Tags):
    field: str = tag("resultfieldname", "The field to add.", variables=True)


class DetectLastRow(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        held: list[Batch] = []
        for batch in self.read():
            rows = Batch.concat([*held, batch])
            held = [rows.slice(-1)]
            yield self._flagged(rows.slice(0, max(len(rows) - 1, 0)), False)
        yield self._flagged(held[0], True)

    def _flagged(self, rows: Batch, last: bool) -> Batch:
        flag = Column.of(Field(self.settings.field, Type.BOOLEAN), [last])
        return rows.add(flag.repeated(len(rows))) if self.settings.field else rows
