"""How Get mails and Email messages input are told their mailbox, and which mails to take."""

import importlib.util
from datetime import date
from enum import Enum
from typing import ClassVar

from pykitchen.api import KettleError, MissingExtra, Password, Tags, Unsupported, locate, tag
from pykitchen.net.mailbox import Account, Protocol
from pykitchen.net.received import Search, Term
from pykitchen.toolkit.network.mailing import OAUTH_TAGS, refuse_oauth

ALL_NUMBERS = range(1, 1 << 62)

_FLAGS = {
    "new": "RECENT",
    "old": "OLD",
    "read": "SEEN",
    "unread": "UNSEEN",
    "flagged": "FLAGGED",
    "notflagged": "UNFLAGGED",
    "draft": "DRAFT",
    "notdraft": "UNDRAFT",
    "answered": "ANSWERED",
    "notanswered": "UNANSWERED",
}


class When(Enum):
    ANY = "ignore"
    ON = "equal"
    BEFORE = "smaller"
    AFTER = "greater"
    BETWEEN = "between"


class MailboxSettings(Tags):
    protocol: Protocol = tag("protocol", "The kind of mailbox.")
    host: str = tag("servername", "The server, or the mbox file.", variables=True)
    port: str = tag("sslport", "Its port, with or without SSL; the usual one if it is no number.", variables=True)
    ssl: bool = tag("usessl", "Encrypt the connection.")
    user: str = tag("username", "The user.", variables=True)
    password: Password = tag("password", "The password.")
    login: str = tag("use_auth", "`OAuth` is refused; anything else logs in with the password.")
    acts_for_other: bool = tag("useproxy", "IMAP: open another user's mailbox.")
    other_user: str = tag("proxyusername", "That user.", variables=True)
    folder: str = tag("imapfolder", "IMAP: the folder; otherwise INBOX.", variables=True)
    subfolders: bool = tag("includesubfolders", "IMAP: read its subfolders too.")
    state: str = tag("valueimaplist", "IMAP: which mails, such as `imaplistunread`.")
    first_of_imap: int = tag("imapfirstmails", "IMAP: take only so many.", variables=True)
    first_of_pop: int = tag("firstmails", "POP3: take only so many.", variables=True)
    sender: str = tag("sendersearch", "A text in the sender.", variables=True)
    not_sender: bool = tag("nottermsendersearch", "It must not be there.")
    recipient: str = tag("receipientsearch|recipientsearch", "A text in the recipients.", variables=True)
    subject: str = tag("subjectsearch", "A text in the subject.", variables=True)
    not_subject: bool = tag("nottermsubjectsearch", "It must not be there.")
    body: str = tag("bodysearch", "A text in the body.", variables=True)
    not_body: bool = tag("nottermbodysearch", "It must not be there.")
    when: When = tag("conditionreceiveddate", "IMAP: a test of the day of arrival.")
    first_day: str = tag("receivedDate1", "Its day, as `yyyy-MM-dd HH:mm:ss`; the time does not count.", variables=True)
    second_day: str = tag("receivedDate2", "The second day of `between`.", variables=True)
    no_effect: ClassVar[tuple[str, ...]] = (
        "nottermreceipientsearch",
        "notTermRecipientSearch",
        "nottermreceiveddatesearch",
        *OAUTH_TAGS,
    )

    def validate(self) -> None:
        refuse_oauth(self.login)
        if self.protocol == Protocol.IMAP and not importlib.util.find_spec("imapclient"):
            raise MissingExtra("IMAP", "imap")
        if self.protocol != Protocol.IMAP and self.when != When.ANY:
            raise Unsupported(f"{self.protocol.value} knows no day of arrival (<conditionreceiveddate>); use IMAP")

    @property
    def account(self) -> Account:
        host = str(locate(self.host)) if self.protocol == Protocol.MBOX else self.host
        other = self.other_user if self.acts_for_other else ""
        port = int(self.port) if self.port.strip().isdecimal() else None
        return Account(self.protocol, host, port, self.ssl, self.user, self.password, other)

    @property
    def search(self) -> Search:
        terms = (
            Term("FROM", self.sender, absent=self.not_sender),
            Term("TO", self.recipient, absent=False),
            Term("SUBJECT", self.subject, absent=self.not_subject),
            Term("BODY", self.body, absent=self.not_body),
        )
        given = tuple(term for term in terms if term.text)
        flag = _FLAGS.get(self.state.removeprefix("imaplist"), "ALL")
        match self.when:
            case When.ON:
                return Search(given, flag, on=_day(self.first_day))
            case When.BEFORE:
                return Search(given, flag, before=_day(self.first_day))
            case When.AFTER:
                return Search(given, flag, after=_day(self.first_day))
            case When.BETWEEN:
                return Search(given, flag, after=_day(self.first_day), before=_day(self.second_day))
        return Search(given, flag)


def _day(text: str) -> date:
    try:
        year, month, day = map(int, text.strip().partition(" ")[0].split("-"))
        return date(year, month, day)
    except ValueError:
        raise KettleError(f"The day of arrival is [{text}]; write it as yyyy-MM-dd HH:mm:ss") from None
