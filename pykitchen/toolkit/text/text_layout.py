"""Which lines of a text file are data: headers, footers, pages, filters and wrapped lines."""

import base64
from collections.abc import Iterable, Iterator

import polars as pl

from pykitchen.api import Tags, tag
from pykitchen.core.variables import Variables
from pykitchen.formats.text.lines import NO_LINES, Lines, without_empty

_TEXT = pl.col("text")


class Filter(Tags):
    saved: str = tag("filter_string", "The text to look for. Takes variables.", inject="FILTER_STRING")
    position: int = tag(
        "filter_position", "Where, ignoring case; -1 is anywhere.", default=-1, inject="FILTER_POSITION"
    )
    is_last: bool = tag("filter_is_last_line", "Such a line ends the file.", inject="FILTER_LAST_LINE")
    is_positive: bool = tag("filter_is_positive", "Keep only such lines.", inject="FILTER_POSITIVE")

    def wanted(self, variables: Variables) -> str:
        encoded = self.saved.removeprefix("Base64: ")
        text = self.saved if encoded == self.saved else base64.b64decode(encoded + "==").decode(errors="replace")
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


class DataLines:
    """The data lines of one file, with a column `input`: how many lines Kettle has counted up to each."""

    def __init__(self, layout: Layout, counted: int, variables: Variables) -> None:
        self.layout, self.variables = layout, variables
        self.filters = (layout.old_filter,) if layout.has_old_filter else layout.filters
        self.header = max(layout.header_lines, 1) * layout.header
        self.footer = max(layout.footer_lines, layout.paged) * layout.footer
        self.span = 1 + max(layout.wraps, 0) * layout.wrapped
        self.counted = counted
        self.last_header = NO_LINES

    def of(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        held, before = NO_LINES, 0
        for block in self._filtered(blocks):
            lines = pl.concat([held, block]) if len(held) else block
            ready = self._whole_rows(before, max(len(lines) - self.footer * (not self.layout.paged), 0))
            yield self._data(lines.head(ready), before)
            held, before = lines.slice(ready), before + ready
        rest = held if self.layout.paged else held.head(max(len(held) - self.footer, 0))
        if len(rest):
            yield self._data(rest, before)
        self.counted += len(rest) < len(held)

    def _filtered(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        title, seen = max(self.layout.title_lines, 0) * self.layout.paged, 0
        negative = [each for each in self.filters if not each.is_positive]
        positive = [each.matches(self.variables) for each in self.filters if each.is_positive]
        verdict = pl.coalesce(
            *(pl.when(each.matches(self.variables)).then(each.is_last) for each in negative), pl.lit(None, pl.Boolean)
        )
        for lines in blocks:
            first, seen = max(seen, title), seen + len(lines)
            lines = lines.tail(max(seen - first, 0))
            ends = False
            if self.filters:
                tested = pl.int_range(pl.len()) >= title + self.header - first
                last = lines.select(tested & verdict).to_series().arg_true()
                lines, ends = lines.head(last[0] if len(last) else len(lines)), len(last) > 0
                lines = lines.filter(~tested | (verdict.is_null() & pl.any_horizontal(positive or [True])))
            yield without_empty(lines) if self.layout.skip_empty else lines
            if ends:
                return

    def _place(self, position: int) -> int | None:
        """Where the line at this position stands among the data lines of its page or file."""
        body = max(self.layout.page_rows, 1) * self.span
        place = (position % (self.header + body + self.footer) if self.layout.paged else position) - self.header
        return place if place >= 0 and (place < body or not self.layout.paged) else None

    def _whole_rows(self, before: int, count: int) -> int:
        """How many of the next lines can be taken without parting a wrapped row."""
        return max(count - (self._place(before + count) or 0) % self.span, 0)

    def _data(self, lines: Lines, before: int) -> Lines:
        if before < self.header <= before + len(lines):
            self.last_header = lines.slice(self.header - before - 1, 1)
        if not self.layout.paged and self.span == 1:
            counts = pl.int_range(self.counted + 1, self.counted + 1 + len(lines), eager=True)
            self.counted += len(lines)
            return lines.with_columns(input=counts).slice(max(self.header - before, 0))
        place, body = pl.int_range(before, before + len(lines), eager=True), max(self.layout.page_rows, 1) * self.span
        place = (place % (self.header + body + self.footer) if self.layout.paged else place) - self.header
        is_data = place.is_between(0, body - 1) if self.layout.paged else place >= 0
        counted = (~is_data | (place % self.span == 0)).cast(pl.Int64)
        lines = lines.with_columns(input=self.counted + counted.cum_sum()).filter(is_data)
        self.counted += int(counted.sum())
        rows = lines.group_by("input", maintain_order=True)
        return rows.agg(_TEXT.str.join(), pl.col("number").first(), plain=pl.lit(False)) if self.span > 1 else lines
