"""A real Chromium that reaches nothing but loopback."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.servers import program

OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = program("chromium", "apt-get install chromium")
        with playwright.chromium.launch(executable_path=path, args=OFFLINE) as browser:
            yield browser
