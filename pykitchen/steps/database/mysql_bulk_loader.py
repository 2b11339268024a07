"""MySQL bulk loader. The rows go as many-row statements, which need neither a named pipe nor `local_infile`."""

from pykitchen.api import Column, Field, KettleError, Type, tag
from pykitchen.db.dialects.mysql import MySQL
from pykitchen.db.session import Send, insert_into
from pykitchen.steps.database.bulk_loader import BulkLoader, LoaderSettings, Mapping

_MASKS = {"DATE": "yyyy-MM-dd", "TIMESTAMP": "yyyy-MM-dd HH:mm:ss"}


class FormatMapping(Mapping):
    format: str = tag("field_format_ok", "`DATE` or `TIMESTAMP` cuts a date to that.", inject="FIELD_FORMAT")


class Settings(LoaderSettings):
    mappings: tuple[FormatMapping, ...] = tag("mapping", "The columns to load.")
    replace: bool = tag("replace", "A row replaces one with the same key.", inject="USE_REPLACE_CLAUSE")
    ignore: bool = tag("ignore", "Pass over rows whose key exists.", inject="USE_IGNORE_CLAUSE")
    local: bool = tag("local", "As for LOAD DATA LOCAL, that is implied.", inject="LOCAL_FILE")
    commit: int = tag("bulk_size", "Rows to a commit; blank for all.", variables=True, inject="BULK_SIZE")
    no_effect = ("fifo_file_name", "encoding", "enclosure", "delimiter", "escape_char")


class MySQLBulkLoader(BulkLoader[Settings]):
    def start(self) -> None:
        self.open(self.settings.commit)

    def prepare(self, columns: list[Column]) -> Send:
        s, session = self.settings, self.session
        if not isinstance(session, MySQL):
            raise KettleError(f"The connection [{s.connection}] does not lead to MySQL")
        verb = "REPLACE" if s.replace else "INSERT IGNORE" if s.ignore or s.local else "INSERT"
        head = verb + insert_into(self.table, self.columns).removeprefix("INSERT")
        return session.writes(head, session.tuples_of(list(map(self._value, columns, self.mapped))))

    def _value(self, column: Column, mapping: FormatMapping) -> Column:
        """Unlike Table output, it keeps an empty string apart from null."""
        column, kind = column.settled(), column.field.type
        if kind.is_temporal and mapping.format.upper() in _MASKS:
            column = column.but(mask=_MASKS[mapping.format.upper()])
        elif kind != Type.STRING:
            return self.session.storable(column)
        return Column(Field(column.field.name), column.texts())
