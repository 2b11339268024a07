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
    def effects(s: Settings) -> Effects:
        return Effects(
            sends_to=named(s.url, unknown=s.url_in_field) or [UNKNOWN],
            reads_files=named(unknown=s.is_file),
            difference=differences.CERTIFICATES,
        )

    def start(self) -> None:
        s = self.settings
        self.prepare(self.new_client(), [s.content_field, *(each.field for each in s.find(Argument))])

    def handle(self, row: Row) -> Sequence[Any]:
        s, url = self.settings, self.url(row)
        headers = pairs((each for each in s.arguments if each.is_header), row)
        headers = with_default(headers, "Content-Type", f"text/xml; {s.encoding}" if s.encoding else "text/xml")
        if not s.content_field:
            values = [(name, value or "") for name, value in pairs((a for a in s.arguments if not a.is_header), row)]
            return self.call("POST", url, headers, form([*values, *pairs(s.query, row)], s.encoding).encode())
        if not s.is_file:
            return self.call("POST", url, headers, charsets.encoder(s.encoding, "The body")(row[s.content_field] or ""))
        file = locate(filled(row, s.content_field))
        status = file.status()
        with file.read() as stream:
            return self.call("POST", url, with_default(headers, "Content-Length", str(status and status.size)), stream)
