"""How alike two texts look or sound, with the results of the Java libraries that Kettle uses."""

import itertools
import math
import re
from collections.abc import Callable, Mapping

import polars as pl
from rapidfuzz.distance import OSA, Jaro, LCSseq, Levenshtein, Prefix

from pykitchen.values.exact import without

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SOUNDEX = str.maketrans(_LETTERS, "01230120022455012623010202", "HW")
_REFINED_SOUNDEX = str.maketrans(_LETTERS, "01360240043788015936020505")
_METAPHONE_RULES = [  # the first that fits decides
    (r"(?<=[^C])(?<=(?P<twice>.))(?P=twice)", ""),
    (r"^[AEIOU]|[FJLMNR]|(?<![CSPTG])H(?=[AEIOU])|[WY](?=[AEIOU])|(?<!M)B|B(?=.)|P(?!H)", None),
    (r"(?<=S)C(?=[EIY])|G(?=H(?![AEIOU]))|(?<=.)G(?=N)|(?<=C)K|T(?=CH)", ""),
    (r"(?<=S)C(?=H)|^C(?=H[AEIOU])", "K"),
    (r"C(?=IA|H)|S(?=H|I[AO])|T(?=I[AO])", "X"),
    (r"C(?=[EIY])|[SZ]", "S"),
    (r"DG[EIY]|G(?=[EIY])", "J"),
    (r"T(?=H)", "0"),
    (r"[CGKQ]", "K"),
    (r"[DT]", "T"),
    (r"[PV]", "F"),
    (r"X", "KS"),
]
_METAPHONE = re.compile("|".join(f"(?P<rule{n}>{form})" for n, (form, _) in enumerate(_METAPHONE_RULES)), re.DOTALL)

levenshtein: Callable[[str, str], int] = Levenshtein.distance
damerau_levenshtein: Callable[[str, str], int] = OSA.distance


def jaro(one: str, other: str) -> float:
    return Jaro.similarity(one, other) if one else 0.0


def needleman_wunsch(one: str, other: str) -> int:
    return -levenshtein(one.lower(), other.lower())


def jaro_winkler(one: str, other: str) -> float:
    """Calculator's form, in which a common start of any length counts."""
    score = jaro(one, other)
    if score < 0.7:
        return score
    return score + min(0.1, 1 / max(len(one), len(other))) * Prefix.similarity(one, other) * (1 - score)


def fuzzy_jaro(one: str, other: str) -> float:
    """Fuzzy match's form, which ignores case and looks for the common characters from both sides."""
    one = one.lower()
    other = other.lower()
    reach = min(len(one), len(other)) // 2 + 1
    mine = _common(one, other, reach)
    theirs = _common(other, one, reach) if mine else []
    if not mine or len(mine) != len(theirs):
        return 0.0
    count = len(mine)
    swaps = sum(map(str.__ne__, mine, theirs)) // 2
    return (count / len(one) + count / len(other) + (count - swaps) / count) / 3


def fuzzy_jaro_winkler(one: str, other: str) -> float:
    return with_common_start(fuzzy_jaro(one, other), one, other)


def highest_jaro(length: int, other_length: int, share: float) -> float:
    """For texts that have this share of their characters in common, if all of those are near and in order."""
    if not length or not other_length:
        return 0.0
    count = share * (length + other_length) / 2
    return (count / length + count / other_length + 1) / 3


def with_common_start(score: float, one: str, other: str) -> float:
    """Winkler's bonus, in Fuzzy match's form."""
    return score + Prefix.similarity(one[:4].lower(), other[:4].lower()) * 0.1 * (1 - score)


def letter_pairs(text: str) -> list[int]:
    """The pairs of letters in each word, as sorted numbers."""
    return sorted(ord(a) << 21 | ord(b) for a, b in re.findall(r"(?=(\S)(\S))", text.upper(), re.ASCII))


def pair_similarity(one: str, other: str) -> float:
    mine = letter_pairs(one)
    theirs = letter_pairs(other)
    if not mine and not theirs:
        return math.nan if one or other else 1.0
    return 2 * LCSseq.similarity(mine, theirs) / (len(mine) + len(theirs))


def soundex(text: str) -> str:
    letters = _english_letters(text)
    if not letters:
        return ""
    codes = _squeezed((letters[0].translate(_SOUNDEX) or "0") + letters[1:].translate(_SOUNDEX))
    return (letters[0] + codes[1:].replace("0", "") + "000")[:4]


def refined_soundex(text: str) -> str:
    letters = _english_letters(text)
    return letters[:1] + _squeezed(letters.translate(_REFINED_SOUNDEX))


def soundex_column(texts: pl.Series) -> pl.Series:
    letters = _letters_column(texts)
    first = _translated(letters.str.head(1), _SOUNDEX).replace("", "0")
    codes = _squeezed_column(first + _translated(letters.str.slice(1), _SOUNDEX))
    return (letters.str.head(1) + codes.str.slice(1).str.replace_all("0", "", literal=True) + "000").str.head(4)


def refined_soundex_column(texts: pl.Series) -> pl.Series:
    letters = _letters_column(texts)
    return letters.str.head(1) + _squeezed_column(_translated(letters, _REFINED_SOUNDEX))


COLUMN_FORMS: dict[object, Callable[[pl.Series], pl.Series]] = {
    soundex: soundex_column,
    refined_soundex: refined_soundex_column,
}
"""They give null for a text that has no letters, or is not ASCII."""


def metaphone(text: str) -> str:
    if len(text) == 1:
        return text.upper()
    word = re.sub("^[KGP](?=N)|^A(?=E)|^W(?=R)|(?<=^W)H", "", text.upper())  # silent at the start
    word = re.sub("^X", "S", word)
    code = ""
    for found in _METAPHONE.finditer(word):
        rule = int(str(found.lastgroup).removeprefix("rule"))
        _, sound = _METAPHONE_RULES[rule]
        code += found[0] if sound is None else sound
        if len(code) >= 4:
            break
    return code[:4]


def double_metaphone(text: str) -> str:
    from pykitchen.values.double_metaphone import code

    return code(text)


def _common(one: str, other: str, reach: int) -> list[str]:
    common = []
    for position, character in enumerate(one):
        found = other.find(character, position - reach if position > reach else 0, position + reach)
        if found >= 0:
            common.append(character)
            other = f"{other[:found]}\0{other[found + 1 :]}"
    return common


def _english_letters(text: str) -> str:
    letters = "".join(filter(str.isalpha, text)).upper()
    if not letters.isascii():
        raise ValueError(f"[{text}] has letters outside A to Z, for which Soundex has no code")
    return letters


def _squeezed(codes: str) -> str:
    return "".join(code for code, _ in itertools.groupby(codes))


def _letters_column(texts: pl.Series) -> pl.Series:
    letters = texts.str.replace_all("[^A-Za-z]+", "").str.to_uppercase()
    return without(letters, (letters == "") | (texts.str.len_bytes() != texts.str.len_chars()))


def _translated(letters: pl.Series, table: Mapping[int, int | None]) -> pl.Series:
    return letters.str.replace_many({chr(letter): chr(code) if code else "" for letter, code in table.items()})


def _squeezed_column(codes: pl.Series) -> pl.Series:
    doubles = {digit * 2: digit for digit in "0123456789"}
    while codes.str.contains_any(list(doubles)).any():
        codes = codes.str.replace_many(doubles)
    return codes
