"""Reads what a step or entry of a file declares."""

from typing import Any
from weakref import WeakKeyDictionary

from pykitchen.core import environment
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from pykitchen.engine import registry
from pykitchen.engine.component import Component, loaded, settings_class
from pykitchen.engine.effects import Effects, SqlText
from pykitchen.model.definitions import Definition, Job, Part
from pykitchen.model.tags import Tags

UNDECLARED = Effects(anything=True, stays_because="what it touches is not known")

_as_written = environment.owned(lambda: WeakKeyDictionary[Part, Effects]())


def class_of(definition: Definition, part: Part) -> Any:
    return registry.find(registry.ENTRIES if isinstance(definition, Job) else registry.STEPS, part.type)


def declares(cls: type[Component[Any]]) -> bool:
    """A plug-in does not inherit the declaration of another distribution's class, since it may do more."""
    owner = next(base for base in cls.__mro__ if "effects" in vars(base))
    return owner is not Component and owner.__module__.partition(".")[0] == cls.__module__.partition(".")[0]


def declared(definition: Definition, part: Part, settings: Tags) -> Effects:
    cls: type[Component[Any]] = class_of(definition, part)
    return cls.effects(settings) if declares(cls) else UNDECLARED


def effects_of(definition: Definition, part: Part, variables: Variables) -> Effects:
    """What it would touch if it ran now, with its SQL as it would be sent."""
    try:
        effects = declared(definition, part, loaded(class_of(definition, part), part, variables).settings)
    except KettleError:  # which it reports when it runs
        return UNDECLARED
    return with_sql_expanded(effects, variables)


def with_sql_expanded(effects: Effects, variables: Variables) -> Effects:
    def expanded(sql: SqlText) -> SqlText:
        return SqlText(sql.connection, variables.expand(sql.text)) if sql.expand else sql

    if not (effects.queries or effects.statements):
        return effects
    queries = [expanded(sql) for sql in effects.queries]
    return effects._replace(queries=queries, statements=[expanded(sql) for sql in effects.statements])


def as_written(definition: Definition, part: Part) -> Effects:
    """Without any variables, for the facts that do not depend on them."""
    known = _as_written()
    if part not in known:
        try:
            settings = settings_class(class_of(definition, part)).load(part.node, Variables(), provisional=True)
            known[part] = declared(definition, part, settings)
        except KettleError:
            known[part] = UNDECLARED
    return known[part]
