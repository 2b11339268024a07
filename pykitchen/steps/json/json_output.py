"""JSON output: blocks of rows as documents, in a field or in files."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import BinaryIO

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, FileWriter, KettleError, Tags, Type, locate, tag
from pykitchen.formats.field_format import SharedTags
from pykitchen.formats.json.writing import decimal_text, quoted, quoted_texts
from pykitchen.formats.text import charsets
from pykitchen.rows import java_hash
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.text.servlet import Response
from pykitchen.values.exact import each, without
from pykitchen.values.numbers import double_texts


class Destination(Enum):
    FIELD = "outputvalue"
    FILE = "writetofile"
    BOTH = "both"

    @classmethod
    def _missing_(cls, value: object) -> "Destination | None":
        """Injection also takes Spoon's labels."""
        labels = {"output value": cls.FIELD, "write to file": cls.FILE, "output value and write to file": cls.BOTH}
        return labels.get(str(value).lower())


class Name(OutputName, SharedTags, inject={"name": "FILE_NAME"}):
    pass


class Member(Tags):
    field: str = tag("name", "The field.", inject="JSON_FIELDNAME")
    key: str = tag("element", "Its key.", variables=True, inject="JSON_ELEMENTNAME")


class Settings(Tags):
    destination: Destination = tag("operation_type", "Where the documents go.", inject="OPERATION")
    field: str = tag("outputValue", "The field for them.", variables=True, inject="OUTPUT_VALUE")
    block: str = tag("jsonBloc", "The key of the array of rows.", variables=True, inject="JSON_BLOC_NAME")
    size: int = tag(
        "nrRowsInBloc",
        "Rows in each document; 0 or blank for all.",
        default=-1,
        variables=True,
        inject="NR_ROWS_IN_BLOC",
    )
    separate: bool = tag("compatibility_mode", "Each field is an object of its own.", inject="COMPATIBILITY_MODE")
    members: tuple[Member, ...] = tag("fields/field", "The fields to write.")
    file: Name = tag("file", "The file's name. Files are numbered unless the block size is 0.")
    to_servlet: bool = tag("file/servlet_output", "Write to standard output instead.", inject="PASS_TO_SERVLET")
    append: bool = tag("file/append", "Add to an existing file.", inject="APPEND")
    make_folder: bool = tag("file/create_parent_folder", "Create its folder.", inject="CREATE_PARENT_FOLDER")
    open_late: bool = tag(
        "file/DoNotOpenNewFileInit", "Create the file when a row arrives.", inject="DONT_CREATE_AT_START"
    )
    to_result: bool = tag("AddToResult", "Add it to the result.", inject="ADD_TO_RESULT")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True, inject="ENCODING")


class JsonOutput(FileWriter[Settings]):
    injection_replaces_lists = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(writes_files=[] if s.destination == Destination.FIELD else [s.file.name])

    def start(self) -> None:
        s = self.settings
        self.to_field, self.to_file = s.destination != Destination.FILE, s.destination != Destination.FIELD
        if self.to_field and not s.field:
            raise KettleError("No field is named for the JSON")
        self.head = f"{{{quoted(s.block)}:["
        self.held: list[pl.Series] = []
        """The objects of the block that the field has yet to get."""
        self.part = self.written = 0
        self.is_open = False
        self.stream: BinaryIO | Response
        self.encode: Callable[[str], bytes]
        if self.to_file and not s.open_late:
            self._open()

    def bind(self, fields: Fields) -> None:
        self.incoming = fields
        members = self.settings.members
        self.members = members if self.settings.separate else _in_hash_order(members)

    def process(self, batch: Batch) -> Batch:
        objects = self._objects(batch)
        if self.to_file:
            self._write(objects)
        output = self._full_blocks(batch, objects) if self.to_field else batch
        self.counts.output += len(output)
        return output

    def finish(self) -> Iterator[Batch]:
        if self.written:
            self._close()
        if sum(map(len, self.held)):
            self.counts.output += 1
            yield Batch.nulls(self.incoming, 1).add(self._documents(pl.concat(self.held).str.join(",")))

    def _objects(self, batch: Batch) -> pl.Series:
        parts = [pl.lit(pl.repeat("{", len(batch), eager=True))]
        for position, member in enumerate(self.members):
            gap = "" if not position else "},{" if self.settings.separate else ","
            parts += [pl.lit(f"{gap}{quoted(member.key or 'null')}:"), pl.lit(_literals(batch[member.field]))]
        return pl.select(pl.concat_str([*parts, pl.lit("}")])).to_series()

    def _full_blocks(self, batch: Batch, objects: pl.Series) -> Batch:
        """Each block that is complete, beside its last row."""
        size, before = self.settings.size, sum(map(len, self.held))
        self.held.append(objects)
        count = (before + len(objects)) // size if size > 0 else 0
        if not count:
            return batch.slice(0, 0).add(self._documents(objects.clear()))
        objects = pl.concat(self.held, rechunk=True)
        self.held = [objects.slice(count * size)]
        blocks = objects.head(count * size).reshape((count, size)).arr.join(",")
        return batch.take(range(size - before - 1, len(batch), size)).add(self._documents(blocks))

    def _documents(self, blocks: pl.Series) -> Column:
        return Column(Field(self.settings.field), self.head + blocks + "]}")

    def _write(self, objects: pl.Series) -> None:
        size = self.settings.size
        while len(objects):
            if not self.is_open:
                self._open()
            piece = objects.head(size - self.written) if size > 0 else objects
            self.stream.write(self.encode(("," if self.written else self.head) + piece.str.join(",").item()))
            self.written, objects = self.written + len(piece), objects.slice(len(piece))
            if self.written == size:
                self._close()

    def _open(self) -> None:
        s = self.settings
        if s.to_servlet:
            self.stream, self.encode, self.is_open = Response(), str.encode, True
            return
        file = locate(s.file.stem(self.copy) + f"_{self.part}" * (s.size != 0) + s.file.suffix)
        if s.make_folder:
            file.parent.make_folder()
        self.encode = charsets.encoder(s.encoding, file, at_start=not (s.append and file.exists()))
        self.stream = self.streams.enter_context(self.output_files.open(file, s.append))
        self.part, self.is_open = self.part + 1, True
        if s.to_result:
            self.add_result_file(file, comment="File was created by a JSON output step")

    def _close(self) -> None:
        self.stream.write(self.encode("]}"))
        self.streams.close()
        self.is_open, self.written = False, 0


def _in_hash_order(members: tuple[Member, ...]) -> tuple[Member, ...]:
    """As a Java HashMap lists them. Of members with one key, the last is kept."""
    by_key = {member.key: member for member in members}
    keys = pl.DataFrame({"key": list(by_key)}, {"key": pl.String})
    codes = java_hash.hash_codes(Column(Field("key"), keys["key"]))
    ordered = keys.sort(java_hash.buckets(pl.lit(codes), pl.lit(len(by_key))), maintain_order=True)
    return tuple(by_key[key] for key in ordered["key"])


def _literals(column: Column) -> pl.Series:
    match column.field.type:
        case Type.BOOLEAN | Type.INTEGER:
            texts = column.values.cast(pl.String)
        case Type.NUMBER:
            texts = double_texts(without(values := column.values, ~values.is_finite()))
        case Type.BIGNUMBER:
            texts = each(column.values, decimal_text, pl.String, lambda t: without(t, t.str.contains(r"^-?0\.0{6}")))
        case _:
            texts = quoted_texts(column.texts())
    return texts.fill_null("null")
