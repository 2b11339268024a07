"""Kettle's faults, as patches that make pykitchen commit them too. Each stands for a row of docs/differences.md.

A fault explains a difference only if pykitchen, with that patch, gives Kettle's bytes. So it cannot hide a second one.
"""

import contextlib
import math
import re
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import polars as pl

from benchmarks.differential import serial_join
from pykitchen.api import Batch, Column, Fields, Routed, Type
from pykitchen.formats.text.typed import InputField
from pykitchen.rows import java_hash, sums
from pykitchen.rows.aggregates import Concatenation, Extreme, Pick
from pykitchen.scripting.calculator import texts
from pykitchen.scripting.calculator.function import typed
from pykitchen.steps.files.csv_input import CsvInput
from pykitchen.steps.flow import filter_rows, switch_case
from pykitchen.steps.grouping import denormaliser, memory_group_by, unique_rows
from pykitchen.steps.grouping.group_by import GroupBy
from pykitchen.steps.sorting import stream_lookup
from pykitchen.steps.sorting.merge_join import MergeJoin
from pykitchen.steps.transform import calculator as step
from pykitchen.steps.transform import checksum
from pykitchen.toolkit import condition
from pykitchen.toolkit.summaries import Function, Summary
from pykitchen.toolkit.text.delimited import Delimited
from pykitchen.values import arithmetic, column, java_regex, number_reading, rounding, text, text_edits
from pykitchen.values.exact import each, each_row
from pykitchen.values.numbers import double_text

EMOJI, HIGH, LOW = "😀", "\ud7fe", "\ue000"
"""The only emoji of the data, and stand-ins for its halves, which sort as they do."""

FAULTS = {}


def fault(name):
    return lambda patches: FAULTS.setdefault(name, patches)


@contextlib.contextmanager
def committed(names):
    with contextlib.ExitStack() as stack:
        for name in names:
            for patched in FAULTS[name]():
                stack.enter_context(patched)
        yield


def as_encoded(written):
    """Java joins two halves that meet, and writes a lone one as `?`."""
    return written.replace(HIGH + LOW, EMOJI).replace(HIGH, "?").replace(LOW, "?")


def _around(owner, name, wrapper):
    """The wrapper gets the present function before its arguments."""
    usual = getattr(owner, name)
    return patch.object(owner, name, lambda *arguments, **named: wrapper(usual, *arguments, **named))


def _calculating(name, kind, exact):
    """Calculator's function, for an A of this type, as a function of one row."""
    usual = step.FUNCTIONS[name]

    def compute(call):
        if call.a.field.type != kind:
            return usual.compute(call)
        return typed(kind, each_row([one.to(kind) for one in call.operands[: usual.operands]], exact, kind.dtype))

    return patch.dict(step.FUNCTIONS, {name: usual._replace(compute=compute)})


def _wrapped(number):
    return (int(number) + 2**63) % 2**64 - 2**63


def _stopped(number):
    return int(max(min(number, 2**63 - 1), -(2**63))) if number == number else 0


def _java_round(number):
    return _stopped(math.floor(Decimal(number) + Decimal("0.5")) if math.isfinite(number) else number)


@fault("A number that holds the separator")
def _bare_numbers():
    yield patch.object(Delimited, "_may_hold_separator", lambda *_: False)


@fault("An Integer past 64 bits")
def _overflow():
    def narrowed(usual, totals, kind):
        return each(totals, _wrapped, pl.Int64) if kind == Type.INTEGER else totals

    def averages(usual, totals, counts, kind, *more):
        return usual(narrowed(None, totals, kind).cast(totals.dtype), counts, kind, *more)

    yield patch.object(arithmetic, "long", _wrapped)
    yield patch.object(rounding, "long", _wrapped)
    yield patch.object(column, "long", lambda value: _stopped(value) if isinstance(value, float) else _wrapped(value))
    yield patch.object(number_reading, "long", _stopped)
    yield patch("pykitchen.scripting.formula.formula.long", _wrapped)
    yield _around(sums, "narrowed", narrowed)
    yield _around(sums, "averages", averages)
    yield patch.object(condition, "_whole", lambda right: typed(Type.INTEGER, right.to(Type.INTEGER)))


@fault("Half an emoji")
def _halves():
    def halved(written):
        return written.replace(EMOJI, HIGH + LOW)

    def joined(written):
        return written.replace(HIGH + LOW, EMOJI)

    def fitted(values, length):
        return each(values, lambda value: joined(halved(value)[:length].ljust(length)), pl.String)

    def replaced(usual, written, pattern, *more):
        splits = java_regex.compiled(pattern).fullmatch("")
        return joined(usual(halved(written) if splits else written, pattern, *more))

    def digested(usual, self, one):
        return each(usual(self, one), lambda content: as_encoded(content.decode()).encode(), pl.Binary)

    yield patch.object(text, "part", lambda written, start, end: joined(halved(written)[start:end]))
    yield patch.object(text, "fitted", fitted)
    yield _around(java_regex, "replace_text", replaced)
    yield _around(checksum.AddChecksum, "_bytes", digested)


@fault("Escaping an emoji")
def _two_entities():
    yield _around(
        text_edits, "_escaped", lambda usual, *given: usual(*given).str.replace_all("128512", "55357;&#56832")
    )


@fault("Calculator: rounding through a double or an Integer")
def _rounding():
    yield _calculating("ROUND_1", Type.NUMBER, lambda a: float(_java_round(a)))
    yield _calculating("ROUND_1", Type.BIGNUMBER, lambda a: str(_java_round(float(a))))
    yield _calculating("CEIL", Type.BIGNUMBER, lambda a: str(math.ceil(float(a))))
    yield _calculating("FLOOR", Type.BIGNUMBER, lambda a: str(math.floor(float(a))))


@fault("Calculator: ABS of a large Integer")
def _absolute():
    yield _calculating("ABS", Type.INTEGER, lambda a: abs(_stopped(float(a))))


@fault("Calculator: SQRT( A*A + B*B ) of Integers")
def _hypotenuse():
    def root(a, b):
        square = _wrapped(a * a + b // b)
        return _java_round(math.sqrt(square)) if square > 0 else 0

    yield _calculating("COMBINATION_2", Type.INTEGER, root)


@fault("A field that was sorted descending")
def _descending():
    def bound(usual, self, fields):
        usual(self, fields)
        denormalises = isinstance(self, denormaliser.Denormaliser)
        if denormalises:
            pairs = ((family.aggregate, fields.named(family.model.source)) for family in self.families)
        else:
            pairs = ((one.aggregate, one.subject) for one in self.summaries)
        for extreme, subject in pairs:
            if isinstance(extreme, Extreme) and subject.descending:
                extreme.greatest, extreme.null_wins, extreme.empty_wins = not extreme.greatest, extreme.greatest, False
                if denormalises and extreme.null_wins:  # it starts from null, which nothing beats
                    extreme.results = pl.DataFrame.clear

    def filtered(usual, self, batch):
        """Filter rows forgets the order, but only for its own condition."""
        for out in usual(self, Batch(Fields(field.but(descending=False) for field in batch.fields), batch.frame)):
            routed = isinstance(out, Routed)
            rows = Batch(batch.fields, (out[1] if routed else out).frame)
            yield Routed(out[0], rows) if routed else rows

    def less(usual, left, right):
        if not left.field.descending or (left.field.type, right.field.type) == (Type.INTEGER, Type.NUMBER):
            return usual(left, right)
        return ~(usual(left, right) | condition.same(left, right))

    yield _around(memory_group_by.MemoryGroupBy, "bind", bound)
    yield _around(denormaliser.Denormaliser, "bind", bound)
    yield _around(filter_rows.FilterRows, "process", filtered)
    yield _around(condition, "less", less)


@fault("BigNumber keys with trailing zeros")
def _scales():
    def scaled(one):
        return (
            Column(one.field.but(type=Type.STRING, lazy=False), one.values) if one.field.type == Type.BIGNUMBER else one
        )

    def keys(usual, columns, height):
        return usual(map(scaled, columns), height)

    yield _around(memory_group_by, "keys_of", keys)
    yield _around(stream_lookup, "keys_of", keys)
    yield _around(stream_lookup, "stored_keys_of", keys)
    yield _around(unique_rows, "stored_keys_of", keys)
    yield _around(switch_case, "equality_key", lambda usual, one: usual(scaled(one)))


@fault("A lazy null in an aggregate")
def _lazy_nulls():
    def stored_field(usual, self, encoding, lazy):
        return usual(self, encoding, lazy).but(lazy=lazy)

    def summarised(usual, self, fields):
        usual(self, fields)
        counting = [Function.FIRST, *[Function.LAST, Function.MIN] * isinstance(self, GroupBy)]
        for summary in self.summaries:
            if summary.subject.lazy and summary.function in counting:
                last = summary.function == Function.LAST
                summary.aggregate = Extreme(False, True) if summary.function == Function.MIN else Pick(last, True)

    def rows(usual, self, batch):
        spelt = isinstance(self.aggregate, Concatenation) and self.subject.lazy
        return usual(self, batch).fill_null("null") if spelt else usual(self, batch)

    def denormalised(usual, self, fields):
        """A null starts the minimum anew."""
        usual(self, fields)
        since_null = pl.col("value").is_null().cum_sum(reverse=True).over("group") == 0
        for target, extreme in ((family.model, family.aggregate) for family in self.families):
            if target.function == denormaliser.Function.MIN and fields.named(target.source).lazy:
                extreme.fold = lambda rows, fold=extreme.fold: fold(rows.filter(since_null))

    yield _around(InputField, "stored_field", stored_field)
    yield _around(GroupBy, "bind", summarised)
    yield _around(memory_group_by.MemoryGroupBy, "bind", summarised)
    yield _around(Summary, "rows", rows)
    yield _around(denormaliser.Denormaliser, "bind", denormalised)


@fault("CDATA of a text that holds ]]>")
def _ended_section():
    def cdata(values):
        return "<![CDATA[" + values + "]]>"

    yield patch.object(text_edits, "cdata", cdata)
    yield patch.dict(step.FUNCTIONS, USE_CDATA=texts._edit(cdata))


@fault("CSV input: empty lines, and line breaks in surplus fields")
def _row_ends():
    def located(usual, self, name):
        """A copy of the file, with each row ended where Kettle ends it."""
        s, copy = self.settings, Path(name).parent.with_suffix(".csv")
        inner, last = (f'((?>"(?:[^"]|"")*"|[^{s.separator}{ends}]*))' for ends in ("", r"\r\n"))
        row = rf"{inner}{s.separator}\r?" * (len(s.fields) - 1) + last + rf"(?:[\r\n]{{1,2}}|{s.separator}.*[\r\n]*)"
        rest, rows = Path(name).read_bytes().decode(), []
        while found := re.match(row, rest):
            rest, rows = rest[found.end() :], [*rows, found.groups()]
        rows += [re.findall(rf"{inner}{s.separator}\r?", rest + s.separator)] * bool(rest)
        copy.write_bytes("".join(s.separator.join(map(enclosed, cells)) + "\r\n" for cells in rows).encode())
        return usual(self, str(copy))

    def enclosed(cell):
        return cell if cell[:1] in '"' else '"' + cell.replace('"', '""') + '"'

    yield _around(CsvInput, "locate", located)


@fault("A large BigNumber made from a Number")
def _exponents():
    spelt = {}

    def converted(values):
        for number in map(Decimal, map(double_text, values.drop_nulls().unique())):
            if number.is_finite() and number.as_tuple().exponent > 0:
                spelt[format(number, "f")] = number
        return usual_conversion(values)

    def hashed(written):
        if written not in spelt:
            return usual_hash(written)
        scale = -spelt[written].as_tuple().exponent
        return (usual_hash(written[:scale]) + scale) % 2**32

    def printed(usual, values):
        return usual(values).replace({written: str(number) for written, number in spelt.items()})

    usual_conversion, usual_hash = column._DIRECT[Type.NUMBER, Type.BIGNUMBER], java_hash._EXACT[Type.BIGNUMBER]
    yield patch.dict(column._DIRECT, {(Type.NUMBER, Type.BIGNUMBER): converted})
    yield patch.dict(java_hash._EXACT, {Type.BIGNUMBER: hashed})
    yield _around(column, "big_number_texts", printed)


@fault("Merge join: an input out of order, once it is trimmed")
def _serial_join():
    yield _around(MergeJoin, "run", serial_join.run)
