"""The web application: Carte's services and the monitor, behind the login and the guard."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from pykitchen.server import monitor
from pykitchen.server.configuration import Configuration
from pykitchen.server.dispatcher import Dispatcher
from pykitchen.server.guard import Guard, UsualHeaders
from pykitchen.server.limits import BodyLimit
from pykitchen.server.logins import LoginRequired, Logins
from pykitchen.server.replies import Refusal
from pykitchen.server.services import routes as services


def application(configuration: Configuration, logins: Logins, dispatcher: Dispatcher) -> Starlette:
    """Whoever serves it sets `state.shut_down`."""
    app = Starlette(
        routes=[
            *services.routes,
            Mount("/monitor", routes=monitor.routes),
            Route("/", RedirectResponse("monitor/", 302)),
        ],
        middleware=[
            Middleware(UsualHeaders),
            Middleware(LoginRequired, logins, configuration.host),
            Middleware(Guard, services.acts_on_get),
            Middleware(BodyLimit, dispatcher.limits.body_bytes),
        ],
        exception_handlers={Refusal: _refused},
    )
    app.state.configuration = configuration
    app.state.dispatcher = dispatcher
    return app


def _refused(request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refusal)
    return PlainTextResponse(str(refusal), refusal.status)
