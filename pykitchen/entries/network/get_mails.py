"""Get mails: saves mails and their attachments, and deletes or moves them."""

import itertools
import re
from collections.abc import Iterator
from enum import Enum

from pykitchen.api import Effects, Entry, File, KettleError, Result, locate, named, tag
from pykitchen.net import mailbox
from pykitchen.net.received import Received
from pykitchen.toolkit.files.finding import folder_at, with_suffix
from pykitchen.toolkit.files.selection import matches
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
        if self.protocol == mailbox.Protocol.IMAP:
            return self.after
        return Action.DELETE if self.deletes else Action.GET

    @property
    def limit(self) -> int | None:
        """The most mails to take from a folder."""
        if self.protocol == mailbox.Protocol.IMAP:
            most = self.first_of_imap
        else:
            most = self.first_of_pop if self.which == FIRST_ONLY else 0
        return most if most > 0 else None


class Saver:
    """Writes mails and their attachments to the local folders, and counts them."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.mail_folder = folder_at(locate(settings.output), settings.make_folders)
        self.attachment_folder = self.mail_folder
        if settings.apart and settings.saves_attachments:
            self.attachment_folder = folder_at(locate(settings.attachment_folder), settings.make_folders)
        self.mail_files: set[str] = set()
        self.attachments = 0

    def save(self, mail: Received, number: int) -> None:
        if self.settings.saves_mail:
            self._save_mail(mail, number)
        if self.settings.saves_attachments:
            wanted = [(name, content) for name, content in mail.attachments() if matches(name, self.settings.wildcard)]
            for name, content in wanted:
                _write(_numbered(self.attachment_folder.child(_harmless(name))), content)
            self.attachments += len(wanted)

    def _save_mail(self, mail: Received, number: int) -> None:
        name = re.sub(r"\{SYS\|(.*?)\|\}", lambda found: format_instant(found[1]), self.settings.name)
        file = self.mail_folder.child(name.replace("#IdFile#", str(number)))
        if file.url in self.mail_files:
            file = _numbered(file)
        self.mail_files.add(file.url)
        _write(file, mail.content)


class GetMails(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sends_to=[settings.host],
            writes_files=named(settings.output, settings.attachment_folder),
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if settings.disposal == Action.MOVE and not settings.done_folder:
            raise KettleError("The mails are to be moved, but no folder is named")
        saver = Saver(settings) if settings.action == Action.GET else None
        handled = 0
        with mailbox.opened(settings.account, self.stop) as box:
            for mail in self._mails(box):
                self.stop.check()
                handled += 1
                if saver:
                    saver.save(mail, handled)
                    box.mark_read(mail)
                if settings.disposal == Action.DELETE:
                    box.delete(mail)
                elif settings.disposal == Action.MOVE:
                    box.move(mail, settings.done_folder)
        moved = handled if settings.disposal == Action.MOVE else 0
        deleted = handled if settings.disposal in (Action.MOVE, Action.DELETE) else 0
        result = previous.passed().but(files_retrieved=saver.attachments if saver else 0, deleted=deleted)
        return counted(result, written=len(saver.mail_files) if saver else 0, updated=moved)

    def _mails(self, box: mailbox.Mailbox) -> Iterator[Received]:
        """The folder that mails are moved to is not read."""
        settings = self.settings
        folders = box.folders(settings.folder, settings.subfolders)
        if settings.disposal == Action.MOVE:
            box.require_folder(settings.done_folder, settings.make_done_folder)
            (done_folder,) = box.folders(settings.done_folder, subfolders=False)
            folders = [folder for folder in folders if folder != done_folder]
        for folder in folders:
            yield from itertools.islice(box.mails(folder, settings.search, ALL_NUMBERS, writable=True), settings.limit)


def _harmless(name: str) -> str:
    """An attachment's name, so that it cannot lead out of its folder."""
    last_part = re.split(r"[/\\]", name)[-1]
    plain = re.sub(r"[\x00-\x1f:]", "_", last_part)
    return plain if plain.strip(". ") else "attachment"


def _numbered(file: File) -> File:
    """The file, or if it exists, the first free one of `name1.ext`, `name2.ext` and so on."""
    others = (file.parent.child(with_suffix(file.name, str(number))) for number in itertools.count(1))
    return next(each for each in itertools.chain([file], others) if not each.exists())


def _write(file: File, content: bytes) -> None:
    with file.replace() as stream:
        stream.write(content)
