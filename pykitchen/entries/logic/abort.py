"""Abort job: fails the job and stops its other branches.

>>> passes(entry("ABORT", message="Nothing to load"))
False
"""

from pykitchen.api import Effects, Entry, Result, Tags, always, tag


class Settings(Tags):
    message: str = tag("message", "What to log as an error.", default="Aborting job.", variables=True)


class Abort(Entry[Settings]):
    sees_errors = True
    effects = always(Effects(aborts=True))

    def run(self, previous: Result) -> Result:
        self.log.error(self.settings.message)
        self.context.stop.set()
        return previous.failed()
