"""The columns that Spoon's field grids share."""

import dataclasses
from collections.abc import Mapping

import polars as pl

from pykitchen.core import system
from pykitchen.model.tags import Tags, tag
from pykitchen.values import text
from pykitchen.values.column import Column
from pykitchen.values.exact import without
from pykitchen.values.fields import Field, Trim, Type


class SharedTags(Tags):
    """Settings that several steps have, each under injection keys of its own.

    A subclass names them as in `class Part(FieldFormat, inject={"name": "FIELD_NAME"})`.
    """

    def __init_subclass__(cls, inject: Mapping[str, str] | None = None) -> None:
        for name, key in (inject or {}).items():
            inherited = cls.__dataclass_fields__[name]
            cls.__annotations__[name] = inherited.type
            setattr(cls, name, dataclasses.field(metadata={"tag": inherited.metadata["tag"]._replace(inject=key)}))
        super().__init_subclass__()


class FieldFormat(SharedTags):
    name: str = tag("name", "The field's name.")
    type: Type = tag("type", "Its type.")
    mask: str = tag("format", "Its number or date mask.")
    currency: str = tag("currency", "Its currency sign.")
    decimal: str = tag("decimal", "Its decimal sign.")
    grouping: str = tag("group", "Its grouping sign.")
    length: int = tag("length", "Its length.", default=-1)
    precision: int = tag("precision", "Its precision.", default=-1)
    trim: Trim = tag("trim_type|trimtype", "Which ends of its text are trimmed.")

    @property
    def field(self) -> Field:
        kind = Type.STRING if self.type == Type.NONE else self.type
        signs = self.decimal, self.grouping, self.currency
        return Field(self.name, kind, self.length, self.precision, self.mask, *signs, self.trim)


class ParsedField(FieldFormat):
    """A field that is read from text."""

    null_if: str = tag("nullif", "The text that stands for null.")
    if_null: str = tag("ifnull", "The text to read in place of null.")

    def parsed(self, texts: pl.Series) -> Column:
        return parsed(self.field, texts, self.null_if, self.if_null)


def parsed(field: Field, texts: pl.Series, null_if: str = "", if_null: str = "") -> Column:
    """Texts as values. `null_if` ignores case and blanks behind it; without one, blank text stands for null.

    As in Kettle, a String that stands for null becomes the empty string, which by default counts as null.
    """

    def is_null_text(texts: pl.Series) -> pl.Series:
        bare = texts.str.strip_chars_end(" ")
        if not null_if:
            return bare == ""
        return bare.str.to_lowercase() == null_if.lower().rstrip(" ")

    if if_null:
        texts = without(texts, is_null_text(texts) | (texts == "")).fill_null(if_null)
    has_text = texts.null_count() < len(texts)
    if has_text and null_if:
        texts = _emptied(texts, is_null_text(texts))
    elif has_text and not system.switch("KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY"):
        texts = _emptied(texts, text.trimmed(texts, Trim.LEFT) == "")
    if field.type != Type.STRING:
        texts = text.empty_as_null(texts)
    elif not (text.empty_is_null() or system.switch("KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY")):
        texts = texts.fill_null("")
    return Column.parsed(field, texts)


def _emptied(texts: pl.Series, rows: pl.Series) -> pl.Series:
    return pl.Series([""]).zip_with(rows.fill_null(False), texts) if rows.any() else texts
