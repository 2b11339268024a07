"""Display msgbox info: there is no screen, so the message is logged.

>>> passes(entry("MSGBOX_INFO", titremessage="Load", bodymessage="All done"))
True
"""

from pykitchen.api import NOTHING, Entry, Result, Tags, always, tag


class Settings(Tags):
    title: str = tag("titremessage", "The title.", variables=True)
    body: str = tag("bodymessage", "The message.", variables=True)


class MessageBox(Entry[Settings]):
    sees_errors = True
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        self.log.basic(": ".join(filter(None, (self.settings.title, self.settings.body))))
        return previous.but(ok=True)
