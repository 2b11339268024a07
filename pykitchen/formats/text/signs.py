"""The grammar of delimited text.

An enclosure opens only at the start of a field, and stands for itself when doubled. Anywhere else it is data.
An escape sign acts on itself, on an enclosure inside one, and on a separator outside; it turns doubling off.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import polars as pl

from pykitchen.core.errors import KettleError

_STAND_INS = [chr(code) for code in itertools.chain(range(0x1F, 0x0D, -1), range(1, 9), range(0xFDD0, 0xFDF0))]
"""Control characters and Unicode's non-characters: the first that a text lacks are borrowed."""

T = TypeVar("T", pl.Series, pl.Expr)


class Signs(NamedTuple):
    separator: str
    enclosure: str = ""
    escape: str = ""
    any_separator: bool = False
    """A line of enclosed cells may have any other sign between them, as in `"a","b"` under the separator `;`."""

    def distinct(self) -> "Signs":
        """Without an enclosure that is also the separator: where it stands, it separates."""
        return self._replace(enclosure="") if self.enclosure == self.separator else self


class Patterns:
    """The regular expressions for text whose signs are one character each."""

    def __init__(self, separator: str, enclosure: str, signs: Signs) -> None:
        sep = f"\\x{{{ord(separator):x}}}"
        quote = f"\\x{{{ord(enclosure):x}}}"
        enclosed = f"{quote}(?:[^{quote}]|{quote}{quote})*{quote}"
        other_sign = rf"[[[:punct:] \t]--[{sep}{quote}]]{{{max(len(signs.separator), 1)}}}"
        if signs.any_separator:
            opened = f"{quote}(?:[^{quote}]|{quote}{quote}|{quote}{other_sign}{quote})*"
        else:
            opened = f"{quote}(?:[^{quote}]|{quote}{quote})*"
        bare = f"[^{sep}{quote}][^{sep}]*"

        plain = rf"(?:{enclosed}|[^{sep}{quote}\r\n]*)"
        self.plain_line = rf"\A{plain}(?:{sep}{plain})*\z"
        """A line that RFC 4180 allows, which every CSV reader splits alike."""

        closed = f"(?:{opened}{quote}(?:{bare})?|{bare}|)"
        self.open_line = rf"\A(?:{closed}{sep})*{opened}\z"
        """A line that ends inside an enclosure."""

        in_file = rf"(?:{opened}(?:{quote}[^{sep}\r\n]*|\z)|[^{sep}\r\n]*)"
        self.line = rf"{in_file}(?:{sep}{in_file})*(?:\r\n?|\n|\z)"
        self.cell = f"(?:{enclosed}(?:{bare})?|[^{sep}]*){sep}"
        self.enclosed_cell = rf"(?s)\A{quote}(.*){quote} *\z"

        last = rf"(?:{other_sign}{enclosed}|[[,;|\t]--{sep}](?:[^\s{sep}{quote}][^{sep}{quote}]*)?)"
        self.otherwise_separated = rf"\A{enclosed}(?:{other_sign}{enclosed})*{last}\z"
        """A line that has another sign between its enclosed cells."""
        self.cell_and_sign = rf"({enclosed})(?:{other_sign}|\z)"


class Grammar(Patterns):
    """Some texts, rewritten so that each sign is one character and nothing is escaped, and patterns for them."""

    def __init__(self, texts: pl.Series, signs: Signs) -> None:
        separator, enclosure, escape, _ = signs
        free = _absent(texts, separator + enclosure + escape)
        escaped = [sign for sign in (escape, separator, enclosure) if sign] if escape not in ("", enclosure) else []
        borrowed = {escape + sign: next(free) for sign in escaped}
        borrowed |= {sign: next(free) for sign in (separator, enclosure) if len(sign.encode()) > 1}
        self._spellings = {stand_in: spelling for spelling, stand_in in borrowed.items()}
        self.texts = _replaced(texts, borrowed)
        self.separator = borrowed.get(separator, separator) or next(free)
        self.enclosure = borrowed.get(enclosure, enclosure) or next(free)
        super().__init__(self.separator, self.enclosure, signs)

        doubled = self.enclosure * 2
        self.inside = dict(self._spellings)
        """What the pieces of an enclosed cell mean."""
        self.outside = dict(self._spellings)
        """And those of any other."""
        self.escapes: list[str] = []
        """Pieces that no CSV reader understands."""
        if escaped:
            self.escapes = [doubled, *(borrowed[escape + sign] for sign in escaped)]
            self.inside |= {borrowed[escape + sign]: sign for sign in (escape, enclosure) if sign}
            self.outside |= {borrowed[escape + sign]: sign for sign in (escape, separator) if sign}
        else:
            self.inside = {doubled: enclosure} | self.inside  # the first that fits is taken
            if escape:  # which is the enclosure
                self.outside = {doubled: enclosure} | self.outside

    def rightly_separated(self) -> pl.Series:
        """The texts, with the separator in those that have another sign between their enclosed cells."""
        found = self.texts.str.contains(self.otherwise_separated)
        if not found.any():
            return self.texts
        mended = self.texts.str.replace_all(self.cell_and_sign, "${1}" + self.separator.replace("$", "$$"))
        return mended.str.strip_suffix(self.separator).zip_with(found, self.texts)

    def as_written(self, texts: pl.Series) -> pl.Series:
        return _replaced(texts, self._spellings)


def has_stray_enclosure(lines: pl.Series, signs: Signs) -> bool:
    """Whether one stands inside a bare cell, or has text behind it."""
    grammar = Grammar(lines, signs)
    with_enclosure = grammar.texts.filter(grammar.texts.str.contains(grammar.enclosure, literal=True))
    return not with_enclosure.str.contains(grammar.plain_line).all()


def split(lines: pl.Series, signs: Signs, columns: Sequence[int], plain: pl.Series | None = None) -> list[pl.Series]:
    """These cells of each line. An empty cell is "", or null like a missing one if its line is plain.

    columns: in ascending order.
    plain: which lines may go to Polars' reader, if that is known already.
    """
    if not len(lines):
        return [lines.clear() for _ in columns]
    grammar = Grammar(lines, signs)
    texts = grammar.texts
    if plain is None:
        plain = texts.str.contains(grammar.plain_line)
    if signs.any_separator and not plain.all():
        texts = grammar.rightly_separated()
    if grammar.escapes:
        plain &= ~texts.str.contains_any(grammar.escapes)
    if not columns or not (grammar.separator + grammar.enclosure).isascii() or not plain.any():
        return _by_pattern(texts, grammar, columns).get_columns()
    if plain.all():
        return _by_reader(texts, grammar, columns).get_columns()
    read = _by_reader(texts.filter(plain), grammar, columns)
    matched = _by_pattern(texts.filter(~plain), grammar, columns)
    first_order = pl.concat([plain.arg_true(), (~plain).arg_true()]).arg_sort()
    return pl.concat([read, matched])[first_order].get_columns()


def cell_counts(lines: pl.Series, signs: Signs) -> pl.Series:
    grammar = Grammar(lines, signs)
    texts = grammar.rightly_separated() if signs.any_separator else grammar.texts
    return (texts + grammar.separator).str.count_matches(grammar.cell)


def rough_cells(line: str, signs: Signs) -> list[str]:
    """Enough to recognise a header by, at a fraction of the cost of `split`. Escapes count for nothing."""
    if not signs.separator:
        return [line]
    separator = re.escape(signs.separator)
    enclosure = re.escape(signs.enclosure)
    cells = re.findall(f"(?s)((?:{enclosure}.*?{enclosure})*+.*?){separator}", line + signs.separator)
    return [cell.strip(signs.enclosure) for cell in cells]


def _by_reader(texts: pl.Series, grammar: Grammar, columns: Sequence[int]) -> pl.DataFrame:
    """A header of our own fixes the width, and keeps the reader from taking the data for a mark or an archive."""
    header = pl.Series(["-" + grammar.separator * columns[-1]])
    content = pl.concat([header, texts, pl.Series([""])]).str.join("\n")
    reader = pl.scan_csv(
        content.cast(pl.Binary).item(),
        has_header=False,
        separator=grammar.separator,
        quote_char=grammar.enclosure,
        schema={f"c{n}": pl.String for n in range(columns[-1] + 1)},
        truncate_ragged_lines=True,
    )
    cells = reader.select(f"c{n}" for n in columns).collect()
    return pl.DataFrame([grammar.as_written(column) for column in cells.slice(1).rechunk()])


def _by_pattern(texts: pl.Series, grammar: Grammar, columns: Sequence[int]) -> pl.DataFrame:
    def content(position: int) -> pl.Expr:
        cell = pl.first().list.get(position, null_on_oob=True).str.strip_suffix(grammar.separator)
        inside = _replaced(cell.str.extract(grammar.enclosed_cell), grammar.inside)
        return pl.coalesce(inside, _replaced(cell, grammar.outside))

    cells = (texts + grammar.separator).str.extract_all(grammar.cell).to_frame()
    return cells.lazy().select(content(n).alias(f"c{n}") for n in columns).collect()


def _absent(texts: pl.Series, signs: str) -> Iterator[str]:
    for character in _STAND_INS:
        if character not in signs and not texts.str.contains(character, literal=True).any():
            yield character
    raise KettleError("The file is not text: it holds every control character")


def _replaced(texts: T, replacements: dict[str, str]) -> T:
    return texts.str.replace_many(replacements, leftmost=True) if replacements else texts
