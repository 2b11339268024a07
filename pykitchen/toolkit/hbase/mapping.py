"""Kettle's mappings, which give the columns of an HBase table their names and types."""

from collections.abc import Mapping
from typing import Self

from pykitchen.api import KettleError, Tags, tag
from pykitchen.toolkit.hbase.cells import Stored, unescaped

_BINARY_NAME = "@@@binary@@@"


def qualified(family: str, column: str) -> bytes:
    name = unescaped(column.removeprefix(_BINARY_NAME)) if column.startswith(_BINARY_NAME) else column.encode()
    return family.encode() + b":" + name


class MappedColumn(Tags):
    no_effect = ("indexed_vals",)

    alias: str = tag("alias", "The field's name.")
    family: str = tag("column_family", "The column's family.")
    column: str = tag("column_name", "Its name.")
    stored: Stored = tag("type", "How its values are stored.")

    @property
    def address(self) -> bytes:
        return qualified(self.family, self.column)


class TableMapping(Tags):
    no_effect = ("mapping_name", "table_name")

    key: str = tag("key", "The key's field. With a comma and any families behind it, a row is a cell: a tuple.")
    key_stored: Stored = tag("key_type", "How keys are stored.")
    columns: tuple[MappedColumn, ...] = tag("mapped_columns/mapped_column", "The columns.")

    @classmethod
    def of_row(cls, cells: Mapping[bytes, bytes]) -> Self:
        """As Spoon stores one in the table `pentaho_mappings`."""
        keys = []
        columns = []
        for address, content in cells.items():
            kind, _, name = address.decode().partition(":")
            stored = _stored(content.decode())
            if kind == "key":
                keys.append((name, stored))
                continue
            family, column, *alias = name.split(",")
            columns.append(MappedColumn(alias=alias[0] if alias else name, family=family, column=column, stored=stored))
        if len(keys) != 1:
            raise KettleError("The mapping that HBase holds must have one key")
        kept = sorted((each for each in columns if each.alias.upper() != "KEY"), key=lambda each: each.alias)
        return cls(key=keys[0][0], key_stored=keys[0][1], columns=tuple(kept))

    @property
    def key_name(self) -> str:
        return self.key.partition(",")[0]

    @property
    def is_tuple(self) -> bool:
        return "," in self.key

    @property
    def families(self) -> list[str]:
        """Those that tuples are read from; none for all."""
        return [family.strip() for family in self.key.split(",")[1:] if family.strip()]

    def column(self, alias: str) -> MappedColumn:
        for each in self.columns:
            if each.alias == alias.strip():
                return each
        known = ", ".join(each.alias for each in self.columns)
        raise KettleError(f"The mapping has no column for the field [{alias}], but: {known}")


def _stored(name: str) -> Stored:
    try:
        return Stored(name)
    except ValueError:
        raise KettleError(f"The mapping that HBase holds has the type [{name}], which is not supported") from None
