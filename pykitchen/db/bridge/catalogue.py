"""What a JDBC driver's metadata and the product's own catalogue say about the effects of writing to a table."""

import re

from pykitchen.db.bridge.link import JavaLink
from pykitchen.db.bridge.objects import Place
from pykitchen.db.catalogue import Catalogue, Insertion, Kind, Storage, name_of
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.fields import SqlType, Type


class BridgeReader(CatalogueReader):
    session: JavaLink

    def catalogue(self, table: Table) -> Catalogue:
        session = self.session
        with session.using():
            place = self._plain_table(table)
            if place is None or session.objects.has_dependent_rows(place):
                return Catalogue()
            numbered, computed = session.objects.columns(place)
            unique = session.objects.unique_indexes(place, set(map(name_of, table.columns)) - computed)
        storage = {name_of(column): self._storage(column) for column in table.columns}
        return Catalogue(
            {name: known._replace(generated=name in numbered) for name, known in storage.items() if known},
            isolated=True,
            triggers=session.product.hides_triggers,
            rewritten=computed,
            unique=unique,
            transactional=session.savepoints is not None,
        )

    def insertion(self, table: Table) -> Insertion:
        """Without savepoints, a refused batch cannot be undone and sent again."""
        session = self.session
        with session.using():
            place = self._plain_table(table)
            if place is None:
                return Insertion()
            numbered, _ = session.objects.columns(place)
        runs_code = session.product.hides_triggers or session.savepoints is None
        return Insertion(merges=True, runs_code=runs_code, numbered=dict.fromkeys(numbered, "a sequence"))

    def _plain_table(self, table: Table) -> Place | None:
        """None unless it is certainly a table, and one on which a write does no more than it says."""
        acting = self.session.product.acting_tables
        if acting is None:
            return None
        places = self.session.objects.named(*self.session.stored_name(table.sql))
        if len(places) != 1 or not places[0].is_table:
            return None
        named = {str(cell).strip().lower() for row in self._rows_of(acting) for cell in row} if acting else ()
        return None if places[0].name.lower() in named else places[0]

    def _storage(self, column: TableColumn) -> Storage | None:
        """None leaves it to be guessed."""
        field = column.field
        if not self.session.product.stores_exactly:
            return None
        if field.sql_type == SqlType.DECIMAL:
            return Storage(Kind.DECIMAL, max(field.precision, 0))
        if re.fullmatch(r"VARCHAR|CHARACTER VARYING|TEXT", column.type.upper()):
            return Storage(Kind.TEXT, field.length if field.length > 0 else None)
        if column.type.upper() == "TIMESTAMP" and self.session.kind.dates_have_times:
            return Storage(Kind.MOMENT, min(max(field.length, 0), 6))
        if re.fullmatch(r"DOUBLE( PRECISION)?|FLOAT8", column.type.upper()):
            return Storage(Kind.DOUBLE)
        return Storage(Kind.BOOLEAN) if field.type == Type.BOOLEAN else None
