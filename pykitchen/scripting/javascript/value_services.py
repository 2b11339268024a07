"""What scripts ask of `pykitchen.values`: masks, zones, regular expressions and charsets. Bytes travel as hex."""

import dataclasses
import json
import re
from decimal import Decimal
from typing import Any

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import zone
from pykitchen.model import passwords
from pykitchen.scripting.java import text_functions
from pykitchen.scripting.java.formatter import format_parts, formatted
from pykitchen.scripting.javascript import columns, rewrite
from pykitchen.scripting.javascript.patterns import for_v8
from pykitchen.values import calendar, java_regex, text
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.column import Column
from pykitchen.values.date_mask import date_mask
from pykitchen.values.date_parts import earliest_short_year
from pykitchen.values.fields import Field, Type
from pykitchen.values.locales import locale, styles
from pykitchen.values.number_mask import MisplacedGrouping, NumberMask, number_mask

_FORMATTED = {
    "java.lang.Double": float,
    "java.lang.Long": int,
    "java.lang.Integer": int,
    "java.math.BigDecimal": Decimal,
}


class ValueServices:
    def zone(self, name: str) -> tuple[str, int | None, int]:
        found = text_functions.zone_or_gmt(name)
        return found.id, found.fixed_offset, found.standard_offset

    def zone_changes(self, name: str, span: int) -> list[tuple[int, int, bool]]:
        found = zone(name)
        return [(*change, found.is_summer(change.instant)) for change in found.changes(span)]

    def zone_name(self, name: str, instant: int, long: int) -> str:
        return zone(name).name(instant, bool(long))

    def to_days(self, year: int, month: int, day: int) -> int:
        return calendar.to_days(year, month, day)

    def from_days(self, days: int) -> tuple[int, int, int]:
        year, month, day = calendar.from_days(days)
        return year, month - 1, day

    def locale(self, name: str) -> dict[str, Any]:
        return vars(locale(name))

    def styles(self, name: str) -> dict[str, list[str]]:
        masks = styles(name)
        return {"dates": masks[:4], "times": masks[4:8], "numbers": masks[8:]}

    def date_tokens(self, *key: str) -> list[dict[str, Any]]:
        mask = date_mask(*key)
        described = []
        for token in mask.tokens:
            is_named = token.letter in ("M", "E", "a") and not token.is_number
            described.append(
                token._asdict() | {"names": mask.names(token) if is_named else None, "is_number": token.is_number}
            )
        return described

    def earliest_short_year(self) -> int:
        return earliest_short_year()

    def format_date(self, pattern: str, language: str, zone_id: str, instant: int) -> str:
        return date_mask(pattern, language, zone_id).format(instant * NANOS_PER_MILLI)

    def parse_date(self, pattern: str, language: str, zone_id: str, written: str, lenient: bool) -> int | None:
        try:
            return date_mask(pattern, language, zone_id).parse(written, lenient) // NANOS_PER_MILLI
        except ValueError:
            return None

    def number_mask(self, pattern: str, language: str, signs: list[str]) -> dict[str, Any]:
        return dataclasses.asdict(_number_mask(pattern, language, signs))

    def format_number(self, pattern: str, language: str, signs: list[str], number: str, is_double: bool) -> str:
        return _number_mask(pattern, language, signs).format(float(number) if is_double else Decimal(number))

    def parse_number(self, pattern: str, language: str, signs: list[str], written: str) -> str | None:
        try:
            return str(_number_mask(pattern, language, signs).parse(written, lenient=True))
        except MisplacedGrouping:
            raise
        except ValueError:
            return None

    def format(self, pattern: str, values: list[tuple[str | None, str | None]], language: str) -> str:
        read = [value and _FORMATTED.get(kind or "", str)(value) for kind, value in values]
        return formatted(pattern, read, language)

    def format_parts(self, pattern: str) -> list[str | dict[str, Any]]:
        return [
            part if isinstance(part, str) else part._asdict() | {"places": part.places}
            for part in format_parts(pattern)
        ]

    def convert(self, described: dict[str, Any], value: Any, kind: str) -> list[Any]:
        field = columns.field_of(described)
        column = columns.received(field, json.dumps([value]).encode())
        return columns.sendable(Column(Field("", Type(kind)), column.to(Type(kind)))).to_list()

    def regex(self, pattern: str) -> tuple[str | None, dict[str, int]]:
        """The pattern for V8, and the numbers of the named groups. The empty name has the count of all groups."""
        compiled = java_regex.compiled(pattern)
        return for_v8(pattern), {"": compiled.groups, **compiled.groupindex}

    def regex_matches(self, pattern: str, subject: str, whole: bool) -> list[tuple[int, list[str | None]]]:
        matches = [java_regex.match_text(subject, pattern)] if whole else java_regex.find_all(subject, pattern)
        is_wide = re.search("[\U00010000-\U0010ffff]", subject)
        found = []
        for match in filter(None, matches):
            start = text_functions.length(subject[: match.start()]) if is_wide else match.start()
            found.append((start, [match[0], *match.groups()]))
        return found

    def charset(self, name: str) -> str:
        return text.charset(name)

    def encode(self, written: str, name: str) -> str:
        return text_functions.encoded(written, name).hex()

    def decode(self, data: str, name: str) -> str:
        return text_functions.decoded(bytes.fromhex(data), name)

    def fits_charset(self, written: str, name: str) -> bool:
        try:
            written.encode(text.charset()).decode(text.charset(name))
        except (UnicodeError, KettleError):
            return False
        return True

    def digest(self, algorithm: str, data: str, secret: str | None = None) -> str:
        import hashlib
        import hmac

        name = algorithm.lower().removeprefix("hmac").replace("sha-", "sha").replace("-", "_")
        name = "sha1" if name == "sha" else name
        if secret is None:
            return hashlib.new(name, bytes.fromhex(data), usedforsecurity=False).hexdigest()
        return hmac.digest(bytes.fromhex(secret), bytes.fromhex(data), name).hex()

    def named_uuid(self, digest: str) -> str:
        import uuid

        return str(uuid.UUID(digest, version=3))

    def random_uuids(self, count: int) -> list[str]:
        import uuid

        return [str(uuid.uuid4()) for _ in range(count)]

    def url_encode(self, written: str, name: str) -> str:
        return text_functions.url_encoded(written, name)

    def url_decode(self, written: str, name: str) -> str:
        return text_functions.url_decoded(written, name)

    def levenshtein(self, a: str, b: str) -> int:
        return text_functions.edit_distance(a, b)

    def html_entities(self) -> dict[str, str]:
        from html.entities import name2codepoint

        return {name: chr(code) for name, code in name2codepoint.items()}

    def encrypt(self, password: str) -> str:
        return passwords.encrypt(password)

    def decrypt(self, hidden: str) -> str:
        return passwords.decrypt(hidden)

    def properties(self, content: str) -> list[tuple[str, str]]:
        return list(system.read_properties(content, "The properties").items())

    def parse_xml(self, source: str, namespace: str, trims: bool) -> list[dict[str, Any]]:
        from pykitchen.scripting.javascript.xml_nodes import parsed

        return parsed(source, namespace, trims)

    def script(self, name: str, source: str) -> dict[str, Any]:
        return rewrite.rewritten(name, source, rewrite.Use.ONCE)


def _number_mask(pattern: str, language: str, signs: list[str]) -> NumberMask:
    decimal, grouping, currency = [*signs, "", ""][:3]
    return number_mask(pattern, decimal, grouping, currency, language)
