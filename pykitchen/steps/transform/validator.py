"""Data validator: rows that break a rule go to the error hop.

>>> rule = {"name": "age", "data_type": "Integer", "min_value": 0, "error_description": "Not born yet"}
>>> show(grid("age:Integer", [-1]), step("Validator", validator_field=rule))
Row 1, field [age]: Not born yet
"""

import itertools
from collections.abc import Iterator
from operator import attrgetter

import polars as pl

from pykitchen.api import NOTHING, Batch, Failure, Operator, Output, Rejected, Tags, always, tag
from pykitchen.toolkit.fields.validation import Check, Validation
from pykitchen.values.exact import row_numbers


class Settings(Tags):
    validations: tuple[Validation, ...] = tag("validator_field", "The rules, in order.")
    report_all: bool = tag("validate_all", "Report every error of a row, not just the first.", inject="VALIDATE_ALL")
    join_errors: bool = tag("concat_errors", "One error row holds them all.", inject="CONCATENATE_ERRORS")
    separator: str = tag("concat_separator", "Between them.", inject="CONCATENATION_SEPARATOR")


class Validator(Operator[Settings]):
    error_code = "KVD000"
    effects = always(NOTHING)
    checks: list[Check]

    def start(self) -> None:
        self.checks = [Check(validation) for validation in self.settings.validations]

    def run(self) -> Iterator[Output]:
        for step in dict.fromkeys(each.source_step for each in self.settings.validations if each.source_step):
            rows = Batch.concat(list(self.read(step)))
            for check in self.checks:
                if check.rule.sourced and check.rule.source_step == step and len(rows):
                    check.allowed = rows[check.rule.source_field].settled()
        yield from super().run()

    def process(self, batch: Batch) -> Iterator[Output]:
        settings = self.settings
        failures: list[Failure] = []
        good = pl.repeat(True, len(batch), eager=True)
        for check in self.checks:
            for breach in check.breaches(batch):
                broken = breach.rows.fill_null(False)
                reported = broken if settings.report_all else broken & good
                failures += check.failures(batch, breach, reported.arg_true())
                good &= ~broken
        failures.sort(key=attrgetter("row"))
        if failures and not self.copy.has_error_hop:
            good &= row_numbers(len(batch)) < failures[0].row
            failures = [failures[0]._replace(message=failures[0].message.strip())]
        yield batch.filter(good)
        if settings.join_errors:
            failures = [self._joined(*group) for _, group in itertools.groupby(failures, attrgetter("row"))]
        if failures:
            yield Rejected(batch, failures)

    def _joined(self, *failures: Failure) -> Failure:
        rows, messages, fields, codes, _ = zip(*failures, strict=True)
        join = self.settings.separator.join
        return Failure(rows[0], join(messages), join(fields), join(codes), len(failures))
