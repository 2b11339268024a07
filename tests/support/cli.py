"""Runs the command line as users do."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def pykitchen(*words, traceback_allowed=False, **how):
    command = [sys.executable, "-m", "pykitchen", *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **how)
    assert traceback_allowed or "Traceback" not in done.stdout + done.stderr, done.stderr
    return done
