"""Java's regular expressions for V8's engine, from the translation that `pykitchen.values` makes."""

import re

from pykitchen.values.regex_syntax import translate

_GROUP_SIGNS = re.compile(r"\((\?(?!<\w))?|\)([*+{])?")


def for_v8(pattern: str) -> str | None:
    """The source for the flag `v`, or None if V8 would give it another meaning. What V8 lacks, it refuses itself."""
    source = translate(pattern).python
    if r"\g<" in source or _repeats_an_inner_group(source):
        return None
    return re.sub(r"\\U(\w{8})", r"\\u{\1}", source).replace(r"\A", "^").replace(r"\Z", "$")


def _repeats_an_inner_group(source: str) -> bool:
    """V8 forgets what such a group took in an earlier round; Java keeps it."""
    captures = 0
    opened = []
    for sign in _GROUP_SIGNS.finditer(source):
        if sign[0][0] == "(":
            if not sign[1]:
                captures += 1
            opened.append(captures)
        elif opened.pop() < captures and sign[2]:
            return True
    return False
