"""String operations: trim, change case, pad, capitalise, escape and remove characters, in this order.

>>> edit = {"in_stream_name": "code", "lower_upper": "upper", "padding_type": "left", "pad_char": 0, "pad_len": 5}
>>> show(grid("code", ["7b"]), step("StringOperations", fields={"field": edit}))
code
0007B
"""

from collections.abc import Callable
from enum import Enum
from typing import Self

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Field, Operator, Tags, Trim, Uses, always, tag
from pykitchen.toolkit.fields.edited_text import EditedText, texts_of
from pykitchen.values import text, text_edits
from pykitchen.values.exact import without

_LABELS = {
    "none": "aucun|nessuno|なし|無し|없음",
    "left": "gauche|sinistro|左|왼쪽",
    "right": "droite|destro|右|오른쪽",
    "both": "les deux|entrambi|両方|양쪽",
    "lower": "minuscule|minuscolo|小文字|소문자",
    "upper": "majuscule|maiuscolo|大文字|대문자",
    "no": "n|否|아니오",
    "yes": "y|j|o|s|是|예",
    "digits_only": "only|uniquement|solo",
    "remove_digits": "remove|enlever|rimuovi|제거",
    "escapexml": "escape xml|echapper xml|xmlエスケープ",
    "escapehtml": "escape html|echapper html|htmlエスケープ",
    "escapesql": "escape sql|echapper sql|sqlエスケープ",
    "unescapexml": "unescape xml|supprimer échappement xml|xmlアンエスケープ",
    "unescapehtml": "unescape html|supprimer échappement html|htmlアンエスケープ",
    "cdata": "use cdata|utiliser cdata|utilizzare cdata|cdataを使用",
    "cr": "carriage return (cr)|retour chariot (cr)",
    "lf": "line feed (lf)|fin de ligne (lf)",
    "crlf": "carriage return  & line feed|retour chariot et fin de ligne",
    "tab": "horizontal tab|tabulation|tab orizzontale",
    "espace": "space|spazio|공백",
}


class Choice(Enum):
    """Older files hold a code, newer ones the label in Spoon's language."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((each for each in cls if str(value).lower() in _LABELS[each.value].split("|")), None)


class Ends(Choice):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"


class Case(Choice):
    NONE = "none"
    LOWER = "lower"
    UPPER = "upper"


class Padding(Choice):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"


class Capitals(Choice):
    NO = "no"
    YES = "yes"


class Escape(Choice):
    NONE = "none"
    CDATA = "cdata"
    SQL = "escapesql"
    XML = "escapexml"
    FROM_XML = "unescapexml"
    HTML = "escapehtml"
    FROM_HTML = "unescapehtml"


class Digits(Choice):
    NONE = "none"
    ONLY = "digits_only"
    REMOVE = "remove_digits"


class Special(Choice):
    NONE = "none"
    CR = "cr"
    LF = "lf"
    CRLF = "crlf"
    TAB = "tab"
    SPACE = "espace"


_EDITS: dict[Choice, Callable[[pl.Series], pl.Series]] = {
    Case.LOWER: lambda texts: texts.str.to_lowercase(),
    Case.UPPER: lambda texts: texts.str.to_uppercase(),
    Capitals.YES: text_edits.capitalised,
    Escape.CDATA: lambda texts: texts.zip_with(texts == "", text_edits.cdata(texts)),
    Escape.SQL: text_edits.escape_sql,
    Escape.XML: text_edits.escape_xml,
    Escape.FROM_XML: text_edits.unescape_xml,
    Escape.HTML: text_edits.escape_html,
    Escape.FROM_HTML: text_edits.unescape_html,
    Digits.ONLY: lambda texts: text_edits.only_digits(texts).fill_null(texts),
    Digits.REMOVE: lambda texts: text_edits.without_digits(texts).fill_null(texts),
    Special.CR: text_edits.removing("\r"),
    Special.LF: text_edits.removing("\n"),
    Special.CRLF: text_edits.removing("\r\n"),
    Special.TAB: text_edits.removing("\t"),
    Special.SPACE: text_edits.removing(" "),
}


class Operations(EditedText):
    trim: Ends = tag("trim_type", "Which ends are trimmed.", inject="TRIM_TYPE")
    case: Case = tag("lower_upper", "The new case.", inject="LOWER_UPPER")
    padding: Padding = tag("padding_type", "Which end is padded.", inject="PADDING_TYPE")
    filler: str = tag("pad_char", "The text to pad with.", variables=True, inject="PADDING_CHAR")
    width: int = tag("pad_len", "The length to pad to.", variables=True, inject="PADDING_LENGTH")
    capitals: Capitals = tag("init_cap", "Each word starts with a capital.", inject="INIT_CAP")
    escape: Escape = tag("mask_xml", "How it is escaped or unescaped.", inject="ESCAPE")
    digits: Digits = tag("digits", "Keep only digits, or remove them.", inject="DIGITS")
    special: Special = tag("remove_special_characters", "What to remove.", inject="REMOVE_SPECIAL_CHARACTERS")

    def edited(self, texts: pl.Series) -> pl.Series:
        texts = text.trimmed(texts, Trim(self.trim.value))
        for choice in (self.case, self.padding, self.capitals, self.escape, self.digits, self.special):
            if choice in _EDITS:
                texts = _EDITS[choice](texts)
            elif choice in (Padding.LEFT, Padding.RIGHT) and self.filler and self.width > 0:
                texts = self._padded(texts).fill_null(texts)
        return texts

    def _padded(self, texts: pl.Series) -> pl.Series:
        missing = without((self.width - text.lengths(texts)).clip(0), texts == "")
        fill = self.filler * self.width
        left = self.padding == Padding.LEFT
        sizes = missing.unique().drop_nulls()
        pads = {size: fill[len(fill) - size :] if left else fill[:size] for size in sizes}
        pad = missing.replace_strict(pads, default=None, return_dtype=pl.String)
        return pad + texts if left else texts + pad


class Settings(Tags):
    fields: tuple[Operations, ...] = tag("fields/field", "The operations. Each starts from the incoming value.")


class StringOperations(Operator[Settings]):
    error_code = "StringOperations001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([each.source for each in settings.fields])

    def process(self, batch: Batch) -> Batch:
        result = batch
        for each in self.settings.fields:
            result = each.stored(result, each.edited(texts_of(batch, each.source)), Field("", length=100))
            pads_in_place = not each.target and each.padding != Padding.NONE
            if pads_in_place and each.width > result[each.source].field.length:
                result = result.replace(each.source, result[each.source].but(length=each.width))
        return result
