"""Columns of text as XML."""

import re
from collections.abc import Iterable, Mapping

import polars as pl
from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.formats.field_format import FieldFormat
from pykitchen.model.tags import tag
from pykitchen.values.exact import fail_where

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]"
_REFERENCE_IN_NAME = re.compile(r'<(?![!?])(?:[^<>"&]++|"[^"<]*+")*+&#(\d+)')


class Written(FieldFormat):
    element: str = tag("element", "Its name in the XML; blank for the field's.")

    @property
    def xml_name(self) -> str:
        return checked(self.element or self.name)


def checked(name: str) -> str:
    try:
        for part in name.split(":", 1):
            etree.QName(None, part.replace("{", " "))
    except ValueError:
        raise KettleError(f"[{name}] cannot be the name of an XML element or attribute. Give it another") from None
    return name


def escaped(texts: pl.Series, entities: Mapping[str, str], field: str) -> pl.Series:
    fail_where(texts.str.contains(_FORBIDDEN), "It holds a control character, which XML cannot carry", field)
    return texts.str.replace_many(dict(entities))


def joined(parts: Iterable[pl.Series | str], height: int) -> pl.Series:
    """A part that is null is left out."""
    start = pl.repeat("", height, eager=True)
    return pl.select(pl.concat_str([pl.lit(part) for part in (start, *parts)], ignore_nulls=True)).to_series()


def declaration(encoding: str) -> str:
    return f'<?xml version="1.0" encoding="{encoding or "UTF-8"}" standalone="no"?>'


def within(content: str, charset: str) -> str:
    """With references for the characters that a charset lacks. A name cannot have any."""
    if charset.startswith("utf"):
        return content
    spelled = content.encode(charset, "xmlcharrefreplace").decode(charset)
    if len(spelled) > len(content) and (found := _REFERENCE_IN_NAME.search(spelled)):
        raise KettleError(f"The encoding lacks {chr(int(found[1]))!r}, which is part of a name in the XML. Use UTF-8")
    return spelled
