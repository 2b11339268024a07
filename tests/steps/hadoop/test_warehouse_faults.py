"""The warehouse example, with faults at exact points. Each run has to fail and keep its watermark.

The tests share one warehouse. A test's failed runs follow one another, each with a new row to import and on top of
what the last one left. The rerun after them has to make both layers equal to the source.
"""

import resource
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from examples.warehouse.demo import HERE, Warehouse
from tests.steps.hadoop.test_warehouse import ended
from tests.support import servers
from tests.support.kettle import entry, job
from tests.support.relay import Relay
from tests.support.sync import read_until

PIPED = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
STAGES = {  # the server, the request, and how much of its answer arrives
    "reading": ("mysql", r"user_id > ", 100),
    "reading much": ("mysql", r"user_id > ", 600_000),
    "writing": ("hdfs", "op=RENAME", None),
    "loading": ("hive", "load data", 0),
    "loaded": ("hive", "insert overwrite", None),
    "cleaning": ("hive", "insert overwrite", 0),
    "recording": ("mysql", r"update\W+import_log", None),
}


class Night(Warehouse):
    def add(self, count=3):
        last = self.mysql("select max(user_id) from user")[0][0]
        columns = "seq, concat('user ', seq), '北京', seq / 100, null, null"
        self.mysql(f"insert into user select {columns} from seq_{last + 1}_to_{last + count}")

    def watermark(self):
        return self.mysql("select max(last_id) from import_log where import_status = 1")

    def temporary_files(self):
        listing = self.cluster.call("GET", "/data/temp", "LISTSTATUS").json()["FileStatuses"]["FileStatus"]
        return [file["pathSuffix"] for file in listing]

    @contextmanager
    def held(self, stage, hurried=False):
        """Gives a run that has come to the stage and waits there, and the relay that holds it.

        One that is `hurried` has so short a timeout that on a busy machine it may meet it earlier.
        """
        server, pattern, answer = STAGES[stage]
        port = {"mysql": self.mysql.port, "hive": self.hive.port, "hdfs": self.cluster.web.rpartition(":")[2]}[server]
        with Relay(port, pattern, answer) as relay:
            web, changes = f"http://127.0.0.1:{relay.port}", {f"{server.upper()}_PORT": relay.port}
            with self.start_job(**({"web": web} if server == "hdfs" else {"changes": changes}), **PIPED) as run:
                try:
                    while not relay.reached.wait(0.05) and run.poll() is None:
                        pass
                    assert relay.reached.is_set() or hurried, run.stdout.read()
                    yield run, relay
                finally:
                    run.kill()

    @contextmanager
    def failing(self, rows=3):
        self.add(rows)
        before = self.watermark()
        yield
        assert self.watermark() == before

    def check_equal(self):
        summary = "select count(*), count(distinct user_id), sum(crc32(concat(user_id, name, city, balance))) from {}"
        layers = self.hive(" union all ".join(map(summary.format, ("ods.ods_user", "dwb.dwb_user"))))
        assert layers == 2 * self.mysql(summary.format("user"))
        assert self.watermark() == self.mysql("select max(user_id) from user")
        assert not [name for name in self.temporary_files() if not name.endswith(".part")]

    def check_rerun(self):
        self.add()
        ended(self.start_job(**PIPED))
        self.check_equal()

    def kill_sessions(self):
        others = "select id from information_schema.processlist where db = database() and id <> connection_id()"
        for (session,) in self.mysql(others):
            self.mysql(f"begin not atomic declare continue handler for 1094 begin end; kill {session}; end")


@pytest.fixture(scope="module")
def night(running_cluster, hive):
    hive("drop database if exists ods cascade", "drop database if exists dwb cascade")
    running_cluster.call("DELETE", "/data", "DELETE", recursive="true")
    with servers.fragile("MYSQL") as (mysql, restart):
        night = Night(mysql, running_cluster, hive)
        night.set_up()
        night.restart_mysql = restart
        yield night


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_at_each_stage_and_a_rerun_on_the_next_day(night, number, status):
    for stage in ("reading", "writing", "loading", "loaded", "cleaning", "recording"):
        with night.failing(), night.held(stage) as (run, _):
            run.send_signal(number)
            log = ended(run, status)
            assert ("Kitchen - Processing ended" in log) == (number == signal.SIGTERM), f"{stage} was not interrupted"
        if stage == "reading":
            night.mysql("update import_log set create_time = '2024-02-29 23:59:59' where import_status = 0")
    night.check_rerun()
    assert night.hive("select distinct dt from dwb.dwb_user") == [("2024-02-29",)]

    drafts = night.temporary_files()
    assert len(drafts) == (number == signal.SIGKILL)
    for draft in drafts:  # for a later run to remove
        night.cluster.call("PUT", f"/data/temp/{draft}", "SETTIMES", modificationtime=1)


def test_the_database_breaks_off_in_mid_read_kills_its_sessions_restarts_and_holds_a_lock(night):
    with night.failing(30_000), night.held("reading much") as (run, relay):
        relay.cut()
        assert "The database [shop] reports" in ended(run, 1)
        assert not [name for name in night.temporary_files() if name.endswith(".avro")]
    for fault in (night.kill_sessions, night.restart_mysql):
        with night.failing(), night.held("recording") as (run, relay):
            fault()
            relay.release()
            ended(run, 1)

    night.add()
    night.mysql("lock tables user write")
    with night.start_job(**PIPED) as run:
        waiting = "select 1 from information_schema.processlist where state like 'Waiting for table%'"
        while run.poll() is None and not night.mysql(waiting):
            time.sleep(0.02)
        night.mysql("unlock tables")
        ended(run)
    night.check_equal()
    assert night.temporary_files() == []


def test_hive_and_the_namenode_go_silent_and_die(night, monkeypatch):
    cluster, hive = night.cluster, night.hive
    for stage, server in (("writing", cluster.namenode), ("loading", hive.process)):
        with monkeypatch.context() as patch:
            patch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "2")
            with night.failing(), night.held(stage, hurried=True) as (run, relay):
                server.send_signal(signal.SIGSTOP)
                try:
                    relay.release()
                    assert "not answer" in ended(run, 1)
                finally:
                    server.send_signal(signal.SIGCONT)
    with ExitStack() as restarts:
        for stage, server, start in (
            ("cleaning", hive.process, hive.start),
            ("writing", cluster.namenode, cluster.start_namenode),
        ):
            with night.failing(), night.held(stage) as (run, relay):
                server.kill()
                server.wait()
                restarts.callback(start)
                relay.release()
                ended(run, 1)
    night.check_rerun()


def test_no_room_a_silent_mail_server_and_nowhere_to_log(night, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with night.failing(1000):
        run = night.start_job(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)), **PIPED)
        assert "File too large" in ended(run, 1)

    with night.failing(), socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "2")
        letter = {"server": "127.0.0.1", "port": silent.getsockname()[1], "replyto": "a@b.c", "destination": "d@b.c"}
        entries = entry("JOB", filename=HERE / "warehouse.kjb"), entry("MAIL", **letter)
        parameters = dict.fromkeys(night.parameters, "")
        entries[0]["parameters"] = {"pass_all_parameters": True}
        night.cluster.call("PUT", "/data/temp", "SETQUOTA", storagespacequota=1)
        try:
            alerting = job(*entries, hops=["Start > JOB !> MAIL"], parameters=parameters)
            log = ended(night.start_job(file=alerting, **PIPED), 1)
        finally:
            night.cluster.call("PUT", "/data/temp", "SETQUOTA", storagespacequota=-1)
        assert "quota of /data/temp is exceeded" in log and "did not answer in time" in log

    with night.start_job("-logfile=/dev/full", **PIPED) as run:
        assert read_until(run, "Start of job execution")
        run.stdout.close()
    assert run.returncode == 0
    night.check_equal()


def test_two_runs_at_once_take_turns(night):
    night.add()
    with night.held("loaded") as (first, relay):
        night.add()
        assert "Another run" in ended(night.start_job(changes={"LOCK_SECONDS": 0}, **PIPED), 1)
        with night.start_job(**PIPED) as second:
            while second.poll() is None and not night.mysql(
                "select 1 from information_schema.processlist where state = 'User lock'"
            ):
                time.sleep(0.02)
            relay.release()
            ended(first)
            ended(second)
    night.check_equal()
