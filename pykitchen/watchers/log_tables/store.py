"""The statements that read and write one log table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import is_true, unresolved
from pykitchen.db import dialects, options, pool
from pykitchen.db.session import Row, Session
from pykitchen.engine.execution import Execution, now
from pykitchen.model.log_tables import LogTable
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

Record = Mapping[str, Any]
"""A row, by field id. What is left out is null."""

GRACE_SECONDS = 10
"""How long a run that has been told to stop may take to record that."""

_INTEGERS = ("ID_", "LINES_", "NR_", "ERRORS", "STEP_COPY", "COPY_NR", "SEQ_NR", "INPUT_", "OUTPUT_", "METRICS_VALUE")


@contextmanager
def connected(execution: Execution[Any], name: str, stop: Stop | None = None) -> Iterator[Session]:
    """A session of its own, so that what is logged outlives a rollback. By default it outlives a stop too."""
    connection = dialects.resolved(execution.definition.connection(name, execution.variables))
    own = stop or Stop()

    def stop_soon() -> None:
        threads.later(GRACE_SECONDS, own.set)

    try:
        with execution.call.stop.calling(stop_soon):
            session = pool.take(connection, own)
            try:
                yield session
            finally:
                pool.give_back(session)
    except Stopped:
        raise KettleError(f"Stopped while waiting for the database [{name}], for a log table") from None


def dates(batch: Batch) -> list[int | None]:
    """The first row; nothing if there is none."""
    return [column.to(Type.DATE)[0] for column in batch.columns] if len(batch) else []


class Store:
    def __init__(self, table: LogTable, session: Session, log: Log) -> None:
        self.table = table
        self.session = session
        self._log = log

    @property
    def sql(self) -> str:
        if unset := unresolved(self.table.schema + self.table.name):
            raise KettleError(f"The name of the <{self.table.kind.tag}> needs the variable {unset[0]}, which is unset")
        return self.session.table(self.table.schema, self.table.name).sql

    @contextmanager
    def writing(self, harm: str = "") -> Iterator[None]:
        """One transaction. As in Kettle, its failure is only logged, unless it does `harm` or a setting says so."""
        try:
            self.session.begin()
            yield
            self.session.commit()
        except KettleError as error:
            self.session.leave()
            message = f"Unable to write log record to log table [{self.table.name}]: {error}"
            if is_true(system.setting("KETTLE_FAIL_ON_LOGGING_ERROR", "Y" if harm else "N")):
                raise KettleError(f"{message}. {harm}" if harm else message) from None
            self._log.error(message)

    def next_id(self, field: str) -> int:
        """The caller keeps other writers out until it has inserted the row."""
        if sequence := self.session.connection.option(options.BATCH_ID_SEQUENCE):
            return int(self.session.next_values(self.table.schema, sequence, 1)[0])
        highest = self.session.fetch(f"SELECT MAX({self._names([field])[0]}) FROM {self.sql}")[0].to(Type.INTEGER)[0]
        return 0 if highest is None else max(int(highest) + 1, 0)

    def latest(self, conditions: Record) -> list[int | None]:
        """The ENDDATE and DEPDATE of the latest row that meets the conditions."""
        end, dependency, logged = self._names(["ENDDATE", "DEPDATE", "LOGDATE"])
        sql = f"SELECT {end}, {dependency} FROM {self.sql} WHERE {self._equal(conditions, ' AND ')}"
        return dates(self.session.fetch(f"{sql} ORDER BY {logged} DESC, {end} DESC", self._row(conditions), limit=1))

    def insert(self, records: Sequence[Record]) -> None:
        fields = self.table.enabled
        if records and fields and self.sql:
            table = self.session.table(self.table.schema, self.table.name)
            columns = self.session.columns(table, [self.table.columns[field] for field in fields])
            self.session.inserts(table, columns, self._batch(fields, records))(range(len(records)))

    def update(self, record: Record, key: str) -> None:
        changes = {each: record.get(each) for each in self.table.enabled if each != key}
        where = {key: record[key]}
        sql = f"UPDATE {self.sql} SET {self._equal(changes, ', ')} WHERE {self._equal(where, '')}"
        self.session.execute(sql, self._row(changes | where))

    def expire(self, name: str) -> None:
        """Delete the rows that have timed out: those of this job or transformation, if the table has names."""
        if self.table.timeout_days >= 1e-6:
            date = "LOGDATE" if "LOGDATE" in self.table.columns else "LOG_DATE"
            owner = {field: name} if (field := self.table.field("TRANSNAME", "JOBNAME")) else {}
            limit = {date: max(now() - round(self.table.timeout_days * 86_400_000), 0)}
            where = " AND ".join(filter(None, (f"{self._names([date])[0]} < ?", self._equal(owner, ""))))
            with self.writing():
                self.session.execute(f"DELETE FROM {self.sql} WHERE {where}", self._row(limit | owner))

    def _names(self, fields: Sequence[str]) -> list[str]:
        table = self.session.table(self.table.schema, self.table.name)
        return [column.sql for column in self.session.columns(table, [self.table.columns[each] for each in fields])]

    def _equal(self, values: Record, separator: str) -> str:
        return separator.join(f"{name} = ?" for name in self._names(list(values)))

    def _row(self, values: Record) -> Row:
        return self.session.parameters(self._batch(list(values), [values]))[0]

    def _batch(self, fields: Sequence[str], records: Sequence[Record]) -> Batch:
        return Batch.of(self._column(field, [record.get(field) for record in records]) for field in fields)

    def _column(self, field: str, values: list[Any]) -> Column:
        if field == "LOG_FIELD":  # a text that the column refuses would leave the run without its end
            table = self.session.table(self.table.schema, self.table.name)
            room = max(self.session.columns(table, [self.table.columns[field]])[0].field.length, 0)
            values = [text and _end_of(text, room) for text in values]
        return Column.of(Field(field, _type_of(field)), values)


def _type_of(field: str) -> Type:
    if field.endswith("DATE"):
        return Type.DATE
    return Type.INTEGER if field.startswith(_INTEGERS) else Type.STRING


def _end_of(text: str, most_bytes: int) -> str:
    return text.replace("\0", "").encode(errors="replace")[-most_bytes:].decode(errors="ignore")
