"""Judges a pair of results. Each verdict that names a difference stands for a row of docs/differences.md."""

import itertools
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from benchmarks.differential.faults import FAULTS
from benchmarks.differential.flow import Flow
from benchmarks.differential.sides import Result

UNEXPLAINED = "unexplained"

KETTLE_CRASHES = {
    "An emoji at the end of the XML parser's buffer": "Invalid byte 2 of 4-byte UTF-8 sequence",
    "Calculator: a null in a date sum": r"ValueDataUtil\.add(Days|Hours|Minutes)|Unable to add months with a null",
    "Calculator: a lazy null": r"NullPointerException.*\s+(at java.*\s+)*(at \S+ValueDataUtil.*\s+)+at \S+Calculator\.",
    "Calculator: SQRT( A*A + B*B ) of Integers": r"/ by zero\s+at \S+combination2",
    "Memory group by: standard deviation with nulls": r"MemoryGroupBy\d+\.0 - .*getNumber\(Object\)\" is null",
    "Add a checksum: a null": r"CheckSum\d+\.0 - ERROR.*Object\.toString\(\).*getNativeDataType",
    "An empty key in a step's table": r'"key" is null(.*\n){1,4}.*at \S+(Denormaliser\.processF|ValueMapper\.init)',
    "Row denormaliser: an endless average": r"Non-terminating decimal.*\s+(at java.*\s+)*at \S+Denormaliser",
    "Analytic query, if a later step changes the subject field": (
        r"(?s)\A(?=.*AnalyticQuery)(?=.*SelectValues).*data type of java\S+ object [^\n]* value meta \[[^<\n]*\n"
    ),
    "A lazy field's text taken for its value": (
        r"(NullIf|IfNull)\d+\.0 - .*<binary-string>|cast to class \[B|data type of \[B object"
        r"|data type of java\S+ object .* value meta \[.*<binary-string>|<binary-string> : Unable to compare"
    ),
}
"""What Kettle's log says where only Kettle fails."""


class Case(NamedTuple):
    flow: Flow
    kettle: Result
    ours: Result
    patched: Callable[..., Result]
    """Runs pykitchen again, with the named faults of Kettle's."""

    def __str__(self):
        kettle, ours = self.kettle, self.patched(FAULTS)
        detail = [] if ours.ok else [f"pykitchen fails: {ours.log.strip()}"]
        if not kettle.ok:
            causes = re.findall(r"(?<=\) : ).+|at org\.pentaho.*", kettle.log)[:3]
            detail += [f"Kettle fails in {', '.join(sorted(kettle.failed_steps))}:", *causes]
        detail = detail or map(repr, next(_unequal_lines(kettle, ours)))
        return "\n    ".join([" ".join(step["name"] for step in self.flow.steps), *detail])


def verdict(case):
    kettle = case.kettle
    crash = next((name for name, pattern in KETTLE_CRASHES.items() if re.search(pattern, kettle.log)), None)
    if _alike(kettle, case.ours):
        return "agree" if kettle.ok else "fail in the same step"
    if crash:
        return f"Kettle crashes. {crash}"
    if any(re.search(rb"\[B@[0-9a-f]", content) for content in kettle.files.values()):
        return "Concat fields: a fast dump of a lazy field"
    for name in FAULTS:
        if _alike(kettle, case.patched([name])):
            return name
    patched = case.patched(FAULTS)
    if _alike(kettle, patched):
        return "Several of these faults"
    return "A BigNumber with an exponent" if _alike(_plain(kettle), _plain(patched)) else UNEXPLAINED


def _plain(result):
    """Only a BigNumber has a plus sign in its exponent."""

    def digits(found):
        return format(Decimal(found[0].decode()), "f").encode()

    return result._replace(
        files={name: re.sub(rb"\d(\.\d+)?E\+\d+", digits, text) for name, text in result.files.items()}
    )


def _alike(kettle, ours):
    """How far other steps have got when one fails is a race, so then the files do not count."""
    if kettle.ok:
        return ours.ok and kettle.files == ours.files
    return not ours.ok and bool(kettle.failed_steps & ours.failed_steps)


def _unequal_lines(kettle, ours):
    for name in sorted(kettle.files | ours.files):
        sides = (side.files.get(name, b"(no file)").decode(errors="replace") for side in (kettle, ours))
        lines = itertools.zip_longest(*(text.split("\n") for text in sides), fillvalue="(no line)")
        yield from ((theirs, own) for theirs, own in lines if theirs != own)
