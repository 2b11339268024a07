"""Runs a set of nests on each side, each as a top-level job with fresh system properties."""

import contextlib
import io
import json
import re
import subprocess
from collections import defaultdict
from typing import NamedTuple

import pykitchen
from tests.support.kettle import entry, job

DRIVER = """
var di = Packages.org.pentaho.di, clean = java.lang.System.getProperties().clone();
var listing = di.core.vfs.KettleVFS.getTextFileContent(
  _entry_.environmentSubstitute('${Internal.Entry.Current.Directory}/nests.json'), 'UTF-8');
JSON.parse('' + listing).forEach(function (nest) {
  java.lang.System.setProperties(clean.clone());
  _entry_.logBasic('Seed ' + nest.seed + ' begins');
  var meta = new di.job.JobMeta(nest.file, null), run = new di.job.Job(null, meta);
  for (var name in nest.parameters) meta.setParameterValue(name, nest.parameters[name]);
  run.setArguments(nest.arguments);
  run.start();
  run.join(120000);
  var ok = !run.isAlive() && run.getResult().getResult() && run.getResult().getNrErrors() == 0;
  run.stopAll();
  _entry_.logBasic('Seed ' + nest.seed + ' ends ' + ok);
  di.core.logging.KettleLogStore.discardLines(run.getLogChannelId(), true);
});
true;
"""
"""A JavaScript entry that does for each nest what Kitchen does."""

_SEEN = re.compile(
    r" - (?P<probed>entry \w+ .*)| - Starting entry \[(?P<entry>\w+)\]"
    r"| - probe\.0 - (?P<row>step (?P<probe>\w+) .*)(?P<fields>(?:\n.* - probe\.0 - .*)*?)\n.*====="
)


class Outcome(NamedTuple):
    ok: bool
    log: str

    def seen(self, in_any_order):
        """What each probe of a transformation has logged, and the path that the jobs have taken."""
        lines = defaultdict(list)
        for found in _SEEN.finditer(self.log):
            if found["row"]:
                values = re.findall(r" - (\w+ = .*)", found["fields"])
                lines[found["probe"]].append(" ".join([found["row"], *values]).strip())
            else:
                lines["path"].append((found["probed"] or found["entry"]).strip())
        ordered = sorted if in_any_order else list
        return [f"ok={self.ok}", *(line for name in sorted(lines) for line in ordered(lines[name]))]


def run_pykitchen(nest):
    with contextlib.redirect_stdout(io.StringIO()) as log, contextlib.redirect_stderr(log):
        outcome = pykitchen.run(nest.folder / "main.kjb", nest.parameters, arguments=nest.arguments, level="Basic")
    return Outcome(outcome.ok, log.getvalue())


def run_kettle(kettle, folder, nests):
    """All run in one JVM. Seeds that the folder's log has are not run again."""
    log = folder / "kettle.log"
    log.touch()
    known = _outcomes(log)
    missing = [
        {
            "seed": seed,
            "file": str(nest.folder / "main.kjb"),
            "parameters": nest.parameters,
            "arguments": nest.arguments,
        }
        for seed, nest in nests.items()
        if seed not in known
    ]
    if missing:
        (folder / "nests.json").write_text(json.dumps(missing))
        driver = entry("EVAL", "driver", script=DRIVER, draw=True)
        path = job(driver, start={"draw": True}, path=folder / "all.kjb")
        with log.open("ab") as output:
            subprocess.run(
                [kettle / "kitchen.sh", f"-file={path}"], stdout=output, stderr=output, cwd=folder, check=True
            )
    return _outcomes(log)


def _outcomes(log):
    runs = re.findall(r"Seed (\d+) begins(.*?)Seed \1 ends (\w+)", log.read_text("utf-8", "replace"), re.DOTALL)
    return {int(seed): Outcome(ok == "true", text) for seed, text, ok in runs}
