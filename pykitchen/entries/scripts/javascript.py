"""JavaScript: the entry succeeds if the script's last value is true.

>>> passes(entry("EVAL", script='parent_job.getVariable("COUNT") > 10'), parameters={"COUNT": "12"})
True
"""

import dataclasses
import json

from pykitchen.api import UNKNOWN, Counts, Effects, Entry, KettleError, Result, Tags, Trail, tag
from pykitchen.scripting import reach
from pykitchen.scripting.javascript import availability, columns
from pykitchen.scripting.javascript.rewrite import Use, rewritten
from pykitchen.scripting.javascript.scope import open_scope


class Settings(Tags):
    script: str = tag("script", "The script.")

    def validate(self) -> None:
        availability.check(self.script)


class JavaScript(Entry[Settings]):
    sees_errors = True

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            anything=reach.javascript_may_write(settings.script),
            reads_files=[UNKNOWN],
            sets_variables=reach.variables_set(settings.script),
            varies=True,
            only_tests=True,
        )

    def run(self, previous: Result) -> Result:
        scope = open_scope(
            self,
            self.context,
            [self.settings.script],
            result_rows=lambda: columns.table(previous.rows),
            job_errors=lambda depth: self._trail(depth).errors,
            entry_ends=self._entry_ends,
        )
        script = rewritten(self.name, self.settings.script, Use.FOR_ITS_VALUE)
        after = json.loads(scope.value(f"$k.evaluate({json.dumps(script)}, {json.dumps(_described(previous))})"))
        if "error" in after:
            raise KettleError(after["error"])
        return previous.but(
            ok=after["ok"],
            errors=0,
            exit_status=after["exit_status"],
            counts=Counts(**after["counts"]),
            rows=previous.rows.take(after["rows"]) if "rows" in after else previous.rows,
            files={url: previous.files[url] for url in after["files"]},
        )

    def _trail(self, depth: int) -> Trail:
        return list(self.context.lineage())[depth - 1].trail

    def _entry_ends(self, depth: int) -> list[dict[str, object]]:
        return [end._asdict() | {"counts": dataclasses.asdict(end.counts)} for end in self._trail(depth).ends.copy()]


def _described(result: Result) -> dict[str, object]:
    return {
        "ok": result.ok,
        "errors": result.errors,
        "exit_status": result.exit_status,
        "entry_number": result.entry_number,
        "files_retrieved": result.files_retrieved,
        "deleted": result.deleted,
        "log_text": result.log_text,
        "counts": dataclasses.asdict(result.counts),
        "files": [
            {
                "url": url,
                "name": each.file.name,
                "path": str(each.file),
                "kind": each.kind.value,
                "parent": each.parent,
                "origin": each.origin,
                "comment": each.comment,
            }
            for url, each in result.files.items()
        ],
    }
