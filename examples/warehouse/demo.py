"""Runs the warehouse job against servers of its own. The tests drive the same `Warehouse`."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pykitchen.core.zones import zone
from tests.support import hadoop, servers

HERE = Path(__file__).resolve().parent


class Warehouse:
    """The job's tables, on servers that are running."""

    def __init__(self, mysql, cluster, hive):
        self.mysql, self.cluster, self.hive = mysql, cluster, hive

    def set_up(self):
        self.mysql(*script("mysql.sql"))
        self.hive(*script("hive.sql"))
        self.cluster.call("PUT", "/data/temp", "MKDIRS")

    def add_users(self):
        self.mysql(*script("more-users.sql"))

    @property
    def parameters(self):
        return {
            "HDFS": f"hdfs://{servers.USER}:{servers.PASSWORD}@{self.cluster.address}",
            "HIVE_PORT": self.hive.port,
            "MYSQL_PORT": self.mysql.port,
            "MYSQL_DATABASE": self.mysql.name,
            "MYSQL_PASSWORD": servers.PASSWORD,
        }

    def start_job(self, *words, file=HERE / "warehouse.kjb", web=None, changes=None, **how):
        """As cron would. WebHDFS is not on its usual port here, so a setting says where it is."""
        command = [sys.executable, "-m", "pykitchen", "kitchen", f"-file={file}", *words]
        command += [f"-param:{name}={value}" for name, value in (self.parameters | (changes or {})).items()]
        return subprocess.Popen(command, env=os.environ | {"PYKITCHEN_WEBHDFS": web or self.cluster.web}, **how)

    def rows(self, table):
        """Avro holds instants, so Hive is asked to show them in the job's time zone."""
        query = f"select user_id, name, city, balance, birthday, created from {table} order by user_id"
        return self.hive(f"set spark.sql.session.timeZone={zone().id}", query)


def script(name):
    return filter(str.strip, (HERE / name).read_text("utf-8").split(";"))


def main():
    work = HERE / "work"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    os.environ["KETTLE_HOME"] = str(work)
    print(f"Starting the servers; their logs are in {work}. The first time, 440 MB are fetched.", flush=True)
    with servers.mariadb() as port, hadoop.hdfs(work) as cluster, hadoop.hive(work, cluster) as hive:
        with closing(servers.mysql_client(port)) as admin:
            admin.cursor().execute("create database shop")
        warehouse = Warehouse(
            servers.Database("MYSQL", "shop", servers.mysql_client(port, "shop"), port), cluster, hive
        )
        for prepare in (warehouse.set_up, warehouse.add_users):
            prepare()
            if status := warehouse.start_job().wait():
                return status
            print("\ndwb.dwb_user now holds:")
            for row in warehouse.rows("dwb.dwb_user"):
                print(" ", *row, sep=" | ", flush=True)
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        sys.exit(main())
    except pytest.skip.Exception as missing:
        sys.exit(str(missing))
