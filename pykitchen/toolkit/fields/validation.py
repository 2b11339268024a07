"""One rule of Data validator, and how rows break it. The messages are Kettle's, since they become data."""

import functools
import os
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import polars as pl

from pykitchen.api import BadRows, Batch, Column, Failure, Field, Info, KettleError, Tags, Type, tag
from pykitchen.values import java_regex, text
from pykitchen.values.batch import shown_row
from pykitchen.values.keys import comparable, equality_key, less


class Validation(Tags):
    field: str = tag("name", "The field to check.", inject="FIELD_NAME")
    name: str = tag("validation_name", "The rule's name.", inject="NAME")
    null_allowed: bool = tag("null_allowed", "It may be null.", inject="NULL_ALLOWED")
    only_null: bool = tag("only_null_allowed", "It must be null.", inject="ONLY_NULL_ALLOWED")
    only_digits: bool = tag("only_numeric_allowed", "It must be a number or digits.", inject="ONLY_NUMERIC_ALLOWED")
    type: Type = tag("data_type", "The type of the values below.", inject="DATA_TYPE")
    check_type: bool = tag("data_type_verified", "The field must have that type.", inject="DATA_TYPE_VERIFIED")
    mask: str = tag("conversion_mask", "Their mask.", inject="CONVERSION_MASK")
    decimal: str = tag("decimal_symbol", "Their decimal sign.", inject="DECIMAL_SYMBOL")
    grouping: str = tag("grouping_symbol", "Their grouping sign.", inject="GROUPING_SYMBOL")
    shortest: int = tag("min_length", "Its least length.", default=-1, variables=True, inject="MIN_LENGTH")
    longest: int = tag("max_length", "Its greatest length.", default=-1, variables=True, inject="MAX_LENGTH")
    least: str = tag("min_value", "Its least value.", variables=True, inject="MIN_VALUE")
    most: str = tag("max_value", "Its greatest value.", variables=True, inject="MAX_VALUE")
    allowed: tuple[str, ...] = tag(
        "allowed_value/value", "The values that it may have.", variables=True, code="validator_field_value_{1}"
    )
    sourced: bool = tag("is_sourcing_values", "Those values come from another step.", inject="SOURCING_VALUES")
    source_step: Info = tag("sourcing_step", "That step.", inject="SOURCING_STEP_NAME")
    source_field: str = tag("sourcing_field", "Its field with the values.", inject="SOURCING_FIELD")
    start: str = tag("start_string", "What it starts with.", variables=True, inject="START_STRING")
    end: str = tag("end_string", "What it ends with.", variables=True, inject="END_STRING")
    bad_start: str = tag(
        "start_string_not_allowed", "A wrong start.", variables=True, inject="START_STRING_NOT_ALLOWED"
    )
    bad_end: str = tag("end_string_not_allowed", "A wrong end.", variables=True, inject="END_STRING_NOT_ALLOWED")
    pattern: str = tag("regular_expression", "What it matches.", variables=True, inject="REGULAR_EXPRESSION_EXPECTED")
    bad_pattern: str = tag(
        "regular_expression_not_allowed",
        "What it must not match.",
        variables=True,
        inject="REGULAR_EXPRESSION_NOT_ALLOWED",
    )
    code: str = tag("error_code", "The code of its errors.", variables=True, inject="ERROR_CODE")
    description: str = tag("error_description", "Their message.", variables=True, inject="ERROR_CODE_DESCRIPTION")


class Breach(NamedTuple):
    code: int
    rows: pl.Series
    finding: str
    """It may hold `{value}`, `{length}`, `{row}` and `{expected}`."""
    expected: object = ""


class Check:
    def __init__(self, rule: Validation) -> None:
        self.rule = rule
        if rule.sourced and not (rule.source_step and rule.source_field):
            raise KettleError(f"The validation [{rule.name or rule.field}] needs a step and a field for its values")
        self.least = self._constants(rule.least)
        self.most = self._constants(rule.most)
        self.allowed = self._constants() if rule.sourced else self._constants(*rule.allowed)
        for pattern in filter(None, (rule.pattern, rule.bad_pattern)):
            java_regex.compiled(pattern)

    def breaches(self, batch: Batch) -> Iterator[Breach]:
        rule = self.rule
        column = batch[self.rule.field].settled()
        known = column.nulled().is_not_null()
        if not rule.null_allowed:
            yield Breach(1, ~known, "its value is null in row <{row}> when this is not allowed.")
        if rule.only_null:
            yield Breach(15, known, "value [{row}] is not null while only null values are allowed")
        if rule.check_type and rule.type not in (Type.NONE, column.field.type):
            finding = f"its data type [{_described(column.field)}] is different from the expected [{rule.type.value}]."
            yield Breach(4, pl.repeat(True, len(batch), eager=True), finding)
        texts = functools.cache(column.texts)
        for breach in chain(self._of_lengths(texts), self._of_values(column), self._of_texts(column.field, texts)):
            yield breach._replace(rows=breach.rows & known)

    def failures(self, batch: Batch, breach: Breach, rows: pl.Series) -> list[Failure]:
        rule = self.rule
        positions = rows.to_list()
        messages = [rule.description] * len(rows)
        if positions and not rule.description:
            broken = batch.take(rows)
            shown = broken if "{row}" in breach.finding else broken.select([rule.field])
            messages = [self._message(breach, values) for values in shown.text_rows()]
        code = rule.code or f"KVD{breach.code:03}"
        return [Failure(row, message, rule.field, code) for row, message in zip(positions, messages, strict=True)]

    def _message(self, breach: Breach, values: tuple[str | None, ...]) -> str:
        row = shown_row(values)
        finding = breach.finding.format(value=values[0], length=len(values[0] or ""), row=row, expected=breach.expected)
        return f"{os.linesep}During validation of field '{self.rule.field}' we found that {finding}{os.linesep}"

    def _of_lengths(self, texts: Callable[[], pl.Series]) -> Iterator[Breach]:
        rule = self.rule
        if rule.shortest >= 0:
            finding = "value [{value}] has a shorter ({length}) string length than allowed ({expected})."
            yield Breach(3, text.lengths(texts()) < rule.shortest, finding, rule.shortest)
        if rule.longest >= 0:
            finding = "value [{value}] has a longer ({length}) string length than allowed ({expected})."
            yield Breach(2, text.lengths(texts()) > rule.longest, finding, rule.longest)

    def _of_values(self, column: Column) -> Iterator[Breach]:
        rule = self.rule
        if rule.least:
            finding = "value [{value}] is lower than the specified minimum [{expected}]"
            yield Breach(5, less(column, self.least), finding, self.least.texts().item())
        if rule.most:
            finding = "value [{value}] is higher than the specified maximum [{expected}]"
            values, most = comparable(column, self.most)
            yield Breach(6, less(most, values), finding, self.most.texts().item())
        if rule.sourced or rule.allowed:
            keys, allowed = map(equality_key, comparable(column, self.allowed))
            yield Breach(7, ~keys.is_in(allowed.implode()), "value [{value}] is not in the list of allowed values.")

    def _of_texts(self, field: Field, texts: Callable[[], pl.Series]) -> Iterator[Breach]:
        rule = self.rule
        if rule.only_digits and not field.type.is_numeric:
            finding = "value [{expected}] contains non-numeric information : [{value}]"
            yield Breach(8, texts().str.contains("[^0-9]"), finding, _described(field))
        if rule.start:
            yield Breach(9, ~texts().str.starts_with(rule.start), _affix_finding("not starting"), rule.start)
        if rule.end:
            yield Breach(10, ~texts().str.ends_with(rule.end), _affix_finding("not ending"), rule.end)
        if rule.bad_start:
            yield Breach(11, texts().str.starts_with(rule.bad_start), _affix_finding("starts"), rule.bad_start)
        if rule.bad_end:
            yield Breach(12, texts().str.ends_with(rule.bad_end), _affix_finding("ending"), rule.bad_end)
        finding = "value [{value}] is not matching regular expression [{expected}]"
        if rule.pattern:
            yield Breach(13, ~java_regex.matches(texts(), rule.pattern), finding, rule.pattern)
        if rule.bad_pattern:
            yield Breach(14, java_regex.matches(texts(), rule.bad_pattern), finding, rule.bad_pattern)

    def _constants(self, *texts: str) -> Column:
        rule = self.rule
        if rule.type == Type.NONE and any(texts):
            raise KettleError(f"The validation [{rule.name or rule.field}] has values, so it needs a data type")
        kind = Type.STRING if rule.type == Type.NONE else rule.type
        try:
            field = Field(rule.field, kind, mask=rule.mask, decimal=rule.decimal, grouping=rule.grouping)
            return Column.parsed(field, filter(None, texts))
        except BadRows as bad:
            raise KettleError(f"A value of the validation [{rule.name or rule.field}]: {bad}") from None


def _affix_finding(verb: str) -> str:
    return f"string value [{{value}}] is {verb} with string [{{expected}}]"


def _described(field: Field) -> str:
    if field.length <= 0 or not (field.type.is_numeric or field.type == Type.STRING):
        return field.type.value
    if field.precision > 0 and field.type in (Type.NUMBER, Type.BIGNUMBER):
        return f"{field.type.value}({field.length}, {field.precision})"
    return f"{field.type.value}({field.length})"
