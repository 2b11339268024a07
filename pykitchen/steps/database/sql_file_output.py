"""SQL file output: an INSERT statement for each row, in a connection's dialect. It does not connect."""

import codecs
import os
from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from pykitchen.api import (
    EMPTIES_TABLE,
    Batch,
    Column,
    Effects,
    FileWriter,
    KettleError,
    TableName,
    Tags,
    Type,
    locate,
    tag,
)
from pykitchen.db import ddl, dialects
from pykitchen.values import text
from pykitchen.values.date_mask import format_instant


class Settings(Tags):
    connection: str = tag("connection", "The kind of database.")
    schema: str = tag("schema", "The table's schema.", variables=True)
    table: str = tag("table", "The table.", variables=True, required=True)
    create: bool = tag("create", "Start with CREATE TABLE.")
    truncate: bool = tag("truncate", "Start with TRUNCATE TABLE.")
    date_mask: str = tag("dateformat", "The mask for dates; blank for each field's own.")
    own_lines: bool = tag("StartNewLine|startnewline", "End each statement with a line break.")
    encoding: str = tag("encoding", "The file's charset.", variables=True)
    add_to_result: bool = tag("AddToResult|addtoresult", "Add the file to the result.")
    name: str = tag("file/name", "The file.", variables=True)
    extension: str = tag("file/extention", "Its extension.", variables=True)
    make_folder: bool = tag("file/create_parent_folder", "Create its folder.")
    append: bool = tag("file/append", "Add to an existing file.")
    add_copy: bool = tag("file/split", "Add the copy's number to the name.")
    add_date: bool = tag("file/add_date", "Add `_yyyyMMdd` to the name.")
    add_time: bool = tag("file/add_time", "Add `_HHmmss` to the name.")
    split_every: int = tag("file/splitevery", "Start a numbered file after this many rows.")
    open_late: bool = tag("file/DoNotOpenNewFileInit", "Create no file until a row arrives.")
    no_effect = ("file/haspartno",)


class SqlFileOutput(FileWriter[Settings]):
    seldom_connects = True
    error_code = "SFO001"
    leaves_part = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            reads_tables=[TableName(s.connection, s.schema, s.table)],
            writes_files=[s.name],
            stays_because=EMPTIES_TABLE if s.truncate else "",
        )

    def start(self) -> None:
        s = self.settings
        self.names = dialects.names(self.context.definition.connection(s.connection, self.variables))
        self.table = self.names.readable(s.table, s.schema)
        self.stream: BinaryIO | None = None if s.open_late else self._open(0)

    def process(self, batch: Batch) -> Iterator[Batch]:
        statements, every = self._statements(batch), self.settings.split_every
        while len(statements):
            done = self.counts.output
            number = (done + (every > 1)) // every if every > 0 else 0  # Kettle's first file is one row short
            if self.stream is None or (done and every > 0 and (done + 1) % every == 0):
                self.stream = self._open(number)
            count = min(len(statements), every - (done + 1) % every) if every > 0 else len(statements)
            content = ("" if done else self._opening(batch)) + statements[:count].str.join().item()
            try:
                self.stream.write(self.encode(content))
            except UnicodeError as error:
                raise KettleError(f"A value does not fit the file's encoding: {error}") from None
            self.counts.output += count
            statements = statements[count:]
        yield batch

    def _open(self, number: int) -> BinaryIO:
        s = self.settings
        stamp = format_instant("_yyyyMMdd" * s.add_date + "_HHmmss" * s.add_time) if s.add_date or s.add_time else ""
        numbers = f"_{self.copy.number}" * s.add_copy + f"_{number}" * (s.split_every > 0)
        file = locate(s.name + stamp + numbers + f".{s.extension}" * bool(s.extension))
        if s.make_folder:
            file.parent.make_folder()
        if s.add_to_result:
            self.add_result_file(file)
        self.streams.close()
        self.encode = codecs.getincrementalencoder(text.charset(s.encoding))(text.bad_character_rule()).encode
        return self.streams.enter_context(self.output_files.open(file, s.append))

    def _opening(self, batch: Batch) -> str:
        creation = ddl.create_table(self.names, self.table, batch.fields) + os.linesep * 2
        emptying = f"{'DELETE FROM' if self.names.connection.type == 'SQLITE' else 'TRUNCATE TABLE'} {self.table};"
        return creation * self.settings.create + (emptying + os.linesep * 2) * self.settings.truncate

    def _statements(self, batch: Batch) -> pl.Series:
        if not len(batch):
            return pl.Series(dtype=pl.String)
        head = f"INSERT INTO {self.table}({', '.join(map(self.names.readable, batch.fields.names))}) VALUES ("
        values = pl.DataFrame({f"c{n}": self._literals(column.settled()) for n, column in enumerate(batch.columns)})
        row = pl.concat_str(pl.all().fill_null("null"), separator=",")
        return values.select(head + row + ");" + os.linesep * self.settings.own_lines).to_series()

    def _literals(self, column: Column) -> pl.Series:
        kind, mask = column.field.type, self.settings.date_mask
        if kind.is_numeric:  # a mask's comma would shift the values by a column
            texts = column.texts()
            return texts.zip_with(texts.str.contains(r"^ *-?[0-9]*\.?[0-9]*(E-?[0-9]+)?$"), column.to(Type.BIGNUMBER))
        if kind.is_temporal and not mask and self.names.connection.type == "ORACLE":
            return "TO_DATE('" + column.but(mask="yyyy/MM/dd HH:mm:ss").texts() + "', 'YYYY/MM/DD HH24:MI:SS')"
        if kind.is_temporal:
            return "'" + column.but(mask=mask or column.field.mask).texts().str.replace_all("'", "''") + "'"
        return ddl.strings(self.names, Column(column.field, column.nulled()).texts())
