import getpass
import imaplib
import os
import shutil
import signal
import socket
import tempfile
import uuid
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import pytest

from pykitchen.core.errors import Unsupported
from pykitchen.net.mail import Attachment, Letter
from tests.support.entries import fails, succeeds, tree
from tests.support.kettle import error, grid, rows, step
from tests.support.servers import PASSWORD, free_port, program, serving

CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap pop3
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/homes/%u
}}
service anvil {{
  chroot =
}}
"""
LISTENERS = """
service {name}-login {{
  chroot =
  inet_listener {name} {{
    port = {plain}
  }}
  inet_listener {name}s {{
    port = {secure}
  }}
}}
"""


@pytest.fixture(scope="module")
def dovecot():
    """Any user can log in. Yields the folder with its authority's certificate, and the ports."""
    import grp
    import pwd

    import trustme

    server = program("dovecot", "apt-get install dovecot-imapd dovecot-pop3d")
    user = "nobody" if os.geteuid() == 0 else getpass.getuser()
    group = grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    ports = {(protocol, secure): free_port() for protocol in ("IMAP", "POP3") for secure in (False, True)}
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(f"{folder}/issuer.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(f"{folder}/server.pem")
        text = CONFIGURATION.format(folder=folder, user=user, group=group, password=PASSWORD)
        for name in ("IMAP", "POP3"):
            text += LISTENERS.format(name=name.lower(), plain=ports[name, False], secure=ports[name, True])
        Path(folder, "conf").write_text(text)
        address = "127.0.0.1", ports["IMAP", False]
        with serving(
            [server, "-F", "-c", f"{folder}/conf"], lambda: socket.create_connection(address).close(), signal.SIGTERM
        ):
            yield folder, ports


def letter(subject, *attachments):
    attached = [Attachment(name, name.encode()) for name in attachments]
    sender = {"sender": "a@example.com", "sender_name": "张三"}
    return Letter(**sender, to="b@example.com", subject=subject, text="正文", attachments=attached).as_bytes()


@pytest.fixture
def account(dovecot, monkeypatch):
    """Gives the settings for a new mailbox with two mails, of which the second is read."""
    (folder, ports), user = dovecot, uuid.uuid4().hex
    monkeypatch.setenv("PYKITCHEN_CA_FILE", f"{folder}/issuer.pem")
    with imaplib.IMAP4("127.0.0.1", ports["IMAP", False]) as client:
        client.login(user, PASSWORD)
        client.append("INBOX", None, '"28-Feb-2024 10:00:00 +0000"', letter("日报", "报表.csv", "../报表.csv"))
        client.append("INBOX", r"(\Seen)", '"29-Feb-2024 10:00:00 +0000"', letter("other"))

    def settings(protocol, secure=False, **changes):
        server = {"servername": "127.0.0.1", "sslport": ports[protocol, secure], "usessl": secure}
        return {"protocol": protocol, **server, "username": user, "password": PASSWORD, **changes}

    return settings


def read(settings, *columns, before=()):
    wanted = {"field": [{"name": column, "column": column} for column in columns or ["subject"]]}
    return rows(*before, step("MailInput", **settings, fields=wanted), batch_sizes=[7])


@pytest.mark.parametrize(("protocol", "secure"), [("POP3", False), ("POP3", True), ("IMAP", False), ("IMAP", True)])
def test_save_and_delete(account, protocol, secure):
    saving = {"outputdirectory": "out", "createlocalfolder": True, "filenamepattern": "m#IdFile#"}
    succeeds("GET_POP", **account(protocol, secure, subjectsearch="日报", delete=True, aftergetimap="delete", **saving))
    saved = tree("out")
    assert "Subject:" in saved.pop("m1")
    assert saved == {"报表.csv": "报表.csv", "报表1.csv": "../报表.csv"}
    assert read(account(protocol)) == [("other",)]


def test_move_to_a_new_folder(account):
    moving = {"actiontype": "move", "movetoimapfolder": "INBOX/已处理", "createmovetofolder": True}
    succeeds("GET_POP", **account("IMAP", valueimaplist="imaplistread", **moving))
    assert [subject for (subject,) in read(account("IMAP", includesubfolders=True))] == ["日报", "other"]
    named = account("IMAP", usedynamicfolder=True, folderfield="f")
    assert read(account("IMAP", imapfolder="INBOX/已处理")) == [("other",)]
    assert read(named, "subject", "folder", before=[grid("f", ["INBOX/已处理"])]) == [
        ("INBOX/已处理", "other", "已处理")
    ]


def test_columns(account):
    columns = "messagenumber", "sender", "body", "receiveddate", "flag_read", "attached_files_count"
    first = (1, "张三 <a@example.com>", "正文", datetime(2024, 2, 28, 10), False, 2)
    assert read(account("IMAP", rowlimit=1), *columns) == [first] == read(account("IMAP", rowlimit=1), *columns)


TWO_DAYS = {"receivedDate1": "2024-02-27 00:00:00", "receivedDate2": "2024-02-29 00:00:00"}


@pytest.mark.parametrize(
    ("search", "subject"),
    [
        ({"valueimaplist": "imaplistunread"}, "日报"),
        ({"subjectsearch": "OTHER", "nottermsubjectsearch": True}, "日报"),
        ({"conditionreceiveddate": "greater", "receivedDate1": "2024-02-28 00:00:00"}, "other"),
        ({"useBatch": True, "startMsg": 2}, "other"),
        ({"useBatch": True, "endMsg": 1}, "日报"),
        ({"imapfirstmails": 1}, "日报"),
        ({"conditionreceiveddate": "between", **TWO_DAYS}, "日报"),
    ],
)
def test_search(account, search, subject):
    assert read(account("IMAP", **search)) == [(subject,)]


def test_pop3_refuses_a_search_by_day(account):
    with pytest.raises(Unsupported, match="knows no day of arrival"):
        read(account("POP3", conditionreceiveddate="equal"))


@pytest.mark.parametrize("protocol", ["POP3", "IMAP"])
def test_wrong_password_and_dropped_connection(account, protocol, rude_port):
    errors = fails("GET_POP", **account(protocol, password="wrong-secret", outputdirectory="."))
    assert "refused the login" in errors and "wrong-secret" not in errors
    assert "The mail server" in fails("GET_POP", **account(protocol, sslport=rude_port, outputdirectory="."))


def test_mbox_with_mail_that_says_gb2312():
    message = EmailMessage()
    message.set_content("镕".encode("gbk"), "text", "plain", params={"charset": "gb2312"})
    Path("box").write_bytes(b"From a\nSubject: =?gb2312?b?yNWxqA==?=\n two\n" + message.as_bytes())
    assert read({"protocol": "MBOX", "servername": "box"}, "subject", "body") == [("日报 two", "镕")]


@pytest.mark.parametrize("protocol", ["POP3", "IMAP"])
@pytest.mark.parametrize(
    ("search", "count"),
    [
        ({"sendersearch": "a@example.com"}, 2),
        ({"sendersearch": "b@example.com"}, 0),
        ({"sendersearch": "a@example.com", "nottermsendersearch": True}, 0),
        ({"recipientsearch": "b@example.com"}, 2),
        ({"recipientsearch": "a@example.com"}, 0),
    ],
)
def test_search_by_address(account, protocol, search, count):
    assert len(read(account(protocol, **search))) == count


SAVING = {"outputdirectory": "out", "createlocalfolder": True, "filenamepattern": "m#IdFile#"}
APART = {"usedifferentfolderforattachment": True, "attachmentfolder": "out/files"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"saveattachment": False}, {"m1", "m2"}),
        ({"savemessage": False}, {"报表.csv", "报表1.csv"}),
        ({"attachmentwildcard": "报表.csv"}, {"m1", "m2", "报表.csv"}),
        ({"savemessage": False, **APART}, {"files/报表.csv", "files/报表1.csv"}),
        ({"saveattachment": False, "retrievemails": 2, "firstmails": 1}, {"m1"}),
        ({"saveattachment": False, "retrievemails": 0, "firstmails": 1}, {"m1", "m2"}),
        ({"saveattachment": False, "bodysearch": "absent"}, set()),
        ({"saveattachment": False, "bodysearch": "absent", "nottermbodysearch": True}, {"m1", "m2"}),
    ],
)
def test_what_is_saved(account, settings, expected):
    succeeds("GET_POP", **account("POP3", **SAVING, **settings))
    assert set(tree("out")) == expected


def test_another_users_mailbox_is_asked_for_only_if_turned_on(account):
    assert len(read(account("IMAP", proxyusername="boss"))) == 2
    assert "refused the login" in fails("GET_POP", **account("IMAP", useproxy=True, proxyusername="boss", **SAVING))


def test_a_value_that_cannot_be_read():
    Path("box").write_bytes(b"From a\nContent-Type: text/plain; charset=nonesuch\n\ntext\n")
    box = {"protocol": "MBOX", "servername": "box", "fields": {"field": {"name": "text", "column": "body"}}}
    assert rows(step("MailInput", **box)) == [(None,)]
    assert "Mail 1 in INBOX, field [text]" in error(step("MailInput", **box, stopOnError=True))
