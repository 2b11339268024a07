"""Email messages input: a row for each mail. The mailbox is not changed.

>>> write("inbox", "From ann\\nFrom: ann@example.org\\nSubject: Figures\\n\\nHere they are.\\n")
>>> wanted = [{"name": "who", "column": "sender"}, {"name": "what", "column": "subject"}]
>>> show(step("MailInput", protocol="MBOX", servername="inbox", fields={"field": wanted}))
who | what
ann@example.org | Figures
"""

import itertools
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from pykitchen.api import Batch, Column, Effects, Field, KettleError, Step, Tags, Type, Unsupported, tag
from pykitchen.net import mailbox
from pykitchen.net.received import Received
from pykitchen.toolkit.network.mailbox_settings import ALL_NUMBERS, MailboxSettings
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.python import from_datetime

MAILS_A_BATCH = 20

Fact = tuple[Type, Callable[[Received], Any]]


def _instant(moment: datetime | None) -> int | None:
    return from_datetime(moment) // 1_000_000 if moment else None


def _flag(name: str) -> Fact:
    return Type.BOOLEAN, lambda mail: name in mail.flags


def _body_type(mail: Received) -> str | None:
    return None if mail.body_part is None else str(mail.body_part["Content-Type"] or "text/plain")


_FACTS: dict[str, Fact] = {
    "messagenumber": (Type.INTEGER, lambda mail: mail.number),
    "subject": (Type.STRING, lambda mail: mail.header("Subject")),
    "sender": (Type.STRING, lambda mail: ";".join(mail.addresses("From") or mail.addresses("Sender"))),
    "replyto": (Type.STRING, lambda mail: ";".join(mail.addresses("Reply-To") or mail.addresses("From"))),
    "recipients": (Type.STRING, lambda mail: ";".join(mail.addresses("To", "Cc", "Bcc"))),
    "description": (Type.STRING, lambda mail: mail.header("Content-Description")),
    "body": (Type.STRING, lambda mail: mail.body),
    "receiveddate": (Type.DATE, lambda mail: _instant(mail.arrived)),
    "sendeddate": (Type.DATE, lambda mail: _instant(mail.sent)),
    "contenttype": (Type.STRING, lambda mail: mail.header("Content-Type") or "text/plain"),
    "body_contenttype": (Type.STRING, _body_type),
    "size": (Type.INTEGER, lambda mail: len(mail.content)),
    "flag_new": _flag("recent"),
    "flag_read": _flag("seen"),
    "flag_flagged": _flag("flagged"),
    "flag_draft": _flag("draft"),
    "flag_deleted": _flag("deleted"),
    "attached_files_count": (Type.INTEGER, lambda mail: sum(1 for _ in mail.attachments())),
}


class Wanted(Tags):
    name: str = tag("name", "The field to add; for `header`, also that header's name.", variables=True)
    column: str = tag("column", "What it holds, such as `subject`, `body` or `folder`.", default="messagenumber")

    def validate(self) -> None:
        if self.column not in (*_FACTS, "folder", "header"):
            raise Unsupported(f"The mail column [{self.column}] is not supported")

    @property
    def field(self) -> Field:
        kind = _FACTS[self.column][0] if self.column in _FACTS else Type.STRING
        if kind == Type.INTEGER:
            return Field(self.name, kind, length=10, precision=0)
        return Field(self.name, kind, length=250 if kind == Type.STRING else -1)

    def value(self, mail: Received, folder: str) -> Any:
        if self.column == "header":
            return ";".join(mail.raw_headers(self.name))
        if self.column == "folder":
            return folder.rpartition("/")[2]
        _kind, read = _FACTS[self.column]
        return read(mail)


class Settings(MailboxSettings):
    fields: tuple[Wanted, ...] = tag("fields/field", "The fields to add.")
    folder_in_row: bool = tag("usedynamicfolder", "A field names the folder.")
    folder_field: str = tag("folderfield", "That field.")
    limit: int = tag("rowlimit", "The most rows, unless a field names the folder.", variables=True)
    in_range: bool = tag("useBatch", "Read only a range of mails.")
    first: int = tag("startMsg", "The number of the first.", default=1, variables=True)
    last: int = tag("endMsg", "The number of the last.", variables=True)
    stops: bool = tag("stopOnError", "Fail on a value that cannot be read; otherwise it is logged and null.")
    no_effect = (*MailboxSettings.no_effect, "batchSize", "retrievemails", "delete")

    @property
    def numbers(self) -> range:
        first = max(self.first, 1) if self.in_range else 1
        last = self.last if self.in_range else self.first_of_pop
        return range(first, last + 1 if last > 0 else ALL_NUMBERS.stop)

    @property
    def most_rows(self) -> int | None:
        first_only = self.first_of_imap if self.protocol == mailbox.Protocol.IMAP else self.first_of_pop
        most = self.limit or first_only
        return most if most > 0 else None


class MailInput(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=[settings.host])

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        with mailbox.opened(settings.account, self.stop) as box:
            if not settings.folder_in_row:
                yield from self._rows(box, settings.folder, ONE_ROW, settings.most_rows)
                return
            for batch in self.read():
                yield self._joined(batch, [])
                for row in batch.pieces(1):
                    yield from self._rows(box, row[settings.folder_field].texts().item() or "", row, None)

    def _rows(self, box: mailbox.Mailbox, top: str, row: Batch, limit: int | None) -> Iterator[Batch]:
        rows = itertools.islice(self._values(box, top), limit)
        while True:
            some = list(itertools.islice(rows, MAILS_A_BATCH))
            self.counts.input += len(some)
            yield self._joined(row, some)
            if len(some) < MAILS_A_BATCH:
                return

    def _values(self, box: mailbox.Mailbox, top: str) -> Iterator[list[Any]]:
        settings = self.settings
        for folder in box.folders(top, settings.subfolders):
            for mail in box.mails(folder, settings.search, settings.numbers):
                yield [self._value(wanted, mail, folder) for wanted in settings.fields]

    def _value(self, wanted: Wanted, mail: Received, folder: str) -> Any:
        try:
            return wanted.value(mail, folder)
        except KettleError as error:
            message = f"Mail {mail.number} in {folder}, field [{wanted.name}]: {error}"
            if self.settings.stops:
                raise KettleError(message) from None
            self.log.error(message)
            return None

    def _joined(self, row: Batch, rows: list[list[Any]]) -> Batch:
        columns = []
        for position, wanted in enumerate(self.settings.fields):
            columns.append(Column.of(wanted.field, [values[position] for values in rows]))
        return row.take([0] * len(rows)).add(*columns)
