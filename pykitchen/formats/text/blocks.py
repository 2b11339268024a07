"""A block of UTF-8 as lines."""

from typing import NamedTuple

import polars as pl

from pykitchen.formats.text import charsets, small_blocks
from pykitchen.formats.text.signs import Grammar, Signs
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.exact import numbers_from, repeated
from pykitchen.values.text import holds_any

_FIRST_LINES = 4
_SAMPLE_LINES = 100
_BREAK = r"\r\n?|\n"

Lines = pl.DataFrame
"""Columns: `text`, its line `end`, its `number` in the file, and whether it is `plain` (see `Grammar`)."""

NO_LINES = pl.DataFrame(schema={"text": pl.String, "end": pl.String, "number": pl.Int64, "plain": pl.Boolean})


class Block(NamedTuple):
    lines: Lines
    unclosed: str
    """The rest, if an enclosure is still open."""
    following: int
    """The number of the next line."""


def split_block(content: bytes, origin: object, signs: Signs, join: bool, first: int, bad_bytes: BadBytes) -> Block:
    """LF, CRLF and CR end a line, but with `join` not inside an enclosure. Lines are numbered from `first`."""
    if (few := small_blocks.plain_lines(content, signs, first)) is not None:
        return Block(few, "", first + len(few))
    grammar = Grammar(_text(content, origin, first, bad_bytes), signs)
    end = "\r\n" if b"\r" in content else "\n"
    encloses = bool(signs.enclosure) and signs.enclosure.encode() in content
    even = _even(grammar, end, encloses, join, first) if content.endswith(end.encode()) else None
    return even or _uneven(grammar, join, first)


def _text(content: bytes, origin: object, number: int, bad_bytes: BadBytes) -> pl.Series:
    try:
        return pl.Series([content], dtype=pl.Binary).cast(pl.String)
    except pl.exceptions.PolarsError:
        try:
            return pl.Series([bad_bytes.decoded(content, "UTF-8")])
        except UnicodeDecodeError as error:
            raise charsets.undecodable(error, "UTF-8", origin, number) from None


def _even(grammar: Grammar, end: str, encloses: bool, join: bool, first: int) -> Block | None:
    """The quick way. None unless all lines have this `end`, and those that go on inside an enclosure are plain."""
    texts = grammar.texts.str.split(end).explode().head(-1)
    has_breaks = end == "\r\n" and holds_any(texts, "\r\n")
    if not (join and encloses):
        if has_breaks:
            return None
        plain = _plain(texts, grammar) if encloses else repeated(True, len(texts))
        return _numbered(grammar.as_written(texts), end, plain, first, spans=None)
    if texts.head(_FIRST_LINES).str.contains(grammar.open_line).any():
        return None  # long texts with line breaks: spare them the tests below
    plain = texts.str.contains(grammar.plain_line) if has_breaks else _plain(texts, grammar)
    spans = texts.str.count_matches(_BREAK) + 1 if has_breaks else None
    if not plain.all() and _is_uneven(texts.filter(~plain), grammar):
        rows = _joined_by_pairs(texts, plain, spans, end, grammar)
        texts, plain, spans = rows.select("text", "plain", "span")
        if _is_uneven(texts.filter(~plain), grammar):
            return None
    return _numbered(grammar.as_written(texts), end, plain, first, spans)


def _is_uneven(texts: pl.Series, grammar: Grammar) -> bool:
    """Whether any of these, which are not plain, is more or less than a whole line."""
    return texts.str.contains(rf"[\r\n]|{grammar.open_line}").any()


def _joined_by_pairs(
    texts: pl.Series, plain: pl.Series, spans: pl.Series | None, end: str, grammar: Grammar
) -> pl.DataFrame:
    """Joins all from a text with an odd count of enclosures to the next such. Where that is plain, it is a line."""
    doubtful = (~plain).arg_true()
    counts = texts.gather(doubtful).str.count_matches(grammar.enclosure, literal=True)
    is_odd = repeated(False, len(texts)).scatter(doubtful, counts % 2 == 1)
    stays_open = is_odd.cum_sum() % 2 == 1
    goes_on = stays_open != is_odd
    if spans is None:
        spans = repeated(1, len(texts)).cast(pl.UInt32)
    parts = pl.DataFrame({"row": (~goes_on).cum_sum() - 1, "text": texts, "span": spans}).filter(stays_open | is_odd)
    joined = parts.group_by("row", maintain_order=True).agg(pl.col("text").str.join(end), pl.col("span").sum())
    rows = joined["row"]
    return pl.DataFrame(
        {
            "text": texts.filter(~goes_on).scatter(rows, joined["text"]),
            "plain": plain.filter(~goes_on).scatter(rows, joined["text"].str.contains(grammar.plain_line)),
            "span": spans.filter(~goes_on).scatter(rows, joined["span"]),
        }
    )


def _plain(texts: pl.Series, grammar: Grammar) -> pl.Series:
    """Which of these texts without line ends are plain. Where few hold an enclosure, only those need the slow test."""

    def enclosing(some: pl.Series) -> pl.Series:
        return some.str.contains(grammar.enclosure, literal=True).arg_true()

    if len(texts) < 10 * _SAMPLE_LINES or len(enclosing(texts.head(_SAMPLE_LINES))) > _SAMPLE_LINES // 2:
        return texts.str.contains(grammar.plain_line)
    rows = enclosing(texts)
    return repeated(True, len(texts)).scatter(rows, texts.gather(rows).str.contains(grammar.plain_line))


def _uneven(grammar: Grammar, join: bool, first: int) -> Block:
    """For any block."""
    ended = grammar.texts.str.extract_all(grammar.line if join else r"[^\r\n]*(?:\r\n?|\n|\z)").explode()
    ended = ended.filter(ended != "")
    unclosed = ""
    if join and ended.tail(1).str.contains(grammar.open_line).item():
        unclosed = grammar.as_written(ended.tail(1)).item()
        ended = ended.head(-1)
    texts = ended.str.strip_suffix("\n").str.strip_suffix("\r")
    ends = ended.str.strip_prefix(texts)
    plain = texts.str.contains(grammar.plain_line)
    block = _numbered(grammar.as_written(texts), ends, plain, first, ended.str.count_matches(_BREAK))
    return block._replace(unclosed=unclosed)


def _numbered(texts: pl.Series, ends: pl.Series | str, plain: pl.Series, first: int, spans: pl.Series | None) -> Block:
    """spans: how many line ends each has, unless that is one."""
    if isinstance(ends, str):
        ends = repeated(ends, len(texts))
    if spans is None:
        numbers = numbers_from(first, len(texts))
        following = first + len(texts)
    else:
        numbers = (spans.cum_sum() - spans).cast(pl.Int64) + first
        following = first + int(spans.sum())
    return Block(pl.DataFrame({"text": texts, "end": ends, "number": numbers, "plain": plain}), "", following)
