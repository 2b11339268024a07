"""Which lines of a text file are data: headers, footers, pages, filters and wrapped lines."""

import base64
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

import polars as pl

from pykitchen.api import Tags, tag
from pykitchen.core.variables import Variables
from pykitchen.formats.text.blocks import NO_LINES, Lines
from pykitchen.formats.text.lines import without_empty
from pykitchen.model.codes import Code
from pykitchen.values.exact import numbers_from

_TEXT = pl.col("text")
_ENCODED = "Base64: "

P = TypeVar("P", int, pl.Series)


def _encoded(text: str) -> str:
    return _ENCODED + base64.b64encode(text.encode()).decode()


class Filter(Tags):
    saved: str = tag("filter_string", "The text to look for. Takes variables.", inject="FILTER_STRING")
    position: int = tag(
        "filter_position", "Where, ignoring case; -1 is anywhere.", default=-1, inject="FILTER_POSITION"
    )
    is_last: bool = tag("filter_is_last_line", "Such a line ends the file.", inject="FILTER_LAST_LINE")
    is_positive: bool = tag("filter_is_positive", "Keep only such lines.", inject="FILTER_POSITIVE")

    def wanted(self, variables: Variables) -> str:
        text = self.saved
        if text.startswith(_ENCODED):
            text = base64.b64decode(text.removeprefix(_ENCODED) + "==").decode(errors="replace")
        return variables.expand(text)

    def matches(self, variables: Variables) -> pl.Expr:
        if not (wanted := self.wanted(variables)):
            return pl.lit(False)
        if self.position < 0:
            return _TEXT.str.contains(wanted, literal=True)
        return _TEXT.str.slice(self.position, len(wanted)).str.to_lowercase() == wanted.lower()


class Layout(Tags):
    header: bool = tag("header", "The file, or each page, has a header.", inject="HEADER_PRESENT")
    header_lines: int = tag("nr_headerlines", "Its lines.", default=1, inject="NR_HEADER_LINES")
    footer: bool = tag("footer", "The file, or each page, has a footer.", inject="HAS_FOOTER")
    footer_lines: int = tag("nr_footerlines", "Its lines.", default=1, inject="NR_FOOTER_LINES")
    wrapped: bool = tag("line_wrapped", "Each row goes on over more lines.", inject="HAS_WRAPPED_LINES")
    wraps: int = tag("nr_wraps", "How many more.", default=1, inject="NR_WRAPS")
    paged: bool = tag("layout_paged", "The file is a printout.", inject="HAS_PAGED_LAYOUT")
    page_rows: int = tag("nr_lines_per_page", "The rows of a page.", default=1, inject="NR_LINES_PER_PAGE")
    title_lines: int = tag("nr_lines_doc_header", "The lines before page 1.", default=1, inject="NR_DOC_HEADER_LINES")
    skip_empty: bool = tag("noempty", "Drop empty lines.", default=True, inject="NO_EMPTY_LINES")
    filters: tuple[Filter, ...] = tag("filters/filter", "Lines to drop or to keep.")
    has_old_filter: str = tag("filter", "The oldest files have one filter, among the step's own tags.")
    old_filter: Filter = tag(".", "That filter.")
    stored_as = {  # these codes are the list's, not the old filter's
        "filters/filter/filter_string": Code("filter_string", _encoded),
        **{f"filters/filter/{code}": code for code in ("filter_position", "filter_is_last_line", "filter_is_positive")},
    }


class DataLines:
    """The data lines of one file, with a column `input`: how many lines Kettle has counted up to each."""

    def __init__(self, layout: Layout, counted: int, variables: Variables) -> None:
        self.layout = layout
        self.variables = variables
        self.filters = (layout.old_filter,) if layout.has_old_filter else layout.filters
        self.title = max(layout.title_lines, 0) if layout.paged else 0
        self.header = max(layout.header_lines, 1) if layout.header else 0
        fewest_footer_lines = 1 if layout.paged else 0
        self.footer = max(layout.footer_lines, fewest_footer_lines) if layout.footer else 0
        self.span = 1 + max(layout.wraps, 0) if layout.wrapped else 1
        """The lines of a row."""
        self.body = max(layout.page_rows, 1) * self.span
        """The data lines of a page."""
        self.page = self.header + self.body + self.footer
        self.counted = counted
        self.last_header = NO_LINES

    def of(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        held_back = 0 if self.layout.paged else self.footer  # until it is clear that they do not end the file
        held = NO_LINES
        before = 0
        for block in self._filtered(blocks):
            lines = pl.concat([held, block]) if len(held) else block
            ready = self._whole_rows(before, max(len(lines) - held_back, 0))
            yield self._data(lines.head(ready), before)
            held = lines.slice(ready)
            before += ready
        rest = held.head(max(len(held) - held_back, 0))
        if len(rest):
            yield self._data(rest, before)
        if len(rest) < len(held):
            self.counted += 1

    def _filtered(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        """Without the title and the lines that filters drop, up to the line that a filter makes the last."""
        seen = 0
        for lines in blocks:
            first = max(seen, self.title)
            seen += len(lines)
            lines = lines.tail(max(seen - first, 0))
            ends = False
            if self.filters:
                is_wanted, is_last = self._verdicts
                is_tested = pl.int_range(pl.len()) >= self.title + self.header - first
                last = lines.select(is_tested & is_last).to_series().arg_true()
                ends = len(last) > 0
                if ends:
                    lines = lines.head(last[0])
                lines = lines.filter(~is_tested | is_wanted)
            yield without_empty(lines) if self.layout.skip_empty else lines
            if ends:
                return

    @cached_property
    def _verdicts(self) -> tuple[pl.Expr, pl.Expr]:
        """Whether the filters keep a line, and whether it ends the file: the first that drops it says so."""
        keeping = [each.matches(self.variables) for each in self.filters if each.is_positive]
        dropping = [
            pl.when(each.matches(self.variables)).then(each.is_last) for each in self.filters if not each.is_positive
        ]
        is_last = pl.coalesce(*dropping, pl.lit(None, pl.Boolean))
        return is_last.is_null() & pl.any_horizontal(keeping or [True]), is_last

    def _place(self, position: P) -> P:
        """Where the line at this position stands among the data lines of its page or file. Headers are below 0."""
        if self.layout.paged:
            return position % self.page - self.header
        return position - self.header

    def _whole_rows(self, before: int, count: int) -> int:
        """How many of the next lines can be taken without parting a wrapped row."""
        place = self._place(before + count)
        if place < 0 or (self.layout.paged and place >= self.body):
            return count
        return max(count - place % self.span, 0)

    def _data(self, lines: Lines, before: int) -> Lines:
        if before < self.header <= before + len(lines):
            self.last_header = lines.slice(self.header - before - 1, 1)
        if not self.layout.paged and self.span == 1:
            counts = numbers_from(self.counted + 1, len(lines)).alias("input")
            self.counted += len(lines)
            return lines.hstack([counts]).slice(max(self.header - before, 0))
        place = self._place(pl.int_range(before, before + len(lines), eager=True))
        is_data = place.is_between(0, self.body - 1) if self.layout.paged else place >= 0
        counted = (~is_data | (place % self.span == 0)).cast(pl.Int64)
        lines = lines.with_columns(input=self.counted + counted.cum_sum()).filter(is_data)
        self.counted += int(counted.sum())
        if self.span == 1:
            return lines
        rows = lines.group_by("input", maintain_order=True)
        return rows.agg(_TEXT.str.join(), pl.col("number").first(), plain=pl.lit(False))
