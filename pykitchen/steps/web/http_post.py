"""HTTP post: a form, a text or a file for each row."""

from collections.abc import Sequence
from typing import Any

from pykitchen.api import UNKNOWN, Effects, differences, locate, named, tag
from pykitchen.core import redaction
from pykitchen.formats.text import charsets
from pykitchen.toolkit.each_row import Row, filled
from pykitchen.toolkit.network.web_calls import Argument, TimedCall, TimedCalling, form, pairs, with_default


class BodyArgument(Argument):
    is_header: bool = tag("header", "Send it as a header instead.")

    def validate(self) -> None:
        if self.is_header:
            redaction.note_handed(self.field)


class Settings(TimedCall):
    content_field: str = tag("requestEntity", "The field with the whole body, which replaces the form.", variables=True)
    is_file: bool = tag("postafile", "That field names a file to send.")
    arguments: tuple[BodyArgument, ...] = tag("lookup/arg", "The form's values, and headers.")
    query: tuple[Argument, ...] = tag("lookup/query", "More values. Kettle puts them in the form, not the address.")


class HttpPost(TimedCalling[Settings]):
    error_code = "HTTPPOST001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sends_to=named(settings.url, unknown=settings.url_in_field) or [UNKNOWN],
            reads_files=named(unknown=settings.is_file),
            difference=differences.CERTIFICATES,
        )

    def start(self) -> None:
        settings = self.settings
        self.prepare(self.new_client(), [settings.content_field, *(each.field for each in settings.find(Argument))])

    def handle(self, row: Row) -> Sequence[Any]:
        settings = self.settings
        url = self.url(row)
        headers = pairs((each for each in settings.arguments if each.is_header), row)
        content_type = f"text/xml; {settings.encoding}" if settings.encoding else "text/xml"
        headers = with_default(headers, "Content-Type", content_type)
        if not settings.content_field:
            return self.call("POST", url, headers, self._form(row))
        if not settings.is_file:
            encode = charsets.encoder(settings.encoding, "The body")
            return self.call("POST", url, headers, encode(row.text(settings.content_field)))
        file = locate(filled(row, settings.content_field))
        status = file.status()
        with file.read() as stream:
            return self.call("POST", url, with_default(headers, "Content-Length", str(status and status.size)), stream)

    def _form(self, row: Row) -> bytes:
        """A null is sent as an empty value, but among the query's values as a bare name."""
        settings = self.settings
        in_form = (each for each in settings.arguments if not each.is_header)
        values = [(name, value or "") for name, value in pairs(in_form, row)]
        return form([*values, *pairs(settings.query, row)], settings.encoding).encode()
