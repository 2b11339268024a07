"""Carte's services by name. Each is at `/kettle/NAME/`."""

import sqlite3
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from starlette.datastructures import URL
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from pykitchen.core.errors import KettleError, describe
from pykitchen.server.replies import Refusal
from pykitchen.server.services import executing, posting, reporting, steering
from pykitchen.server.services.asking import Asked

_JOB = "job"
_TRANS = "transformation"


class Service(NamedTuple):
    answer: Callable[[Asked], Awaitable[Response]]
    kind: str = ""
    only_reads: bool = False
    always_xml: bool = False
    takes_file: bool = False
    """Its body is no form, whatever the client calls it."""


SERVICES = {
    "status": Service(reporting.server_status, only_reads=True),
    "jobStatus": Service(reporting.job_status, _JOB, only_reads=True),
    "transStatus": Service(reporting.transformation_status, _TRANS, only_reads=True),
    "executeJob": Service(executing.execute_job, _JOB, always_xml=True),
    "executeTrans": Service(executing.execute_transformation, _TRANS, always_xml=True),
    "runJob": Service(executing.run, _JOB, always_xml=True),
    "runTrans": Service(executing.run, _TRANS, always_xml=True),
    "registerJob": Service(posting.register, _JOB, takes_file=True),
    "registerTrans": Service(posting.register, _TRANS, takes_file=True),
    "addJob": Service(posting.add, _JOB, takes_file=True),
    "addTrans": Service(posting.add, _TRANS, takes_file=True),
    "registerPackage": Service(posting.register_package, always_xml=True, takes_file=True),
    "startJob": Service(steering.start_job, _JOB),
    "startTrans": Service(steering.start_transformation, _TRANS),
    "prepareExec": Service(steering.prepare, _TRANS),
    "startExec": Service(steering.start_prepared, _TRANS),
    "pauseTrans": Service(steering.pause, _TRANS),
    "stopJob": Service(steering.stop, _JOB),
    "stopTrans": Service(steering.stop, _TRANS),
    "removeJob": Service(steering.remove, _JOB),
    "removeTrans": Service(steering.remove, _TRANS),
    "cleanupTrans": Service(steering.clean_up, _TRANS),
    "stopCarte": Service(steering.stop_server),
}


def acts_on_get(path: str) -> bool:
    """Whatever is below `/kettle/` does, unless it is known to only read."""
    service = SERVICES.get(path.removeprefix("/kettle/").removesuffix("/"))
    return path.startswith("/kettle/") and not (service and service.only_reads)


async def _serve(request: Request) -> Response:
    service = _service(request)
    asked = Asked(request, service.kind, service.always_xml)
    try:
        await asked.read_arguments(with_form=not service.takes_file)
        return await service.answer(asked)
    except Refusal as refusal:
        return asked.error(str(refusal), refusal.status)
    except KettleError as error:
        return asked.error(str(error))
    except (OSError, sqlite3.Error, ClientDisconnect) as error:
        return asked.error(describe(error), 500)


async def _add_slash(request: Request) -> Response:
    _service(request)
    target = URL(f"{request.scope['path']}/").replace(query=request.scope["query_string"].decode("iso-8859-1"))
    return RedirectResponse(target, 302)


def _service(request: Request) -> Service:
    service = SERVICES.get(request.path_params["name"])
    if service is None:
        raise HTTPException(404)
    if request.method == "HEAD" and not service.only_reads:
        raise HTTPException(405)
    return service


routes = [
    Route("/kettle/{name}/", _serve, methods=["GET", "POST"]),
    Route("/kettle/{name}", _add_slash, methods=["GET", "POST"]),
]
