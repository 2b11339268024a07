import io
import uuid
import zipfile
from pathlib import Path

import pytest
from lxml import html

from tests.support.carte import noting, process_waiting_for, seen, until, waiting
from tests.support.cli import pykitchen
from tests.support.kettle import entry, fields, grid, job, step, transformation


def endless():
    rows = step("RowGenerator", "rows", limit=10**9, fields=fields(""))
    slow = step("Delay", timeout=2, scaletime="milliseconds")
    return transformation(rows, slow, step("Dummy", "end"), size_rowset=2)


def rows_at_end(server, ticket):
    return int(server.status(ticket, "trans")["stepstatuslist/stepstatus[stepname='end']/linesRead"] or 0)


def test_a_job_gets_its_parameters_and_tells_its_log(server):
    path = job(noting("${P} ${V}"), parameters={"P": "default"})
    ended = server.ended(server.execute(path, P="茶 & 1", V="lost"))
    assert (ended["status_desc"], ended["result/result"], ended["result/nr_errors"]) == ("Finished", "Y", "0")
    assert seen() == ["茶 & 1 ${V}"]
    assert "Starting entry [note]" in ended.log
    assert "Starting entry [note]" in server.output


def test_a_client_that_passes_the_last_line_number_gets_each_line_once(server):
    ticket = server.execute(job(noting("a"), waiting(), noting("b", name="later")))
    process_waiting_for()
    first = until(lambda: (reply := server.status(ticket)) and "wait for go" in reply.log and reply)
    Path("go").touch()
    rest = server.ended(ticket, **{"from": first["last_log_line_nr"]})
    assert "Starting entry [later]" in rest.log
    assert first.log + rest.log == server.status(ticket).log


@pytest.mark.parametrize(
    ("last", "status"),
    [(entry("ABORT"), "Stopped (with errors)"), (entry("TRANS", filename="missing.ktr"), "Finished (with errors)")],
)
def test_a_failure_has_cartes_words(server, last, status):
    ended = server.ended(server.execute(job(last)))
    assert (ended["status_desc"], ended["result/result"], ended["result/nr_errors"]) == (status, "N", "1")


def test_a_refused_job_changes_nothing_and_says_why(server):
    ended = server.ended(server.execute(job(noting("ran"), entry("NO_SUCH_ENTRY"))))
    assert ended["status_desc"] == "Finished (with errors)"
    assert "[NO_SUCH_ENTRY] is not supported" in ended.log
    assert seen() == []


def test_a_missing_file_is_not_listed(server):
    before = server.listed()
    reply = server.call("executeJob", job=Path("missing.kjb").absolute())
    assert (reply.status, reply["result"]) == (404, "ERROR")
    assert server.listed().keys() == before.keys()


def test_servlet_output_comes_before_the_result(server):
    output = step(
        "TextFileOutput", file={"servlet_output": True}, separator=";", header=True, format="UNIX", endedLine="${V}"
    )
    path = transformation(grid("a, b", [("<script>", "茶"), ("x", "y")]), output)
    reply = server.call("executeTrans", rep="", trans=path, V="end")
    assert reply.text.startswith("<script>;茶\nx;y\nend<webresult>")
    assert reply.headers.get_content_type() == "text/plain"
    assert pykitchen(f"-file={path}", "-level=Nothing").stdout == "<script>;茶\nx;y\n${V}"


def test_a_transformation_that_fails_behind_its_output_answers_500(server):
    path = transformation(grid("a", ["1"]), step("TextFileOutput", file={"servlet_output": True}), step("Abort"))
    reply = server.call("executeTrans", rep="", trans=path)
    assert (reply.status, reply["result"]) == (500, "ERROR")
    assert "causing abort" in reply["message"]


def test_a_name_alone_means_the_latest_run(server):
    name = str(uuid.uuid4())
    server.call("executeTrans", rep="", trans=transformation(grid("a", ["1"]), step("Abort"), name=name))
    server.call("executeTrans", rep="", trans=transformation(grid("a", ["1"]), name=name))
    assert server.call("transStatus", name=name)["status_desc"] == "Finished"


def test_a_posted_job_waits_and_can_be_started_again(server):
    ticket = server.register(
        job(noting("${P} ${V}"), parameters={"P": "p0"}), parameters={"P": ""}, variables={"V": "v"}
    )
    assert server.status(ticket)["status_desc"] == "Waiting"
    for _ in range(2):
        server.call("startJob", id=ticket)
        assert server.ended(ticket).log.count("Start of job execution") == 1
    assert seen() == ["p0 v"] * 2
    server.call("removeJob", id=ticket)
    assert server.status(ticket).status == 404


def test_a_running_job_is_not_started_twice(server):
    ticket = server.register(job(noting("once"), waiting()))
    assert [server.call("startJob", id=ticket)["result"] for _ in range(2)] == ["OK", "ERROR"]
    Path("go").touch()
    server.ended(ticket)
    assert seen() == ["once"]


def test_a_posted_job_may_start_at_any_entry(server):
    ticket = server.register(job(noting("a", name="first"), noting("b", name="second")), start_copy_name="second")
    server.call("startJob", id=ticket)
    server.ended(ticket)
    assert seen() == ["b"]


def test_a_posted_transformation_writes_its_log_file(server):
    log = Path("logs/own.log").absolute()
    path = transformation(grid("a", ["1"]))
    ticket = server.register(path, log_file=True, log_filename=log, create_parent_folder=True)
    server.call("startTrans", id=ticket)
    server.ended(ticket, "trans")
    assert "grid.0 - Finished processing" in log.read_text()


def test_no_row_flows_between_prepare_and_start(server):
    ticket = server.register(transformation(grid("a", ["1", "2"]), step("Dummy", "end")))
    assert server.call("startExec", id=ticket)["result"] == "ERROR"
    assert server.call("prepareExec", id=ticket)["result"] == "OK"
    assert server.status(ticket, "trans")["status_desc"] == "Waiting"
    assert server.status(ticket, "trans")["stepstatuslist/stepstatus[stepname='end']/linesRead"] == "0"
    server.call("startExec", id=ticket)
    server.ended(ticket, "trans")
    assert rows_at_end(server, ticket) == 2


def test_a_paused_transformation_can_be_stopped(server):
    ticket = server.register(endless())
    server.call("startTrans", id=ticket)
    until(lambda: rows_at_end(server, ticket))
    server.call("pauseTrans", id=ticket)
    counts = [-1]
    until(lambda: counts.append(rows_at_end(server, ticket)) or counts[-1] == counts[-2], pause=0.6)
    assert server.status(ticket, "trans")["status_desc"] == "Paused"
    server.call("stopTrans", id=ticket)
    ended = server.ended(ticket, "trans")
    assert (ended["status_desc"], ended["result/is_stopped"]) == ("Finished", "Y")


def test_stopping_only_the_input_finishes_the_rows_that_were_read(server):
    ticket = server.register(endless())
    server.call("startTrans", id=ticket)
    until(lambda: rows_at_end(server, ticket))
    server.call("stopTrans", id=ticket, inputOnly="Y")
    ended = server.ended(ticket, "trans")
    assert ended["result/is_stopped"] == "N"
    assert rows_at_end(server, ticket) == int(ended["stepstatuslist/stepstatus[stepname='rows']/linesWritten"])


def test_what_kitchen_exports_runs_as_a_package(server):
    called = job(noting("called"), path="called.kjb")
    pykitchen(f"-file={job(entry('JOB', filename=called))}", "-export=all.zip")
    called.unlink()
    ticket = server.call("registerPackage", Path("all.zip").read_bytes(), type="job", load="main.kjb")["id"]
    server.call("startJob", id=ticket)
    assert server.ended(ticket)["status_desc"] == "Finished"
    assert seen() == ["called"]


def test_a_package_that_has_removed_its_own_file_can_be_sent_again(server):
    own = "${Internal.Entry.Current.Directory}/data.txt"
    path = job(entry("FILE_EXISTS", filename=own), entry("DELETE_FILE", filename=own), noting("found"))
    archive = zipped({"main.kjb": path.read_bytes(), "data.txt": "x"})
    for _ in range(2):
        ticket = server.call("registerPackage", archive, type="job", load="main.kjb")["id"]
        server.call("startJob", id=ticket)
        server.ended(ticket)
    assert seen() == ["found"] * 2


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "C:/out.txt", "{folder}/out.txt"])
def test_no_member_of_an_archive_leaves_its_folder(server, tmp_path, name):
    archive = zipped({"main.kjb": job().read_bytes(), name.format(folder=tmp_path): "x"})
    reply = server.call("registerPackage", archive, type="job", load="main.kjb")
    assert "does not stay inside" in reply["message"]
    assert [*server.home.rglob("out.txt"), *tmp_path.rglob("out.txt")] == []


def test_only_a_file_of_the_archive_can_be_loaded(server):
    reply = server.call("registerPackage", zipped({"a": "b"}), type="job", load=job())
    assert reply["result"] == "ERROR"


def test_a_posted_name_is_no_path(server):
    ticket = server.register(job(name="../../../escaped"))
    assert server.status(ticket)["jobname"] == "../../../escaped"
    assert [path.parent.parent.name for path in server.home.rglob("*escaped*")] == ["uploads"]


@pytest.mark.parametrize(
    ("members", "message"),
    [({"big": bytes(17 << 20)}, "unpacks to more than 16 MiB"), (dict.fromkeys(map(str, range(10_001)), ""), "10,000")],
    ids=["large", "many"],
)
def test_an_archive_past_a_limit_is_refused(server, members, message):
    reply = server.call("registerPackage", zipped(members), type="job", load="big")
    assert reply.status == 413
    assert message in reply["message"]


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    reply = server.call("registerJob", b"", headers={"Content-Length": str(1 << 40)})
    assert (reply.status, reply["result"]) == (413, "ERROR")


def test_a_chunked_body_is_limited_too(server):
    assert server.call("registerJob", iter([bytes(1 << 20), bytes(1 << 20), b"x"])).status == 413


@pytest.mark.parametrize(
    "body", [b"", b"<job_configuration/>", b'<!DOCTYPE a [<!ENTITY e "x">]><job_configuration>&e;</job_configuration>']
)
def test_a_body_that_is_no_job_is_an_error(server, body):
    assert server.call("registerJob", body)["result"] == "ERROR"


def test_names_and_log_text_stay_text(server):
    name = "<img src=x onerror=alert(1)>]]>&'\""
    ticket = server.execute(
        job(entry("WRITE_TO_LOG", logmessage="${P}", loglevel="Basic"), name=name, parameters={"P": ""}),
        P=f"{name}\x01",
    )
    ended = server.ended(ticket)
    assert ended["jobname"] == name
    assert f"{name}\x01" in ended.log
    for reply in (
        server.call("status", xml=""),
        server.status(ticket, xml=""),
        server.call("stopJob", id=name, xml=""),
    ):
        page = html.fromstring(reply.text)
        assert name in page.text_content()
        assert page.xpath("//img") == []
