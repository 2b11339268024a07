"""Mail: sends one for each row."""

from collections.abc import Mapping

from pykitchen.api import (
    UNKNOWN,
    Batch,
    Effects,
    Fields,
    KettleError,
    Password,
    Tags,
    Type,
    always,
    differences,
    locate,
    tag,
)
from pykitchen.core import redaction
from pykitchen.model.passwords import decrypt
from pykitchen.net import mail
from pykitchen.toolkit.files.selection import Choice, select
from pykitchen.toolkit.network import mailing
from pykitchen.toolkit.network.row_by_row import RowByRow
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
    zip_from: int = tag("zip_limit_size", "Zip only files that come to more bytes than this.", variables=True)
    no_effect = (*mailing.MailSettings.no_effect, "include_files")

    def validate(self) -> None:
        super().validate()
        redaction.note_handed(self.password_field)


class Mail(RowByRow[Settings]):
    error_code = "MAIL001"
    effects = always(Effects(sends_to=[UNKNOWN], reads_files=[UNKNOWN], difference=differences.CERTIFICATES))

    def start(self) -> None:
        self._images = list(mailing.embedded(self.settings.images, self.log))

    def bind(self, fields: Fields) -> None:
        s = self.settings
        if s.logs_in and s.password_field.lower() not in ("", *map(str.lower, fields.names)):
            raise KettleError("<auth_password> must name a field, but the rows have none of that name")

    def named_fields(self) -> list[str]:
        s = self.settings
        return [
            *vars(s.fields).values(),
            *[s.user_field, s.password_field] * s.logs_in,
            *[s.source_field, s.wildcard_field] * (s.source_in_row and not s.content_in_row),
            *[s.content_name_field] * s.content_in_row,
            *[s.zip_name_field] * s.zip_name_in_row,
        ]

    def handle(self, row: Batch, texts: Mapping[str, str]) -> Batch:
        s, f = self.settings, self.settings.fields
        letter = mail.Letter(
            sender=texts[f.sender],
            sender_name=texts[f.sender_name],
            to=texts[f.to],
            cc=texts[f.cc],
            bcc=texts[f.bcc],
            reply_to=texts[f.reply_to],
            subject=texts[f.subject],
            text=self._text(texts),
            html=s.html,
            headers=s.headers,
            attachments=[*self._attachments(row, texts), *self._images],
        )
        port = row[s.port_field].to(Type.INTEGER).item() if s.port_field else None
        user = texts[s.user_field] if s.logs_in else None
        password = decrypt(self.variables.expand(texts[s.password_field])) if s.logs_in else ""
        mail.send(letter, mail.Server(texts[f.server], port, s.security, user, password), self.stop)
        return row

    def _text(self, texts: Mapping[str, str]) -> str:
        s, f = self.settings, self.settings.fields
        lines = [texts[f.comment], ""] if texts[f.comment] else []
        if s.include_date:
            lines += [f"Message date: {format_instant(mailing.TIME_MASK)}", ""]
        if not s.only_comment:
            lines += map(s.escaped, mailing.contact_lines(texts[f.contact_person], texts[f.contact_phone]))
        return "".join(f"{line}\n" for line in lines)

    def _attachments(self, row: Batch, texts: Mapping[str, str]) -> list[mail.Attachment]:
        s = self.settings
        if s.content_in_row:
            column = row[s.content_field]
            content = (
                column.values.item() if column.field.type == Type.BINARY else (column.texts().item() or "").encode()
            )
            return [mail.Attachment(texts[s.content_name_field], content or b"")]
        name, wildcard = (texts[s.source_field], texts[s.wildcard_field]) if s.source_in_row else (s.source, s.wildcard)
        if not name:
            return []
        if not locate(name).exists():
            self.log.error(f"{locate(name)} does not exist; the mail goes without it")
        files = select([Choice(locate(name), wildcard, subfolders=s.subfolders)]).files
        if files and s.zips and (not s.zip_from or mailing.size_of(files) > s.zip_from):
            return mailing.zipped(files, (s.zip_name_in_row and texts[s.zip_name_field]) or s.zip_name)
        return mailing.attached(files)
