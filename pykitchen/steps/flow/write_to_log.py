"""Write to log: prints the fields of each row.

>>> logging = step("WriteToLog", loglevel="log_level_basic", displayHeader=True)
>>> show(grid("id:Integer", [7]), logging)  # logs `id = 7`, and passes the row on
id
7
"""

from pykitchen.api import ROW_BY_ROW, Batch, Operator, Tags, always, tag
from pykitchen.core.log import Level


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
        labels = [f"{name} = " if settings.header else "" for name in shown.fields.names]
        for number, row in enumerate(shown.text_rows(), start=before + 1):
            self.log.write(self.level, self._text(number, labels, row))
        return batch

    def _text(self, number: int, labels: list[str], row: tuple[str | None, ...]) -> str:
        lines = ["", f"------------> Linenr {number}{'-' * 30}"]
        if self.settings.message:
            lines += [self.settings.message, ""]
        lines += [label + ("null" if value is None else value) for label, value in zip(labels, row, strict=True)]
        return "\n".join([*lines, "", "=" * 20])
