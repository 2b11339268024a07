"""The HTML pages, as a real browser builds them."""

import os
import subprocess

import pytest
from lxml import html

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation
from tests.support.servers import program

NAME = "订单 </text></svg><script>document.title='ran'</script><img src=x>"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.mark.parametrize("command", [["check", "."], ["history"]])
def test_names_show_and_stay_text(tmp_path, command):
    called = transformation(grid("n:Integer", ["<b>"], NAME), step("Dummy"))
    pykitchen(f"-file={job(entry('TRANS', NAME, filename=called))}")
    pykitchen(*command, "--html", "page.html")
    browser = [
        program("chromium", "apt-get install chromium"),
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        *OFFLINE,
    ]
    browser += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    browser += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.run([*browser, "--dump-dom", (tmp_path / "page.html").as_uri()], capture_output=True, check=True)
    page = html.fromstring(dom.stdout.decode())
    labels = page.xpath("//g[@class='label']")
    names = ["".join(label.xpath("text[@class='name']/text()")).replace(" ", "") for label in labels]
    assert names.count(NAME.replace(" ", "")) == 2
    assert page.xpath("//script[contains(., 'ran')] | //img | //b") == []
