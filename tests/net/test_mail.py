import io
import smtplib
import threading
import zipfile
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError, Stopped, Unsupported
from pykitchen.core.stop import Stop
from pykitchen.model.passwords import encrypt
from pykitchen.net import mail
from tests.support.entries import fails, lay_out, lines, succeeds
from tests.support.kettle import entry, grid, job, rows, run, step, transformation
from tests.support.servers import PASSWORD, USER
from tests.support.smtp import smtp

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")

STARTTLS = {"use_secure_auth": True, "secureconnectiontype": "TLS"}
SSL = {"use_secure_auth": True, "secureconnectiontype": "SSL"}
ATTACH = {"include_files": True, "filetypes": {"filetype": "GENERAL"}}


@pytest.fixture
def box():
    with smtp() as mailbox:
        yield mailbox


def attachments(message):
    return {part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()}


def test_plain_with_a_blank_port_and_chinese_names(box, monkeypatch):
    monkeypatch.setattr(smtplib, "SMTP_PORT", box.port)  # a test cannot listen on 25
    name = "二〇二四年二月份的水质监测同步报表（华东地区，最终版）.csv"
    lay_out(name)
    letter = {"port": "", "subject": "同步成功", "comment": "正文\n.\n完", "replytoname": "数据, 组", **ATTACH}
    succeeds("MAIL", after=[entry("ADD_RESULT_FILENAMES", fields=lines(name=name))], **box.settings(**letter))
    [message] = box.messages
    assert (message["Subject"], message["From"].addresses[0].display_name) == ("同步成功", "数据, 组")
    assert (box.texts, attachments(message)) == (["正文\n.\n完"], {name: name.encode()})


def test_starttls_needs_a_trusted_certificate(certificate):
    with smtp(starttls=certificate.context) as box:
        assert "PYKITCHEN_CA_FILE" in fails("MAIL", **box.settings(**STARTTLS))
        certificate.trust()
        succeeds("MAIL", **box.settings(auth_password=encrypt(PASSWORD), **STARTTLS))
    assert len(box.messages) == 1


def test_ssl_with_a_blank_port(certificate, monkeypatch):
    certificate.trust()
    with smtp(ssl=certificate.context, password="密码", auth_exclude_mechanism=["LOGIN"]) as box:
        monkeypatch.setattr(smtplib, "SMTP_SSL_PORT", box.port)
        succeeds("MAIL", **box.settings(port="", **SSL))
    assert len(box.messages) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"auth_password": "wrong-secret"}, "refused the login of [etl]: 535"),
        ({"use_auth": False}, "refused the sender"),
        ({"destination": "a@example.com nobody@example.com"}, "nobody@example.com, so nothing was sent"),
        ({"destination": "a@example.com,b@example.com"}, "Separate several addresses by spaces"),
        ({"destination": "${UNSET}x@@"}, "is not a mail address"),
        ({"replyto": ""}, "no sender address"),
        (STARTTLS, "does not offer TLS"),
        (SSL, "does not speak SSL"),
    ],
)
def test_refusals(box, changes, message):
    errors = fails("MAIL", **box.settings(**changes))
    assert message in errors and "wrong-secret" not in errors
    assert not box.messages


def test_dropped_and_silent_connections(box, silent_port, monkeypatch):
    box.drops = True
    assert "closed" in fails("MAIL", **box.settings())
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "1")
    assert "did not answer in time" in fails("MAIL", **box.settings(port=silent_port))


def test_a_wait_ends_on_stop(silent_port):
    stop = Stop()
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Stopped):
        mail.send(mail.Letter(sender="a@example.com", to="b@example.com"), mail.Server("127.0.0.1", silent_port), stop)


def test_report_images_and_hidden_copies(box):
    lay_out("logo.png")
    image = {"embeddedimage": {"image_name": "logo.png", "content_id": "logo"}}
    letter = {"use_HTML": True, "comment": '<img src="cid:logo">', "only_comment": False, "embeddedimages": image}
    succeeds("MAIL", after=[entry("SUCCESS", "<b>")], **box.settings(destinationBCc="boss@example.com", **letter))
    assert "main :  : &lt;b&gt; : Followed unconditional link" in box.texts[0]
    assert [part["Content-ID"] for part in box.messages[0].iter_parts()] == [None, "<logo>"]
    assert box.recipients == [["ops@example.com", "boss@example.com"]]
    assert "boss" not in box.messages[0].as_string()


def send_rows(box, layout, values, **settings):
    constant = ("127.0.0.1", box.port, USER, PASSWORD, "etl@example.com")
    names = {"server": "host", "port": "port", "auth_user": "user", "auth_password": encrypt("pw"), "replyto": "me"}
    source = grid(f"host, port:Integer, user, pw, me, {layout}", [(*constant, *row) for row in values])
    return source, step("Mail", use_auth=True, destination="to", **names, **settings)


@pytest.mark.parametrize("subject", ["a\nBcc: other@example.com", "=?utf-8?q?a=0ABcc:_other@example.com?=", "x" * 1200])
def test_a_subject_stays_text(box, subject):
    rows(*send_rows(box, "to, s", [("a@example.com", subject)], subject="s"), batch_sizes=[7])
    assert (box.messages[0]["Subject"], box.messages[0]["Bcc"]) == (subject.replace("\n", " "), None)


def test_step_zips_files_and_rejects_bad_rows(box):
    lay_out("in/a.csv", "in/b.txt")
    files = {"sourcefilefoldername": "in", "sourcewildcard": ".*csv", "zip_files": True, "zip_name": "z.zip"}
    steps = send_rows(box, "to", [("nobody@example.com",), ("a@example.com",)], **files)
    errors = [{"source_step": "Mail", "target_step": "Dummy", "codes_valuename": "code"}]
    hops = ["grid > Mail > Dummy", "Mail > sent"]
    rejected = rows(*steps, step("Dummy", "sent"), step("Dummy"), hops=hops, errors=errors, batch_sizes=[7])
    assert [row[-2:] for row in rejected] == [("nobody@example.com", "MAIL001")]
    assert zipfile.ZipFile(io.BytesIO(attachments(box.messages[0])["z.zip"])).namelist() == ["a.csv"]


def test_check_login_sends_nothing(box):
    mail.check_login(mail.Server("127.0.0.1", box.port, user=USER, password=PASSWORD))
    with pytest.raises(KettleError, match="refused the login"):
        mail.check_login(mail.Server("127.0.0.1", box.port, user=USER, password="wrong"))
    assert not box.messages


def test_the_kinds_of_login_that_newer_files_name(box):
    succeeds("MAIL", **box.settings(use_auth="Basic"))
    fails("MAIL", **box.settings(use_auth="No Auth"))
    assert len(box.messages) == 1


@pytest.mark.parametrize(
    ("file", "type"), [(job, "MAIL"), (job, "GET_POP"), (transformation, "Mail"), (transformation, "MailInput")]
)
def test_oauth_is_refused_before_the_run(box, file, type):
    with pytest.raises(Unsupported, match="OAuth"):
        run(file(step(type, **box.settings(use_auth="OAUTH"))))


PRIORITY = {"priority": "low", "importance": "high", "sensitivity": "private"}


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"destinationCc": "a@example.com b@example.com"}, {"Cc": "a@example.com, b@example.com"}),
        ({"replyToAddresses": "desk@example.com"}, {"Reply-To": "desk@example.com"}),
        ({"use_Priority": True, **PRIORITY}, {"X-Priority": "3", "Importance": "high", "Sensitivity": "private"}),
        ({"use_Priority": False, **PRIORITY}, {"X-Priority": None, "Importance": None, "Sensitivity": None}),
    ],
)
def test_headers(box, settings, headers):
    succeeds("MAIL", **box.settings(**settings))
    assert {name: box.messages[0][name] for name in headers} == headers


CONTACT = ["Person to contact : Ann", "Telephone number  : 123"]


def test_the_report_has_the_date_and_whom_to_contact(box):
    succeeds("MAIL", **box.settings(only_comment=False, include_date=True, contact_person="Ann", contact_phone="123"))
    assert set(CONTACT) <= set(box.texts[0].splitlines())
    assert "Message date: 2" in box.texts[0]


def test_step_copies_replies_and_contact(box):
    names = {"destinationCc": "cc", "replyToAddresses": "desk", "contact_person": "who", "contact_phone": "phone"}
    row = ("a@example.com", "b@example.com", "desk@example.com", "Ann", "123")
    rows(*send_rows(box, "to, cc, desk, who, phone", [row], **names), batch_sizes=[7])
    assert (box.messages[0]["Cc"], box.messages[0]["Reply-To"]) == ("b@example.com", "desk@example.com")
    assert set(CONTACT) <= set(box.texts[0].splitlines())


FILES_IN_ROW = {"isFilenameDynamic": True, "dynamicFieldname": "folder", "dynamicWildcard": "wildcard"}
ZIPPED = {**FILES_IN_ROW, "zip_files": True, "zip_name": "fixed.zip"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (FILES_IN_ROW, "a.csv"),
        ({**ZIPPED, "zipFilenameDynamic": True, "dynamicZipFilename": "name"}, "own.zip"),
        (ZIPPED, "fixed.zip"),
    ],
)
def test_step_attaches_what_fields_name(box, settings, expected):
    lay_out("in/a.csv", "in/b.txt")
    row = ("a@example.com", "in", ".*csv", "own.zip")
    rows(*send_rows(box, "to, folder, wildcard, name", [row], **settings), batch_sizes=[7])
    assert list(attachments(box.messages[0])) == [expected]


@pytest.mark.parametrize("kind", ["String", "Binary"])
def test_step_attaches_a_fields_content(box, kind):
    own = {"attachContentFromField": True, "attachContentField": "content", "attachContentFileNameField": "name"}
    rows(*send_rows(box, f"to, content:{kind}, name", [("a@example.com", "one", "1.txt")], **own), batch_sizes=[7])
    assert attachments(box.messages[0]) == {"1.txt": b"one"}


@pytest.mark.parametrize(("size", "expected"), [(1 << 20, "a.csv"), ((1 << 20) + 1, "z.zip")])
def test_step_zips_only_above_a_limit_in_mib(box, size, expected):
    Path("a.csv").write_bytes(bytes(size))
    files = {"sourcefilefoldername": "a.csv", "zip_files": True, "zip_name": "z.zip", "zip_limit_size": 1}
    rows(*send_rows(box, "to", [("a@example.com",)], **files), batch_sizes=[7])
    assert list(attachments(box.messages[0])) == [expected]
