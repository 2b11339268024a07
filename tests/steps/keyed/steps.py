"""Builds the keyed steps. A key is `column`, `column <op> field` or `column BETWEEN field field`."""

import re

from tests.support.kettle import step


def key(text):
    column, condition, names = re.fullmatch(r"(\w+) ?(= ~NULL|IS NOT NULL|IS NULL|\S+)? ?(.*)", text).groups()
    first, second = [*names.split(), "", ""][:2]
    return {"field": column, "condition": condition, "name": first or column, "name2": second}


def value(text):
    """`column`, `column=field`, and with a `!` in front for one that is only inserted."""
    column, _, field = text.lstrip("!").partition("=")
    return {"name": column, "rename": field, "update": not text.startswith("!")}


def keyed(type, keys, values=(), table="t", lookup=(), **settings):
    values = [each if isinstance(each, dict) else value(each) for each in values]
    lookup = {"table": table, "key": list(map(key, keys)), "value": values, **dict(lookup)}
    return step(type, "keyed", connection="db", lookup=lookup, **settings)


def synchronize(keys, values, **settings):
    orders = {"order_insert": "I", "order_update": "U", "order_delete": "D"}
    return keyed("SynchronizeAfterMerge", keys, values, operation_order_field="op", **orders, **settings)


def join(sql, *parameters, **settings):
    parameter = {"field": [{"name": name} for name in parameters]}
    return step("DBJoin", "keyed", connection="db", sql=sql, parameter=parameter, **settings)


def dimension(keys, attributes, method="tablemax", date="day", **settings):
    fields = {
        "key": [{"name": name, "lookup": name} for name in keys],
        "date": {"name": date, "from": "starts", "to": "ends"},
        "field": [{"name": name, "lookup": name, "update": change} for name, change in attributes.items()],
        "return": {"name": "tk", "version": "version", "creation_method": method},
    }
    return step("DimensionLookup", "keyed", connection="db", table="t", fields=fields, **{"update": True, **settings})


def combination(keys, method="tablemax", **settings):
    fields = {
        "key": [{"name": name, "lookup": name} for name in keys],
        "return": {"name": "tk", "creation_method": method},
    }
    return step("CombinationLookup", "keyed", connection="db", table="t", fields=fields, **settings)


def ddl(db, text):
    """Fills in `{serial}`, `{moment}` and `{loose}`, a text that ignores case where the database has that."""
    words = {
        "POSTGRESQL": ("serial primary key", "timestamp(3)", "varchar(9)"),
        "MYSQL": ("int auto_increment primary key", "datetime(3)", "varchar(9)"),
        "SQLITE": ("integer primary key", "datetime", "varchar(9) collate nocase"),
    }
    return text.format(**dict(zip(("serial", "moment", "loose"), words[db.type], strict=True)))
