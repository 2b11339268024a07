"""Steps that talk to mail and SSH servers."""

TYPES = {
    "Mail": "mail.Mail",
    "MailInput": "mail_input.MailInput",
    "SFTPPut": "sftp_put.SftpPut",
    "SSH": "ssh.RunSshCommands",
}
