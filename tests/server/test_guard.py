"""Both sites are on loopback. Under the name `etl.test`, Chromium sends no Sec-Fetch headers, as on any plain host."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.support.carte import LOGIN, noting, seen
from tests.support.kettle import job
from tests.support.servers import program

CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36"
NAVIGATIONS = {
    "link": "<a href='{url}'>x</a><script>document.querySelector('a').click()</script>",
    "script": "<script>location = '{url}'</script>",
    "refresh": "<meta http-equiv=refresh content='0; url={url}'>",
    "form": "<form method=post action='{url}'></form><script>document.forms[0].submit()</script>",
    "without the slash": "<script>location = '{url}'.replace('/?', '?')</script>",
}
LOADS = (
    "<img src='{url}'><iframe src='{url}'></iframe><script src='{url}'></script><link rel=prefetch href='{url}'>"
    "<script>for (const method of ['GET', 'POST', 'HEAD']) for (const mode of ['no-cors', 'cors'])"
    "  fetch('{url}', {{method, mode, credentials: 'include', headers: {{'User-Agent': 'curl'}}}})"
    "  .catch(() => 0)</script>"
)


class OtherSite(BaseHTTPRequestHandler):
    """Serves the page, or the redirect, that its query gives."""

    def do_GET(self):
        query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        self.send_response(302 if "to" in query else 200)
        self.send_header("Location", query.get("to", ""))
        self.send_header("Content-Type", "text/html")
        self.send_header("Referrer-Policy", query.get("policy", "no-referrer"))
        self.end_headers()
        self.wfile.write(query.get("page", "").encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def other_port():
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site.server_port
        site.shutdown()


@pytest.fixture(scope="module")
def browser():
    options = ["--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "apt-get install chromium"), args=options)


@pytest.fixture(params=["etl.test", "127.0.0.1"])
def site(request, server):
    return f"http://{request.param}:{server.port}"


@pytest.fixture
def page(browser, site):
    """Logged in, so that the browser itself adds the login from now on."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site.replace('//', f'//{LOGIN}@')}/kettle/status/")
        assert page.goto(f"{site}/kettle/status/").status == 200
        yield page


def starting(site):
    return f"{site}/kettle/executeJob/?job={quote(str(job(noting('ran'))))}"


@pytest.mark.parametrize("policy", ["no-referrer", "unsafe-url"])
def test_another_site_starts_nothing(server, page, site, other_port, policy):
    url = starting(site)
    service = url.partition("/?")[0]
    before = server.listed()
    neighbour = site.rpartition(":")[0]
    for other in (f"http://other.test:{other_port}", f"{neighbour}:{other_port}"):
        for way, markup in NAVIGATIONS.items():
            with page.expect_response(lambda reply: reply.url.startswith(service)) as answer, suppress(Error):
                page.goto(
                    f"{other}/?{urlencode({'page': markup.format(url=url), 'policy': policy})}", wait_until="commit"
                )
            assert answer.value.status == 403, way  # not 401: the login was sent
            page.wait_for_url(lambda shown: shown.startswith(service))
        assert page.goto(f"{other}/?{urlencode({'to': url})}").status == 403
        page.goto(f"{other}/?{urlencode({'page': LOADS.format(url=url), 'policy': policy})}")
        page.wait_for_timeout(200)
    assert server.listed().keys() == before.keys()


def test_a_typed_address_acts_once_it_is_confirmed(server, page, site):
    assert page.goto(starting(site)).status == 403
    with page.expect_response(lambda reply: reply.request.method == "POST") as answer:
        page.get_by_role("button", name="Do it").click()
    assert answer.value.status == 200
    server.ended([*server.listed()][-1])
    assert seen() == ["ran"]


def test_the_question_cannot_be_framed(page, site, other_port):
    framing = f"<iframe src='{starting(site)}'></iframe>"
    page.goto(f"{site.rpartition(':')[0]}:{other_port}/?{urlencode({'page': framing})}")
    assert page.frames[1].get_by_role("button", name="Do it").count() == 0


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"User-Agent": "Apache-HttpClient/4.5.9 (Java/17)"}, 200),
        ({"User-Agent": "Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1"}, 200),
        ({"User-Agent": f"{CHROME} Hutool"}, 200),
        ({"User-Agent": CHROME}, 403),
        ({"Origin": "null"}, 403),
        ({"Referer": "http://[broken"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.test"}, 200),
    ],
)
def test_programs_need_no_token(server, headers, status):
    assert server.call("stopJob", headers=headers, name="none").status == status
    assert server.call("status", headers=headers).status == 200
