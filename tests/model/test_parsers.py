from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykitchen.cli.options import PAN, parse
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from pykitchen.db.sql_text import Syntax
from pykitchen.model import passwords
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

SYNTAXES = [Syntax(), Syntax(dollar_quotes=True), Syntax(backslash_escapes=True, hash_comments=True)]


def made_of(*parts):
    return st.lists(st.sampled_from(parts), max_size=12).map("".join)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_passwords_survive_encryption(password):
    assert passwords.decrypt(passwords.encrypt(password)) == password


def test_kettles_own_encrypted_password_is_read():
    assert passwords.decrypt("Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde") == "password"


@pytest.mark.parametrize(
    ("text", "expanded"),
    [("${A}/%%B%%", "x/xy"), ("${C} ${A", "${C} ${A"), ("$[41,42]", "AB"), ("100%% ${a}", "100%% ${a}")],
)
def test_variables(text, expanded):
    assert Variables(A="x", B="${A}y").expand(text) == expanded


def test_a_variable_that_names_itself_is_refused():
    with pytest.raises(KettleError, match="A -> B -> A"):
        Variables(A="${B}", B="x${A}").expand("${A}")


@given(st.dictionaries(st.sampled_from("AB"), made_of("${", "}", "A", "B", "%%", "$[", "]", "d800", ",")))
def test_any_variables_expand_to_text_or_give_a_clear_error(values):
    with suppress(KettleError):
        assert Variables(values).expand("${A}").encode() is not None


@given(st.sampled_from(SYNTAXES), made_of("'", '"', ";", "?", "--", "/*", "*/", "\n", "$$", "\\", "E", " ", "#", "x"))
def test_splitting_sql_loses_nothing(syntax, sql):
    assert ";".join(syntax.split(sql, ";")) == sql


@given(st.lists(made_of("-", "/", "file", "param", "=", ":", "x", " ", "norep"), max_size=5))
def test_any_command_line_is_parsed(words):
    assert set(parse(PAN, words).arguments) <= set(words)


@given(
    st.sampled_from([Type.NUMBER, Type.INTEGER, Type.BIGNUMBER, Type.DATE, Type.TIMESTAMP]),
    made_of(*"#0,.;'%E-¤ yMdHSzXwYaGk"),
    made_of(*"0129,.-E :Z+", "2024", "GMT", "99999999999"),
    st.sampled_from([1, 20]),
)
def test_any_mask_converts_or_gives_a_clear_error(kind, mask, text, count):
    field = Field("f", kind, mask=mask, lenient_date=True)
    with suppress(KettleError):
        assert Column.of(field, ["-12.5" if kind == Type.BIGNUMBER else 1234] * count).texts().null_count() == 0
    with suppress(KettleError):
        assert len(Column.parsed(field, [text] * count).texts()) == count
