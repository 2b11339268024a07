"""Reads what the engines have logged."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from pykitchen.tools.compare.rows import LOG_LINE

_ERROR = re.compile(r"(?: - (?P<subject>.*?)(?:\.\d+)? - )?ERROR(?: \(version.*?\) :|:) *(?P<message>.*)")


def first_error(log: Path) -> tuple[str, str]:
    """Who logged it, and its first lines. Without one, the log's last line."""
    last = ""
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if found := _ERROR.search(line):
                return found["subject"] or "", _with_sequel(found["message"], lines)
            last = line.strip() or last
    return "", last


def _with_sequel(message: str, lines: Iterator[str]) -> str:
    """Kettle tells the cause only in the lines that follow."""
    parts = [message.strip()]
    for line in itertools.islice(lines, 12):
        found = _ERROR.search(line)
        text = re.sub(r"^\d{4}/.*? - .*? - ", "", found["message"] if found else line).strip()
        if text.startswith("at ") or (not found and re.match(LOG_LINE, line) and len(parts) > 3):
            break
        parts.append(text)
    return " ".join(filter(None, parts))[:400]


def first_line(log: Path, pattern: re.Pattern[str]) -> str:
    with log.open(encoding="utf-8", errors="replace") as lines:
        return next((line.strip() for line in lines if pattern.search(line)), "")
