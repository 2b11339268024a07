"""Get table names: a row for each table, view or other object of a database.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> names = step("GetTableNames", connection="db", includeTable=True, tablenamefieldname="table")
>>> show(names, connections=[db.connection()])
table
city
"""

from collections.abc import Iterator
from typing import NamedTuple

from pykitchen.api import (
    UNKNOWN,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Field,
    KettleError,
    Step,
    TableName,
    Tags,
    Type,
    tag,
)
from pykitchen.db import ddl
from pykitchen.db.session import Session
from pykitchen.values.batch import ONE_ROW


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("schemaname", "The schema; blank for all.", variables=True, inject="SCHEMANAME")
    dynamic: bool = tag("dynamicSchema", "Each incoming row names a schema instead.", inject="DYNAMICSCHEMA")
    schema_field: str = tag("schenameNameField|schemaNameField", "The field with it.", inject="SCHEMANAMEFIELD")
    catalogs: bool = tag("includeCatalog", "List catalogs.", inject="INCLUDECATALOG")
    schemas: bool = tag("includeSchema", "List schemas.", inject="INCLUDESCHEMA")
    tables: bool = tag("includeTable", "List tables.", inject="INCLUDETABLE")
    views: bool = tag("includeView", "List views.", inject="INCLUDEVIEW")
    procedures: bool = tag("includeProcedure", "List procedures.", inject="INCLUDEPROCEDURE")
    synonyms: bool = tag("includeSynonym", "List synonyms.", inject="INCLUDESYNONYM")
    qualify: bool = tag("addSchemaInOutput", "Put the schema before each name.", inject="ADDSCHEMAINOUTPUT")
    name_field: str = tag("tablenamefieldname", "The field for the name.", variables=True, inject="TABLENAMEFIELDNAME")
    kind_field: str = tag("objecttypefieldname", "For the kind.", variables=True, inject="OBJECTTYPEFIELDNAME")
    system_field: str = tag(
        "issystemobjectfieldname", "For whether it is the system's.", variables=True, inject="ISSYSTEMOBJECTFIELDNAME"
    )
    ddl_field: str = tag("sqlcreationfieldname", "For its CREATE TABLE.", variables=True, inject="SQLCREATIONFIELDNAME")


class Listed(NamedTuple):
    name: str
    kind: str
    is_system: bool
    creation: str | None


class TableNames(Step[Settings]):
    session: Session
    kinds: list[str]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_tables=[TableName(settings.connection, UNKNOWN if settings.dynamic else settings.schema, UNKNOWN)]
        )

    def start(self) -> None:
        settings = self.settings
        chosen = {
            "CATALOG": settings.catalogs,
            "SCHEMA": settings.schemas,
            "TABLE": settings.tables,
            "VIEW": settings.views,
            "PROCEDURE": settings.procedures,
            "SYNONYM": settings.synonyms,
        }
        self.kinds = [kind for kind, wanted in chosen.items() if wanted]
        if not self.kinds or not settings.name_field:
            raise KettleError("Choose at least one kind of object, and a field for the names")
        self.session = self.connect(settings.connection)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        for batch in self.read() if settings.dynamic else [ONE_ROW]:
            schemas = batch[settings.schema_field].texts() if settings.dynamic else [settings.schema]
            owners: list[int] = []
            objects: list[Listed] = []
            for row, schema in enumerate(schemas):
                found = [each for kind in self.kinds for each in self._objects(kind, schema or "")]
                owners += [row] * len(found)
                objects += found
            yield batch.take(owners).add(*self._columns(objects))

    def _columns(self, objects: list[Listed]) -> list[Column]:
        settings = self.settings
        columns = [
            Column.of(Field(settings.name_field, length=500), [each.name for each in objects]),
            Column.of(Field(settings.kind_field, length=500), [each.kind for each in objects]),
            Column.of(Field(settings.system_field, Type.BOOLEAN), [each.is_system for each in objects]),
            Column.of(Field(settings.ddl_field, length=500), [each.creation for each in objects]),
        ]
        return [column for column in columns if column.field.name]

    def _objects(self, kind: str, wanted: str) -> Iterator[Listed]:
        session = self.session
        found = self._names(kind, wanted)
        with_creation = kind == "TABLE" and self.settings.ddl_field
        keys = session.listing("primary_keys") if with_creation else []
        for schema, name in sorted(found):
            is_qualified = self.settings.qualify and schema and kind != "PROCEDURE"
            shown = session.readable(name, schema) if is_qualified else name
            creation = None
            if with_creation:
                fields = session.fields_of(".".join(session.delimited(part) for part in (schema, name) if part))
                key = [column for *table, column in keys if table == [schema, name]]
                creation = ddl.create_table(session, shown, fields, key)
            yield Listed(shown, kind, name.startswith(session.system_prefixes), creation)

    def _names(self, kind: str, wanted: str) -> list[tuple[str, ...]]:
        """Each with its schema before it."""
        if kind == "SCHEMA" and wanted:
            return [("", wanted)]
        found = self.session.listing(kind.lower() + "s")
        if kind in ("TABLE", "VIEW", "SYNONYM") and (wanted := wanted or self.session.default_schema()):
            spellings = ["", *self.session.spellings(wanted)]
            return [(schema, name) for schema, name in found if schema in spellings]
        return found
