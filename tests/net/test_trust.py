"""Whom TLS trusts, and how long a reply is waited for."""

import ssl
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

from pykitchen.core.stop import Stop
from pykitchen.net import calls, http
from tests.support.entries import fails, succeeds
from tests.support.smtp import smtp


def test_javas_trust_store_option(certificate, java_options):
    issuer = x509.load_pem_x509_certificate(Path(certificate.issuer).read_bytes())
    store = pkcs12.serialize_key_and_certificates(None, None, None, [issuer], BestAvailableEncryption(b"changeit"))
    Path("trust.p12").write_bytes(store)
    with smtp(starttls=certificate.context) as mailbox:
        mail = mailbox.settings(use_secure_auth=True, secureconnectiontype="TLS")
        java_options("-Djavax.net.ssl.trustStore=missing.p12")
        assert "not trusted" in fails("MAIL", **mail)
        java_options("-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=other")
        assert "password of the trust store" in fails("MAIL", **mail)
        java_options("-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=changeit")
        succeeds("MAIL", **mail)
    assert len(mailbox.messages) == 1


def test_the_strict_checks_of_later_pythons_are_off(monkeypatch):
    strict = ssl.create_default_context()
    strict.verify_flags |= ssl.VERIFY_X509_STRICT
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: strict)
    assert not calls.new_tls_context().verify_flags & ssl.VERIFY_X509_STRICT


@pytest.mark.parametrize(("setting", "expected"), [("", (120, 6 * 3600)), ("7", (7, 7))])
def test_a_reply_may_take_longer_than_a_connection(setting, expected, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", setting)
    timeout = http.Client(Stop())._timeout
    assert (timeout.connect_timeout, timeout.read_timeout) == expected
