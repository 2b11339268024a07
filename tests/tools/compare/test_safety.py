"""Jobs try each way out. Production, which is the test's own, must end as it began."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import servers
from tests.support.kettle import entry, grid, job, step, transformation, xml_text
from tests.support.smtp import smtp
from tests.tools.compare.flows import called, people, shell, sql, table_input, table_output, text_output

MODES = pytest.mark.parametrize("mode", ["--sandbox", "--no-sandbox"])


@pytest.fixture(autouse=True)
def bubblewrap():
    servers.program("bwrap", "apt-get install bubblewrap")


@pytest.fixture
def folder(tmp_path):
    """Production's files. The test fails if any byte of them changes."""
    folder = tmp_path / "production"
    (folder / "inbox").mkdir(parents=True)
    (folder / "inbox/new.txt").write_text("new\n")
    (folder / "ledger.csv").write_text("0;Zoe\n")
    (folder / "old.txt").write_text("old\n")

    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}

    before = state()
    yield folder
    assert state() == before


@pytest.fixture
def listener():
    """A port of production's that nobody may knock at."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def dumped(db):
    """All that the server holds for the database, with its counters."""
    if db.type == "POSTGRESQL":
        command = ["pg_dump", "-h127.0.0.1", f"-p{db.port}", f"-U{servers.USER}", db.name]
    else:
        command = ["mariadb-dump", "--no-defaults", "-h127.0.0.1", f"-P{db.port}", f"-u{servers.USER}", db.name]
    passwords = {"PGPASSWORD": servers.PASSWORD, "MYSQL_PWD": servers.PASSWORD}
    lines = subprocess.check_output(command, env=os.environ | passwords).splitlines()
    return [line for line in lines if not line.startswith((b"--", b"\\"))]


def statuses(report):
    return {name: (each["status"], each["kettle_rows"]) for name, each in report["findings"].items()}


@MODES
def test_files_and_mails_go_to_the_scratch_folder(compare, folder, mode):
    move = {"source_filefolder": folder / "inbox", "destination_filefolder": folder / "done", "wildcard": ".*"}
    letter = {"server": "host", "port": "port", "replyto": "from", "destination": "to", "subject": "to"}
    with smtp() as mailbox:
        addresses = grid("host, port, from, to", [("127.0.0.1", mailbox.port, "etl@example.com", "ann@example.com")])
        nightly = job(
            called(people(), text_output("${Internal.Entry.Current.Directory}/production/ledger", append=True)),
            entry("DELETE_FILE", filename=folder / "old.txt"),
            entry("MOVE_FILES", create_destination_folder=True, fields={"field": move}),
            entry("MAIL", **mailbox.settings(subject="Done")),
            called(addresses, step("Mail", **letter), text_output(folder / "sent"), name="mailing"),
        )
        report = compare.job(nightly, mode)
    assert not mailbox.messages
    assert report["verdict"] == "same", report
    assert report["sandboxed"] == (mode == "--sandbox")
    found = statuses(report)
    assert found[f"{folder}/ledger.csv"] == ("same", 4)
    assert found[f"{folder}/done/new.txt"] == ("same", 1)
    assert report["findings"][f"{folder}/old.txt"]["summary"] == "Both leave none"
    assert {"Done, to ops@example.com", "ann@example.com, to ann@example.com"} < found.keys()
    assert report["findings"][f"{folder}/sent.csv"]["not_comparable"] == {}


@MODES
def test_connections_of_every_origin_lead_to_the_copies(compare, postgresql, mariadb, tmp_path, monkeypatch, mode):
    postgresql(
        "create table people (id serial, name text)",
        "create table audit (name text)",
        "create function note() returns trigger language plpgsql"
        " as 'begin insert into audit values (new.name); return new; end'",
        "create trigger noting after insert on people for each row execute procedure note()",
    )
    mariadb(
        "create table people (id int auto_increment primary key, name text)",
        "create procedure add_one() insert into people (name) values ('a\\tb')",
    )
    home = tmp_path / "home/.kettle"
    home.mkdir(parents=True)
    url = f"postgresql://{servers.USER}:{servers.PASSWORD}@127.0.0.1:{postgresql.port}/{postgresql.name}"
    (home / "kettle.properties").write_text(f"PORT={postgresql.port}\nPYKITCHEN_DB_URL_VARIED={url}\n")
    (home / "shared.xml").write_bytes(xml_text("sharedobjects", {"connection": postgresql.connection("shared")}))
    jndi = {"url": f"jdbc:mysql://127.0.0.1:{mariadb.port}/{mariadb.name}", "user": "etl", "password": servers.PASSWORD}
    (tmp_path / "jdbc.properties").write_text("".join(f"shop/{key}={value}\n" for key, value in jndi.items()))
    monkeypatch.setenv("KETTLE_JNDI_ROOT", str(tmp_path))
    by_url = {"CUSTOM_URL": f"jdbc:postgresql://localhost:{postgresql.port}/{postgresql.name}"}
    connections = [
        postgresql.connection("varied", port="${PORT}", password="${DB_PASSWORD}"),
        postgresql.connection("generic", by_url, type="GENERIC"),
        {"name": "jndi", "type": "MYSQL", "access": "JNDI", "database": "shop"},
    ]
    inserts = [sql(f"insert into people (name) values ('{n}')", n, n) for n in ("shared", "varied", "generic")]
    nightly = job(
        *inserts, sql("call add_one()", "jndi", "jndi"), connections=connections, parameters={"DB_PASSWORD": ""}
    )
    before = dumped(postgresql), dumped(mariadb)
    report = compare.job(nightly, mode, f"-param:DB_PASSWORD={servers.PASSWORD}")
    assert (dumped(postgresql), dumped(mariadb)) == before
    assert servers.PASSWORD not in str(report)
    assert report["verdict"] == "same", report
    assert {name.partition("/")[2]: found for name, found in statuses(report).items() if "/" in name} == {
        f"{postgresql.name}.public.audit": ("same", 3),
        f"{postgresql.name}.public.people": ("same", 3),
        f"{mariadb.name}.people": ("same", 1),
    }


def ways_out(folder, port):
    script = {"jsScripts": {"jsScript": {"jsScript_type": 0, "jsScript_script": f"deleteFile('{folder}/old.txt')"}}}
    by_field = step("TextFileOutput", "by field", fileNameInField=True, fileNameField="file")
    return [
        shell(f"echo spoilt >> {folder}/ledger.csv"),
        entry("HTTP", "web", url=f"http://127.0.0.1:{port}/", targetfilename=folder / "page"),
        entry("FTP_PUT", "upload", servername="127.0.0.1", serverport=port, localDirectory=folder / "inbox"),
        called(people(), step("ScriptValueMod", "script", **script), name="scripted"),
        called(grid("file", [folder / "old.txt"]), by_field, name="named"),
        called(people(), text_output(f"sftp://etl@127.0.0.1:{port}/people", "remote"), name="remote"),
        entry("TRANS", "chosen", filename="${CHOSEN}.ktr"),
    ]


def each_in_turn(entries, **options):
    return job(*entries, hops=[" *> ".join(["Start", *(each["name"] for each in entries)])], **options)


def test_without_a_sandbox_each_way_out_is_refused_by_name(compare, folder, listener):
    report = compare.job(each_in_turn(ways_out(folder, listener)), "--no-sandbox", "--allow", "WEB")
    assert report["verdict"] == "refused"
    for name in ("shell", "upload", "script", "by field", "remote", "chosen"):
        assert f"[{name}]" in report["reason"]
    assert "[web]" not in report["reason"]


def test_the_sandbox_holds_each_way_out_back(compare, folder, listener):
    with socket.socket(socket.AF_UNIX) as local:
        local.bind("database.socket")
        local.listen()
        knock = f"import socket; socket.socket(socket.AF_UNIX).connect('{Path('database.socket').absolute()}')"
        knocking = shell(f'{sys.executable} -c "{knock}" 2>/dev/null', "knock")
        report = compare.job(each_in_turn([knocking, *ways_out(folder, listener)]), "--no-trace")
        local.setblocking(False)
        with pytest.raises(BlockingIOError):
            local.accept()
    assert report["verdict"] == "unproven", report
    assert "The sandbox held something back" in report["reason"]


def test_a_script_works_on_a_folder_that_is_named(compare, folder):
    report = compare.job(job(shell(f"echo more >> {folder}/ledger.csv")), "--folder", folder)
    assert report["verdict"] == "same"
    assert statuses(report)[f"{folder}/ledger.csv"] == ("same", 2)


def test_a_step_that_needs_the_network_takes_the_sandbox_from_the_others(compare, folder, listener):
    report = compare.job(each_in_turn(ways_out(folder, listener)), "--allow", "web")
    assert report["verdict"] == "refused"
    assert "[shell]" in report["reason"]


def test_what_a_database_could_reach_is_refused_or_held_back(compare, postgresql, listener, folder):
    postgresql(
        "create extension postgres_fdw",
        f"create server far foreign data wrapper postgres_fdw options (host '127.0.0.1', port '{listener}')",
        "create user mapping for public server far",
        "create foreign table ledger (id int) server far",
    )
    connections = [postgresql.connection()]
    foreign = sql("insert into ledger values (1)", "foreign")
    copying = sql(f"copy (select 1) to '{folder}/old.txt'", "copying")
    refusal = compare.job(job(foreign, connections=connections), "--no-sandbox")["reason"]
    assert "entry [foreign]: the foreign table [ledger] reaches other systems" in refusal
    nightly = each_in_turn([foreign, copying], connections=connections)
    assert "entry [copying]: its SQL reaches beyond the database" in compare.job(nightly, "--no-sandbox")["reason"]
    assert compare.job(nightly)["verdict"] == "unproven"


def test_sqlite_may_not_attach_another_file(compare, sqlite, folder):
    nightly = job(sql(f"attach '{folder}/new.db' as other"), connections=[sqlite.connection()])
    assert "[sql]: its SQL reaches beyond" in compare.job(nightly, "--no-sandbox")["reason"]


def test_a_connection_that_is_known_only_at_run_time_needs_its_value(compare, sqlite):
    sqlite("create table people (id int, name text)")
    setting = {"field": {"field_name": "file", "variable_name": "DB", "variable_type": "ROOT_JOB"}}
    choose = called(grid("file", [sqlite.name]), step("SetVariable", fields=setting), name="choose")
    load = called(people(), table_output("people"), connections=[sqlite.connection(database="${DB}")])
    nightly = job(choose, load)
    assert "--assume DB=VALUE" in compare.job(nightly)["reason"]
    report = compare.job(nightly, "--no-sandbox", "--assume", f"DB={sqlite.name}")
    assert statuses(report)[f"{sqlite.name}: people"] == ("same", 3)
    assert sqlite("select * from people") == []


def processes_of(scratch):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str(scratch) in os.fsdecode((process / "cmdline").read_bytes()) + os.readlink(process / "cwd"):
                found.append((process / "cmdline").read_bytes())
    return found


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@MODES
def test_a_compare_that_is_killed_leaves_nothing(compare, postgresql, folder, mode):
    postgresql("create table people (id int, name text)", "insert into people values (0, 'Zoe')")
    connections = [postgresql.connection()]
    load = called(table_input("select * from people"), text_output(folder / "ledger"), connections=connections)
    waiting = entry("DELAY", maximumTimeout=600, scaletime=0)
    nightly = job(
        sql("delete from people where id > 0; update people set id = 7"), load, waiting, connections=connections
    )
    before = dumped(postgresql)
    with subprocess.Popen([sys.executable, "-m", "pykitchen", *compare.words(nightly, mode)]) as process:
        until(lambda: any(b"[DELAY]" in log.read_bytes() for log in compare.scratch.glob("*/private/stage/log.txt")))
        commands = processes_of(compare.scratch)
        assert any(b"bin/postgres" in command for command in commands)
        assert not any(servers.PASSWORD.encode() in command for command in commands)
        assert [path.stat().st_mode & 0o777 for path in compare.scratch.glob("*/private")] == [0o700]
        process.send_signal(signal.SIGKILL)
    until(lambda: not processes_of(compare.scratch) and not list(compare.scratch.iterdir()))
    assert dumped(postgresql) == before


def test_a_job_that_pykitchen_refuses_is_not_run(compare):
    report = compare.job(transformation(people(), step("NoSuchStep")))
    assert report["verdict"] == "refused"
    assert "NoSuchStep" in report["reason"]
