"""String and its helpers, for expressions."""

import base64
import functools
import operator
import uuid
from collections.abc import Callable

import polars as pl

from pykitchen.scripting.java import text_functions as java
from pykitchen.scripting.java.library import CONSTANTS, by_setting, on_columns, on_values, only_value, same
from pykitchen.scripting.java.types import wrapped
from pykitchen.values import java_regex, text


def _substring(written: str, start: int, end: int | None = None) -> str:
    size = java.length(written)
    stop = size if end is None else end
    if not 0 <= start <= stop <= size:
        raise ValueError(f"[{written}] has no part from {start} to {stop}")
    return java.substring(written, start, end)


def _substrings(texts: pl.Series, starts: pl.Series, ends: pl.Series | None = None) -> pl.Series:
    sizes = texts.str.len_chars()
    ends = sizes if ends is None else ends
    valid = (starts >= 0) & (starts <= ends) & (ends <= sizes) & (text.astral_counts(texts) == 0)
    return pl.select(pl.when(valid).then(pl.lit(texts).str.slice(starts, (ends - starts).clip(0)))).to_series()


def _trimmed(texts: pl.Series) -> pl.Series:
    return texts.str.strip_chars(text.JAVA_TRIMMED)


def _char_at(written: str, at: int) -> int:
    _substring(written, at, at + 1)  # fails outside the text
    return text.unit_codes(written)[at]


def _index_of(written: str, part: str, start: int = 0) -> int:
    at = written.find(part, len(java.substring(written, 0, max(start, 0))))
    return at if at < 0 else java.length(written[:at])


def _indexes_of(texts: pl.Series, parts: pl.Series) -> pl.Series:
    found = pl.lit(texts).str.find(pl.lit(parts), literal=True).cast(pl.Int32).fill_null(-1)
    return pl.select(pl.when(texts.str.len_bytes() == texts.str.len_chars()).then(found)).to_series()


def _last_index_of(written: str, part: str) -> int:
    at = written.rfind(part)
    return at if at < 0 else java.length(written[:at])


def _compare(a: str, b: str) -> int:
    for unit, other in zip(text.unit_codes(a), text.unit_codes(b), strict=False):
        if unit != other:
            return unit - other
    return java.length(a) - java.length(b)


def _hash(written: str) -> int:
    code = 0
    for unit in text.unit_codes(written):
        code = (31 * code + unit) % 2**32
    return wrapped(code, 32)


def _replaced(texts: pl.Series, olds: pl.Series, news: pl.Series) -> pl.Series | None:
    old = only_value(olds)
    new = only_value(news)
    return texts.str.replace_many({old: new}) if old and new is not None else None


def _splits(texts: pl.Series, patterns: pl.Series) -> pl.Series | None:
    """Java drops the empty parts at the end."""
    if not (pattern := only_value(patterns)):
        return None
    parts = java_regex.split(texts, pattern)
    return pl.select(pl.when(parts.list.last() != "").then(parts)).to_series()


def _folded(texts: pl.Series) -> pl.Series:
    return texts.str.to_uppercase().str.to_lowercase()


def _testing(test: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> Callable[[pl.Series, pl.Series], pl.Series]:
    return lambda texts, parts: pl.select(test(pl.lit(texts), pl.lit(parts))).to_series()


def _blank(texts: pl.Series) -> pl.Series:
    return (texts.str.strip_chars(text.BLANKS) == "").fill_null(True)


def _padding(written: str, size: int, filler: str = " ") -> str:
    missing = max(size - java.length(written), 0)
    return ((filler or " ") * missing)[:missing]


def _padded_left(written: str, size: int, filler: str = " ") -> str:
    return _padding(written, size, filler) + written


def _padded_right(written: str, size: int, filler: str = " ") -> str:
    return written + _padding(written, size, filler)


def _right(written: str, size: int) -> str:
    return java.substring(written, -size, None) if size > 0 else ""


on_columns("String.new(String) -> String", same)
on_columns("static String.valueOf(Object) -> String", same)
on_columns("String.length() -> int", text.lengths)
on_columns("String.isEmpty() -> boolean", lambda texts: texts == "")
on_columns("String.intern() -> String", same)
on_columns("String.trim() -> String", _trimmed)
on_columns("String.concat(String) -> String", operator.add)
on_columns("String.contains(String) -> boolean", _testing(lambda texts, parts: texts.str.contains(parts, literal=True)))
on_columns("String.startsWith(String) -> boolean", _testing(lambda texts, parts: texts.str.starts_with(parts)))
on_columns("String.endsWith(String) -> boolean", _testing(lambda texts, parts: texts.str.ends_with(parts)))
on_columns("String.contentEquals(String) -> boolean", operator.eq)
on_columns("String.equalsIgnoreCase(String?) -> boolean", lambda a, b: _folded(a).eq_missing(_folded(b)))
on_columns("String.toUpperCase() -> String", lambda texts: texts.str.to_uppercase())
on_columns("String.toLowerCase() -> String", lambda texts: texts.str.to_lowercase())
on_columns("String.matches(String) -> boolean", by_setting(java_regex.matches))
on_columns(
    "static Pattern.matches(String, String) -> boolean",
    lambda patterns, texts: by_setting(java_regex.matches)(texts, patterns),
)
on_values("static Pattern.quote(String) -> String", java_regex.quote)
for _name, _once in (("replaceAll", False), ("replaceFirst", True)):
    on_columns(
        f"String.{_name}(String, String) -> String", by_setting(functools.partial(java_regex.replace, first_only=_once))
    )
on_values("String.split(String) -> String[]", java_regex.split_text, _splits)
on_values("String.split(String, int) -> String[]", java_regex.split_text)
on_values("String.substring(int) -> String", _substring, _substrings)
on_values("String.substring(int, int) -> String", _substring, _substrings)
on_values("String.charAt(int) -> char", _char_at)
on_values("String.indexOf(String) -> int", _index_of, _indexes_of)
on_values("String.indexOf(String, int) -> int", _index_of)
on_values("String.indexOf(int) -> int", lambda written, code: _index_of(written, chr(code)))
on_values("String.indexOf(int, int) -> int", lambda written, code, start: _index_of(written, chr(code), start))
on_values("String.lastIndexOf(String) -> int", _last_index_of)
on_values("String.lastIndexOf(int) -> int", lambda written, code: _last_index_of(written, chr(code)))
on_values("String.replace(String, String) -> String", str.replace, _replaced)
on_values("String.replace(char, char) -> String", lambda written, old, new: written.replace(chr(old), chr(new)))
on_values("String.compareTo(String) -> int", _compare)
on_values("String.compareToIgnoreCase(String) -> int", lambda a, b: _compare(a.lower(), b.lower()))
on_values("String.hashCode() -> int", _hash)
for _charset in ("", "String"):
    on_values(f"String.getBytes({_charset}) -> byte[]", java.encoded)
for _charset in ("", ", String"):
    on_values(f"String.new(byte[]{_charset}) -> String", java.decoded)
    on_values(f"static URLEncoder.encode(String{_charset}) -> String", java.url_encoded)
    on_values(f"static URLDecoder.decode(String{_charset}) -> String", java.url_decoded)
for _name in ("UTF_8", "UTF_16", "ISO_8859_1", "US_ASCII"):
    CONSTANTS[f"StandardCharsets.{_name}"] = "String", _name.replace("_", "-")

on_columns("StringBuilder.new() -> StringBuilder", lambda height: pl.repeat("", height, eager=True))
on_columns("StringBuilder.new(String) -> StringBuilder", same)
on_columns("StringBuilder.append(Object) -> StringBuilder", operator.add)
on_columns("StringBuilder.length() -> int", text.lengths)
on_values("StringBuilder.reverse() -> StringBuilder", lambda written: written[::-1])

for _name, _test in {
    "Digit": str.isdecimal,
    "Letter": str.isalpha,
    "UpperCase": str.isupper,
    "LowerCase": str.islower,
}.items():
    on_values(f"static Character.is{_name}(char) -> boolean", lambda code, test=_test: test(chr(code)))

on_columns(
    "static UUID.randomUUID() -> UUID",
    lambda height: pl.Series([str(uuid.uuid4()) for _ in range(height)], dtype=pl.String),
)
on_values("static DatatypeConverter.printBase64Binary(byte[]) -> String", lambda data: base64.b64encode(data).decode())
on_values("static DatatypeConverter.parseBase64Binary(String) -> byte[]", base64.b64decode)
on_values("static DatatypeConverter.printHexBinary(byte[]) -> String", lambda data: data.hex().upper())

for _owner in ("StringUtils", "Const", "Utils"):
    on_columns(f"static {_owner}.isEmpty(String?) -> boolean", lambda texts: texts.fill_null("") == "")
on_columns(
    "static Const.NVL(String?, String?) -> String",
    lambda texts, others: texts.zip_with(texts.fill_null("") != "", others),
)
on_columns("static StringUtils.isNotEmpty(String?) -> boolean", lambda texts: texts.fill_null("") != "")
on_columns("static StringUtils.isBlank(String?) -> boolean", _blank)
on_columns("static StringUtils.isNotBlank(String?) -> boolean", lambda texts: ~_blank(texts))
on_columns(
    "static StringUtils.isNumeric(String?) -> boolean", lambda texts: texts.str.contains(r"^\d*$").fill_null(False)
)
on_columns("static StringUtils.defaultString(String?) -> String", lambda texts: texts.fill_null(""))
on_columns("static StringUtils.trim(String?) -> String", _trimmed)
on_values("static StringUtils.getLevenshteinDistance(String, String) -> int", java.edit_distance)
on_values("static StringUtils.capitalize(String?) -> String", lambda written: written[:1].upper() + written[1:])
on_values(
    "static StringUtils.left(String?, int) -> String", lambda written, size: java.substring(written, 0, max(size, 0))
)
on_values("static StringUtils.right(String?, int) -> String", _right)
for _filler in ("", ", String"):
    on_values(f"static StringUtils.leftPad(String?, int{_filler}) -> String", _padded_left)
    on_values(f"static StringUtils.rightPad(String?, int{_filler}) -> String", _padded_right)
