"""RSS input: a row for each item of RSS and Atom feeds.

>>> write("news.xml", "<rss><channel><item><title>Rain</title><link>http://a.test/1</link></item></channel></rss>")
>>> import pathlib
>>> feeds = {"url": pathlib.Path("news.xml").absolute().as_uri()}
>>> show(step("RssInput", urls=feeds, fields={"field": {"name": "title", "column": "title"}}))
title
Rain
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from urllib.parse import urlsplit

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    KettleError,
    Output,
    Rejected,
    Step,
    Tags,
    Type,
    locate,
    named,
    tag,
)
from pykitchen.core.errors import describe
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import typed
from pykitchen.formats.xml import documents, feeds
from pykitchen.net import hosts
from pykitchen.rows.java_hash import text_hash, url_hash
from pykitchen.toolkit.files.selection import beside, names_in
from pykitchen.toolkit.files.whole_files import numbered
from pykitchen.values import locales
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.python import from_python


class Part(Enum):
    """Named as the members of `feeds.Item`."""

    TITLE = "title"
    LINK = "link"
    TEXT = "descriptiontext"
    HTML = "descriptionhtml"
    COMMENTS = "comments"
    GUID = "guid"
    PUBLISHED = "pubdate"


class ItemField(FieldFormat):
    name: str = tag("name", "The field's name.", variables=True)
    part: Part = tag("column", "What it takes from an item.")
    repeat: bool = tag("repeat", "An empty value takes that of the row before.", default=True)


class Settings(Tags):
    urls: tuple[str, ...] = tag("urls/url", "The feeds.", variables=True, code="url_name")
    urls_in_field: bool = tag("url_in_field", "Rows name the feeds instead.")
    url_field: str = tag("url_field_name", "The field that does.")
    fields: tuple[ItemField, ...] = tag("fields/field", "The fields to add.")
    since: str = tag("read_from", "Only items published after this day began, as `yyyy-MM-dd`.", variables=True)
    limit: int = tag("limit", "Stop after this many rows.")
    add_url: bool = tag("include_url", "Add the feed's address.")
    added_url: str = tag("url_Field", "The field for it.", variables=True)
    add_number: bool = tag("rownum", "Add the row's number.")
    added_number: str = tag("rownum_field", "The field for it.", variables=True)


class RssInput(Step[Settings]):
    error_code = "UnknownError"
    since: int | None
    """In milliseconds."""
    given = 0

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(asks=named(*settings.urls, unknown=settings.urls_in_field))

    def start(self) -> None:
        self.since = Column.parsed(Field("read_from", Type.DATE, mask="yyyy-MM-dd"), [self.settings.since]).values[0]

    def run(self) -> Iterator[Output]:
        settings = self.settings
        repeats = typed.Repeats(each.repeat for each in settings.fields)
        for row, url in self._sources():
            try:
                items = self._items(url)
                columns = [_column(each, items) for each in settings.fields]
            except (KettleError, OSError) as error:
                yield Rejected(row, [Failure(0, describe(error), url, _code(error))])
                continue
            yield self._counted(beside(row, repeats.filled(columns), len(items)), url)
            if 0 < settings.limit <= self.given:
                return

    def _sources(self) -> Iterator[tuple[Batch, str]]:
        if self.settings.urls_in_field:
            return names_in(self.read(), self.settings.url_field)
        return ((ONE_ROW, url) for url in self.settings.urls)

    def _items(self, url: str) -> list[feeds.Item]:
        root = documents.parse(locate(url)).getroot()
        feed = self._hash_of(url)
        items = [_with_kettles_guid(item, feed) for item in feeds.items(root) if self._is_new(item)]
        return items[: self.settings.limit - self.given] if self.settings.limit > 0 else items

    def _hash_of(self, url: str) -> int:
        host = urlsplit(url).hostname
        try:
            return url_hash(url, hosts.address_of(host, self.stop) if host else "")
        except OSError:  # only a proxy knows it
            return url_hash(url, "")

    def _is_new(self, item: feeds.Item) -> bool:
        if self.since is None or item.published is None:
            return True
        return item.published.timestamp() * 1000 > self.since

    def _counted(self, rows: Batch, url: str) -> Batch:
        settings = self.settings
        if settings.add_url:
            rows = rows.add(Column.of(Field(settings.added_url, length=100), [url] * len(rows)))
        if settings.add_number:
            rows = rows.add(numbered(settings.added_number, self.given + 1, len(rows)))
        self.given += len(rows)
        return rows


def _column(wanted: ItemField, items: Sequence[feeds.Item]) -> Column:
    """Kettle gives these fields no mask."""
    field = Field(wanted.name, wanted.field.type, wanted.length, wanted.precision)
    if wanted.part == Part.PUBLISHED:
        dates = from_python(Field(wanted.name, Type.DATE), [item.published for item in items])
        return Column(field, dates.but(mask=locales.short_moment_mask()).to(field.type))
    texts = [getattr(item, wanted.part.name.lower()) for item in items]
    return Column(field, Column.parsed(wanted.field, texts).stored)


def _with_kettles_guid(item: feeds.Item, feed: int) -> feeds.Item:
    """Kettle does not pass on the feed's own, but hash codes of the feed's address and of it."""
    codes = feed, text_hash(item.guid or item.link or "")
    return item._replace(guid="".join(f"{(code + 2**31) % 2**32 - 2**31:+09x}" for code in codes))


def _code(error: Exception) -> str | None:
    if isinstance(error, feeds.NoFeed):
        return "BadRSSFormat"
    if isinstance(error, FileNotFoundError):
        return "FileNotFound"
    if isinstance(error, BadRows):
        return None
    return "XMLError" if "is not well-formed" in str(error) else "TransferError"
