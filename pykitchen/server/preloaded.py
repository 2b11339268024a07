"""Imported once, by the process that runs are forked from. Nothing that it imports may start a thread pool."""

import gc
from contextlib import suppress

import pykitchen.server.running  # noqa: F401
from pykitchen.core.errors import KettleError
from pykitchen.engine import registry

for group in (registry.ENTRIES, registry.STEPS):
    for type_id in registry.built_in(group):
        with suppress(ImportError, KettleError):  # the run that needs a missing extra reports it
            registry.find(group, type_id)
gc.freeze()  # or each fork's collector would touch, and so copy, all these pages
