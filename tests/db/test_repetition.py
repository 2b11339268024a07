import pytest

from pykitchen.db.repetition import of_script


@pytest.mark.parametrize(
    ("script", "doubled"),
    [
        ("insert into dw.orders select * from staged", ["dw.orders"]),
        ("INSERT [orders] VALUES (1)", ["[orders]"]),
        ("with new as (select 1) insert into orders select * from new", ["orders"]),
        ("load data local infile 'a;b' into table orders", ["orders"]),
        ("copy orders from '/in.csv'", ["orders"]),
        ("update stock set n = n - 1 where id = 2", ["stock"]),
        ("update stock set seen = 1, n = 1 + coalesce(n, 0)", ["stock"]),
        ("insert into stock values (1, 1) on duplicate key update n = n + 1", ["stock"]),
        ("delete from orders where day = 1; insert into orders values (1)", ["orders"]),
        ("insert into orders values (1); truncate orders", ["orders"]),
        ('truncate table "Orders"; insert into orders values (1)', []),
        ("delete from orders; insert into orders values (1)", []),
        ("drop table if exists t; create table t (a int); insert into t values (1)", []),
        ("insert into orders values (1) on conflict do nothing", []),
        ("insert ignore into orders values (1); insert or replace into orders values (1)", []),
        ("insert overwrite table orders select 1", []),
        ("merge into orders using s on a = b when not matched then insert values (1)", []),
        ("update stock set n = 3 where n = n + 0", []),
        ("update stock set total = price * n", []),
        ("copy orders to '/out.csv'", []),
        ("grant insert on orders to etl", []),
        ("select 'insert into a' -- insert into b", []),
    ],
)
def test_tables_that_a_second_run_would_change_again(script, doubled):
    assert list(of_script(script).doubled) == doubled


@pytest.mark.parametrize(
    ("script", "programs"),
    [
        ("call etl.fill(1)", ["etl.fill"]),
        ("do $$ begin perform fill(); end $$", ["DO ..."]),
        ("begin fill; end;", ["BEGIN ..."]),
        ("begin; delete from t where a = 1; commit", []),
        ("begin transaction; commit", []),
    ],
)
def test_programs_may_do_anything(script, programs):
    assert list(of_script(script).programs) == programs
