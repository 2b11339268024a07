"""Java's functions on text that scripts, formulas and Java expressions share."""

import re
from urllib.parse import quote_plus, unquote_plus

from pykitchen.core.errors import KettleError
from pykitchen.core.zones import Zone, zone
from pykitchen.values import text


def length(written: str) -> int:
    return len(written) if written.isascii() else len(written.encode("utf-16-le", "surrogatepass")) // 2


def substring(written: str, start: int, end: int | None) -> str:
    return text.part(written, start, end)


def encoded(written: str, charset: str = "") -> bytes:
    name = text.charset(charset)
    if name == "utf-16":  # Java's has the high byte first
        return ("\ufeff" + written).encode("utf-16-be", text.bad_character_rule())
    return written.encode(name, text.bad_character_rule())


def decoded(data: bytes, charset: str = "") -> str:
    return data.decode(text.charset(charset), text.bad_character_rule())


def url_encoded(written: str, charset: str = "") -> str:
    return quote_plus(written, "*", text.charset(charset), text.bad_character_rule()).replace("~", "%7E")


def url_decoded(written: str, charset: str = "") -> str:
    if re.search("%(?![0-9a-fA-F]{2})", written):
        raise ValueError(f"[{written}] has a % without two hexadecimal digits behind it")
    return unquote_plus(written, text.charset(charset), text.bad_character_rule())


def edit_distance(a: str, b: str) -> int:
    from pykitchen.values import likeness

    return likeness.levenshtein(a, b)


def zone_or_gmt(name: str) -> Zone:
    """`TimeZone.getTimeZone`, which takes an unknown name for GMT."""
    try:
        return zone(name)
    except KettleError:
        if not name:
            raise
        return zone("GMT")
