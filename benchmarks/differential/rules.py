"""Judges a pair of results. Each rule stands for a row of docs/differences.md."""

import itertools
import re
from decimal import Decimal
from typing import NamedTuple

from benchmarks.differential.flow import Flow
from benchmarks.differential.sides import Result

UNEXPLAINED = "unexplained"
NUMBER_WITH_COMMA = re.compile(r'(?<![^,])"([-( ]?[\d.]*,[\d,.]*\d(?:E-?\d+|[%)])?)"(?![^,\r])')


class Case(NamedTuple):
    flow: Flow
    kettle: Result
    ours: Result

    def has(self, pattern):
        """Whether a step matches, as Python prints its settings, with each field as `<name Type>`."""

        def described(step):
            types = self.flow.types[step["name"]]
            return re.sub(r"'([a-z]\d+)'", lambda found: f"<{found[1]} {types.get(found[1])}>", str(step))

        return bool(re.search(pattern, "\n".join(map(described, self.flow.steps))))

    def unequal_lines(self, names=None):
        for name in names or sorted(self.kettle.files | self.ours.files):
            sides = (side.files.get(name, b"(no file)").decode(errors="replace") for side in (self.kettle, self.ours))
            lines = itertools.zip_longest(*(text.split("\n") for text in sides), fillvalue="(no line)")
            yield from ((theirs, ours) for theirs, ours in lines if theirs != ours)

    def __str__(self):
        if not self.kettle.ok:
            detail = ["Kettle fails:", *re.findall(r"(?<=\) : ).+|at org\.pentaho.*", self.kettle.log)[:3]]
        elif not self.ours.ok:
            detail = ["pykitchen fails:", self.ours.log]
        else:
            detail = map(repr, next(pair for pair in self.unequal_lines() if not _line_rule(self, *pair)))
        return "\n    ".join([" ".join(step["name"] for step in self.flow.steps), *detail])


KETTLE_CRASHES = {
    "An emoji at the end of the XML parser's buffer": "Invalid byte 2 of 4-byte UTF-8 sequence",
    "Calculator: a null in a date sum": r"ValueDataUtil\.add(Days|Hours|Minutes)|Unable to add months with a null",
    "Calculator: SQRT( A*A + B*B ) of Integers": r"/ by zero\s+at \S+combination2",
    "Memory group by: standard deviation with nulls": r"getNumber\(Object\)\" is null\s+at \S+MemoryGroupBy\.addToAgg",
    "Add a checksum: a null": r"CheckSum\d+\.0 - ERROR.*Object\.toString\(\).*getNativeDataType",
    "An empty key in a step's table": r'"key" is null(.*\n){1,4}.*at \S+(Denormaliser\.processF|ValueMapper\.init)',
    "Row denormaliser: an endless average": r"Non-terminating decimal.*\s+(at java.*\s+)*at \S+Denormaliser",
    "Null if, If field value is null: a lazy field": r"(NullIf|IfNull)\d+\.0 - .*(<binary-string>|cast to class \[B)",
}
"""What Kettle's log says where only Kettle fails."""

OUR_REFUSALS = {"An Integer past 64 bits": "is outside the range of an Integer"}
"""What our log says where Kettle goes on with a damaged value."""


def _plain(line):
    return re.sub(r"\d(\.\d+)?E\+\d+", lambda found: format(Decimal(found[0]), "f"), _unenclosed(line))


def _unenclosed(line):
    return NUMBER_WITH_COMMA.sub(r"\1", line)


LINES = {
    "A number that holds the separator": lambda case, theirs, ours: _unenclosed(theirs) == _unenclosed(ours),
    "A BigNumber with an exponent": lambda case, theirs, ours: _plain(theirs) == _plain(ours),
    "Escaping an emoji": lambda case, theirs, ours: re.search("&#5|&#;|55357", theirs) and case.has("XML|HTML|escape"),
    "Calculator: rounding past an Integer": lambda case, theirs, ours: (
        re.search("922337203685", theirs.replace(",", "")) and case.has("'ROUND")
    ),
    "Calculator: rounding NaN": lambda case, theirs, ours: (
        theirs.count("\ufffd") < ours.count("\ufffd") and case.has("'ROUND_1'")
    ),
    "Calculator: ABS of a large Integer": lambda case, theirs, ours: (
        _plain(theirs).replace("992", "993") == _plain(ours).replace("992", "993") and case.has("'ABS'")
    ),
    "Half an emoji": lambda case, theirs, ours: (
        theirs.count("?") > ours.count("?") and case.has(r"StringCut|LEFT\(|MID\(|ReplaceString|'length': \d")
    ),
}
"""Each unequal line must fall under one of these."""

STEPS = {
    "Minimum and maximum after a descending sort": (
        r"'name': (<\w+ \w+>), 'ascending': False(?s:.*)(MemoryGroupBy.*'subject': \1, 'type': 'M(IN|AX)'"
        r"|'field_name': \1[^}]*'target_aggregation_type': 'M(IN|AX)')"
    ),
    "Join rows: a condition after a descending sort": (
        r"'name': (<\w+ \w+>), 'ascending': False(?s:.*)JoinRows.*'leftvalue': \1, 'function': '[<>]=?'"
    ),
    "Calculator: SQRT( A*A + B*B ) of Integers": r"COMBINATION_2', 'field_a': <\w+ Integer>",
    "Calculator: rounding a BigNumber": r"'(ROUND\w+|CEIL|FLOOR)', 'field_a': <\w+ BigNumber>",
    "An Integer compared with a BigNumber": r"'leftvalue': <\w+ Integer>, 'function': '[<=>]+', [^,]+ BigNumber>",
    "BigNumber keys with trailing zeros": (
        r"ByHashSet.* BigNumber>|MemoryGroupBy.*'group': [^]]* BigNumber>|StreamLookup.*'key': [^]]* BigNumber>"
        r"|'case_value_type': 'BigNumber'"
    ),
}
"""Settings that change rows or their order. These rules are the widest, so they are tried last."""


def verdict(case):
    kettle, ours = case.kettle, case.ours
    if not kettle.ok and not ours.ok:
        return "fail on both sides"
    if kettle.ok and ours.ok and kettle.files == ours.files:
        return "agree"
    if _misread(case):
        return "A number that holds the separator, read again"
    if not kettle.ok:
        return _found(KETTLE_CRASHES, kettle.log)
    if not ours.ok:
        return _found(OUR_REFUSALS, ours.log)
    names = {_line_rule(case, *pair) for pair in case.unequal_lines()}
    if all(names):
        return max(names)
    if names & {"Escaping an emoji", "Half an emoji"}:
        return "Half an emoji or an escaped one, used by a later step"
    return next((name for name, pattern in STEPS.items() if case.has(pattern)), UNEXPLAINED)


def _misread(case):
    """Whether CSV input has read a file in which Kettle left the separator of a number bare."""
    paths = (step["fields"]["field"]["variable"] for step in case.flow.steps if step["type"] == "GetVariable")
    lines = (pair for path in paths for pair in case.unequal_lines([path.rpartition("/")[2]]))
    return any(_unenclosed(theirs) == _unenclosed(ours) for theirs, ours in lines)


def _line_rule(case, theirs, ours):
    return next((name for name, applies in LINES.items() if applies(case, theirs, ours)), None)


def _found(patterns, log):
    return next((name for name, pattern in patterns.items() if re.search(pattern, log)), UNEXPLAINED)
