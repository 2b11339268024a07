"""Entries that talk to mail, web, FTP and SSH servers."""

TYPES = {
    "FTP": "ftp_get.FtpGet",
    "FTPS_GET": "ftp_get.FtpGet",
    "FTPS_PUT": "ftp_put.FtpPut",
    "FTP_DELETE": "ftp_delete.FtpDelete",
    "FTP_PUT": "ftp_put.FtpPut",
    "GET_POP": "get_mails.GetMails",
    "HTTP": "http.Http",
    "MAIL": "mail.Mail",
    "PING": "reachable.Ping",
    "SEND_NAGIOS_PASSIVE_CHECK": "nagios.SendNagiosCheck",
    "SFTP": "sftp_get.SftpGet",
    "SFTPPUT": "sftp_put.SftpPut",
    "TELNET": "reachable.Telnet",
    "WEBSERVICE_AVAILABLE": "reachable.WebServiceAvailable",
}
