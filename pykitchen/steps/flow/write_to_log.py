"""Write to log: prints the fields of each row.

>>> logging = step("WriteToLog", loglevel="log_level_basic", displayHeader=True)
>>> show(grid("id:Integer", [7]), logging)  # logs `id = 7`, and passes the row on
id
7
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Operator, Tags, always, tag
from pykitchen.core.log import Level

ROWS_IN_A_MESSAGE = 200


class Settings(Tags):
    level: str = tag("loglevel", "The level, such as `log_level_basic`.", default="log_level_nothing")
    header: bool = tag("displayHeader", "Print each field's name before its value.")
    limited: bool = tag("limitRows", "Print only the first rows.")
    limit: int = tag("limitRowsNumber", "How many.", default=5)
    message: str = tag("logmessage", "A text above the fields.", variables=True)
    fields: tuple[str, ...] = tag("fields/field/name", "The fields to print; none prints all.")


class WriteToLog(Operator[Settings]):
    any_layout = True
    effects = always(ROW_BY_ROW)
    level: Level

    def start(self) -> None:
        self.level = Level.named(self.settings.level.removeprefix("log_level_").title())

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        shown = batch.select(settings.fields) if settings.fields else batch
        if not Level.Nothing < self.level <= self.log.level:
            return batch
        before = self.counts.read - len(batch)
        if settings.limited:
            shown = shown.slice(0, max(settings.limit - before, 0))
        if not len(shown):
            return batch
        entries = self._entries(shown, before + 1)
        together = 1 if self.level == Level.Error else ROWS_IN_A_MESSAGE  # each error has a heading
        for start in range(0, len(shown), together):
            self.log.write(self.level, "\n".join(entries.slice(start, together).to_list()))
        return batch

    def _entries(self, rows: Batch, first_number: int) -> pl.Series:
        settings = self.settings
        above = "-" * 30 + (f"\n{settings.message}\n" if settings.message else "")
        parts = [pl.lit("\n------------> Linenr "), pl.int_range(len(rows)) + first_number, pl.lit(above)]
        for column in rows.columns:
            label = f"{column.field.name} = " if settings.header else ""
            parts += [pl.lit("\n" + label), pl.lit(column.texts().fill_null("null"))]
        return pl.select(pl.concat_str(*parts, pl.lit("\n\n" + "=" * 20))).to_series()
