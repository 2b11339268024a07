"""Python's ways for short columns, against those for long ones."""

import random

import polars as pl
import pytest

from pykitchen.core.variables import Variables
from pykitchen.db.mysql import values
from pykitchen.model.connection import Connection
from pykitchen.model.xml import branch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

DOUBLES = [None, 0.0, -0.0, 2.5, -1e-3, 9.99e-4, 9999999.5, 1e7, -1e22]
DAYS = [None, "2020-02-03", "2020-00-03", "2020-02-00", "0000-01-01", "0000-00-00"]


@pytest.mark.parametrize("seed", range(20))
def test_short_columns_give_what_long_ones_give(seed, monkeypatch):
    chance = random.Random(seed)
    doubles = Column.of(Field("n", Type.NUMBER), chance.choices(DOUBLES, k=2))
    days = pl.Series(chance.choices(DAYS, k=2), dtype=pl.String)
    connection = Connection.load(branch("connection", name="db", type="MARIADB"), Variables())

    def results():
        read = values.column(Field("day", Type.DATE, sql_type=SqlType.DATE), days, connection, "")
        return values.double_literals(doubles).to_list(), read.values.to_list()

    short = results()
    monkeypatch.setattr(values, "SMALL", 0)
    assert short == results()
