"""Runs `pykitchen compare` against a stand-in for Kettle."""

import json
import sys

from tests.support.cli import pykitchen

_SCRIPT = """#!/bin/sh
cd "$(dirname "$0")"
{setup}
exec ./bin/java org.pentaho.di.{program}.{main} "$@"
"""
_JAVA = """#!{python}
# Stands in for Kettle: pykitchen, on files in which PLANT's first text is replaced by its second.
import json, os, sys
from pykitchen import cli
from pykitchen.model import xml

old, new = json.loads(os.environ.get("PLANT", '["", ""]'))
parse = xml.parse
xml.parse = lambda content, origin: parse(content.replace(old.encode(), new.encode()), origin)
main = sys.argv.pop(1)
cli.pan() if main.endswith("Pan") else cli.kitchen()
"""


class Compare:
    def __init__(self, folder, scratch):
        self.folder, self.scratch = folder, scratch
        (folder / "bin").mkdir(parents=True)
        (folder / "bin/java").write_text(_JAVA.format(python=sys.executable))
        (folder / "bin/java").chmod(0o755)
        self.set_up("")

    def set_up(self, line):
        for program in ("kitchen", "pan"):
            script = self.folder / f"{program}.sh"
            script.write_text(_SCRIPT.format(setup=line, program=program, main=program.title()))
            script.chmod(0o755)

    def plant(self, old, new):
        """Kettle's files hold `new` in place of `old`."""
        self.set_up(f"export PLANT='{json.dumps([old, new])}'")

    def words(self, *words):
        return ["compare", *map(str, words), "--kettle", str(self.folder), "--scratch", str(self.scratch)]

    def __call__(self, *words):
        done = pykitchen(*self.words(*words))
        assert "--keep" in words or not list(self.scratch.iterdir())
        return done

    def job(self, *words):
        """The report on one job, with its findings by name."""
        done = self(*words, "--json")
        assert done.stdout, done.stderr
        (job,) = json.loads(done.stdout)["jobs"]
        assert done.returncode == {"same": 0, "refused": 2}.get(job["verdict"], 1)
        print(done.stdout)
        return job | {"findings": {each["name"] or each["kind"]: each for each in job["findings"]}}
