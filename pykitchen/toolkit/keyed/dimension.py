"""The table of a dimension, as its look-ups and its updates both see it."""

from pykitchen.api import Fields, StepContext
from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.keyed.statements import EQUAL, OPEN_START, Term, Where
from pykitchen.db.table import TableColumn
from pykitchen.toolkit.keyed.dimension_settings import Settings, Start
from pykitchen.toolkit.keyed.technical_keys import TechnicalKeys


class Dimension:
    """Its statements take the incoming fields, then the row's date."""

    def __init__(self, settings: Settings, dialect: Dialect, fields: Fields, context: StepContext) -> None:
        self.context = context
        self.settings = settings
        self.dialect = dialect
        self.table = dialect.table(settings.schema, settings.table)
        self.natural = Where(
            Term(self.column(key.column), EQUAL, (fields.position(key.field),)) for key in settings.keys
        )
        self.where = Where([*self.natural, *self._holding_at(len(fields))])
        """Finds the version of a row."""
        self.key = self.column(settings.key_column)
        sequence = settings.schema, settings.sequence
        self.keys = TechnicalKeys(dialect, self.table, self.key, settings.method, sequence, context)
        self.unknown_key = 0 if self.keys.take else dialect.numbered_unknown_key

    def column(self, name: str) -> TableColumn:
        return self.dialect.session.column(self.table, name)

    def add_unknown_row(self) -> bool:
        """False if it is there already."""
        session = self.dialect.session
        key = self.key.sql
        number = self.column(self.settings.version_column).sql
        stored = 0 if self.keys.take else self.dialect.numbered_unknown_row
        if session.count(f"SELECT 1 FROM {self.table.sql} WHERE {key} IN ({stored}, {self.unknown_key})"):
            return False
        names_key = self.keys.take or self.dialect.takes_zero_key
        values = f"({key}, {number}) VALUES ({stored}, 1)" if names_key else f"({number}) VALUES (1)"
        session.execute(f"INSERT INTO {self.table.sql} {values}")
        return True

    def _holding_at(self, date: int) -> list[Term]:
        settings = self.settings
        may_be_open = settings.chosen_start == Start.NULL or settings.start == Start.FIELD
        started = Term(self.column(settings.start_column), OPEN_START if may_be_open else "<=", (date,))
        return [started, Term(self.column(settings.end_column), ">", (date,))]
