"""Get table names: a row for each table, view or other object of a database."""

from collections.abc import Iterator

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
from pykitchen.values.batch import ONE_ROW

_SYSTEM_PREFIXES = {"MYSQL": ("sys", "dtproperties"), "MARIADB": ("sys", "dtproperties")}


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


class TableNames(Step[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, UNKNOWN if s.dynamic else s.schema, UNKNOWN)])

    def start(self) -> None:
        s = self.settings
        chosen = {"CATALOG": s.catalogs, "SCHEMA": s.schemas, "TABLE": s.tables, "VIEW": s.views}
        chosen |= {"PROCEDURE": s.procedures, "SYNONYM": s.synonyms}
        self.kinds = [kind for kind, wanted in chosen.items() if wanted]
        if not self.kinds or not s.name_field:
            raise KettleError("Choose at least one kind of object, and a field for the names")
        self.session = self.connect(s.connection)

    def run(self) -> Iterator[Batch]:
        s = self.settings
        for batch in self.read() if s.dynamic else [ONE_ROW]:
            owners, rows = list[int](), list[tuple[str, str, bool, str | None]]()
            for number, schema in enumerate(batch[s.schema_field].texts() if s.dynamic else [s.schema]):
                found = [row for kind in self.kinds for row in self._objects(kind, schema or "")]
                owners += [number] * len(found)
                rows += found
            fields = Field(s.name_field, length=500), Field(s.kind_field, length=500)
            added = enumerate((*fields, Field(s.system_field, Type.BOOLEAN), Field(s.ddl_field, length=500)))
            yield batch.take(owners).add(*(Column.of(f, [row[n] for row in rows]) for n, f in added if f.name))

    def _objects(self, kind: str, wanted: str) -> Iterator[tuple[str, str, bool, str | None]]:
        s, session = self.settings, self.session
        found = [("", wanted)] if kind == "SCHEMA" and wanted else session.listing(kind.lower() + "s")
        if kind in ("TABLE", "VIEW", "SYNONYM") and (wanted := wanted or session.default_schema()):
            found = [row for row in found if not row[0] or row[0] in session.spellings(wanted)]
        keys = session.listing("primary_keys") if kind == "TABLE" and s.ddl_field else []
        for schema, name in sorted(found):
            shown = session.readable(name, schema) if s.qualify and schema and kind != "PROCEDURE" else name
            creation = None
            if kind == "TABLE" and s.ddl_field:
                fields = session.fields_of(".".join(session.delimited(part) for part in (schema, name) if part))
                creation = ddl.create_table(session, shown, fields, [k[2] for k in keys if k[:2] == (schema, name)])
            yield shown, kind, name.startswith(_SYSTEM_PREFIXES.get(session.connection.type, ())), creation
