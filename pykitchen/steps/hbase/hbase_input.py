"""HBase input: scans a table, and gives a row for each of its rows or, with a tuple mapping, for each cell."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress
from typing import TYPE_CHECKING

import polars as pl

from pykitchen.api import BadRows, Batch, Column, Effects, Field, KettleError, Step, Tags, tag
from pykitchen.model.xml import Node
from pykitchen.rows.java_hash import in_hash_order
from pykitchen.toolkit.hbase import cells
from pykitchen.toolkit.hbase.cells import Stored
from pykitchen.toolkit.hbase.connection import Cluster, mapping_of
from pykitchen.toolkit.hbase.filters import Filter
from pykitchen.toolkit.hbase.mapping import TableMapping

if TYPE_CHECKING:
    from pykitchen.net.hbase import Cells

Contents = dict[str, Sequence[bytes | None]]
"""For each alias, what each row holds."""

_OF_TUPLES = ("Family", "Column", "Value", "Timestamp")


class OutputField(Tags):
    no_effect = ("table_name", "mapping_name", "family", "column", "index_values")

    alias: str = tag("alias", "Its name in the mapping.")
    is_key: bool = tag("key", "It is the key.")
    stored: Stored = tag("type", "Its type.")
    mask: str = tag("format", "Its mask.")


class Settings(Tags):
    cluster: Cluster = tag(".", "Where HBase is.")
    table: str = tag("source_table_name", "The table.", variables=True, required=True, inject="SOURCE_TABLE_NAME")
    mapping_name: str = tag(
        "source_mapping_name", "A mapping that HBase holds.", variables=True, inject="SOURCE_MAPPING_NAME"
    )
    mapping: TableMapping = tag("mapping", "Without one, the step's own.")
    fields: tuple[OutputField, ...] = tag("output_fields/field", "The fields; none for all of the mapping.")
    start: str = tag("key_start", "The first key; `value@mask` for a date.", variables=True, inject="START_KEY_VALUE")
    end: str = tag("key_stop", "With one, the key to stop before.", variables=True, inject="STOP_KEY_VALUE")
    at_once: int = tag(
        "scanner_cache_size", "The rows of a round trip.", variables=True, inject="SCANNER_ROW_CACHE_SIZE"
    )
    filters: tuple[Filter, ...] = tag("column_filters/filter", "What a row must meet.")
    any_filter: bool = tag("match_any_filter", "One of them is enough.", inject="MATCH_ANY_FILTER")
    stored_as = {
        **{
            f"output_fields/field/{code}": code
            for code in ("alias", "key", "type", "format", "table_name", "mapping_name")
        },
        **{
            f"column_filters/filter/{part}": f"cf_{part}"
            for part in ("alias", "type", "comparison_opp", "signed_comp", "constant", "format")
        },
    }

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        """The step's own mapping and its fields have the same codes, so a repository holds only one of them."""
        fields = node.all("output_fields/field")
        if not node.get("mapping/key_type") or not fields:
            return node
        columns = node.all("mapping/mapped_columns/mapped_column")
        named = [
            column.but(*field.all("alias"), *field.all("type")) for column, field in zip(columns, fields, strict=False)
        ]
        mapping = node.first("mapping").but(*fields[0].all("key"), Node("mapped_columns", children=tuple(named)))
        return node.but(mapping, Node("output_fields"))


class HBaseInput(Step[Settings]):
    ignored_injection_keys = ("HBASE_DEFAULT_XML_URL",)
    mapping: TableMapping

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(asks=settings.cluster.named)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        connection = settings.cluster.connect(self)
        self.mapping = mapping_of(connection, settings.table, settings.mapping_name, settings.mapping)
        fields = self._fields()
        aliases = {field.name for field in fields} | {each.alias for each in settings.filters}
        bounds = [self._bound(settings.start), self._bound(settings.end)] if settings.start else []
        parts = connection.scan(settings.table, bounds, self._scanned(aliases), max(settings.at_once, 1000))
        yield Batch.nulls(fields)
        with closing(parts):
            for rows in parts:
                contents = self._of_cells(rows) if self.mapping.is_tuple else self._of_rows(rows, aliases)
                yield self._decoded(fields, self._filtered(contents))

    def _fields(self) -> list[Field]:
        mapping = self.mapping
        key = Field(mapping.key_name, mapping.key_stored.type)
        if self.settings.fields:
            return [
                key.but(mask=each.mask or key.mask) if each.is_key else _field(each) for each in self.settings.fields
            ]
        aliases = [each.alias for each in mapping.columns if each.alias != mapping.key_name]
        ordered = aliases if self.settings.mapping_name else in_hash_order(aliases)
        return [key, *(Field(alias, mapping.column(alias).stored.type) for alias in ordered)]

    def _scanned(self, aliases: set[str]) -> list[bytes]:
        """If fields are listed, a row that has none of their columns is not seen."""
        mapping = self.mapping
        if mapping.is_tuple:
            return [family.encode() for family in mapping.families]
        if not self.settings.fields:
            return []
        return sorted(mapping.column(alias).address for alias in aliases - {mapping.key_name})

    def _bound(self, text: str) -> bytes | None:
        stored = self.mapping.key_stored
        if stored in (Stored.STRING, Stored.BINARY):
            return (cells.unescaped(text) if stored == Stored.BINARY else text.encode()) or None
        value, _, mask = text.partition("@")
        mask = mask or next((each.mask for each in self.settings.fields if each.is_key), "")
        bound = Column.parsed(Field("The key's bound", stored.type, mask=mask), [value])
        return cells.encoded(bound, stored, is_key=True)[0]

    def _of_rows(self, rows: Sequence[tuple[bytes, "Cells"]], aliases: set[str]) -> Contents:
        contents: Contents = {self.mapping.key_name: [key for key, _ in rows]}
        for alias in aliases - contents.keys():
            address = self.mapping.column(alias).address
            contents[alias] = [found[address][0] if address in found else None for _, found in rows]
        return contents

    def _of_cells(self, rows: Sequence[tuple[bytes, "Cells"]]) -> Contents:
        ranks = {family.encode(): rank for rank, family in enumerate(self.mapping.families)}
        tuples = []
        for key, found in rows:
            of_row = []
            for address, (value, millis) in found.items():
                family, _, column = address.partition(b":")
                of_row.append((key, family, column, value, millis.to_bytes(8)))
            tuples += sorted(of_row, key=lambda cell: (ranks.get(cell[1], 0), cell))
        return dict(zip((self.mapping.key_name, *_OF_TUPLES), zip(*tuples, strict=True), strict=True))

    def _filtered(self, contents: Contents) -> Contents:
        mapping = self.mapping
        verdicts = []
        for each in self.settings.filters:
            is_key = each.alias == mapping.key_name
            stored = mapping.key_stored if is_key else mapping.column(each.alias).stored
            verdicts.append(each.passes(contents[each.alias], stored, is_key))
        if not verdicts:
            return contents
        combined = pl.any_horizontal(verdicts) if self.settings.any_filter else pl.all_horizontal(verdicts)
        kept = pl.select(combined).to_series().to_list()
        return {alias: list(compress(values, kept)) for alias, values in contents.items()}

    def _decoded(self, fields: Sequence[Field], contents: Contents) -> Batch:
        columns = []
        for field in fields:
            offset = self.mapping.key_stored.key_offset if field.name == self.mapping.key_name else 0
            try:
                columns.append(cells.decoded(field, contents[field.name], offset))
            except BadRows as bad:
                raise KettleError(f"The field [{field.name}]: {bad}") from None
        return Batch.of(columns)


def _field(listed: OutputField) -> Field:
    field = Field(listed.alias.strip(), listed.stored.type)
    return field.but(mask=listed.mask) if listed.mask else field
