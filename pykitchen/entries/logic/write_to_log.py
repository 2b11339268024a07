"""Write to log: prints a message and leaves the result as it is."""

from pykitchen.api import Entry, Result, Tags, tag
from pykitchen.log import Level


class Settings(Tags):
    subject: str = tag("logsubject", "The subject of the log lines.", variables=True)
    message: str = tag("logmessage", "The message.", variables=True)
    level: str = tag("loglevel", "Its level.", default="Basic")


class WriteToLog(Entry[Settings]):
    def run(self, previous: Result) -> Result:
        self.log.about(self.settings.subject).write(Level.named(self.settings.level), self.settings.message)
        return previous
