"""JSON output: blocks of rows as documents, in a field or in files.

>>> members = {"field": {"name": "size", "element": "cm"}}
>>> as_field = step("JsonOutput", outputValue="json", jsonBloc="sizes", nrRowsInBloc=2, fields=members)
>>> show(grid("size:Integer", [7, 8]), as_field)
size | json
8 | {"sizes":[{"cm":7},{"cm":8}]}
"""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import islice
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
    to_servlet: bool = tag(
        "file/servlet_output", "Write to the server's answer, or else to standard output.", inject="PASS_TO_SERVLET"
    )
    append: bool = tag("file/append", "Add to an existing file.", inject="APPEND")
    make_folder: bool = tag("file/create_parent_folder", "Create its folder.", inject="CREATE_PARENT_FOLDER")
    open_late: bool = tag(
        "file/DoNotOpenNewFileInit", "Create the file when a row arrives.", inject="DONT_CREATE_AT_START"
    )
    to_result: bool = tag("AddToResult", "Add it to the result.", inject="ADD_TO_RESULT")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True, inject="ENCODING")


class JsonOutput(FileWriter[Settings]):
    injection_replaces_lists = True
    incoming: Fields
    members: tuple[Member, ...]
    stream: BinaryIO | Response
    encode: Callable[[str], bytes]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        files = [] if settings.destination == Destination.FIELD else [settings.file.name]
        return Effects(writes_files=files, appends_to=files if settings.append else [])

    def start(self) -> None:
        settings = self.settings
        self.to_field = settings.destination != Destination.FILE
        self.to_file = settings.destination != Destination.FIELD
        if self.to_field and not settings.field:
            raise KettleError("No field is named for the JSON")
        self.head = f"{{{quoted(settings.block)}:["
        self.held: list[pl.Series] = []
        """The objects of the block that the field has yet to get."""
        self.part = 0
        self.written = 0
        """The objects in the open file."""
        self.is_open = False
        if self.to_file and not settings.open_late:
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
        between = "},{" if self.settings.separate else ","
        for position, member in enumerate(self.members):
            gap = between if position else ""
            parts.append(pl.lit(f"{gap}{quoted(member.key or 'null')}:"))
            parts.append(pl.lit(_literals(batch[member.field])))
        return pl.select(pl.concat_str([*parts, pl.lit("}")])).to_series()

    def _full_blocks(self, batch: Batch, objects: pl.Series) -> Batch:
        """Each block that is complete, beside its last row."""
        size = self.settings.size
        before = sum(map(len, self.held))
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
        texts = iter(objects.to_list())
        while piece := list(islice(texts, size - self.written if size > 0 else None)):
            if not self.is_open:
                self._open()
            lead = "," if self.written else self.head
            self.stream.write(self.encode(lead + ",".join(piece)))
            self.written += len(piece)
            if self.written == size:
                self._close()

    def _open(self) -> None:
        if self.settings.to_servlet:
            self.stream = Response()
            self.encode = str.encode
        else:
            self._open_file()
        self.is_open = True

    def _open_file(self) -> None:
        settings = self.settings
        number = "" if settings.size == 0 else f"_{self.part}"
        file = locate(settings.file.stem(self.copy) + number + settings.file.suffix)
        if settings.make_folder:
            file.parent.make_folder()
        self.encode = charsets.encoder(settings.encoding, file, at_start=not (settings.append and file.exists()))
        self.stream = self.streams.enter_context(self.output_files.open(file, settings.append))
        self.part += 1
        if settings.to_result:
            self.add_result_file(file, comment="File was created by a JSON output step")

    def _close(self) -> None:
        self.stream.write(self.encode("]}"))
        self.streams.close()
        self.is_open = False
        self.written = 0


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
            values = column.values
            texts = double_texts(without(values, ~values.is_finite()))
        case Type.BIGNUMBER:
            texts = each(column.values, decimal_text, pl.String, _needing_no_exponent)
        case _:
            texts = quoted_texts(column.texts())
    return texts.fill_null("null")


def _needing_no_exponent(numbers: pl.Series) -> pl.Series:
    return without(numbers, numbers.str.contains(r"^-?0\.0{6}"))
