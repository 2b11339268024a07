"""Has a slave server run what a Job or Transformation entry calls."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from pykitchen.api import Arguments, Entry, KettleError, Namespace, Result, export
from pykitchen.formats.carte import orders
from pykitchen.formats.carte.documents import element, fragment
from pykitchen.formats.carte.orders import Order, RepositoryLogin
from pykitchen.model import xml
from pykitchen.model.definitions import Job
from pykitchen.model.library import Library
from pykitchen.toolkit.remote import results
from pykitchen.toolkit.remote.remote_run import Outcome, RemoteRun
from pykitchen.toolkit.remote.run_configurations import Destination
from pykitchen.toolkit.remote.slave_servers import server_named

MOST_QUOTED_LINES = 20


class Sent(NamedTuple):
    result: Result
    log: str = ""
    """That of the server."""


def send(
    entry: Entry[Any],
    destination: Destination,
    namespace: Namespace,
    previous: Result,
    arguments: Arguments,
) -> Sent:
    """What is not waited for counts as a success once it has started.

    As in Kettle, a job that cannot be started there stops its caller, so no failure hop is followed.
    """
    context = entry.context
    server = server_named(destination.server, context.definition, context.library, entry.variables)
    order = _order(entry, namespace, previous, arguments)
    run = RemoteRun(server, namespace.definition, entry.stop, entry.log)
    with run.connected():
        try:
            if destination.sends_files:
                _post_with_files(run, namespace, order, context.library)
            else:
                _post_alone(run, namespace, order)
            run.start()
        except KettleError:
            if isinstance(namespace.definition, Job):
                context.stop.set()
            raise
        if not entry.settings.waits:
            return Sent(previous.passed())
        outcome = run.wait(entry.settings.takes_rows_back)
    result = outcome.result
    if not result.ok:
        entry.log.error(_failure(outcome, f"[{namespace.definition.name}] has failed on [{destination.server}]."))
    rows = result.rows if len(result.rows) else previous.rows
    files = {**previous.files, **result.files}
    return Sent(result.but(rows=rows, files=files, entry_number=previous.entry_number), outcome.log)


def _order(entry: Entry[Any], namespace: Namespace, previous: Result, arguments: Arguments) -> Order:
    """As in Kettle, all of the entry's variables travel. Carte hands no job a previous result."""
    definition = namespace.definition
    repository = entry.context.library.repository
    variables = entry.variables | namespace.variables
    if not entry.settings.waits:
        variables.pop(orders.CALLER, None)
    handed = b""
    if not isinstance(definition, Job):
        handed = fragment(element("result", results.summary(previous), *results.contents(previous)))
    return Order(
        definition.kind,
        repository=RepositoryLogin(repository.name, repository.user, repository.password) if repository else None,
        parameters={each.name: namespace.parameters[each.name].value for each in definition.parameters},
        variables=variables,
        arguments=arguments,
        level=entry.log.level,
        previous=handed,
        batch_id=entry.context.batch_id_for(definition),
    )


def _post_alone(run: RemoteRun, namespace: Namespace, order: Order) -> None:
    definition = xml.editable(export.self_contained(namespace.definition))
    run.post(fragment(element(f"{order.kind}_configuration", {}, definition, orders.written(order))))


def _post_with_files(run: RemoteRun, namespace: Namespace, order: Order, library: Library) -> None:
    files = export.exported(namespace.definition, namespace.variables, library, for_server=True)
    files[orders.IN_ARCHIVE] = fragment(orders.written(replace(order, repository=None)))
    run.post_archive(export.zipped(files), top=next(iter(files)))


def _failure(outcome: Outcome, head: str) -> str:
    errors = re.findall(r"(?m)^\S+ \S+ - (.* - ERROR .*)$", outcome.log)
    return "\n".join([f"{head} {outcome.trouble}".strip(), *errors[:MOST_QUOTED_LINES]])
