"""SQL file output: an INSERT statement for each row, in a connection's dialect. It does not connect.

>>> script = step("SQLFileOutput", connection="db", table="city", file={"name": "load.sql"})
>>> show(grid("name", ["L'Aquila"]), script, connections=[db.connection()])
name
L'Aquila
>>> cat("load.sql")
INSERT INTO city(name) VALUES ('L''Aquila');
"""

import codecs
import os
from collections.abc import Callable, Iterator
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
from pykitchen.db.names import Names
from pykitchen.values import text
from pykitchen.values.date_mask import format_instant


class Settings(Tags):
    connection: str = tag("connection", "The kind of database.", code="id_connection")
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
    add_copy: bool = tag("file/split", "Add the copy's number to the name.", code="file_add_stepnr")
    add_date: bool = tag("file/add_date", "Add `_yyyyMMdd` to the name.")
    add_time: bool = tag("file/add_time", "Add `_HHmmss` to the name.")
    split_every: int = tag("file/splitevery", "Start a numbered file after this many rows.", code="file_split")
    open_late: bool = tag("file/DoNotOpenNewFileInit", "Create no file until a row arrives.")
    no_effect = ("file/haspartno",)
    stored_as = {"file/haspartno": "file_add_partnr"}


class SqlFileOutput(FileWriter[Settings]):
    seldom_connects = True
    error_code = "SFO001"
    leaves_part = True

    names: Names
    table: str
    stream: BinaryIO | None
    encode: Callable[[str], bytes]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_tables=[TableName(settings.connection, settings.schema, settings.table)],
            writes_files=[settings.name],
            appends_to=[settings.name] if settings.append else [],
            stays_because=EMPTIES_TABLE if settings.truncate else "",
        )

    def start(self) -> None:
        settings = self.settings
        self.names = dialects.names(self.context.definition.connection(settings.connection, self.variables))
        self.table = self.names.readable(settings.table, settings.schema)
        self.stream = None if settings.open_late else self._open(0)

    def process(self, batch: Batch) -> Iterator[Batch]:
        statements = self._statements(batch)
        while len(statements):
            stream, room = self._present_file()
            some = statements[:room]
            opening = "" if self.counts.output else self._opening(batch)
            try:
                stream.write(self.encode(opening + some.str.join().item()))
            except UnicodeError as error:
                raise KettleError(f"A value does not fit the file's encoding: {error}") from None
            self.counts.output += len(some)
            statements = statements[len(some) :]
        yield batch

    def _present_file(self) -> tuple[BinaryIO, int | None]:
        """The file for the next row, and how many it takes. Kettle's first file is one row short."""
        every = self.settings.split_every
        if every <= 0:
            self.stream = self.stream or self._open(0)
            return self.stream, None
        done = self.counts.output
        number, place = divmod(done + 1, every) if every > 1 else (done, 0)
        if self.stream is None or (done and place == 0):
            self.stream = self._open(number)
        return self.stream, every - place

    def _file_name(self, number: int) -> str:
        settings = self.settings
        name = settings.name
        stamps = [mask for mask, wanted in (("_yyyyMMdd", settings.add_date), ("_HHmmss", settings.add_time)) if wanted]
        if stamps:
            name += format_instant("".join(stamps))
        if settings.add_copy:
            name += f"_{self.copy.number}"
        if settings.split_every > 0:
            name += f"_{number}"
        return f"{name}.{settings.extension}" if settings.extension else name

    def _open(self, number: int) -> BinaryIO:
        settings = self.settings
        file = locate(self._file_name(number))
        if settings.make_folder:
            file.parent.make_folder()
        if settings.add_to_result:
            self.add_result_file(file)
        self.streams.close()
        self.encode = codecs.getincrementalencoder(text.charset(settings.encoding))(text.bad_character_rule()).encode
        return self.streams.enter_context(self.output_files.open(file, settings.append))

    def _opening(self, batch: Batch) -> str:
        statements = []
        if self.settings.create:
            statements.append(ddl.create_table(self.names, self.table, batch.fields))
        if self.settings.truncate:
            statements.append(self.names.truncation.format(self.table) + ";")
        return "".join(statement + os.linesep * 2 for statement in statements)

    def _statements(self, batch: Batch) -> pl.Series:
        if not len(batch):
            return pl.Series(dtype=pl.String)
        head = f"INSERT INTO {self.table}({', '.join(map(self.names.readable, batch.fields.names))}) VALUES ("
        values = pl.DataFrame({f"c{n}": self._literals(column.settled()) for n, column in enumerate(batch.columns)})
        row = pl.concat_str(pl.all().fill_null("null"), separator=",")
        ending = ");" + os.linesep if self.settings.own_lines else ");"
        return values.select(head + row + ending).to_series()

    def _literals(self, column: Column) -> pl.Series:
        kind = column.field.type
        mask = self.settings.date_mask
        if kind.is_numeric:  # a mask's comma would shift the values by a column
            texts = column.texts()
            return texts.zip_with(texts.str.contains(r"^ *-?[0-9]*\.?[0-9]*(E-?[0-9]+)?$"), column.to(Type.BIGNUMBER))
        if kind.is_temporal and not mask and self.names.date_function:
            before, own_mask, after = self.names.date_function
            return before + column.but(mask=own_mask).texts() + after
        if kind.is_temporal:
            return "'" + column.but(mask=mask or column.field.mask).texts().str.replace_all("'", "''") + "'"
        return ddl.strings(self.names, Column(column.field, column.nulled()).texts())
