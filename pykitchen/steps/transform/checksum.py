"""Add a checksum: a hash of some fields."""

import functools
import hashlib
import re
import zlib
from enum import Enum

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.core import system
from pykitchen.values import text


class Algorithm(Enum):
    CRC32 = "CRC32"
    ADLER32 = "ADLER32"
    MD5 = "MD5"
    SHA1 = "SHA-1"
    SHA256 = "SHA-256"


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
    old: bool = tag("oldChecksumBehaviour", "Replaced by the evaluation method.", inject="OLD_CHECKSUM_BEHAVIOR")
    fields: tuple[Watched, ...] = tag("fields/field", "The fields to hash; none hashes all.")


class AddChecksum(Operator[Settings]):
    error_code = "CheckSum001"
    effects = always(ROW_BY_ROW)

    def start(self) -> None:
        s = self.settings
        if not s.target:
            raise KettleError("<resultfieldName> is empty. It must name the new field.")
        if s.compatible and s.algorithm == Algorithm.SHA256:
            raise KettleError("SHA-256 has no compatibility mode. Turn that off.")
        usual = system.setting("KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD").upper()
        self.method = s.method or next((method for method in Method if method.value == usual), Method.BYTES)

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        parts = [self._bytes(column) for column in [batch[each.name] for each in s.fields] or batch.columns]
        parts = parts or [pl.repeat(b"", len(batch), eager=True)]
        separator = pl.Series([s.separator.encode()])
        contents = functools.reduce(lambda a, b: (a + separator if s.separator else a) + b, parts).to_list()
        if s.algorithm in (Algorithm.CRC32, Algorithm.ADLER32):
            sums = map(zlib.crc32 if s.algorithm == Algorithm.CRC32 else zlib.adler32, contents)
            return batch.add(Column.of(Field(s.target, Type.INTEGER), sums))
        hashed = getattr(hashlib, s.algorithm.name.lower())
        digests = [hashed(content, usedforsecurity=False).digest() for content in contents]
        if s.form == Form.BINARY:
            return batch.add(Column.of(Field(s.target, Type.BINARY), digests))
        if s.form == Form.HEXADECIMAL and s.compatible:
            return batch.add(Column.of(Field(s.target), _old_hexadecimal(digests)))
        digits = pl.Series(digests, dtype=pl.Binary).bin.encode("hex")
        return batch.add(Column(Field(s.target), digits if s.form == Form.HEXADECIMAL else _decimal_bytes(digits)))

    def _bytes(self, column: Column) -> pl.Series:
        if self.method == Method.BYTES and column.field.type == Type.BINARY:
            return column.values.fill_null(b"")
        texts = column.texts() if self.method == Method.MASKED else column.java_texts()
        return Column(Field(column.field.name), texts.fill_null("" if self.method == Method.BYTES else "null")).to(
            Type.BINARY
        )


def _decimal_bytes(digits: pl.Series) -> pl.Series:
    return digits.str.replace_many({f"{byte:02x}": f"{byte}-" for byte in range(256)}).str.strip_suffix("-")


def _old_hexadecimal(digests: list[bytes]) -> list[str]:
    """The digest is read as text, and the low byte of each character is written."""
    charset = text.charset()
    if charset == "utf-8":  # to Java an encoded surrogate is one bad character, to Python three
        surrogate = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")
        digests = [surrogate.sub(b"\xff", digest) for digest in digests]
    return [digest.decode(charset, "replace").encode("utf-16-be")[1::2].hex().upper() for digest in digests]
