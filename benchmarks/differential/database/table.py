"""A random table: its columns, constraints, engine and first rows."""

from benchmarks.differential.database import columns
from benchmarks.differential.database.columns import Column

MOST_KEYS = 10_000
"""So many fit every kind of column."""


class Table:
    """Its name ends in the seed, so that the tables of all seeds can wait in one database for one run of Kettle."""

    def __init__(self, flow, dialect, rows):
        """`rows` is the length of the stream."""
        self.flow = flow
        self.dialect = dialect
        self.name = f"t{flow.seed_number}"
        self.target = self.name
        """What the step names: the table, or a view of it."""
        spread = max(int(rows * flow.one(0.1, 0.5, 2, 20)), 3)
        self.keys = [self._column("k1", columns.KEYS, min(spread, MOST_KEYS))]
        if flow.maybe(0.3):
            self.keys.append(self._column("k2", columns.KEYS, 2))
        self.values = [self._column(f"v{n + 1}", columns.VALUES, flow.one(2, 3, 50)) for n in flow.times(4)]
        self.engine = "MyISAM" if dialect == "MYSQL" and flow.maybe(0.2) else "InnoDB"
        self.statements = []
        self.compared = [self.name]
        """The tables whose rows are compared."""
        self.numbered = []
        """The table and column of each generated key."""

    @property
    def columns(self):
        return self.keys + self.values

    @property
    def is_postgresql(self):
        return self.dialect == "POSTGRESQL"

    def generated_key(self, table, column):
        self.numbered.append((table, column))
        return f"{column} {'serial' if self.is_postgresql else 'int auto_increment'} primary key"

    def create(self, first=(), unique_keys=False):
        """`first` are the definitions of columns that come before the random ones."""
        parts = [*first, *map(self._definition, self.columns)]
        if self.is_postgresql and self.flow.maybe(0.08):
            parts.append(self._stable_default())
        keys = ", ".join(column.name for column in self.keys)
        if unique_keys:
            parts.append(f"unique ({keys})")
        parts += self._constraints()
        engine = "" if self.is_postgresql else f" engine={self.engine}"
        self.statements.append(f"create table {self.name} ({', '.join(parts)}){engine}")
        if not unique_keys and self.flow.maybe():
            self.statements.append(f"create index {self.name}_keys on {self.name} ({keys})")

    def fill(self, count):
        self.insert([], [[column.plain(self.flow) for column in self.columns] for _ in range(count)])

    def insert(self, first, rows):
        """The rows hold the columns `first`, then the random ones. Any that breaks a unique constraint is lost."""
        if not rows:
            return
        names = ", ".join([*first, *(column.name for column in self.columns)])
        tuples = ", ".join("(" + ", ".join(f"'{value}'" for value in row) + ")" for row in rows)
        into = f"into {self.name} ({names}) values {tuples}"
        sql = f"insert {into} on conflict do nothing" if self.is_postgresql else f"insert ignore {into}"
        self.statements.append(sql)

    def hide_behind_view(self):
        self.target = f"{self.name}_view"
        self.statements.append(f"create view {self.target} as select * from {self.name}")

    def _column(self, name, kinds, spread):
        kind = self.flow.choice([kind for kind in kinds if kind.sql(self.dialect)])
        unused = kind.plain(spread)
        can_be_forbidden = unused not in map(kind.plain, range(min(spread, 3)))
        forbidden = unused if can_be_forbidden and self.flow.maybe(0.4) else None
        takes_clock_for_null = kind.sql(self.dialect) == "timestamp null"
        required = self.flow.maybe(0.2) and not takes_clock_for_null
        return Column(name, kind, spread, required, forbidden)

    def _definition(self, column):
        sql = f"{column.name} {column.kind.sql(self.dialect)}"
        if column.required:
            sql = f"{sql.removesuffix(' null')} not null"
        if self.flow.maybe(0.2) and column.kind.mysql != "text":
            sql += f" default '{column.kind.plain(1)}'"
        return sql

    def _stable_default(self):
        """A statement of many rows would see the same count for all of them."""
        body = f"begin return (select count(*) from {self.name}); end"
        self.statements.append(f"create function {self.name}_count() returns int stable language plpgsql as $${body}$$")
        return f"earlier int default {self.name}_count()"

    def _constraints(self):
        for column in self.columns:
            if column.forbidden and self.flow.maybe(0.6):
                yield f"check ({column.name} <> '{column.forbidden}')"
            elif column.forbidden and column.kind is columns.INTEGER and column.spread < 100:
                yield self._foreign_key(column)
            if column.spread == 50 and column.kind.mysql != "text" and self.flow.maybe(0.1):
                yield f"unique ({column.name})"

    def _foreign_key(self, column):
        parent = f"{self.name}_{column.name}"
        allowed = sorted({*map(column.kind.plain, range(column.spread)), *column.kind.awkward})
        self.statements.append(f"create table {parent} (id int primary key)")
        self.statements.append(f"insert into {parent} values ({'), ('.join(allowed)})")
        deferred = " deferrable initially deferred" if self.is_postgresql and self.flow.maybe(0.3) else ""
        return f"foreign key ({column.name}) references {parent} (id){deferred}"
