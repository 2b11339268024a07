"""The monitor, in a real browser."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.carte import LOGIN, carte
from tests.support.cli import pykitchen
from tests.support.kettle import entry, fields, grid, job, step, transformation

MARKUP = "订单 </title></text></svg><script>document.title='ran'</script><img src=x>\"'&;pwd="
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with carte(tmp_path_factory.mktemp("monitor"), PYKITCHEN_SERVER_RUNS="1") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server, monkeypatch):
    """Commands write to the server's history. The page may break no policy, and ask no other host for anything."""
    monkeypatch.setenv("KETTLE_HOME", str(server.home))
    user, password = LOGIN.split(":")
    base = f"http://127.0.0.1:{server.port}/"
    complaints = []
    with browser.new_context(base_url=base, http_credentials={"username": user, "password": password}) as context:
        page = context.new_page()
        page.on("console", lambda message: "status of 4" in message.text or complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url.startswith(base) or complaints.append(request.url))
        yield page
    assert complaints == []


def open_run(page, name):
    page.goto("/")
    page.locator("a.run", has_text=name).first.click()


def press(page, label):
    page.get_by_role("button", name=label).click()
    page.locator(":popover-open").get_by_role("button", name=label).click()


def state(page):
    return page.locator("h1 .pill")


def slow(path):
    steps = step("RowGenerator", limit=3000), step("Delay", "slow look-up", timeout=100, scaletime="milliseconds")
    return transformation(*steps, step("Dummy"), path=path)


def test_a_run_from_cron_is_followed_into_its_transformation_and_stopped(page):
    inner = job(entry("TRANS", "load", filename=slow("orders.ktr")), path="inner.kjb")
    path = job(entry("JOB", "sales", filename=inner), path="cron_night.kjb")
    page.goto("/")
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"]) as process:
        try:
            page.locator("a.run", has_text="cron_night").click()  # it appears without a reload
            page.locator("svg a", has_text="sales").locator(".box").click()
            page.locator("svg a", has_text="load").locator(".box").click()
            expect(page.locator("#flow h2")).to_have_text("cron_night › inner › orders")
            expect(page.locator(".bottleneck")).to_contain_text("slow look-up holds the rest up")
            counted = page.locator("tr", has_text="Dummy").locator("td").nth(2)
            expect(counted).not_to_have_text(counted.inner_text())
            press(page, "Stop")
            expect(state(page)).to_have_text("stopped")
            assert process.wait() == 143
        finally:
            process.kill()


def test_a_failure_shows_its_error_first_and_is_resumed_after_a_question(page, sqlite):
    sqlite("create table orders (n int)")
    Path("in.csv").write_text("1\n2\nx\n")
    source = step("CsvInput", filename="in.csv", separator=";", header=False, fields=fields("n:Integer"))
    output = step("TableOutput", connection="db", table="orders", commit=1)
    load = transformation(source, output, connections=[sqlite.connection()], path="load.ktr")
    job(entry("TRANS", filename=load), path="half_loaded.kjb")
    assert pykitchen("-file=half_loaded.kjb").returncode == 1
    open_run(page, "half_loaded")
    expect(page.locator(".alert")).to_contain_text("Failed in half_loaded › load")
    assert page.locator(".alert").bounding_box()["y"] < page.locator("#flow").bounding_box()["y"]
    page.get_by_label("Search the log").fill("NOT A NUMBER")
    page.keyboard.press("Enter")
    expect(page.locator(".line mark")).to_have_text(["not a number"])
    failed = page.url

    Path("in.csv").write_text("3\n")
    press(page, "Resume")
    expect(page.locator(".alert")).to_contain_text("the table [orders]")
    page.get_by_role("button", name="Resume all the same").click()
    expect(state(page)).to_have_text("succeeded")
    assert sqlite("select n from orders") == [(1,), (2,), (3,)]
    page.goto(failed)
    expect(page.locator(".alert")).to_contain_text("has overtaken it")
    expect(page.get_by_role("button", name="Resume")).to_have_count(0)


def test_run_again_has_the_folder_and_settings_of_the_first_or_says_why_not(page):
    noting = entry("SHELL", insertScript=True, script="echo ${DAY} ${REGION} >> seen")
    job(noting, parameters={"DAY": "", "DB_PASSWORD": ""}, path="repeated.kjb")
    cron = os.environ | {"PENTAHO_DI_JAVA_OPTIONS": "-DREGION=east", "ONLY_IN_CRON": "1"}
    pykitchen("-file=repeated.kjb", "-param:DAY=monday", env=cron)
    open_run(page, "repeated")
    press(page, "Run again")
    expect(page.locator(".alert")).to_contain_text("ONLY_IN_CRON")
    page.get_by_role("button", name="Run without them").click()
    expect(state(page)).to_have_text("succeeded")
    assert Path("seen").read_text() == "monday east\n" * 2

    page.locator("header").get_by_role("link", name="repeated").click()
    expect(page.locator(".plot a")).to_have_count(4)
    pykitchen("-file=repeated.kjb", "-param:DB_PASSWORD=hunter2-xyz")
    open_run(page, "repeated")
    assert "hunter2" not in page.content()
    press(page, "Run again")
    expect(page.locator(".alert")).to_contain_text("needs these again: -param:DB_PASSWORD")


def test_the_servers_own_runs_are_queued_stopped_and_run_again(page, server):
    first = server.execute(job(entry("TRANS", filename=slow("held.ktr")), path="holder.kjb"))
    posted = server.register(job(entry("SUCCESS"), path="posted.kjb"))
    server.call("startJob", name="posted", id=posted)
    open_run(page, "posted")
    expect(state(page)).to_have_text("queued")
    press(page, "Stop")
    expect(state(page)).to_have_text("stopped")
    open_run(page, "holder")
    press(page, "Stop")
    assert server.ended(first)["status_desc"].startswith("Stopped")
    open_run(page, "posted")
    press(page, "Run again")
    expect(state(page)).to_have_text("succeeded")
    expect(page.locator("svg .part.good")).to_have_count(2)


def test_names_and_log_stay_text_and_every_page_fits_a_phone(page):
    called = transformation(grid("n:Integer", [MARKUP], MARKUP), step("Dummy"), name=MARKUP)
    path = job(entry("TRANS", MARKUP, filename=called), parameters={"P": ""}, name=f"markup {MARKUP}")
    pykitchen(f"-file={path}", f"-param:P={MARKUP}{'x' * 300}")
    page.set_viewport_size({"width": 360, "height": 740})
    open_run(page, "markup")
    run = page.url
    addresses = [run, f"{run}?flow=1&q=%3Cscript%3E", f"/monitor/job?file={path}", "/monitor/?q=%3E%3Cimg%20src=x%3E"]
    for address in addresses:
        page.goto(address)
        assert "<script>document.title='ran'</script><img src=x>" in page.locator("main").text_content()
        assert page.locator("main :is(script, img)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_filters_and_odd_addresses(page, server):
    pykitchen(f"-file={job(entry('ABORT'), path='filtered_bad.kjb')}")
    pykitchen(f"-file={job(entry('SUCCESS'), path='filtered_good.kjb')}")
    page.goto("/monitor/?q=FILTERED&hours=12")
    expect(page.locator("a.run")).to_have_count(2)
    page.locator("#states").get_by_text("failed").click()
    expect(page.locator("a.run strong")).to_have_text(["filtered_bad"])
    for target, status in [
        ("9" * 30, 404),
        ("job", 404),
        ("?before=-1&hours=x&state=y", 200),
        ("1?flow=99&first=1e9", 200),
    ]:
        assert server.request(f"/monitor/{target}").status == status


def test_only_a_login_and_our_own_page_can_press_a_button(server):
    assert server.request("/monitor/", login="").status == 401
    assert server.request("/monitor/1.again", b"", {"Origin": "http://other.invalid"}).status == 403
    assert server.request("/monitor/1.again").status == 405
