"""Get mails: saves mails and their attachments, and deletes or moves them."""

import itertools
import re
from enum import Enum

from pykitchen.api import Effects, Entry, File, KettleError, Result, locate, named, tag
from pykitchen.net import mailbox
from pykitchen.net.received import Received
from pykitchen.toolkit.files.finding import folder_at, matches, with_suffix
from pykitchen.toolkit.files.tally import counted
from pykitchen.toolkit.network.mailbox_settings import ALL_NUMBERS, MailboxSettings
from pykitchen.values.date_mask import format_instant

FIRST_ONLY = 2


class Action(Enum):
    GET = "get"
    MOVE = "move"
    DELETE = "delete"
    NOTHING = "nothing"


class Settings(MailboxSettings):
    action: Action = tag("actiontype", "What to do with the mails.")
    which: int = tag("retrievemails", "POP3: 2 takes only the first ones.")
    output: str = tag("outputdirectory", "The folder to save in.", variables=True)
    make_folders: bool = tag("createlocalfolder", "Create the folders to save in.")
    saves_mail: bool = tag("savemessage", "Save each mail.", default=True)
    name: str = tag(
        "filenamepattern",
        "Its file's name, with `#IdFile#` for a number and `{SYS|mask|}` for the time.",
        default="name_{SYS|hhmmss_MMddyyyy|}_#IdFile#.mail",
        variables=True,
    )
    saves_attachments: bool = tag("saveattachment", "Save its attachments.", default=True)
    wildcard: str = tag("attachmentwildcard", "The names to save.", variables=True)
    apart: bool = tag("usedifferentfolderforattachment", "They have a folder of their own.")
    attachment_folder: str = tag("attachmentfolder", "That folder.", variables=True)
    deletes: bool = tag("delete", "POP3: delete a mail once it is saved.")
    after: Action = tag("aftergetimap", "IMAP: `delete` or `move` it once it is saved.", default=Action.NOTHING)
    done_folder: str = tag("movetoimapfolder", "Where mails are moved to.", variables=True)
    make_done_folder: bool = tag("createmovetofolder", "Create that folder.")

    @property
    def disposal(self) -> Action:
        if self.action != Action.GET:
            return self.action
        return self.after if self.protocol == mailbox.Protocol.IMAP else Action.DELETE if self.deletes else Action.GET

    @property
    def limit(self) -> int | None:
        imap = self.protocol == mailbox.Protocol.IMAP
        return max(self.first_of_imap if imap else self.first_of_pop * (self.which == FIRST_ONLY), 0) or None


class GetMails(Entry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            sends_to=[s.host],
            writes_files=named(s.output, s.attachment_folder),
        )

    def run(self, previous: Result) -> Result:
        s, handled, attachments = self.settings, 0, 0
        self._saved = set[str]()
        if s.disposal == Action.MOVE and not s.done_folder:
            raise KettleError("The mails are to be moved, but no folder is named")
        if s.action == Action.GET:
            self._output = folder_at(locate(s.output), s.make_folders)
            apart = s.apart and s.saves_attachments
            self._attachments = folder_at(locate(s.attachment_folder), s.make_folders) if apart else self._output
        with mailbox.opened(s.account, self.stop) as box:
            folders = box.folders(s.folder, s.subfolders)
            if s.disposal == Action.MOVE:
                box.require_folder(s.done_folder, s.make_done_folder)
                folders = [folder for folder in folders if [folder] != box.folders(s.done_folder, False)]
            for folder in folders:
                for mail in itertools.islice(box.mails(folder, s.search, ALL_NUMBERS, writable=True), s.limit):
                    self.stop.check()
                    handled += 1
                    if s.action == Action.GET:
                        attachments += self._save(mail, handled)
                        box.mark_read(mail)
                    if s.disposal == Action.DELETE:
                        box.delete(mail)
                    elif s.disposal == Action.MOVE:
                        box.move(mail, s.done_folder)
        moved, deleted = handled * (s.disposal == Action.MOVE), handled * (s.disposal in (Action.MOVE, Action.DELETE))
        result = previous.passed().but(files_retrieved=attachments, deleted=deleted)
        return counted(result, written=len(self._saved), updated=moved)

    def _save(self, mail: Received, number: int) -> int:
        """Gives the number of attachments that were saved."""
        s = self.settings
        if s.saves_mail:
            name = re.sub(r"\{SYS\|(.*?)\|\}", lambda found: format_instant(found[1]), s.name)
            file = self._output.child(name.replace("#IdFile#", str(number)))
            file = _numbered(file) if file.url in self._saved else file
            self._saved.add(file.url)
            _write(file, mail.content)
        wanted = [each for each in mail.attachments() if matches(each[0], s.wildcard)] if s.saves_attachments else []
        for name, content in wanted:
            plain = re.sub(r"[\x00-\x1f:]", "_", re.split(r"[/\\]", name)[-1])
            _write(_numbered(self._attachments.child(plain if plain.strip(". ") else "attachment")), content)
        return len(wanted)


def _numbered(file: File) -> File:
    """The file, or if it exists, the first free one of `name1.ext`, `name2.ext` and so on."""
    others = (file.parent.child(with_suffix(file.name, str(number))) for number in itertools.count(1))
    return next(each for each in itertools.chain([file], others) if not each.exists())


def _write(file: File, content: bytes) -> None:
    with file.replace() as stream:
        stream.write(content)
