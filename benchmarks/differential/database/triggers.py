"""Triggers and rules that show how many statements a step sends, in which order, and how often."""

EVENTS = ("insert", "update", "delete")


def add_to(table):
    recipes = [audit_rows, audit_rows, rewrite, refuse]
    if table.is_postgresql:
        recipes += [audit_statements, audit_by_rule, skip]
    table.flow.choice(recipes)(table)


def audit_rows(table):
    """Each entry may also count the rows that the trigger sees."""
    audit = _audit_table(table)
    timing = table.flow.one("before", "after")
    seen = table.flow.one("0", f"(select count(*) from {table.name})")
    for event in EVENTS:
        row = "old" if event == "delete" else "new"
        body = f"insert into {audit} (what, k1, seen) values ('{event}', {row}.k1, {seen});"
        _trigger(table, timing, event, body)


def audit_statements(table):
    audit = _audit_table(table)
    timing = table.flow.one("before", "after")
    for event in EVENTS:
        _trigger(table, timing, event, f"insert into {audit} (what) values ('{event}');", each="statement")


def audit_by_rule(table):
    audit = _audit_table(table)
    for event in EVENTS:
        row = "old" if event == "delete" else "new"
        action = f"insert into {audit} (what, k1, seen) select '{event}', {row}.k1, (select count(*) from {table.name})"
        table.statements.append(f"create rule on_{event} as on {event} to {table.name} do also {action}")


def rewrite(table):
    column = table.flow.choice(table.columns)
    assignment = f"new.{column.name} = '{column.kind.plain(0)}';"
    if not table.is_postgresql:
        assignment = f"set {assignment}"
    for event in ("insert", "update"):
        _trigger(table, "before", event, f"if new.{column.name} = '{column.kind.plain(1)}' then {assignment} end if;")


def refuse(table):
    refusal = "raise 'refused';" if table.is_postgresql else "signal sqlstate '45000';"
    _on_some_value(table, table.flow.one("before", "after"), refusal)


def skip(table):
    _on_some_value(table, "before", "return null;")


def _on_some_value(table, timing, action):
    column = table.flow.choice(table.columns)
    value = column.forbidden or column.kind.plain(1)
    for event in ("insert", "update"):
        _trigger(table, timing, event, f"if new.{column.name} = '{value}' then {action} end if;")


def _audit_table(table):
    """On MyISAM it also keeps the entries of what is rolled back."""
    name = f"{table.name}_audit"
    key = table.keys[0].kind.sql(table.dialect)
    engine = "" if table.is_postgresql else table.flow.one("engine=InnoDB", "engine=InnoDB", "engine=MyISAM")
    definitions = f"{table.generated_key(name, 'entry')}, what varchar(6), k1 {key}, seen int"
    table.statements.append(f"create table {name} ({definitions}) {engine}")
    table.compared.append(name)
    return name


def _trigger(table, timing, event, body, each="row"):
    name = f"{table.name}_{event}"
    head = f"create trigger {name} {timing} {event} on {table.name} for each {each}"
    if not table.is_postgresql:
        table.statements.append(f"{head} begin {body} end")
        return
    row = "old" if event == "delete" else "new"
    code = f"begin {body} return {row if each == 'row' else 'null'}; end"
    table.statements.append(f"create function {name}() returns trigger language plpgsql as $${code}$$")
    table.statements.append(f"{head} execute procedure {name}()")
