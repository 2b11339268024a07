"""XML output: an element for each row, in files.

>>> output = step("XMLOutput", file={"name": "sizes.xml"}, xml_main_element="sizes", xml_repeat_element="row")
>>> show(grid("size", ["XL"]), output)
size
XL
>>> cat("sizes.xml")
<?xml version='1.0' encoding='UTF-8'?>
<sizes>
<row><size>XL</size></row>
</sizes>
"""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import BinaryIO

import polars as pl

from pykitchen.api import Batch, Copy, Effects, FileWriter, Tags, Type, locate, tag
from pykitchen.core.variables import is_true
from pykitchen.formats.text import charsets
from pykitchen.formats.text.compression import Compression, packed
from pykitchen.formats.xml import markup
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.text.servlet import Response
from pykitchen.values import text
from pykitchen.values.exact import without

_IN_TEXT = {"&": "&amp;", "<": "&lt;", "]>": "]&gt;", "\r": "&#xd;"}
_IN_ATTRIBUTE = {"&": "&amp;", "<": "&lt;", '"': "&quot;", "\r": "&#xd;", "\n": "&#xa;", "\t": "&#x9;"}
_USES_NULL_TEXT = "KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_IF_FIELD_VALUES"
_KEYS = {
    "name": "OUTPUT_FIELDNAME",
    "element": "OUTPUT_ELEMENTNAME",
    "mask": "OUTPUT_FORMAT",
    "type": "OUTPUT_TYPE",
    "length": "OUTPUT_LENGTH",
    "precision": "OUTPUT_PRECISION",
    "currency": "OUTPUT_CURRENCY",
    "decimal": "OUTPUT_DECIMAL",
    "grouping": "OUTPUT_GROUP",
}


class Content(Enum):
    ELEMENT = "Element"
    ATTRIBUTE = "Attribute"


class Part(markup.Written, inject=_KEYS):
    content: Content = tag("content_type", "What it becomes.", inject="OUTPUT_CONTENT_TYPE")
    null_text: str = tag("nullif", f"An element's text for null, if `{_USES_NULL_TEXT}` is `Y`.", inject="OUTPUT_NULL")


class Name(OutputName):
    own_format: bool = tag("SpecifyFormat", "Add the time under a mask instead.", inject="SPEFICY_FORMAT")

    def part(self, copy: Copy, number: int) -> str:
        """The stem, with five digits in the number of a part."""
        stem = self.stem(copy)
        return f"{stem.removesuffix('_0')}_{number:05}" if self.split_every > 0 else stem


class Settings(Tags):
    file: Name = tag("file", "The file's name.")
    to_servlet: bool = tag(
        "file/servlet_output", "Write to the server's answer, or else to standard output.", inject="PASS_TO_SERVLET"
    )
    zipped: bool = tag("file/zipped", "Pack it into a Zip archive.", inject="ZIPPED")
    open_late: bool = tag(
        "file/do_not_open_newfile_init", "Create the file when a row arrives.", inject="DO_NOT_CREATE_FILE_AT_STARTUP"
    )
    to_result: bool = tag("file/add_to_result_filenames", "Add it to the result.", inject="ADD_TO_RESULT")
    omit_nulls: bool = tag("file/omit_null_values", "Leave out null elements.", inject="OMIT_NULL_VALUES")
    encoding: str = tag("encoding", "The charset.", default="UTF-8", inject="ENCODING")
    namespace: str = tag("name_space", "The default namespace.", inject="NAMESPACE")
    root: str = tag("xml_main_element", "The root element.", inject="MAIN_ELEMENT")
    row: str = tag("xml_repeat_element", "The element of a row.", inject="REPEAT_ELEMENT")
    parts: tuple[Part, ...] = tag("fields/field", "The fields to write; none for all.")


class XmlOutput(FileWriter[Settings]):
    stream: BinaryIO | Response
    encode: Callable[[str], bytes]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.file.name])

    def start(self) -> None:
        self.charset = text.charset(self.settings.encoding)
        self.files = 0
        if not self.settings.open_late:
            self._open()

    def process(self, batch: Batch) -> Batch:
        every = self.settings.file.split_every
        lines = markup.joined(self._markup(batch), len(batch))
        while len(lines):
            if not self.files or (every > 0 and self.counts.output == self.files * every):
                self.finish()
                self._open()
            piece = lines.head(self.files * every - self.counts.output) if every > 0 else lines
            self._write(piece.str.join("").item())
            self.counts.output += len(piece)
            lines = lines.slice(len(piece))
        return batch

    def finish(self) -> tuple[()]:
        if self.files:
            self._write(f"</{self.settings.root}>\n")
            self.streams.close()
        return ()

    def _markup(self, batch: Batch) -> Iterator[pl.Series | str]:
        settings = self.settings
        yield f"<{markup.checked(settings.row)}"
        for part in settings.parts:
            if part.content == Content.ATTRIBUTE:
                yield self._attribute(batch, part)
        if settings.parts and all(part.content == Content.ATTRIBUTE for part in settings.parts):
            yield " />\n"
            return
        yield ">"
        for position, elements in self._children(batch):
            if position:
                yield " "
            yield elements
        yield f"</{settings.row}>\n"

    def _attribute(self, batch: Batch, part: Part) -> pl.Series:
        values = markup.escaped(self._texts(batch, part), _IN_ATTRIBUTE, part.name)
        spells_null = self.variables.get("KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_VALUES") in ("Y", "y", "true")
        if spells_null and batch[part.name].field.type == Type.STRING:
            values = values.fill_null("null")
        return f' {part.xml_name}="' + values + '"'

    def _children(self, batch: Batch) -> Iterator[tuple[int, pl.Series]]:
        """Each with its position among the fields, attributes included."""
        settings = self.settings
        if not settings.parts:
            for position, column in enumerate(batch.columns):
                yield position, _elements(markup.checked(column.field.name), column.texts(), column.field.name)
        for position, part in enumerate(settings.parts):
            if part.content == Content.ELEMENT:
                yield position, self._part_as_elements(batch, part)

    def _part_as_elements(self, batch: Batch, part: Part) -> pl.Series:
        column = batch[part.name]
        texts = self._texts(batch, part)
        replaces_nulls = bool(part.null_text) and is_true(self.variables.get(_USES_NULL_TEXT))
        if replaces_nulls:
            texts = texts.fill_null(part.null_text)
        elements = _elements(part.xml_name, texts, part.name)
        if not self.settings.omit_nulls:
            return elements
        omitted = column.nulled().is_null()
        if replaces_nulls:
            omitted &= column.values.is_not_null()
        return without(elements, omitted)

    def _texts(self, batch: Batch, part: Part) -> pl.Series:
        column = batch[part.name].settled()
        return column.but(
            mask=part.mask,
            length=part.length,
            precision=part.precision,
            decimal=part.decimal,
            grouping=part.grouping,
            currency=part.currency,
        ).texts()

    def _open(self) -> None:
        settings = self.settings
        self.files += 1
        if settings.to_servlet:
            self.stream = Response()
            self.encode = str.encode
        else:
            self._open_file()
        uri = markup.escaped(pl.Series([settings.namespace]), _IN_ATTRIBUTE, "").item()
        namespace = f' xmlns="{uri}"' if uri else ""
        root = markup.checked(settings.root)
        self._write(f"<?xml version='1.0' encoding='{settings.encoding}'?>\n<{root}{namespace}>\n")

    def _open_file(self) -> None:
        settings = self.settings
        stem = settings.file.part(self.copy, self.files)
        file = locate(stem + (".zip" if settings.zipped else settings.file.suffix))
        file.parent.make_folder()
        stream = self.streams.enter_context(self.output_files.open(file))
        member = file.name.removesuffix(".zip") + settings.file.suffix
        compression = Compression.ZIP if settings.zipped else Compression.NONE
        self.stream = self.streams.enter_context(packed(stream, compression, member))
        self.encode = charsets.encoder(settings.encoding, file)
        if settings.to_result:
            self.add_result_file(file, comment="This file was created with a xml output step")

    def _write(self, content: str) -> None:
        self.stream.write(self.encode(markup.within(content, self.charset)))


def _elements(name: str, texts: pl.Series, field: str) -> pl.Series:
    return (f"<{name}>" + markup.escaped(texts, _IN_TEXT, field) + f"</{name}>").fill_null(f"<{name} />")
