"""What the Mail step and the Mail entry share."""

import html
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from pykitchen.api import File, KettleError, Tags, Unsupported, locate, tag
from pykitchen.core.log import Log
from pykitchen.core.variables import is_true
from pykitchen.net.mail import Attachment, Security

MAX_ATTACHED_BYTES = 100 << 20
TIME_MASK = "yyyy/MM/dd HH:mm:ss.SSS"
OAUTH_TAGS = (
    "use_grantType",
    "auth_clientId",
    "auth_secretKey",
    "auth_scope",
    "auth_tokenUrl",
    "auth_authorizationCode",
    "redirectURI",
    "refreshToken",
)
"""They count only for a login by OAuth, which is refused."""


class Image(Tags):
    file: str = tag("image_name", "The image.", variables=True, code="embeddedimage")
    content_id: str = tag("content_id", "What the text calls it, after `cid:`.", variables=True)


def refuse_oauth(login: str) -> None:
    if login.strip().upper() == "OAUTH":
        raise Unsupported("Logging in to a mail server by OAuth (<use_auth>) is not supported")


class MailSettings(Tags):
    login: str = tag("use_auth", "`Y` or `Basic` logs in with the password; `OAuth` is refused.")
    secure: bool = tag("use_secure_auth", "Encrypt the connection.")
    secure_kind: str = tag("secureconnectiontype", "`TLS` for STARTTLS; otherwise SSL from the start.")
    html: bool = tag("use_HTML", "The text is HTML.")
    only_comment: bool = tag("only_comment", "Add no report to the text.")
    include_date: bool = tag("include_date", "Add the date to the text.")
    has_priority: bool = tag("use_Priority", "Send the next three.")
    priority: str = tag("priority", "`low`, `normal` or `high`.")
    importance: str = tag("importance", "The Importance header.")
    sensitivity: str = tag("sensitivity", "The Sensitivity header.")
    zips: bool = tag("zip_files", "Attach the files as one archive.")
    zip_name: str = tag("zip_name", "The archive's name.", default="attachments.zip", variables=True)
    images: tuple[Image, ...] = tag("embeddedimages/embeddedimage", "The images that the text shows.")
    no_effect: ClassVar[tuple[str, ...]] = ("encoding", *OAUTH_TAGS)  # mail is sent in UTF-8, which holds any text

    def validate(self) -> None:
        refuse_oauth(self.login)

    @property
    def logs_in(self) -> bool:
        return self.login.strip().upper() == "BASIC" or is_true(self.login.strip())

    @property
    def security(self) -> Security:
        if not self.secure:
            return Security.NONE
        return Security.STARTTLS if self.secure_kind == "TLS" else Security.SSL

    def escaped(self, text: str) -> str:
        return html.escape(text) if self.html else text

    @property
    def headers(self) -> dict[str, str]:
        if not self.has_priority:
            return {}
        priority = {"low": "3", "normal": "2"}.get(self.priority, "1")
        return {"X-Priority": priority, "Importance": self.importance, "Sensitivity": self.sensitivity}


def contact_lines(person: str, phone: str) -> list[str]:
    lines = ["Contact information :", "-" * 21, f"Person to contact : {person}", f"Telephone number  : {phone}", ""]
    return lines if person or phone else []


def size_of(files: Iterable[File]) -> int:
    return sum(status.size for file in files if (status := file.status()))


def attached(files: Sequence[File]) -> list[Attachment]:
    _check_size(size_of(files))
    return [Attachment(file.name, file.read_bytes()) for file in files]


def zipped(files: Sequence[File], name: str) -> list[Attachment]:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            if file.name in archive.namelist():
                raise KettleError(f"Two of the files to zip for the mail are named {file.name}")
            with file.read() as source, archive.open(file.name, "w") as member:
                while chunk := source.read(1 << 20):
                    member.write(chunk)
                    _check_size(content.tell())
    return [Attachment(name.replace("\\", "/").rpartition("/")[2], content.getvalue())]


def embedded(images: Iterable[Image], log: Log) -> Iterator[Attachment]:
    for image in images:
        file = locate(image.file)
        if file.exists():
            yield attached([file])[0]._replace(content_id=image.content_id)
        else:
            log.error(f"The image {file} does not exist; the mail goes without it")


def _check_size(size: int) -> None:
    if size > MAX_ATTACHED_BYTES:
        raise KettleError(f"The files to attach come to more than {MAX_ATTACHED_BYTES >> 20} MiB; send a link instead")
