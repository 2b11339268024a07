"""Text as Java handles it: charsets, trimming, and lengths in UTF-16 units."""

import codecs
import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.values.exact import each, repeated, without
from pykitchen.values.fields import Trim

BLANKS = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
BLANKS += "\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000"
"""What Kettle trims: Java's white space, which leaves out the no-break spaces."""
JAVA_TRIMMED = "".join(map(chr, range(ord(" ") + 1)))
"""What Java's own `trim` removes: the blank and the control characters below it."""
ASTRAL = r"[\x{10000}-\x{10FFFF}]"

_ASTRAL_STARTS = [bytes([byte]) for byte in range(0xF0, 0xF5)]
_WIDE_BLANK_STARTS = (0xE1, 0xE3)
"""The range of the first of the three bytes that each of the `BLANKS` outside ASCII has."""
_WORTH_A_LOOK = 2000
"""In fewer texts, looking whether there is anything to do takes longer than doing it."""

_AS_IN_JAVA = ("utf-", "ascii", "iso8859-", "cp125")
"""Python's codecs of these names have Java's tables."""


@system.remembered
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
    left = trim in (Trim.LEFT, Trim.BOTH) and _may_have_blank_at(texts, 0, 0)
    right = trim in (Trim.RIGHT, Trim.BOTH) and _may_have_blank_at(texts, -1, -3)
    if left and right:
        return texts.str.strip_chars(BLANKS)
    if left:
        return texts.str.strip_chars_start(BLANKS)
    return texts.str.strip_chars_end(BLANKS) if right else texts


def _may_have_blank_at(texts: pl.Series, edge: int, wide_start: int) -> bool:
    """edge: the position of the outermost byte. wide_start: where a character of three bytes would begin there."""
    if len(texts) < _WORTH_A_LOOK:
        return True
    content = texts.cast(pl.Binary).bin
    outermost = content.get(edge, null_on_oob=True)
    if outermost.is_between(ord("!"), ord("~")).all():
        return False
    starts = outermost if wide_start == edge else content.get(wide_start, null_on_oob=True)
    return (outermost <= ord(" ")).any() or starts.is_between(*_WIDE_BLANK_STARTS).any()


def holds_any(texts: pl.Series, signs: Iterable[str]) -> bool:
    """False if no text holds any of the signs. One search through all costs a third of a search in each."""
    return holds_bytes(texts, map(str.encode, signs))


def holds_bytes(texts: pl.Series, signs: Iterable[bytes]) -> bool:
    """As `holds_any`, in the texts' UTF-8."""
    together = texts.str.join().cast(pl.Binary).item()
    return any(sign in together for sign in signs)


def escaped(texts: pl.Series, escapes: Mapping[str, str]) -> pl.Series:
    return texts.str.replace_many(dict(escapes)) if escapes and holds_any(texts, escapes) else texts


def astral_counts(texts: pl.Series) -> pl.Series:
    """How many of each text's characters take two UTF-16 units."""
    if len(texts) < _WORTH_A_LOOK or holds_bytes(texts, _ASTRAL_STARTS):
        return texts.str.count_matches(ASTRAL)
    return texts.str.len_bytes() * 0


def joined_pieces(pieces: list[pl.Series]) -> pl.Series:
    """Each row's texts as one; null if any of them is."""
    if len(pieces) <= 3:  # up to here, copying again and again is quicker than one query
        return functools.reduce(operator.add, pieces)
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
    return (texts.str.len_chars() + astral_counts(texts)).cast(pl.Int64)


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
        texts = without(texts, astral_counts(texts) > 0)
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
        counts = texts.str.len_chars()
        if (counts > length).any():
            texts = texts.str.head(length)
            counts = counts.clip(upper_bound=length)
        texts = without(texts, astral_counts(texts) > 0)
        blanks = repeated(" " * length, len(texts))
        return texts + blanks.str.slice(counts)  # `pad_end` adds one blank at a time

    return each(texts, exact, pl.String, fast, queries=6)
