"""Mail: sends a text, with a report on the job and its result files if wanted."""

from pykitchen.api import Effects, Entry, FileKind, Mark, Password, Result, differences, named, tag
from pykitchen.net import mail
from pykitchen.toolkit.network import mailing
from pykitchen.values.date_mask import format_instant


class Settings(mailing.MailSettings):
    host: str = tag("server", "The SMTP server.", variables=True)
    port: int | None = tag("port", "Its port; otherwise 25, or 465 for SSL.", variables=True)
    user: str = tag("auth_user", "The user.", variables=True)
    password: Password = tag("auth_password", "The password.")
    sender: str = tag("replyto", "The sender's address.", variables=True)
    sender_name: str = tag("replytoname", "The sender's name.", variables=True)
    to: str = tag("destination", "The recipients, separated by spaces.", variables=True)
    cc: str = tag("destinationCc", "Those who get a copy.", variables=True)
    bcc: str = tag("destinationBCc", "Those who get a hidden copy.", variables=True)
    reply_to: str = tag("replyToAddresses", "Where replies go.", variables=True)
    subject: str = tag("subject", "The subject.", variables=True)
    comment: str = tag("comment", "The text.", variables=True)
    contact_person: str = tag("contact_person", "Whom the report names.", variables=True)
    contact_phone: str = tag("contact_phone", "Their number.", variables=True)
    attaches: bool = tag("include_files", "Attach result files.")
    kinds: tuple[FileKind, ...] = tag("filetypes/filetype", "The kinds of result file to attach.")

    @property
    def server(self) -> mail.Server:
        return mail.Server(self.host, self.port, self.security, self.user if self.logs_in else None, self.password)


class Mail(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sends_to=[settings.host],
            reads_files=named(*(image.file for image in settings.images)) + named(unknown=settings.attaches),
            logins=[(settings.server, mail.check_login)],
            difference=differences.CERTIFICATES,
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        text = self._text(previous)
        shown = [image for image in settings.images if f"cid:{image.content_id}" in text]
        letter = mail.Letter(
            sender=settings.sender,
            sender_name=settings.sender_name,
            to=settings.to,
            cc=settings.cc,
            bcc=settings.bcc,
            reply_to=settings.reply_to,
            subject=settings.subject,
            text=text,
            html=settings.html,
            headers=settings.headers,
            attachments=[*self._attachments(previous), *mailing.embedded(shown, self.log)],
        )
        mail.send(letter, settings.server, self.stop)
        return previous.passed()

    def _attachments(self, previous: Result) -> list[mail.Attachment]:
        settings = self.settings
        if not settings.attaches or not previous.files:
            return []
        files = [each.file for each in previous.files.values() if each.kind in settings.kinds]
        files = [file for file in files if (status := file.status()) and not status.is_folder]
        how = " in a zip archive" if settings.zips else ""
        for file in files:
            self.log.basic(f"Added file '{file}' to the mail message{how}.")
        return mailing.zipped(files, settings.zip_name) if settings.zips else mailing.attached(files)

    def _text(self, previous: Result) -> str:
        settings = self.settings
        lines = ["", f"Message date: {format_instant(mailing.TIME_MASK)}", ""] if settings.include_date else []
        if not settings.only_comment:
            lines = [*self._job_lines(), *lines, *_result_lines(previous)]
            lines += mailing.contact_lines(settings.contact_person, settings.contact_phone)
            lines += ["Path to this job entry:", "-" * 24, self.context.definition.name]
            lines += map(_trail_line, self.context.trail.copy())
        comment = f"{settings.comment}\n\n" if settings.comment else ""
        if not settings.html:
            return comment + "".join(f"{line}\n" for line in lines)
        comment = comment if settings.only_comment else comment.replace("\n", "<br>")
        return comment + "".join(f"{settings.escaped(line)}<br>" for line in lines)

    def _job_lines(self) -> list[str]:
        job = self.context.definition
        folder = job.repository_folder or job.header.get("directory") or "/"
        return ["Job:", "-----", f"JobName    : {job.name}", f"Directory  : {folder}", f"JobEntry   : {self.name}", ""]


def _result_lines(result: Result) -> list[str]:
    moved = ("read", "written", "input", "output", "updated", "rejected")
    facts = {
        "Job entry Nr": result.entry_number,
        "Errors": result.errors,
        **{f"Lines {name}": getattr(result.counts, name) for name in moved},
        "Script exist status": result.exit_status,
        "Result": str(result.ok).lower(),
    }
    return ["Previous results:", "-" * 17, *(f"{name:20} : {value}" for name, value in facts.items()), ""]


def _trail_line(mark: Mark) -> str:
    indented = "  " * (mark.depth + 1) + mark.job
    if not mark.event:
        return indented
    facts = filter(None, (mark.entry, mark.detail, mark.event))
    return f"{indented} :  : {' : '.join(facts)} ({format_instant(mailing.TIME_MASK, mark.time)})"
