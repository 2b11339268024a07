"""Reads what the engines have logged."""

import itertools
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

_ERROR = re.compile(r"(?: - (?P<subject>.*?)(?:\.\d+)? - )?ERROR(?: \(version.*?\) :|:) *(?P<message>.*)")
_ROUTINE = re.compile(r"Finished |Starting entry|Job execution|Start=|Processing ended|Errors detected|Transformation ")


def first_error(log: Path) -> tuple[str, str]:
    """Who logged it, and its first lines. Both are empty if there is none."""
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if (found := _ERROR.search(line)) and not _ROUTINE.match(found["message"]):
                return found["subject"] or "", _with_sequel(found["message"], lines)
    return "", ""


def last_line(log: Path) -> str:
    with log.open(encoding="utf-8", errors="replace") as lines:
        return "".join(deque(filter(str.strip, lines), maxlen=1)).strip()


def _with_sequel(message: str, lines: Iterator[str]) -> str:
    """Kettle tells the cause only in the lines that follow."""
    parts = [message.strip()]
    for line in itertools.islice(lines, 12):
        found = _ERROR.search(line)
        text = re.sub(r"^\d{4}/.*? - .*? - ", "", found["message"] if found else line).strip()
        if text.startswith("at "):
            break
        if not _ROUTINE.match(text):
            parts.append(text)
    return " ".join(filter(None, parts))[:400]


def first_line(log: Path, pattern: re.Pattern[str]) -> str:
    with log.open(encoding="utf-8", errors="replace") as lines:
        return next((line.strip() for line in lines if pattern.search(line)), "")
