from pathlib import Path

import pytest

from tests.support.cli import ROOT
from tests.support.kettle import run, xml_text
from tests.support.smtp import smtp


@pytest.fixture
def sync(db):
    Path("home/.kettle").mkdir(parents=True)
    Path("home/.kettle/shared.xml").write_bytes(xml_text("sharedobjects", {"connection": db.connection("warehouse")}))

    def once(**parameters):
        """The rows inserted, updated and deleted; None if the job failed."""
        outcome = run(ROOT / "examples/sync/sync.kjb", parameters=parameters)
        counts = [outcome.counts.get(("同步订单", name)) for name in ("插入 Insert", "更新 Update", "删除 Delete")]
        return [each.read if each else 0 for each in counts] if outcome.ok else None

    return once


def in_step(db):
    return db("select * from orders order by id") == db("select * from dw_orders order by id")


def test_each_run_carries_over_what_changed(db, sync):
    assert sync() == [6, 0, 0]
    assert sync() == [3, 2, 1]
    assert sync(DEMO="N") == [0, 0, 0]
    assert sync(DEMO="N", RELOAD="Y")[1:] == [0, 0]
    assert in_step(db)


def test_a_back_fill_repairs_its_range_and_leaves_the_watermark(db, sync):
    sync()
    db("delete from dw_orders where id in (1, 3)", "update dw_orders set amount = 0 where id = 2")
    control = db("select * from etl_control")
    assert sync(DEMO="N", FROM="2024-01-01", TO="2024-03-01") == [1, 1, 0]
    assert sync(DEMO="N", FROM="2024-03-01") == [1, 0, 0]
    assert in_step(db) and db("select * from etl_control") == control


def test_a_paused_job_does_nothing(db, sync):
    sync()
    db("update etl_control set paused = 'Y'", "delete from dw_orders")
    assert sync() == [0, 0, 0]


def test_a_failure_is_mailed_and_changes_nothing(db, sync):
    with smtp(login=False) as mailbox:
        mail = {"MAIL_SERVER": "127.0.0.1", "MAIL_PORT": mailbox.port}
        sync(**mail)
        db("insert into dw_orders (id, ordered_at) values (8, '1999')")
        before = db("select * from dw_orders order by id"), db("select * from etl_control")
        assert sync(**mail) is None
    assert (db("select * from dw_orders order by id"), db("select * from etl_control")) == before
    assert [message["Subject"][:6] for message in mailbox.messages] == ["订单同步成功", "订单同步失败"]
