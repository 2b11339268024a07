"""Formula, Java expression and Java filter."""

import random
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.core.errors import BadRows, Unsupported
from pykitchen.scripting.formula import columns, formula
from pykitchen.scripting.formula.decimals import Decimals
from pykitchen.scripting.formula.syntax import parse
from pykitchen.scripting.java import syntax
from pykitchen.scripting.java.expression import Expression
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from tests.support.kettle import error, grid, rows, step
from tests.support.scripts import FAILS, calculation, cases

LAYOUT = "s, z, n:Integer, x:Number, f:Boolean, d:Date:yyyy-MM-dd HH:mm:ss, b:BigNumber"
SAMPLE = grid(LAYOUT, [("Hello, World", None, 7, 2.5, "Y", "2024-02-29 13:45:10", "1.50")] * 20)
HERE = Path(__file__).parent


def check(kind, source, expected):
    """A batch of 20 rows takes the column forms, and one of 7 the exact ones."""
    if expected == FAILS:
        assert source in error(SAMPLE, calculation(kind, source))
    else:
        assert {str(row[-1]) for row in rows(SAMPLE, calculation(kind, source), batch_sizes=[7, 20])} == {expected}


@pytest.mark.parametrize(("source", "expected"), cases(HERE / "formulas.txt"))
def test_formula(source, expected):
    check("Formula", source, expected)


@pytest.mark.parametrize(("source", "expected"), cases(HERE / "java_expressions.txt"))
def test_java_expression(source, expected):
    check("Janino", source, expected)


def random_rows(count=150):
    chance = random.Random(4)
    makers = {
        Field("s"): lambda: "".join(chance.choices("ab1 é😀,\t", k=chance.randrange(6))),
        Field("t"): lambda: chance.choice(["a", "b1", "1", "", "\ufb01"]),
        Field("n", Type.INTEGER): lambda: chance.choice([0, 1, -3, 12, 2020, chance.randrange(-(10**17), 10**17)]),
        Field("m", Type.INTEGER): lambda: chance.randrange(-2, 15),
        Field("x", Type.NUMBER): lambda: chance.choice([0.0, -0.0, 0.1, round(chance.uniform(-99, 99), 2), 1e-9, 1e20]),
        Field("y", Type.NUMBER): lambda: chance.choice([0.3, 3.0, round(chance.uniform(0, 9), 3), chance.random()]),
        Field("b", Type.BIGNUMBER): lambda: chance.choice(["1.50", "-7", "0.30000000000000000001"]),
        Field("f", Type.BOOLEAN): lambda: chance.random() < 0.5,
        Field("d", Type.DATE): lambda: chance.randrange(-(10**12), 2 * 10**12),
        Field("e", Type.DATE): lambda: chance.randrange(10**12, 2 * 10**12),
    }
    return Batch.of(
        Column.of(field, [make() if chance.random() > 0.1 else None for _ in range(count)])
        for field, make in makers.items()
    )


def outcomes(calculate, batch):
    """Each row's value, or FAILS."""
    try:
        return calculate(batch).stored.to_list()
    except BadRows as bad:
        failed = {failure.row for failure in bad.failures}
        rest = iter(outcomes(calculate, batch.take([row for row in range(len(batch)) if row not in failed])))
        return [FAILS if row in failed else next(rest) for row in range(len(batch))]


def assert_same_in_small_batches(calculate):
    batch = random_rows()
    assert repr(outcomes(calculate, batch)) == repr(
        [each for piece in batch.pieces(10) for each in outcomes(calculate, piece)]
    )


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("[x]*3+[y]/[m]-[n]", "Number"),
        ("[x]*[y]", "Number"),
        ("[x]", "Number"),
        ("-[b]*[m]", "Integer"),
        ("INT([x]/3*100+0.5)/100", "Number"),
        ("MOD([n];[m])+ABS([x]/[m])", "Number"),
        ("MAX([x];[m];0)-MIN([y]/3;1)", "Number"),
        ("IF([m]=0;0;[x]/[m])", "Number"),
        ("IF([f];[m]+1;[x])&[s]&[b]&[f]", "String"),
        ("IF(ISBLANK([n]);NA();[n]*[m])", "String"),
        ("OR([x]*3=[y];AND([s]<[t];NOT([f]));[d]>[e];[b]=0.3)", "Boolean"),
        ('LEFT([s];2)&RIGHT([s])&MID([s];2;2)&LEN([s])&UPPER([t])&TRIM([s])&SUBSTITUTE([s];"a";"$0")', "String"),
        ('FIND("b";[s])', "Integer"),
        ('YEAR([d])*10000+MONTH([d])*100+DAY([d])&HOUR([d])&WEEKDAY([d];2)&TEXT([d];"MMM")&TEXT([m];"00")', "String"),
        ('DATEDIF([d];[e];"m")&DATEDIF([d];[e];"y")&DATEDIF([d];[e];"d")', "String"),
        ("DATE(YEAR([e]);[m];[m]*3)", "Date"),
    ],
)
def test_a_formula_on_columns_is_the_exact_one(source, kind, java_options):
    java_options("-Duser.timezone=America/Sao_Paulo")
    batch = random_rows()
    vector = columns.evaluate(parse(source), {column.field.name: column for column in batch.columns}, len(batch))
    assert vector.unsure.sum() < 0.9 * len(batch)
    assert_same_in_small_batches(formula.Formula(source, Field("result", Type(kind))).column)


@pytest.mark.parametrize(
    "source",
    [
        's.substring(m.intValue() % 3) + s.indexOf(t) + s.replace(t, "-") + s.replace("a", "$")',
        's.split(",").length + s.split("b")[0] + s.matches(t + ".*") + s.replaceAll(t, "<$0>")',
        'n == null || m == 0 ? "none" : n / m + " " + n % m + " " + x % y + " " + x / y',
        'f != null && f ? "" + Long.parseLong(t) : "" + Double.parseDouble(s)',
        'd.getYear() + "" + d.getMonth() + d + b.setScale(m.intValue(), 4) + Math.round(x)',
    ],
)
def test_a_java_expression_does_not_depend_on_the_batch(source):
    assert_same_in_small_batches(Expression(source, random_rows().fields, Field("result")).column)


@pytest.mark.parametrize("kind", [Type.BIGNUMBER, Type.NUMBER])
@pytest.mark.parametrize(
    "source",
    [
        "[b]*[m]+[x]-0.50",
        "[b]/[m]",
        "[n]/[y]",
        "-[x]/[b]*3",
        "[x]/100*[b]",
        "IF([b]*[y]>0.3;ABS([x]/7);[b]*[b]*[y])",
        "IF([f];[x];NA())",
        "IF([m]=0;0;[b]/[m]/[m])",
    ],
)
def test_a_formula_with_all_digits_is_the_exact_one(source, kind):
    batch = random_rows()
    used = {column.field.name: column for column in batch.columns}
    assert Decimals(used, len(batch)).settled(parse(source)).null_count() < 0.9 * len(batch)
    assert_same_in_small_batches(formula.Formula(source, Field("result", kind)).column)


def test_later_formulas_see_earlier_results_and_replaced_fields():
    first = {"field_name": "a", "formula_string": "[n]*2", "value_type": "Number", "replace_field": "n"}
    second = {"field_name": "b", "formula_string": "[N]+0.9", "value_type": "Integer"}
    assert rows(grid("n:Integer", [4]), step("Formula", formula=[first, second])) == [(8, 8)]


@pytest.mark.parametrize(
    ("kind", "values"), [(Type.BIGNUMBER, ["1.0", "1.00", "1", "1.0"]), (Type.NUMBER, [0.0, -0.0, 0.0])]
)
def test_a_formula_keeps_apart_equal_numbers_that_are_written_differently(kind, values):
    batch = Batch.of([Column.of(Field("x", kind), values)])
    result = formula.Formula('[x]&""', Field("result")).column(batch)
    assert result.values.to_list() == list(map(str, values))


def test_a_date_plus_days_is_a_date_in_a_date_field():
    assert rows(SAMPLE, calculation("Formula", "[d]+1", "Date"))[0][-1] == datetime(2024, 3, 1, 13, 45, 10)


@pytest.mark.parametrize(
    ("kind", "source", "words"),
    [
        ("Formula", "MAX([n],1)", "separated by ;"),
        ("Formula", "ROUNDED([n])", "no function ROUNDED"),
        ("Formula", "[missing]", "The field [missing] is not in"),
        ("Formula", "1/([n]-7)", "Row 1, field [result]: Division by zero"),
        ("Janino", "S", "no field [S]"),
        ("Janino", "n", "The result is a Long"),
        ("Janino", "s +", "cannot be read"),
        ("Janino", "z.trim()", "Row 1: z is null"),
    ],
)
def test_errors(kind, source, words):
    assert words in error(SAMPLE, calculation(kind, source))


@pytest.mark.parametrize(
    ("checker", "source", "name"),
    [
        (formula.check, "LOOKUP(1;[a];[b])", "LOOKUP"),
        (syntax.check, "org.jsoup.Jsoup.parse(s).toString()", "org.jsoup.Jsoup.parse"),
        (syntax.check, "new java.io.File(s).length()", "new java.io.File"),
        (syntax.check, "s.codePoints()", "codePoints"),
        (syntax.check, "java.util.Locale.US", "java.util.Locale.US"),
    ],
)
def test_what_is_lacking_is_refused_by_name(checker, source, name):
    with pytest.raises(Unsupported, match=name):
        checker(source)


def test_java_filter():
    given, condition = grid("n:Integer", [*range(20), None]), "n != null && n % ${STEP} == 0"
    keep = step("JavaFilter", condition=condition)
    assert rows(given, keep, parameters={"STEP": "9"}) == [(0,), (9,), (18,)]
    route = step("JavaFilter", condition="n != null", send_true_to="yes", send_false_to="no")
    steps = given, route, step("Dummy", "yes"), step("Dummy", "no")
    assert rows(*steps, hops=["grid > JavaFilter > yes", "JavaFilter > no"]) == [(None,)]


@pytest.mark.parametrize(
    ("first", "expected"), [("a", ["a", "0", "a"]), (None, ["0.0", "0.0", "a"])], ids=["text", "number"]
)
def test_the_first_result_decides_how_numbers_become_text(first, expected):
    found = rows(grid("s", [first, None, "a"]), calculation("Formula", "IF(ISBLANK([s]);0;[s])"))
    assert [row[-1] for row in found] == expected


@pytest.mark.parametrize(("source", "expected"), [("[t]", "05.03.2021"), ("LEFT([t];5)&YEAR([t])", "05.032021")])
def test_a_timestamp_in_a_formula_is_its_masked_text(source, expected):
    given = grid("t:Timestamp:dd.MM.yyyy", ["05.03.2021"] * 20)
    assert {row[-1] for row in rows(given, calculation("Formula", source))} == {expected}


def test_a_name_that_is_read_after_an_assignment_is_refused():
    with pytest.raises(Unsupported, match="the use of s after an assignment"):
        syntax.check('(s = "a") + s')


@pytest.mark.parametrize(
    "source", ["new String(b, 0, 2)", "s.regionMatches(0)", "s.length(1)", "import java.time.Year; Year.toString(s)"]
)
def test_a_method_that_is_lacking_for_these_arguments_is_refused_before_the_run(source):
    with pytest.raises(Unsupported, match="not available"):
        syntax.check(source)


def test_only_a_first_result_that_is_a_boolean_needs_a_boolean_field():
    formula = calculation("Formula", "IF([n]=1;5;TRUE())")
    assert [row[-1] for row in rows(grid("n:Integer", [1, 2]), formula)] == ["5.0", "Y"]
    assert "is a Boolean" in error(grid("n:Integer", [2, 1]), formula)


def test_a_malformed_pattern_from_a_field_rejects_only_its_row():
    steps = (
        grid("p", ["a", "{", "b"]),
        calculation("Janino", '"ab".replaceAll(p, "-")'),
        step("Dummy", "bad"),
        step("Dummy"),
    )
    errors = [{"source_step": "Janino", "target_step": "bad"}]
    assert rows(*steps, hops=["grid > Janino > Dummy", "Janino > bad"], errors=errors) == [("a", "-b"), ("b", "a-")]


def test_a_large_number_after_a_text_result_is_written_as_a_decimal():
    given = grid("x:Number:#.#", [None, *[12345678.9] * 20])
    assert {row[-1] for row in rows(given, calculation("Formula", "[x]"))} == {None, "12345678.9"}
