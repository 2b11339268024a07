"""Points a connection at a SQLAlchemy or JDBC URL, from outside the files."""

from pykitchen.core import system
from pykitchen.core.errors import Unsupported
from pykitchen.db import databases, options
from pykitchen.model import passwords
from pykitchen.model.connection import Attribute, Connection
from pykitchen.model.tags import Password


def overridden(connection: Connection) -> Connection | None:
    """The connection as its setting redefines it, if there is one. Databases with a dialect of ours keep that."""
    setting = options.override_setting(connection)
    if not (given := system.setting(setting).strip()):
        return None
    given = passwords.decrypt(given)
    if given.lower().startswith("jdbc:"):
        from pykitchen.db.bridge import route

        return route.pointed_at(connection, given)
    from sqlalchemy import exc, make_url

    try:
        url = make_url(given)
    except (exc.ArgumentError, ValueError):
        raise Unsupported(f"{setting} is no SQLAlchemy URL. One looks like postgresql://user@host/database") from None
    if url.username is None and url.host:
        url = url.set(username=connection.user or None, password=connection.password or None)
    kind = databases.type_of_sqlalchemy_driver(url.drivername) or "SQLALCHEMY"
    is_file = databases.is_file(databases.type_of_sqlalchemy_driver(url.get_backend_name()))
    if kind != connection.type and not url.query and not is_file:
        options.refuse_to_drop_security(databases.with_option_rules(connection))
    if kind == "SQLALCHEMY":
        whole = Attribute(code="SQLALCHEMY_URL", value=url.render_as_string(hide_password=False))
        return connection.but(type=kind, access="Native", attributes=(whole, *connection.attributes))
    redefined = connection.but(
        type=kind,
        access="Native",
        host=url.host or "",
        port=str(url.port or -1),
        database=url.database or "",
        user=url.username or "",
        password=Password(url.password or ""),
        attributes=(Attribute(code=options.URL_OPTIONS, value=" ".join(url.query)), *connection.attributes),
    )
    own_options = {name: values[-1] for name, values in url.normalized_query.items()}
    return databases.with_option_rules(redefined.with_options(own_options))
