"""Runs a set of transformations on each side."""

import contextlib
import io
import re
import shutil
import subprocess
import time
from typing import NamedTuple

import pykitchen
from benchmarks.differential.faults import as_encoded, committed
from tests.support.kettle import entry, job

SILENCE = 120
"""The seconds without a log line after which Kettle is taken to hang."""


class Result(NamedTuple):
    ok: bool
    log: str
    files: dict[str, bytes]

    @property
    def failed_steps(self):
        return set(re.findall(r" - (\w+)\.0 - ERROR", self.log))


def _files(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*"))}


def run_pykitchen(folder, seed, faults=(), level="Error"):
    output = folder / ("patched" if faults else "pykitchen")
    shutil.rmtree(output / str(seed), ignore_errors=True)
    with contextlib.redirect_stderr(io.StringIO()) as log, committed(faults):
        outcome = pykitchen.run(folder / f"{seed}.ktr", {"OUT": output}, level=level)
    files = {name: as_encoded(content.decode()).encode() for name, content in _files(output / str(seed)).items()}
    return Result(outcome.ok, log.getvalue(), files)


def run_kettle(kettle, folder, seeds):
    """One job runs them in turn. Only a hang costs a second JVM, and seeds that the folder's log has are not run."""
    log = folder / "kettle.log"
    log.touch()
    while missing := [seed for seeds_run in [_logs(log)] for seed in seeds if seed not in seeds_run]:
        entries = [entry("TRANS", str(s), filename=folder / f"{s}.ktr", draw=True) for s in missing]
        hops = [f"Start > {seed}" for seed in missing]
        path = job(*entries, hops=hops, start={"draw": True}, path=folder / "all.kjb")
        with log.open("ab") as output:
            _until_silent(subprocess.Popen([kettle / "kitchen.sh", f"-file={path}"], stdout=output, stderr=output), log)
        if missing[0] not in _logs(log):
            raise SystemExit(f"Kettle ran nothing. See {log}.")
    logs = _logs(log)
    return {
        seed: Result(f"[{seed}] (result=[true])" in logs[seed], logs[seed], _files(folder / "kettle" / str(seed)))
        for seed in seeds
    }


def _logs(log):
    _, *parts = re.split(r"Starting entry \[(\d+)\]", log.read_text("utf-8", "replace"))
    return dict(zip(map(int, parts[::2]), parts[1::2], strict=True))


def _until_silent(process, log):
    started = time.time()
    while process.poll() is None:
        time.sleep(1)
        if time.time() - max(started, log.stat().st_mtime) > SILENCE:
            process.kill()
