"""Calculator's functions of text. Other types are read as Java prints them, whatever their masks."""

import re
from collections.abc import Callable

import polars as pl

from pykitchen.scripting.calculator.function import Call, Function, giving
from pykitchen.values import text, text_edits
from pykitchen.values.exact import each, each_row, without
from pykitchen.values.fields import Type


def _edit(edit: Callable[[pl.Series], pl.Series]) -> Function:
    return giving(Type.STRING, 1, lambda call: edit(call.a.java_texts()))


def _likeness(kind: Type, operands: int, name: str) -> Function:
    def compute(call: Call) -> pl.Series:
        from pykitchen.values import likeness

        measure = getattr(likeness, name)
        exact = measure if operands == 1 else lambda one, other: measure(text.units(one), text.units(other))
        texts = [one.java_texts() for one in call.operands[:operands]]
        return each_row(texts, exact, kind.dtype, likeness.COLUMN_FORMS.get(measure))

    return giving(kind, operands, compute)


def _to_hex(width: int) -> Function:
    """The last `width` bytes of each UTF-16 unit."""

    def exact(value: str) -> str:
        units = value.encode("utf-16-be")
        return (units if width == 2 else units[1::2]).hex().upper()

    def fast(texts: pl.Series) -> pl.Series:
        digits = without(texts, texts.str.len_bytes() != texts.str.len_chars()).str.encode("hex").str.to_uppercase()
        return digits if width == 1 else digits.str.replace_many({f"{n:02X}": f"{n:04X}" for n in range(128)})

    def compute(call: Call) -> pl.Series:
        texts = call.a.texts() if width == 1 else without(call.a.texts(), call.a.nulled().is_null())
        return each(texts, exact, pl.String, fast)

    return giving(Type.STRING, 1, compute)


def _from_hex(width: int) -> Function:
    def exact(digits: str) -> str:
        if not re.fullmatch("[0-9a-fA-F]+", digits):
            raise ValueError(f"[{digits}] is not made of hexadecimal digits")
        units = bytes.fromhex("0" * (-len(digits) % (2 * width)) + digits)
        return units.decode("utf-16-be" if width == 2 else "latin-1")

    def fast(texts: pl.Series) -> pl.Series:
        ascii_only = texts.str.contains(f"^(?:{'00' * (width - 1)}[2-7][0-9a-fA-F])+$")
        return without(texts, ~ascii_only).str.decode("hex").cast(pl.String).str.replace_all("\0", "", literal=True)

    return giving(Type.STRING, 1, lambda call: each(text.empty_as_null(call.a.texts()), exact, pl.String, fast))


def _expanded(call: Call) -> pl.Series:
    return each(call.a.java_texts(), call.variables.expand, pl.String)


FUNCTIONS = {
    "UPPER_CASE": _edit(lambda texts: texts.str.to_uppercase()),
    "LOWER_CASE": _edit(lambda texts: texts.str.to_lowercase()),
    "INIT_CAP": _edit(text_edits.capitalised),
    "MASK_XML": _edit(text_edits.escape_xml),
    "UNESCAPE_XML": _edit(text_edits.unescape_xml),
    "ESCAPE_HTML": _edit(text_edits.escape_html),
    "UNESCAPE_HTML": _edit(text_edits.unescape_html),
    "ESCAPE_SQL": _edit(text_edits.escape_sql),
    "USE_CDATA": _edit(text_edits.cdata),
    "REMOVE_CR": _edit(text_edits.removing("\r")),
    "REMOVE_LF": _edit(text_edits.removing("\n")),
    "REMOVE_CRLF": _edit(text_edits.removing("\r\n")),
    "REMOVE_TAB": _edit(text_edits.removing("\t")),
    "GET_ONLY_DIGITS": _edit(text_edits.only_digits),
    "REMOVE_DIGITS": _edit(text_edits.without_digits),
    "STRING_LEN": giving(Type.INTEGER, 1, lambda call: text.lengths(call.a.java_texts()).fill_null(0)),
    "SUBSTITUTE_VARIABLE": giving(Type.STRING, 1, _expanded),
    "BYTE_TO_HEX_ENCODE": _to_hex(1),
    "CHAR_TO_HEX_ENCODE": _to_hex(2),
    "HEX_TO_BYTE_DECODE": _from_hex(1),
    "HEX_TO_CHAR_DECODE": _from_hex(2),
    "LEVENSHTEIN_DISTANCE": _likeness(Type.INTEGER, 2, "levenshtein"),
    "DAMERAU_LEVENSHTEIN": _likeness(Type.INTEGER, 2, "damerau_levenshtein"),
    "NEEDLEMAN_WUNSH": _likeness(Type.INTEGER, 2, "needleman_wunsch"),
    "JARO": _likeness(Type.NUMBER, 2, "jaro"),
    "JARO_WINKLER": _likeness(Type.NUMBER, 2, "jaro_winkler"),
    "SOUNDEX": _likeness(Type.STRING, 1, "soundex"),
    "REFINED_SOUNDEX": _likeness(Type.STRING, 1, "refined_soundex"),
    "METAPHONE": _likeness(Type.STRING, 1, "metaphone"),
    "DOUBLE_METAPHONE": _likeness(Type.STRING, 1, "double_metaphone"),
}
