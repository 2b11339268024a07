"""Java's regular expressions, on one text and on columns. Flags stand in the pattern, as in `(?i)abc`.

The `regex` library gives the exact result. Polars serves the patterns and texts on which it must agree.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.values.exact import DType, each_row, without
from pykitchen.values.regex_syntax import translate

if TYPE_CHECKING:
    import regex

PATIENCE = 60
"""Seconds of processor time for one match. Some patterns would backtrack for years."""

_translated = functools.lru_cache(maxsize=512)(translate)
_ONLY_AT_THE_START = re.compile(r"\(\?:\(\?:\\A\)(?!\?)[^|]*")
_REPLACEMENT = re.compile(r"\\(.)|\$([0-9]+)|\$\{([a-zA-Z][a-zA-Z0-9]*)\}|([^\\$]+)|.", re.DOTALL)


@functools.lru_cache(maxsize=512)
def compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(f"(?V1)(?-f:{_translated(pattern).python})")
    except regex.error as error:
        raise KettleError(f"The regular expression [{pattern}] is malformed: {getattr(error, 'msg', error)}") from None


@functools.lru_cache(maxsize=512)
def _for_searching(pattern: str) -> "regex.Pattern[str]":
    """After an empty match Java moves on by a character. Python would try for a longer one, but for an atomic group."""
    import regex

    plain = compiled(pattern)
    translation = _translated(pattern)
    return regex.compile(f"(?V1)(?-f:(?>{translation.python}))") if translation.may_be_empty else plain


def quote(text: str) -> str:
    """A pattern that matches just this text."""
    return re.sub(r"[^\w]", r"\\\g<0>", text, flags=re.ASCII)


def however_accented(pattern: str) -> str:
    """Java's canonical equivalence: an accented letter outside a class matches both as one character and as several."""

    def either(found: re.Match[str]) -> str:
        forms = {unicodedata.normalize(form, found[0]) for form in ("NFC", "NFD")}
        if len(forms) == 1 or found[0].startswith(("[", "\\")):
            return found[0]
        return f"(?:{'|'.join(sorted(forms))})"

    return re.sub(r"\\.|\[(?:\\.|[^]])*\]|.", either, unicodedata.normalize("NFC", pattern))


def match_text(text: str, pattern: str) -> "regex.Match[str] | None":
    """The match of the whole text."""
    try:
        return compiled(pattern).fullmatch(text, timeout=PATIENCE)
    except TimeoutError:
        raise _too_slow(pattern) from None


def find_all(text: str, pattern: str) -> Iterator["regex.Match[str]"]:
    try:
        yield from _for_searching(pattern).finditer(text, timeout=PATIENCE)
    except TimeoutError:
        raise _too_slow(pattern) from None


def replace_text(text: str, pattern: str, replacement: str, first_only: bool = False) -> str:
    """`String.replaceAll`. In the replacement `$1` and `${name}` are groups, and a backslash quotes."""
    try:
        template = _python_template(pattern, replacement)
    except ValueError:  # a bad replacement only matters where it is used
        if any(find_all(text, pattern)):
            raise
        return text
    try:
        return _for_searching(pattern).sub(template, text, 1 if first_only else 0, timeout=PATIENCE)
    except TimeoutError:
        raise _too_slow(pattern) from None


def split_text(text: str, pattern: str, limit: int = 0) -> list[str]:
    """`String.split`: a positive limit is the most parts, and 0 drops the empty parts at the end."""
    parts: list[str] = []
    position = 0
    for found in find_all(text, pattern):
        if len(parts) == limit - 1:
            break
        if found.end():
            parts.append(text[position : found.start()])
            position = found.end()
    parts.append(text[position:])
    while limit == 0 and text and parts and not parts[-1]:
        parts.pop()
    return parts


def matches(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether the whole of each text matches."""

    def fast(texts: pl.Series, native: str) -> pl.Series:
        return texts.str.contains(rf"\A{native}\z")

    return _each(texts, pattern, lambda text: match_text(text, pattern) is not None, pl.Boolean, fast)


def contains(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether some part of each text matches."""

    def fast(texts: pl.Series, native: str) -> pl.Series:
        return texts.str.contains(native)

    return _each(texts, pattern, lambda text: any(find_all(text, pattern)), pl.Boolean, fast)


def groups(texts: pl.Series, pattern: str) -> list[pl.Series]:
    """A column for each group, from the match of the whole text. The first is that match, null if there is none."""
    names = [str(number + 1) for number in range(compiled(pattern).groups + 1)]

    def exact(text: str) -> dict[str, str | None] | None:
        found = match_text(text, pattern)
        return None if found is None else dict(zip(names, (text, *found.groups()), strict=True))

    def fast(texts: pl.Series, native: str) -> pl.Series:
        found = texts.str.extract_groups(rf"\A({native})\z").struct.unnest().to_struct()
        return without(found, texts.is_null())

    return _each(texts, pattern, exact, pl.Struct(dict.fromkeys(names, pl.String)), fast).struct.unnest().get_columns()


def replace(texts: pl.Series, pattern: str, replacement: str, first_only: bool = False) -> pl.Series:
    def fast(texts: pl.Series, native: str) -> pl.Series | None:
        once = first_only or _ONLY_AT_THE_START.fullmatch(native)
        try:
            template = _polars_template(pattern, replacement)
        except ValueError:
            return None
        if once:
            return texts.str.replace(native, template)
        adds_text = any(part and isinstance(part, str) for part in _template(pattern, replacement))
        if _translated(pattern).may_be_empty and adds_text:  # Polars finds no empty match right behind another match
            return None
        return texts.str.replace_all(native, template)

    return _each(texts, pattern, lambda text: replace_text(text, pattern, replacement, first_only), pl.String, fast)


def replace_by_row(texts: pl.Series, pattern: str, replacements: pl.Series) -> pl.Series:
    """Each text has a replacement of its own."""

    def fast(texts: pl.Series, native: str) -> pl.Series | None:
        if _translated(pattern).may_be_empty:
            return None
        plain = without(replacements, replacements.str.contains(r"[$\\]"))
        replaced = pl.select(pl.lit(texts).str.replace_all(native, pl.lit(plain))).to_series()
        return without(replaced, plain.is_null())

    return _each(texts, pattern, lambda text, own: replace_text(text, pattern, own), pl.String, fast, replacements)


def split(texts: pl.Series, pattern: str) -> pl.Series:
    """The list of each text's parts, with the empty ones at the end."""

    def fast(texts: pl.Series, native: str) -> pl.Series | None:
        if _translated(pattern).may_be_empty:
            return None
        return without(texts, texts.str.contains("\0", literal=True)).str.replace_all(native, "\0").str.split("\0")

    return _each(texts, pattern, lambda text: split_text(text, pattern, -1), pl.List(pl.String), fast)


def _each(
    texts: pl.Series,
    pattern: str,
    exact: Callable[..., Any],
    dtype: DType,
    fast: Callable[[pl.Series, str], pl.Series | None],
    *others: pl.Series,
) -> pl.Series:
    def natively(texts: pl.Series, *others: pl.Series) -> pl.Series | None:
        translation = _translated(pattern)
        if translation.polars is None:
            return None
        try:
            if translation.unsafe:
                texts = without(texts, texts.str.contains(translation.unsafe))
            return fast(texts, f"(?:{translation.polars})")
        except pl.exceptions.ComputeError:  # it lacks some properties, and limits the size of a pattern
            return None

    compiled(pattern)  # a malformed pattern fails, whatever the texts
    return each_row([texts, *others], exact, dtype, natively)


def _template(pattern: str, replacement: str) -> list[str | int]:
    """The literal texts and group numbers that a replacement is made of."""
    count = compiled(pattern).groups
    names = compiled(pattern).groupindex
    parts: list[str | int] = []
    for quoted, digits, name, plain in _REPLACEMENT.findall(replacement):
        used = len(digits)
        while used and int(digits[:used]) > count:  # as many digits as still name a group
            used -= 1
        if used:
            parts += [int(digits[:used]), digits[used:]]
        elif quoted or plain or name in names:
            parts.append(quoted or plain or names[name])
        else:
            raise ValueError(
                f"The replacement [{replacement}] ends in \\ or has a $ that names no group of [{pattern}]. "
                "Write \\$ for a dollar sign and \\\\ for a backslash."
            )
    return parts


@functools.lru_cache(maxsize=512)
def _python_template(pattern: str, replacement: str) -> str:
    parts = _template(pattern, replacement)
    return "".join(rf"\g<{part}>" if isinstance(part, int) else part.replace("\\", r"\\") for part in parts)


def _polars_template(pattern: str, replacement: str) -> str:
    parts = _template(pattern, replacement)
    return "".join(f"${{{part}}}" if isinstance(part, int) else part.replace("$", "$$") for part in parts)


def _too_slow(pattern: str) -> KettleError:
    return KettleError(f"The regular expression [{pattern}] took over {PATIENCE} s on one text: avoid nested repeats")
