"""Turns an order into an execution, in the process of its run."""

from contextlib import ExitStack

from pykitchen import storage
from pykitchen.core.errors import LoadError
from pykitchen.core.log import Log, file_sink
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.engine.execution import Call, Run
from pykitchen.engine.job import JobRun
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun
from pykitchen.formats.carte.orders import CALLER, Order
from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.runner import prepare
from pykitchen.server.loading import load
from pykitchen.server.messages import Task
from pykitchen.toolkit.remote import results
from pykitchen.watchers.history.launches import Launch


def execution_for(task: Task, run: Run, log: Log, stop: Stop) -> JobRun | TransformationRun:
    """As in Carte, only a transformation gets the previous result."""
    order = task.order
    definition = load(order, run.library)
    _take_callers_place(definition, order)
    declared = {parameter.name for parameter in definition.parameters}
    parameters = {name: value for name, value in order.parameters.items() if name in declared}
    run.variables[CALLER] = task.subject.ticket
    variables = Variables(run.variables | order.variables | {CALLER: task.subject.ticket})
    previous = Result()
    if order.previous and isinstance(definition, Transformation):
        previous = results.read(xml.parse(order.previous, "The previous result")).passed()
    namespace = at_top(definition, variables, parameters)
    execution = prepare(definition, Call(run, log, stop, parameters, order.arguments, previous, namespace=namespace))
    if order.first_entry and isinstance(execution, JobRun):
        name, drawing = order.first_entry
        execution.first_entry = execution.definition.entries.get((name.lower(), drawing))
        if execution.first_entry is None:
            raise LoadError(f"The job [{definition.name}] has no entry [{name}] to start at")
    return execution


def _take_callers_place(definition: Definition, order: Order) -> None:
    """A file that has come alone finds those that it calls beside its original, which the variables tell."""
    if order.stands_alone and not definition.repository_folder:
        own = definition.internal_variables
        own.update({name: order.variables[name] for name in own if name in order.variables})


def with_log_file(log: Log, order: Order, resources: ExitStack) -> Log:
    if not order.log_file:
        return log
    file = storage.locate(order.log_file.name)
    if order.log_file.makes_folder:
        file.parent.make_folder()
    return log.also_to(resources.enter_context(file_sink(file.write(order.log_file.appends))))


def as_command(order: Order) -> Launch | None:
    """The command line that would do the same, if one would. With it, the history can resume the run."""
    if order.upload or order.variables or order.kind != Job.kind:
        return None
    options = {"level": order.level.name}
    if login := order.repository:
        folder, _, name = order.file.rpartition("/")
        return Launch.here(options | {"rep": login.name, "user": login.user, "dir": folder or "/", "job": name})
    return Launch.here(options | {"file": storage.locate(order.file).url, "norep": "Y"})
