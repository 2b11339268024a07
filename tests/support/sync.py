"""A copy of the sync example, with a source table that changes at random."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.cli import ROOT
from tests.support.kettle import run, xml_text

TRANSFORMATION = "同步订单.ktr"
_COLUMNS = "id integer primary key, ordered_at varchar(19), customer varchar(40), amount decimal(10,2)"


def launched(*words, **how):
    """The command line, left running. Its errors come with its other output."""
    command = [sys.executable, "-m", "pykitchen", *map(str, words)]
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", **how}
    return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, **how)


def read_until(process, text):
    """False if the output ends without it."""
    return any(text in line for line in process.stdout)


class Shop:
    """Works in the current folder. With a commit size, each step has a session of its own."""

    def __init__(self, db, commit=None, seed=0, **connection):
        self.db, self.random, self.year, self.last_id = db, random.Random(seed), 2000, 0
        self.job = Path(shutil.copytree(ROOT / "examples/sync", "sync")).absolute() / "sync.kjb"
        self.connect(**connection)
        if commit:
            self.edit(TRANSFORMATION, "<unique_connections>Y", "<unique_connections>N")
            self.edit(TRANSFORMATION, "<commit>10000", f"<commit>{commit}")
        for table in ("orders", "dw_orders"):
            db(f"create table {table} ({_COLUMNS}, status varchar(10))")
            db(f"create index {table}_time on {table} (ordered_at)")

    def connect(self, **changes):
        shared = Path(os.environ["KETTLE_HOME"], ".kettle/shared.xml")
        shared.parent.mkdir(parents=True, exist_ok=True)
        shared.write_bytes(xml_text("sharedobjects", {"connection": self.db.connection("warehouse", **changes)}))

    def edit(self, name, old, new):
        file = self.job.with_name(name)
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new), encoding="utf-8")

    def revise(self):
        """Change a third of the newest orders and delete a tenth. The watermark cannot have passed those."""
        newest, pick = f"ordered_at = '{self.year}-01-01 00:00:00'", self.random.randrange
        self.db(
            f"update orders set amount = amount + {pick(1, 99)}, status = 'paid' where {newest} and id % 3 = {pick(3)}",
            f"delete from orders where {newest} and id % 10 = {pick(10)}",
        )

    def trade(self, count):
        """Revise the orders, and take newer ones."""
        self.revise()
        ids = range(self.last_id + 1, self.last_id + 1 + count)
        self.year, self.last_id = self.year + 1, ids[-1]
        rows = (
            f"({n}, '{self.year}-01-01 00:00:00', '客户 {n}', {self.random.randrange(9999)}.25, 'open')" for n in ids
        )
        self.db(f"insert into orders values {', '.join(rows)}")

    def sync(self, **parameters):
        return run(self.job, parameters={"DEMO": "N", **parameters})

    def launch(self, *words, **how):
        return launched(f"-file={self.job}", *words, "-param:DEMO=N", **how)

    def rows(self, table):
        return self.db(f"select * from {table} order by 1")

    def state(self):
        """The target and its watermark."""
        return self.rows("dw_orders"), self.rows("etl_control")

    def in_step(self):
        return self.rows("orders") == self.rows("dw_orders")
