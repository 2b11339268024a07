import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.values import exact, java_regex

CHARACTERS = r"a b A é É 1 , . \. \n \Qa.\E \R \w \W \d \s [a-c] [^a] [\w&&[^b]] \p{Alpha} \p{L}"
ANCHORS = r"\b \B ^ $ \z \Z"
patterns = st.builds(
    str.__add__,
    st.sampled_from(["", "", "(?i)", "(?iu)", "(?s)", "(?m)", "(?d)", "(?U)"]),
    st.recursive(
        st.sampled_from(CHARACTERS.split() + ANCHORS.split()),
        lambda part: (
            st.builds("{}{}".format, part, part)
            | st.builds("{}|{}".format, part, part)
            | st.builds("({}){}".format, part, st.sampled_from(["", "*", "+", "?", "*?", "+?", "{2}", "{1,2}"]))
        ),
        max_leaves=6,
    ),
)


@settings(max_examples=400)
@given(patterns, st.lists(st.none() | st.text("aabAéÉ1_,. \n\r\u0301中", max_size=5), min_size=4, max_size=12))
def test_polars_agrees_with_the_exact_form(monkeypatch, pattern, texts):
    def results(few):
        monkeypatch.setattr(exact, "FEW", few)
        column = pl.Series(texts, dtype=pl.String)
        found = [function(column, pattern) for function in (java_regex.matches, java_regex.contains, java_regex.split)]
        found += [java_regex.replace(column, pattern, r"<$0\$>", first_only) for first_only in (False, True)]
        found += [java_regex.replace(column, pattern, replacement) for replacement in ("", "$0$0")]
        return [each.to_list() for each in found + java_regex.groups(column, pattern)]

    assert results(0) == results(99)


@settings(max_examples=300)
@given(patterns, st.sampled_from(["", "|a", "(?=a)", "(?<!b)"]), st.text("aabAé1, \n", max_size=6))
def test_the_search_moves_on_by_a_character_after_an_empty_match(pattern, tail, text):
    spans = []
    position = 0
    while position <= len(text) and (found := java_regex.compiled(pattern + tail).search(text, position)):
        spans.append(found.span())
        position = found.end() if found[0] else found.end() + 1
    marked = text
    for start, end in reversed(spans):
        marked = f"{marked[:start]}<{marked[start:end]}\\{marked[end:]}"
    assert [found.span() for found in java_regex.find_all(text, pattern + tail)] == spans
    assert java_regex.replace_text(text, pattern + tail, r"<$0\\") == marked


@pytest.mark.parametrize(
    ("pattern", "replacement", "text", "result"),
    [
        (r"\w+", "_", "año 1", "_ñ_ _"),
        (r"(?U)\w+", "_", "año 1", "_ _"),
        (r"(?i)é|k", "_", "ÉéK", "É__"),
        (r"(?iu)é", "_", "Éé", "__"),
        (r"(?iu)ß", "_", "ßss", "_ss"),
        (r"\bno\b", "_", "año no éno", "año _ éno"),
        (r".*", "x", "abc", "xx"),
        (r"\s*", "", " a  b ", "ab"),
        (r"(\d*)?-(x)?", "[$1$2]", "-1-x", "[][1x]"),
        (r"(?m)^", ">", "", ""),
        (r"^?a$?\b?", "_", "aba", "_b_"),
        (r"a*?", "-", "aa", "-a-a-"),
        (r"a$", "_", "a\r\n", "_\r\n"),
        (r".", "_", "a\r\u2028", "_\r\u2028"),
        (r"(?m)^", ">", "a\r\nb\n", ">a\r\n>b\n"),
        (r"\Q.*\E+", "_", "a.**", "a_"),
        (r"[a-z&&[^aeiou]]", "", "kettle", "ee"),
        (r"[]\w-.]", "", "a-].!", "!"),
        (r"\p{Punct}|\p{IsHan}|\p{InGreek}", "", "a$中α。", "a。"),
        (r"(?<y>\d{4})-(\d\d)", r"$2/${y}\n$20", "2024-02", "02/2024n020"),
        (r"(?x) a \  b # note", "_", "a b", "_"),
        (r"(a)\1(?=b)", "_", "aab aa", "_b aa"),
        (r"\uD83D\uDE00|\x41|\0102", "_", "😀ABC", "___C"),
    ],
)
def test_replacing_as_java_does(pattern, replacement, text, result):
    assert java_regex.replace_text(text, pattern, replacement) == result
    assert java_regex.replace(pl.Series([text] * 100), pattern, replacement).to_list() == [result] * 100


@pytest.mark.parametrize(
    ("text", "pattern", "limit", "parts"),
    [("a,b,,", ",", 0, ["a", "b"]), ("a,b,", ",", 2, ["a", "b,"]), ("ab", "", 0, ["a", "b"]), ("", ",", 0, [""])],
)
def test_splitting_as_java_does(text, pattern, limit, parts):
    assert java_regex.split_text(text, pattern, limit) == parts


@pytest.mark.parametrize("pattern", ["(a", "a)", "[a", "*a", r"\y", "[z-a]", r"\p{Nothing}", "a{x}", "\\"])
def test_malformed_patterns_are_named(pattern):
    with pytest.raises(KettleError, match="is malformed"):
        java_regex.compiled(pattern)


def test_a_bad_replacement_fails_the_rows_that_use_it():
    with pytest.raises(BadRows) as bad:
        java_regex.replace(pl.Series(["b", "a"] * 50), "a", "$")
    assert [failure.row for failure in bad.value.failures] == list(range(1, 100, 2))


def test_endless_backtracking_is_stopped(monkeypatch):
    monkeypatch.setattr(java_regex, "PATIENCE", 0.05)
    with pytest.raises(KettleError, match="nested repeats"):
        java_regex.match_text("a" * 60 + "!", r"(a|aa)+\1")


@pytest.mark.parametrize("pattern", ["--*{10}", "{2}-+", "-+{1,}{3}"])
def test_a_count_with_nothing_to_repeat_changes_nothing(pattern):
    assert java_regex.split_text("a--b", pattern, 0)[-1] == "b"
