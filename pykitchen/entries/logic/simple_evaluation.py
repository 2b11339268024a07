"""Simple evaluation: tests a variable, or a field of the first result row."""

import operator
from collections.abc import Callable
from enum import Enum

from pykitchen.api import Effects, Entry, KettleError, Result, always, tag
from pykitchen.core.variables import REFERENCE, is_true
from pykitchen.toolkit.comparison import Comparison, number
from pykitchen.values import java_regex
from pykitchen.values.date_mask import date_mask


class Kind(Enum):
    STRING = "string"
    NUMBER = "number"
    DATE = "datetime"
    BOOLEAN = "boolean"


class Settings(Comparison):
    source: str = tag("valuetype", "`field` or `variable`.", default="field")
    field: str = tag("fieldname", "The field.", variables=True)
    variable: str = tag("variablename", "The variable, as `${NAME}` or `NAME`.")
    only_if_set: bool = tag("successwhenvarset", "Succeed if the variable is set at all.")
    kind: Kind = tag("fieldtype", "How to read the values.")
    mask: str = tag("mask", "The mask of dates.", default="M/d/yy h:mm a", variables=True)
    text_test: str = tag("successcondition", "The test for text.", default="equal")
    boolean_test: bool = tag("successbooleancondition", "The Boolean that is wanted.", default=True)


_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "equal": operator.eq,
    "contains": operator.contains,
    "startswith": str.startswith,
    "endswith": str.endswith,
    "regexp": lambda text, pattern: java_regex.compiled(pattern).fullmatch(text) is not None,
    "inlist": lambda text, items: text in (item.strip() for item in items.split(",")),
}
_OPPOSITES = {"different": "equal", "notstatwith": "startswith"}


class SimpleEvaluation(Entry[Settings]):
    effects = always(Effects(only_tests=True))

    def run(self, previous: Result) -> Result:
        s = self.settings
        if s.source == "variable":
            name = REFERENCE.sub(r"\1\2", s.variable).strip()
            if s.only_if_set:
                return previous.but(ok=name in self.variables)
            if not name:
                raise KettleError("No variable is named")
            text = self.variables.expand(s.variable if REFERENCE.search(s.variable) else f"${{{s.variable}}}")
            if text == f"${{{name}}}" and (s.kind, s.text_test) == (Kind.STRING, "equal") and not s.value:
                text = ""  # only here does an unset variable count as empty
        elif len(previous.rows):
            text = previous.rows.slice(0, 1)[s.field].texts().item() or ""
        else:
            raise KettleError("There is no result row to evaluate")
        try:
            return previous.but(ok=self._holds(text))
        except ValueError as error:
            raise KettleError(f"The value cannot be read as a {s.kind.value}: {error}") from None

    def _number(self, text: str) -> float:
        return number(text) if self.settings.kind == Kind.NUMBER else date_mask(self.settings.mask).parse(text, True)

    def _holds(self, text: str) -> bool:
        s = self.settings
        if s.kind == Kind.BOOLEAN:
            return is_true(text) == s.boolean_test
        if s.kind == Kind.STRING:
            test = _OPPOSITES.get(s.text_test, s.text_test.removeprefix("not"))
            return _TEXT_TESTS.get(test, operator.eq)(text, s.value) == (test == s.text_test)
        return s.holds(self._number(text), self._number)
