"""The sync example, with a fault while it writes. It has to fail, keep its watermark, and converge when rerun."""

import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pymysql
import pytest

from tests.support.sync import Shop, read_until

both_variants = pytest.mark.parametrize("commit", [None, 7], ids=["one transaction", "small commits"])
on_servers = pytest.mark.parametrize("db", ["postgresql", "mysql"], indirect=True)


def behind(db, commit=None, **connection):
    """A shop whose next sync has rows to insert, update and delete."""
    shop = Shop(db, commit, **connection)
    shop.trade(100)
    assert shop.sync().ok
    shop.edit("sync.kjb", "<to>Control table<", "<to>Read watermark<")  # on SQLite, a lock would hold that up first
    shop.trade(100)
    return shop


@contextmanager
def failing(shop, commit=None):
    target, watermark = shop.state()
    yield
    assert shop.rows("etl_control") == watermark
    assert commit or shop.rows("dw_orders") == target
    assert shop.sync().ok and shop.in_step()


def lock(db):
    """On SQLite, a reader keeps a writer from committing."""
    db("begin", "select * from dw_orders" + ("" if db.type == "SQLITE" else " for update"))


def wait_until_blocked(db):
    def blocked():
        if db.type == "SQLITE":
            return Path(f"{db.name}-journal").exists()
        if db.type == "MYSQL":
            return int(db("show status like 'Innodb_row_lock_current_waits'")[0][1])
        return db("select 1 from pg_locks where not granted")

    deadline = time.monotonic() + 120
    while not blocked():
        assert time.monotonic() < deadline, "the job never came to wait for the lock"
        time.sleep(0.02)


@contextmanager
def stalled(shop):
    """Gives the future of a run that waits for a lock until the block ends."""
    lock(shop.db)
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(shop.sync)
        try:
            wait_until_blocked(shop.db)
            yield outcome
        finally:
            shop.db("rollback")


@pytest.mark.parametrize(
    ("number", "code", "commit"), [(signal.SIGTERM, 143, None), (signal.SIGTERM, 143, 7), (signal.SIGKILL, -9, None)]
)
def test_a_signal(db, number, code, commit):
    shop = behind(db, commit)
    with failing(shop, commit):
        lock(db)
        with shop.launch() as process:
            try:
                wait_until_blocked(db)
            finally:
                process.send_signal(number)
            output = process.communicate(timeout=60)[0]
        db("rollback")
        assert process.returncode == code
        assert ("Job execution finished" in output) == (number == signal.SIGTERM), "the wait was not interrupted"


@both_variants
def test_a_lock_is_waited_for(db, commit):
    shop = behind(db, commit)
    with stalled(shop) as outcome:
        assert not outcome.done()
    assert outcome.result().ok and shop.in_step()


@both_variants
def test_a_lock_wait_that_times_out(db, commit):
    limits = {
        "POSTGRESQL": {"SQL_CONNECT": "set lock_timeout = 200"},
        "MYSQL": {"SQL_CONNECT": "set innodb_lock_wait_timeout = 0"},
        "SQLITE": {"EXTRA_OPTION_SQLITE.busy_timeout": 200},
    }
    shop = behind(db, commit, attributes=limits[db.type])
    with failing(shop, commit):
        lock(db)
        errors = shop.sync().errors
        db("rollback")
        assert any("lock" in error.lower() for error in errors)
        shop.connect()


@on_servers
@both_variants
def test_killed_sessions(db, commit):
    shop = behind(db, commit)
    with failing(shop, commit), stalled(shop) as outcome:
        if db.type == "MYSQL":
            others = db("select id from information_schema.processlist where db = database() and id <> connection_id()")
            for (session,) in others:
                with suppress(pymysql.OperationalError):  # the first kill may have ended it
                    db(f"kill {session}")
        else:
            others = "pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
            db(f"select pg_terminate_backend(pid) from {others}")
        assert not outcome.result(60).ok


def test_a_server_restart(fragile):
    db, restart = fragile
    shop = behind(db)
    with failing(shop), stalled(shop) as outcome:
        restart()
        assert not outcome.result(60).ok


@both_variants
def test_two_runs_at_once(db, commit):
    shop = behind(db, commit)
    lock(db)
    with ThreadPoolExecutor() as pool:
        outcomes = [pool.submit(shop.sync) for _ in range(2)]
        wait_until_blocked(db)
        db("rollback")
        succeeded = [outcome.result(50).ok for outcome in outcomes]
    assert any(succeeded) or commit
    assert shop.in_step() or not any(succeeded)
    assert shop.sync().ok and shop.in_step()


def test_no_room_to_spill(db, full_at, monkeypatch):
    shop = behind(db)
    with failing(shop), monkeypatch.context() as patch, full_at(100):
        patch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0")
        assert "Make room there" in shop.sync().errors[0]


@both_variants
def test_no_room_for_the_database_file(sqlite, commit, full_at):
    shop = behind(sqlite, commit)
    shop.trade(2000)
    with failing(shop, commit), full_at(Path(sqlite.name).stat().st_size):
        assert not shop.sync().ok


def test_a_silent_mail_server_fails_the_job_after_its_work(sqlite, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "1")
    shop = behind(sqlite)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        outcome = shop.sync(MAIL_SERVER="127.0.0.1", MAIL_PORT=silent.getsockname()[1])
    assert "did not answer in time" in outcome.errors[0]
    assert not outcome.ok and shop.in_step()


def test_the_reader_of_the_log_goes_away(sqlite):
    shop = behind(sqlite)
    with shop.launch() as process:
        assert read_until(process, "Start of job execution")
        process.stdout.close()
    assert process.returncode == 0 and shop.in_step()
