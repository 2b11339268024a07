"""Text as Java handles it: charsets, trimming, and lengths in UTF-16 units."""

import codecs
from collections.abc import Iterable, Sequence
from contextlib import suppress

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.values.exact import each, without
from pykitchen.values.fields import Trim

BLANKS = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
BLANKS += "\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000"
"""What Kettle trims: Java's white space, which leaves out the no-break spaces."""
JAVA_TRIMMED = "".join(map(chr, range(ord(" ") + 1)))
"""What Java's own `trim` removes: the blank and the control characters below it."""
ASTRAL = r"[\x{10000}-\x{10FFFF}]"

_AS_IN_JAVA = ("utf-", "ascii", "iso8859-", "cp125")
"""Python's codecs of these names have Java's tables."""


def charset(name: str = "") -> str:
    """Python's name for a Java charset; without one, for the default charset."""
    name = name.strip() or system.setting("file.encoding")
    own = _python_codec(name)
    if own and own.startswith(_AS_IN_JAVA):
        return own
    from pykitchen.values import java_charsets

    if found := java_charsets.codec_name(name.lower()) or (own and java_charsets.built_on(own)):
        return found
    raise KettleError(f"Unknown encoding [{name}]: use a name such as UTF-8, GBK or windows-1252")


def _python_codec(name: str) -> str | None:
    bare = name.lower().removeprefix("x-")
    for candidate in (bare, bare.replace("windows-", "cp"), bare.replace("ibm", "cp")):
        with suppress(LookupError):
            return codecs.lookup(candidate).name
    return None


def bad_character_rule() -> str:
    """The `errors` argument for every encode and decode of users' data."""
    return "replace" if system.switch("PYKITCHEN_REPLACE_BAD_CHARACTERS") else "strict"


def explain(error: UnicodeDecodeError | UnicodeEncodeError, encoding: str) -> str:
    return misfit(error.object[error.start : error.end], encoding)


def misfit(content: bytes | str, encoding: str) -> str:
    return (
        f"{content!r} does not fit the encoding {encoding.removeprefix('java-')}. "
        "Set the right encoding, or PYKITCHEN_REPLACE_BAD_CHARACTERS=Y to replace such characters."
    )


def trimmed(texts: pl.Series, trim: Trim) -> pl.Series:
    match trim:
        case Trim.LEFT:
            return texts.str.strip_chars_start(BLANKS)
        case Trim.RIGHT:
            return texts.str.strip_chars_end(BLANKS)
        case Trim.BOTH:
            return texts.str.strip_chars(BLANKS)
    return texts


def holds_any(texts: pl.Series, signs: Iterable[str]) -> bool:
    """False if no text holds any of the signs. One search through all costs a third of a search in each."""
    together = texts.str.join().cast(pl.Binary).item()
    return any(sign.encode() in together for sign in signs)


def joined_pieces(pieces: list[pl.Series]) -> pl.Series:
    """Each row's texts as one; null if any of them is."""
    if len(pieces) == 1:
        return pieces[0]
    return pl.select(pl.concat_str(pieces)).to_series()


def either(condition: pl.Expr, yes: str, no: str) -> pl.Expr:
    """One of two fixed texts."""
    if yes == no:
        return pl.lit(yes)
    return pl.when(condition).then(pl.lit(yes)).otherwise(pl.lit(no))


def empty_as_null(texts: pl.Series) -> pl.Series:
    empty = texts == ""
    return texts.set(empty.fill_null(False), None) if empty.any() else texts


def empty_is_null() -> bool:
    return not system.switch("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL")


def lengths(texts: pl.Series) -> pl.Series:
    """Lengths as Java counts them."""
    return (texts.str.len_chars() + texts.str.count_matches(ASTRAL)).cast(pl.Int64)


def units(text: str) -> str:
    """The text with a character for each UTF-16 unit, as Java sees it."""
    return text if text.isascii() else "".join(map(chr, unit_codes(text)))


def unit_codes(text: str) -> Sequence[int]:
    return memoryview(text.encode("utf-16")).cast("H")[1:]  # the first is the byte order mark


def part(text: str, start: int, end: int | None) -> str:
    """`text[start:end]` in UTF-16 units. A surrogate pair goes with its second half, so that parts add up again."""
    if text.isascii():
        return text[start:end]
    data = text.encode("utf-16-be")
    start, end, _ = slice(start, end).indices(len(data) // 2)
    if start < end and 0xDC <= data[2 * start] <= 0xDF:  # the second half of a pair
        start -= 1
    return data[2 * start : 2 * end].decode("utf-16-be", "ignore")


def cut(texts: pl.Series, start: int, end: int | None) -> pl.Series:
    """`part` for a column, with two bounds of one sign."""

    def fast(texts: pl.Series) -> pl.Series:
        texts = without(texts, texts.str.contains(ASTRAL))
        rest = texts.str.tail(-start) if start < 0 else texts.str.slice(start)
        if end is None:
            return rest
        return rest.str.head(end if end < 0 else end - start)

    return each(texts, lambda text: part(text, start, end), pl.String, fast)


def fitted(texts: pl.Series, length: int) -> pl.Series:
    """Texts cut or padded with blanks to exactly `length`. Half a surrogate pair becomes a blank."""

    def exact(text: str) -> str:
        cut = part(text, 0, length)
        return cut + " " * (length - len(cut.encode("utf-16-le")) // 2)

    def fast(texts: pl.Series) -> pl.Series:
        return texts.str.head(length).str.pad_end(length).set(texts.str.contains(ASTRAL).fill_null(False), None)

    return each(texts, exact, pl.String, fast, queries=6)
