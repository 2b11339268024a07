"""The life of a JDBC connection: login, transactions, interruption and reuse."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pykitchen.db import options
from pykitchen.db.bridge import embedded, login, products, route
from pykitchen.db.bridge.names import BridgeNames
from pykitchen.db.bridge.objects import Objects
from pykitchen.db.errors import SessionLost
from pykitchen.db.link import Link, Savepoint
from pykitchen.jvm import machine
from pykitchen.model.connection import Connection

_SAVEPOINTS = Savepoint("mark", "undo", "release")
"""The methods of a `Gateway`."""
_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\]|([^.]+)')


class JavaLink(Link, BridgeNames):
    """Its `driver` is a `Gateway`."""

    driver_error = machine.JavaError
    java: machine.Java
    metadata: Any
    objects: Objects
    product: products.Product
    driver_class: str
    has_transactions: bool
    has_batches: bool
    errors_abort: bool
    _case: Callable[[str], str]
    """What the database makes of a name without quotes."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.isolation(connection)
        route.require(connection)

    @classmethod
    def is_in_process(cls, connection: Connection) -> bool:
        return embedded.is_embedded(route.Route.of(connection).url)

    def helper(self, name: str) -> Any:
        return login.helper(self.java, name)

    def _connect(self) -> Any:
        self.java = machine.java(f"The connection [{self.connection.name}]")
        with self.java.calling():
            found = login.prepared(self.java, self.connection)
            self.driver_class = str(found.driverClass())
            return login.opened(self.java, self.connection, found)

    def _configure(self) -> None:
        connection = self.connection
        level = int(connection.pool_option("defaultTransactionIsolation") or 0)
        self.driver.configure(connection.pool_option("defaultCatalog"), level, options.has_read_only_pool(connection))
        metadata = self.helper("Metadata")(self.driver)
        self.metadata = metadata
        self.objects = Objects(metadata)
        self.product = products.named(str(metadata.product()))
        self.has_transactions = bool(metadata.hasTransactions())
        self.savepoints = _SAVEPOINTS if self.has_transactions and metadata.hasSavepoints() else None
        self.has_batches = self.kind.has_batches and bool(metadata.hasBatches())
        self.errors_abort = self.product.errors_abort and self.savepoints is not None
        self.driver.setErrorsEndTransaction(self.product.is_known and self.product.errors_abort and not self.savepoints)
        if metadata.foldsToUpperCase():
            self._case = str.upper
        else:
            self._case = str.lower if metadata.foldsToLowerCase() else str

    def guards(self, going_on: bool) -> bool:
        """Whether a statement needs a savepoint, if its step is `going_on` after a refusal."""
        matters = not self.autocommit and (going_on or not self.is_alone)
        return matters and self.errors_abort

    def _folded(self, name: str) -> str:
        return self._case(name)

    def stored_name(self, sql: str) -> tuple[str, str]:
        """The schema, if there is one, and the name of a table as the catalogue has them."""
        parts = [self._folded(bare) or "".join(quoted).replace('""', '"') for *quoted, bare in _NAME_PART.findall(sql)]
        *_, schema, name = ["", "", *parts]
        return schema, name

    @contextmanager
    def using(self) -> Iterator[None]:
        """An interruption holds until its block is left, and then spares the steps that share the connection."""
        with self.lock:
            try:
                with super().using(), self.java.calling():
                    yield
            finally:
                if self.stop.is_set:
                    self.driver.resume()

    def _message(self, error: Exception) -> str:
        if isinstance(error, machine.JavaError):
            return str(self.helper("Errors").message(error.thrown))
        return super()._message(error)

    def _is_lost(self, error: Exception) -> bool:
        return isinstance(error, machine.JavaError) and bool(self.driver.isLost(error.thrown))

    def _cancel(self) -> None:
        with self.java.calling():
            self.driver.cancel()

    def _begin(self) -> None:
        if self.has_transactions:
            self.driver.setAutocommit(False)

    def _abort(self) -> None:
        with self.java.calling():
            self.driver.rollback()

    def _at_savepoint(self, step: str) -> None:
        with self.using():
            getattr(self.driver, step)()

    def _keep(self) -> bool:
        with self.java.calling():
            self.driver.recycle()
        return True

    def _probe(self) -> None:
        with self.using():
            if not self.driver.isAlive(options.LOGIN_SECONDS):
                raise SessionLost(f"The connection [{self.connection.name}] has ended")

    def _log_out(self) -> None:
        with self.java.calling():
            self.driver.close()
