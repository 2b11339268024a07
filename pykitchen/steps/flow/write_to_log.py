"""Write to log: prints the fields of each row."""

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

    def start(self) -> None:
        self.level = Level.named(self.settings.level.removeprefix("log_level_").title())

    def process(self, batch: Batch) -> Batch:
        s, before = self.settings, self.counts.read - len(batch)
        shown = batch.select(s.fields) if s.fields else batch
        if not Level.Nothing < self.level <= self.log.level:
            return batch
        labels = [f"{name} = " if s.header else "" for name in shown.fields.names]
        for number, row in enumerate(shown.slice(0, max(s.limit - before, 0) if s.limited else None).text_rows()):
            values = [label + ("null" if value is None else value) for label, value in zip(labels, row, strict=True)]
            lines = [
                "",
                f"------------> Linenr {before + number + 1}{'-' * 30}",
                *([s.message, ""] if s.message else []),
            ]
            self.log.write(self.level, "\n".join([*lines, *values, "", "=" * 20]))
        return batch
