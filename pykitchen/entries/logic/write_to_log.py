"""Write to log: prints a message. It is true, but keeps the errors before it, which fail a job that ends here.

>>> passes(entry("WRITE_TO_LOG", logsubject="Load", logmessage="Starting ${Internal.Job.Name}"))
True
"""

from pykitchen.api import NOTHING, Entry, Result, Tags, always, tag
from pykitchen.core.log import Level


class Settings(Tags):
    subject: str = tag("logsubject", "The subject of the log lines.", variables=True)
    message: str = tag("logmessage", "The message.", variables=True)
    level: str = tag("loglevel", "Its level.", default="Basic")


class WriteToLog(Entry[Settings]):
    sees_errors = True
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        if self.settings.message:
            self.log.about(self.settings.subject).write(Level.named(self.settings.level), self.settings.message)
        return previous.but(ok=True)
