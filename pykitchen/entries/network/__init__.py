"""Entries that talk to mail, web, FTP and SSH servers."""

TYPES = {
    "MAIL": "mail.Mail",
}
