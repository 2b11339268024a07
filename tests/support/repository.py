"""A database repository with the tables and columns that a run reads, filled row by row as Spoon would."""

import itertools
import os
from collections import defaultdict
from pathlib import Path

from pykitchen.model.passwords import encrypt
from tests.support.kettle import xml_text

_ATTRIBUTE = "NR# CODE VALUE_NUM# VALUE_STR"
_OBJECT = "ID_DIRECTORY# NAME DESCRIPTION MODIFIED_USER MODIFIED_DATE@"
TABLES = {
    "VERSION": "MAJOR_VERSION# MINOR_VERSION#",
    "USER": "LOGIN PASSWORD NAME",
    "REPOSITORY_LOG": "LOG_DATE@ OPERATION_DESC",
    "DIRECTORY": "ID_DIRECTORY_PARENT# DIRECTORY_NAME",
    "DATABASE": "NAME ID_DATABASE_TYPE# ID_DATABASE_CONTYPE# HOST_NAME DATABASE_NAME PORT# USERNAME PASSWORD",
    "DATABASE_TYPE": "CODE",
    "DATABASE_CONTYPE": "CODE",
    "DATABASE_ATTRIBUTE": "ID_DATABASE# CODE VALUE_STR",
    "SLAVE": "NAME HOST_NAME PORT",
    "PARTITION_SCHEMA": "NAME",
    "PARTITION": "ID_PARTITION_SCHEMA# PARTITION_ID",
    "CONDITION": "ID_CONDITION_PARENT# NEGATED OPERATOR LEFT_NAME CONDITION_FUNCTION RIGHT_NAME ID_VALUE_RIGHT#",
    "VALUE": "NAME VALUE_TYPE VALUE_STR IS_NULL",
    "JOB": _OBJECT,
    "JOB_ATTRIBUTE": f"ID_JOB# {_ATTRIBUTE}",
    "JOB_NOTE": "ID_JOB# ID_NOTE#",
    "JOBENTRY_TYPE": "CODE",
    "JOBENTRY": "ID_JOB# NAME",
    "JOBENTRY_COPY": "ID_JOB# ID_JOBENTRY# ID_JOBENTRY_TYPE#",
    "JOBENTRY_ATTRIBUTE": f"ID_JOB# ID_JOBENTRY# {_ATTRIBUTE}",
    "JOB_HOP": "ID_JOB# ID_JOBENTRY_COPY_FROM# ID_JOBENTRY_COPY_TO# ENABLED EVALUATION UNCONDITIONAL",
    "TRANSFORMATION": _OBJECT,
    "TRANS_ATTRIBUTE": f"ID_TRANSFORMATION# {_ATTRIBUTE}",
    "TRANS_NOTE": "ID_TRANSFORMATION# ID_NOTE#",
    "TRANS_HOP": "ID_TRANSFORMATION# ID_STEP_FROM# ID_STEP_TO# ENABLED",
    "DEPENDENCY": "ID_TRANSFORMATION#",
    "STEP_TYPE": "CODE",
    "STEP": "ID_TRANSFORMATION# NAME ID_STEP_TYPE# GUI_DRAW",
    "STEP_ATTRIBUTE": f"ID_TRANSFORMATION# ID_STEP# {_ATTRIBUTE}",
}
"""Without `R_` and their keys. `#` marks a number and `@` a time."""
PASSWORD = "s3cret-of-admin"
LOGIN = ("-rep=etl", "-user=admin", f"-pass={PASSWORD}")


def literal(value):
    return "null" if value is None else str(value) if isinstance(value, int) else "'" + value.replace("'", "''") + "'"


class Repository:
    """It is listed as `etl`. A step or entry is a type and its attributes; a list gives a code several rows."""

    def __init__(self, db, engine=""):
        self.db = db
        self._ids = defaultdict(lambda: itertools.count(1))
        self._folders = {"": 0}
        kinds = {"#": "bigint", "@": "timestamp" if db.type == "POSTGRESQL" else "datetime"}
        for table, columns in TABLES.items():
            own = [f"{self._column(name.rstrip('#@'))} {kinds.get(name[-1], 'text')}" for name in columns.split()]
            db(f"create table R_{table} (ID_{table} bigint, {', '.join(own)}) {engine}")
        self.add("VERSION", major_version=5, minor_version=0)
        self.add("USER", login="admin", password=encrypt(PASSWORD).removeprefix("Encrypted "))
        self.list_as(db.connection())

    def list_as(self, connection):
        listing = {"id": "KettleDatabaseRepository", "name": "etl", "connection": "db"}
        path = Path(os.environ["KETTLE_HOME"], ".kettle/repositories.xml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(xml_text("repositories", {"connection": connection, "repository": listing}))

    def add(self, table, **values):
        number = next(self._ids[table])
        columns = ", ".join(self._column(name.upper()) for name in values)
        row = ", ".join(map(literal, values.values()))
        self.db(f"insert into R_{table} (ID_{table}, {columns}) values ({number}, {row})")
        return number

    def connection(self, name, file):
        kind = self.add("DATABASE_TYPE", code="SQLITE")
        return self.add("DATABASE", name=name, id_database_type=kind, database_name=str(file), port=-1)

    def transformation(self, path, *steps):
        """The steps form a line."""
        owner = {"id_transformation": self._object("TRANSFORMATION", path)}
        ids = []
        for type_id, attributes in steps:
            kind = self.add("STEP_TYPE", code=type_id)
            ids.append(self.add("STEP", **owner, name=f"{type_id} {len(ids)}", id_step_type=kind, gui_draw="Y"))
            self._attributes("STEP_ATTRIBUTE", attributes, **owner, id_step=ids[-1])
        for source, target in itertools.pairwise(ids):
            self.add("TRANS_HOP", **owner, id_step_from=source, id_step_to=target, enabled="Y")
        return owner["id_transformation"]

    def job(self, path, *entries):
        number = self._object("JOB", path)
        self.entries(number, *entries)
        return number

    def entries(self, job, *entries):
        """They follow a Start entry in a line."""
        ids = []
        for type_id, attributes in (("SPECIAL", {"start": "Y"}), *entries) if entries else ():
            kind = self.add("JOBENTRY_TYPE", code=type_id)
            entry = self.add("JOBENTRY", id_job=job, name=f"{type_id} {len(ids)}")
            self._attributes("JOBENTRY_ATTRIBUTE", attributes, id_job=job, id_jobentry=entry)
            ids.append(self.add("JOBENTRY_COPY", id_job=job, id_jobentry=entry, id_jobentry_type=kind))
        for source, target in itertools.pairwise(ids):
            ends = {"id_jobentry_copy_from": source, "id_jobentry_copy_to": target}
            self.add("JOB_HOP", id_job=job, **ends, enabled="Y", unconditional="Y" if source == ids[0] else "N")

    def _object(self, table, path):
        folder, _, name = path.rpartition("/")
        return self.add(table, id_directory=self._folder(folder), name=name, modified_date="2024-05-06 07:08:09")

    def _folder(self, path):
        if path not in self._folders:
            parent, _, name = path.rpartition("/")
            self._folders[path] = self.add("DIRECTORY", id_directory_parent=self._folder(parent), directory_name=name)
        return self._folders[path]

    def _attributes(self, table, attributes, **owner):
        for code, values in attributes.items():
            for place, value in enumerate(values if isinstance(values, list) else [values]):
                number, text = (value, None) if isinstance(value, int) else (0, value)
                self.add(table, **owner, nr=place, code=code, value_num=number, value_str=text)

    def _column(self, name):
        is_reserved = name in ("NAME", "LOGIN", "PASSWORD", "OPERATOR")
        return f'"{name}"' if is_reserved and self.db.type == "POSTGRESQL" else name


def grid(*values):
    """One String field, `word`."""
    return "DataGrid", {"field_name": "word", "field_type": "String", "item_0": list(values), "nr_lines": len(values)}


TO_RESULT = "RowsToResult", {}


def calls(folder, name, **more):
    return "TRANS", {"specification_method": "rep_name", "dir_path": folder, "name": name, **more}
