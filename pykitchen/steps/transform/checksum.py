"""Add a checksum: a hash of some fields.

>>> show(grid("text", ["abc"]), step("CheckSum", checksumtype="CRC32", resultfieldName="sum"))
text | sum
abc | 891568578
"""

import hashlib
import re
import zlib
from enum import Enum

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.core import system
from pykitchen.model.codes import Code
from pykitchen.values import text


class Algorithm(Enum):
    CRC32 = "CRC32"
    ADLER32 = "ADLER32"
    MD5 = "MD5"
    SHA1 = "SHA-1"
    SHA256 = "SHA-256"


_SUMS = {Algorithm.CRC32: zlib.crc32, Algorithm.ADLER32: zlib.adler32}


class Form(Enum):
    DECIMAL_BYTES = "string"
    HEXADECIMAL = "hexadecimal"
    BINARY = "binary"


class Method(Enum):
    BYTES = "BYTES"
    MASKED = "PENTAHO_STRINGS"
    NATIVE = "NATIVE_STRINGS"


class Watched(Tags):
    name: str = tag("name", "A field to hash.", inject="FIELD_NAME")


class Settings(Tags):
    algorithm: Algorithm = tag("checksumtype", "The hash function.", inject="TYPE")
    target: str = tag("resultfieldName", "The new field.", variables=True, inject="RESULT_FIELD")
    form: Form = tag("resultType", "How MD5 and SHA are written.", inject="RESULT_TYPE")
    compatible: bool = tag(
        "compatibilityMode", "Kettle 3's hexadecimal form.", default=True, inject="COMPATIBILITY_MODE"
    )
    method: Method | None = tag("evaluationMethod", "How values become bytes.", inject="EVALUATION_METHOD")
    separator: str = tag("fieldSeparatorString", "Between the fields.", inject="FIELD_SEPARATOR_STRING")
    old: bool = tag(
        "oldChecksumBehaviour",
        "Replaced by the evaluation method.",
        inject="OLD_CHECKSUM_BEHAVIOR",
        code=Code(absent="Y"),
    )
    fields: tuple[Watched, ...] = tag("fields/field", "The fields to hash; none hashes all.")


class AddChecksum(Operator[Settings]):
    error_code = "CheckSum001"
    effects = always(ROW_BY_ROW)
    method: Method

    def start(self) -> None:
        settings = self.settings
        if not settings.target:
            raise KettleError("<resultfieldName> is empty. It must name the new field.")
        if settings.compatible and settings.algorithm == Algorithm.SHA256:
            raise KettleError("SHA-256 has no compatibility mode. Turn that off.")
        usual = system.setting("KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD").upper()
        self.method = settings.method or next((method for method in Method if method.value == usual), Method.BYTES)

    def process(self, batch: Batch) -> Batch:
        contents = self._contents(batch).to_list()
        algorithm = self.settings.algorithm
        if algorithm in _SUMS:
            return batch.add(Column.of(Field(self.settings.target, Type.INTEGER), map(_SUMS[algorithm], contents)))
        hashed = getattr(hashlib, algorithm.name.lower())
        return batch.add(self._written([hashed(content, usedforsecurity=False).digest() for content in contents]))

    def _contents(self, batch: Batch) -> pl.Series:
        """The bytes to hash for each row."""
        columns = [batch[each.name] for each in self.settings.fields] or batch.columns
        if not columns:
            return pl.repeat(b"", len(batch), eager=True)
        contents = self._bytes(columns[0])
        for column in columns[1:]:
            if self.settings.separator:
                contents += pl.Series([self.settings.separator.encode()])
            contents += self._bytes(column)
        return contents

    def _written(self, digests: list[bytes]) -> Column:
        settings = self.settings
        if settings.form == Form.BINARY:
            return Column.of(Field(settings.target, Type.BINARY), digests)
        if settings.form == Form.HEXADECIMAL and settings.compatible:
            return Column.of(Field(settings.target), _old_hexadecimal(digests))
        digits = pl.Series(digests, dtype=pl.Binary).bin.encode("hex")
        return Column(Field(settings.target), digits if settings.form == Form.HEXADECIMAL else _decimal_bytes(digits))

    def _bytes(self, column: Column) -> pl.Series:
        if self.method == Method.BYTES and column.field.type == Type.BINARY:
            return column.values.fill_null(b"")
        texts = column.texts() if self.method == Method.MASKED else column.java_texts()
        null_text = "" if self.method == Method.BYTES else "null"
        return Column(Field(column.field.name), texts.fill_null(null_text)).to(Type.BINARY)


def _decimal_bytes(digits: pl.Series) -> pl.Series:
    return digits.str.replace_many({f"{byte:02x}": f"{byte}-" for byte in range(256)}).str.strip_suffix("-")


def _old_hexadecimal(digests: list[bytes]) -> list[str]:
    """The digest is read as text, and the low byte of each character is written."""
    charset = text.charset()
    if charset == "utf-8":  # to Java an encoded surrogate is one bad character, to Python three
        surrogate = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")
        digests = [surrogate.sub(b"\xff", digest) for digest in digests]
    return [digest.decode(charset, "replace").encode("utf-16-be")[1::2].hex().upper() for digest in digests]
