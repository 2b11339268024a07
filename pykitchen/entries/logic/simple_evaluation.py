"""Simple evaluation: tests a variable, or a field of the first result row.

>>> test = {"fieldtype": "number", "successnumbercondition": "greater", "comparevalue": 10}
>>> passes(entry("SIMPLE_EVAL", valuetype="variable", variablename="COUNT", **test), parameters={"COUNT": "12"})
True
"""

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
        settings = self.settings
        if settings.source == "variable":
            name = REFERENCE.sub(r"\1\2", settings.variable).strip()
            if settings.only_if_set:
                return previous.but(ok=name in self.variables)
            text = self._variable_text(name)
        elif len(previous.rows):
            text = previous.rows.slice(0, 1)[settings.field].texts().item() or ""
        else:
            raise KettleError("There is no result row to evaluate")
        try:
            return previous.but(ok=self._holds(text))
        except ValueError as error:
            raise KettleError(f"The value cannot be read as a {settings.kind.value}: {error}") from None

    def _variable_text(self, name: str) -> str:
        """An unset variable stays as it is written, unless the test is whether it is empty."""
        settings = self.settings
        if not name:
            raise KettleError("No variable is named")
        reference = settings.variable if REFERENCE.search(settings.variable) else "${" + settings.variable + "}"
        text = self.variables.expand(reference)
        is_unset = text == "${" + name + "}"
        tests_for_empty = settings.kind == Kind.STRING and settings.text_test == "equal" and not settings.value
        return "" if is_unset and tests_for_empty else text

    def _number(self, text: str) -> float:
        return number(text) if self.settings.kind == Kind.NUMBER else date_mask(self.settings.mask).parse(text, True)

    def _holds(self, text: str) -> bool:
        settings = self.settings
        if settings.kind == Kind.BOOLEAN:
            return is_true(text) == settings.boolean_test
        if settings.kind == Kind.STRING:
            test = _OPPOSITES.get(settings.text_test, settings.text_test.removeprefix("not"))
            holds = _TEXT_TESTS.get(test, operator.eq)(text, settings.value)
            return holds if test == settings.text_test else not holds
        return settings.holds(self._number(text), self._number)
