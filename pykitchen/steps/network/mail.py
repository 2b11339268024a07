"""Mail: sends one for each row."""

from pykitchen.api import UNKNOWN, Effects, Fields, KettleError, Password, Tags, Type, differences, locate, named, tag
from pykitchen.core import redaction
from pykitchen.model.passwords import decrypt
from pykitchen.net import mail
from pykitchen.toolkit.each_row import EachRow, Row
from pykitchen.toolkit.files.selection import Choice, select
from pykitchen.toolkit.network import mailing
from pykitchen.values.date_mask import format_instant


class FieldNames(Tags):
    server: str = tag("server", "The field with the SMTP server.", required=True)
    sender: str = tag("replyto", "With the sender's address.", required=True)
    sender_name: str = tag("replytoname", "With the sender's name.")
    to: str = tag("destination", "With the recipients, separated by spaces.", required=True)
    cc: str = tag("destinationCc", "With those who get a copy.")
    bcc: str = tag("destinationBCc", "With those who get a hidden copy.")
    reply_to: str = tag("replyToAddresses", "With where replies go.")
    subject: str = tag("subject", "With the subject.")
    comment: str = tag("comment", "With the text.")
    contact_person: str = tag("contact_person", "With whom to contact.")
    contact_phone: str = tag("contact_phone", "With their number.")


class Settings(mailing.MailSettings):
    fields: FieldNames = tag(".", "The fields that make up a mail.")
    port_field: str = tag("port", "The field with the port.")
    user_field: str = tag("auth_user", "The field with the user.")
    password_field: Password = tag("auth_password", "The field with the password; Spoon saves its name encrypted.")
    source: str = tag("sourcefilefoldername", "A file or folder to attach.", variables=True)
    wildcard: str = tag("sourcewildcard", "The names to take from that folder.", variables=True)
    subfolders: bool = tag("include_subfolders", "Take files in subfolders too.")
    source_in_row: bool = tag("isFilenameDynamic", "Fields give those two.")
    source_field: str = tag("dynamicFieldname", "The field with the file or folder.")
    wildcard_field: str = tag("dynamicWildcard", "The field with the wildcard.")
    content_in_row: bool = tag("attachContentFromField", "Attach a field's content in place of files.")
    content_field: str = tag("attachContentField", "That field.")
    content_name_field: str = tag("attachContentFileNameField", "The field with its file name.")
    zip_name_in_row: bool = tag("zipFilenameDynamic", "A field names the archive.")
    zip_name_field: str = tag("dynamicZipFilename", "That field.")
    zip_from: int = tag("zip_limit_size", "Zip only files that come to more MiB than this.", variables=True)
    no_effect = (*mailing.MailSettings.no_effect, "include_files")

    def validate(self) -> None:
        super().validate()
        redaction.note_handed(self.password_field)


class Mail(EachRow[Settings]):
    error_code = "MAIL001"
    holds_rows = False
    _images: list[mail.Attachment]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        """The server's name always comes from the rows."""
        attached = [] if settings.content_in_row else named(settings.source, unknown=settings.source_in_row)
        images = named(*(image.file for image in settings.images))
        return Effects(sends_to=[UNKNOWN], reads_files=attached + images, difference=differences.CERTIFICATES)

    def start(self) -> None:
        self.reads = self._text_fields()
        self._images = list(mailing.embedded(self.settings.images, self.log))

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        if settings.logs_in and settings.password_field.lower() not in ("", *map(str.lower, fields.names)):
            raise KettleError("<auth_password> must name a field, but the rows have none of that name")

    def handle(self, row: Row) -> tuple[()]:
        mail.send(self._letter(row), self._server(row), self.stop)
        return ()

    def _text_fields(self) -> list[str]:
        settings = self.settings
        names = list(vars(settings.fields).values())
        if settings.logs_in:
            names += [settings.user_field, settings.password_field]
        if settings.content_in_row:
            names.append(settings.content_name_field)
        elif settings.source_in_row:
            names += [settings.source_field, settings.wildcard_field]
        if settings.zip_name_in_row:
            names.append(settings.zip_name_field)
        return names

    def _letter(self, row: Row) -> mail.Letter:
        fields = self.settings.fields
        return mail.Letter(
            sender=row.text(fields.sender),
            sender_name=row.text(fields.sender_name),
            to=row.text(fields.to),
            cc=row.text(fields.cc),
            bcc=row.text(fields.bcc),
            reply_to=row.text(fields.reply_to),
            subject=row.text(fields.subject),
            text=self._text(row),
            html=self.settings.html,
            headers=self.settings.headers,
            attachments=[*self._attachments(row), *self._images],
        )

    def _server(self, row: Row) -> mail.Server:
        settings = self.settings
        host = row.text(settings.fields.server)
        port = row.cell(settings.port_field).to(Type.INTEGER).item() if settings.port_field else None
        if not settings.logs_in:
            return mail.Server(host, port, settings.security)
        password = decrypt(self.variables.expand(row.text(settings.password_field)))
        return mail.Server(host, port, settings.security, row.text(settings.user_field), password)

    def _text(self, row: Row) -> str:
        settings = self.settings
        comment = row.text(settings.fields.comment)
        lines = [comment, ""] if comment else []
        if settings.include_date:
            lines += [f"Message date: {format_instant(mailing.TIME_MASK)}", ""]
        if not settings.only_comment:
            person = row.text(settings.fields.contact_person)
            phone = row.text(settings.fields.contact_phone)
            lines += map(settings.escaped, mailing.contact_lines(person, phone))
        return "".join(f"{line}\n" for line in lines)

    def _attachments(self, row: Row) -> list[mail.Attachment]:
        settings = self.settings
        if settings.content_in_row:
            content = row.content(settings.content_field, "utf-8")
            return [mail.Attachment(row.text(settings.content_name_field), content)]
        name = row.text(settings.source_field) if settings.source_in_row else settings.source
        wildcard = row.text(settings.wildcard_field) if settings.source_in_row else settings.wildcard
        if not name:
            return []
        if not locate(name).exists():
            self.log.error(f"{locate(name)} does not exist; the mail goes without it")
        files = select([Choice(locate(name), wildcard, subfolders=settings.subfolders)]).files
        if files and settings.zips and (not settings.zip_from or mailing.size_of(files) > settings.zip_from << 20):
            own_name = row.text(settings.zip_name_field) if settings.zip_name_in_row else ""
            return mailing.zipped(files, own_name or settings.zip_name)
        return mailing.attached(files)
