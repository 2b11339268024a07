"""The syntax of Java's properties files."""

import re

_ENTRY = re.compile(r"[ \t\f]*([^=: \t\f]*)[ \t\f]*[=:]?[ \t\f]*(.*)")


def entries(content: str) -> dict[str, str]:
    """Raises `ValueError` for a bad escape.

    Most files have no escape, and the library, which imports an HTTP client, would add a twentieth to a small job.
    """
    if "\\" in content:
        import javaproperties

        return dict(javaproperties.loads(content))
    lines = (line for line in re.split(r"[\r\n]", content) if line.lstrip(" \t\f")[:1] not in ("", "#", "!"))
    return {found[1]: found[2] for line in lines if (found := _ENTRY.match(line))}
