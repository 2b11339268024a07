import pytest

from pykitchen.model.log_tables import Kind

TYPES = {"LOG_FIELD": "text", "METRICS_VALUE": "bigint"}
NUMBERS = ("ID_", "LINES_", "NR_", "ERRORS", "STEP_COPY", "COPY_NR", "SEQ_NR", "INPUT_", "OUTPUT_")


@pytest.fixture
def create():
    """Creates log tables with all their columns, each named as its kind with `_log` behind."""

    def tables(db, *kinds):
        date = "datetime(3)" if db.type == "MYSQL" else "timestamp"
        for kind in kinds:
            renamed = {"JOBNAME": "TRANSNAME", "JOBENTRYNAME": "STEPNAME"} if kind == "jobentry" else {}
            columns = [
                f"{renamed.get(id, id)} "
                + TYPES.get(id, date if id.endswith("DATE") else "bigint" if id.startswith(NUMBERS) else "varchar(255)")
                for id in Kind[kind.upper()].on_by_default
            ]
            db(f"create table {kind}_log ({', '.join(columns)})")

    return tables
