"""The edits of text that Calculator and String operations share."""

import re
from collections.abc import Callable, Mapping
from html.entities import codepoint2name, name2codepoint

import polars as pl

from pykitchen.values.exact import each, without
from pykitchen.values.text import empty_as_null

_XML_CODES = {"amp": 38, "lt": 60, "gt": 62, "quot": 34, "apos": 39}
_XML_NAMES = {code: name for name, code in _XML_CODES.items()}
_NUMERIC_ENTITY = re.compile(r"#(?:([0-9]{1,7})|[xX]([0-9a-fA-F]{1,6}))")
_HARD_TO_CAPITALISE = r"[^\x00-\x7fÀ-Þà-ÿЀ-џ\u4e00-\u9fa5]|[0-9_]\p{L}"


def capitalised(texts: pl.Series) -> pl.Series:
    """A word is a run of letters, digits and underscores."""

    def exact(text: str) -> str:
        letters = []
        starts_word = True
        for letter in text:
            letters.append(letter.upper()[0] if starts_word else letter.lower()[0])
            starts_word = not (letter.isalpha() or letter.isdecimal() or letter == "_")
        return "".join(letters)

    def fast(texts: pl.Series) -> pl.Series:
        return without(texts, texts.str.contains(_HARD_TO_CAPITALISE)).str.to_titlecase()

    return each(texts, exact, pl.String, fast)


def only_digits(texts: pl.Series) -> pl.Series:
    return empty_as_null(texts).str.replace_all(r"\D+", "")


def without_digits(texts: pl.Series) -> pl.Series:
    return empty_as_null(texts).str.replace_all(r"\d+", "")


def removing(characters: str) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: texts.str.replace_many(dict.fromkeys(characters, ""))


def escape_sql(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all("'", "''", literal=True)


def cdata(texts: pl.Series) -> pl.Series:
    """A `]]>` in the text is spread over two sections, so that it cannot end them."""
    return "<![CDATA[" + texts.str.replace_all("]]>", "]]]]><![CDATA[>", literal=True) + "]]>"


def escape_xml(texts: pl.Series) -> pl.Series:
    return _escaped(texts, "&<>\"'", _XML_NAMES)


def escape_html(texts: pl.Series) -> pl.Series:
    return _escaped(texts, '&<>"', codepoint2name)


def unescape_xml(texts: pl.Series) -> pl.Series:
    return _unescaped(texts, _XML_CODES)


def unescape_html(texts: pl.Series) -> pl.Series:
    return _unescaped(texts, name2codepoint)


def _escaped(texts: pl.Series, signs: str, names: Mapping[int, str]) -> pl.Series:
    def entity(sign: str) -> str:
        code = ord(sign)
        return f"&{names[code]};" if code in names else f"&#{code};"

    return _substituted(texts, rf"[{signs}[^\x00-\x7f]]", entity)


def _unescaped(texts: pl.Series, codes: Mapping[str, int]) -> pl.Series:
    def units(entities: str) -> str:
        return "".join(map(character, entities[1:-1].split(";&")))

    def character(name: str) -> str:
        code = codes.get(name)
        if number := _NUMERIC_ENTITY.fullmatch(name):
            code = int(number[1]) if number[1] else int(number[2], 16)
        return f"&{name};" if code is None or code > 0x10FFFF else chr(code)

    def joined(entities: str) -> str:
        """Kettle writes an emoji as two entities, one for each half."""
        return units(entities).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    return _substituted(texts, r"&#5[56][0-9]{3};&#5[67][0-9]{3};|&#?\w+;", joined)


def _substituted(texts: pl.Series, pattern: str, replacement: Callable[[str], str]) -> pl.Series:
    """Replace what the pattern finds, asking once for each distinct find."""
    found = texts.str.extract_all(pattern).explode().drop_nulls().unique().to_list()
    table = {each: replacement(each) for each in sorted(found, key=len, reverse=True)}
    return texts.str.replace_many(table, leftmost=True) if table else texts
