import signal
import subprocess
import time

import pytest

from examples.warehouse.demo import Warehouse
from pykitchen.core import system
from tests.support.servers import PASSWORD


@pytest.fixture
def warehouse(mysql, cluster, hive):
    hive("drop database if exists ods cascade", "drop database if exists dwb cascade")
    cluster.call("DELETE", "/data", "DELETE", recursive="true")
    warehouse = Warehouse(mysql, cluster, hive)
    warehouse.set_up()
    return warehouse


def started(warehouse):
    return warehouse.start_job(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def ended(job, status=0):
    log, _ = job.communicate(timeout=180)
    assert job.returncode == status, log[-3000:]
    assert PASSWORD not in log and "Traceback" not in log
    return log


def users(warehouse, name="name"):
    query = f"select user_id, {name}, city, balance, cast(birthday as char), created from user order by 1"
    return warehouse.mysql(query)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_two_runs_leave_each_row_once_and_intact(warehouse, zone, monkeypatch):
    monkeypatch.setenv("TZ", zone)
    system.reload()
    ended(started(warehouse))
    warehouse.add_users()
    ended(started(warehouse))
    assert len(users(warehouse)) == 5
    assert warehouse.rows("ods.ods_user") == users(warehouse)
    assert warehouse.rows("dwb.dwb_user") == users(warehouse, "trim(name)")
    log = "select last_id, import_status, end_time is not null from import_log order by import_id"
    assert warehouse.mysql(log) == [(5, 1, 1), (10000000001, 1, 1)]


def test_a_rerun_loses_nothing_after_the_datanode_is_killed_in_mid_write(warehouse, cluster):
    noise = "to_base64(unhex(left(sha2({}, 256), 60)))"  # so that the file is large even with Snappy
    columns = f"seq, {noise.format('seq')}, {noise.format('-seq')}, seq / 100, null, null"
    warehouse.mysql(f"insert into user select {columns} from seq_100_to_100099")

    def files():
        listing = cluster.call("GET", "/data/temp", "LISTSTATUS").json()["FileStatuses"]["FileStatus"]
        return [file["pathSuffix"] for file in listing]

    job = started(warehouse)
    try:
        # The DataNode creates the file as the upload begins. It runs in short slices, so that it cannot finish unseen.
        while job.poll() is None:
            cluster.datanode.send_signal(signal.SIGCONT)
            time.sleep(0.01)
            cluster.datanode.send_signal(signal.SIGSTOP)
            if files():
                break
        seen = files()
        cluster.datanode.kill()
        assert "The DataNode" in ended(job, status=1)
        assert [name.endswith(".part") for name in seen] == [True] and files() == []
    finally:
        cluster.datanode.kill()
        cluster.datanode.wait()
        cluster.start_datanode()

    ended(started(warehouse))
    summary = "select count(*), count(distinct user_id), sum(balance), sum(crc32(concat(name, city))) from {}"
    for table in ("ods.ods_user", "dwb.dwb_user"):
        assert warehouse.hive(summary.format(table)) == warehouse.mysql(summary.format("user"))
