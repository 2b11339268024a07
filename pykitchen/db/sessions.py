"""The sessions of one transformation or job entry."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from pykitchen.db import dialects
from pykitchen.db.session import Session
from pykitchen.errors import KettleError
from pykitchen.model.definitions import Definition
from pykitchen.stop import Stop
from pykitchen.variables import Variables


class Sessions:
    """With `unique`, all steps share one session and one transaction for each connection."""

    def __init__(self, definition: Definition, unique: bool = False) -> None:
        self._definition = definition
        self._unique = unique
        self._shared: dict[str, Session] = {}
        self._opening = threading.Lock()

    @contextmanager
    def open(self, name: str, variables: Variables, stop: Stop) -> Iterator[Session]:
        if not name:
            raise KettleError("No database connection is chosen")
        connection = self._definition.connection(name, variables)
        if not self._unique:
            with closing(dialects.connect(connection, stop)) as session:
                yield session
            return
        with self._opening:
            if connection.name not in self._shared:
                self._shared[connection.name] = dialects.connect(connection, Stop())
        session = self._shared[connection.name]
        session.begin()
        session.shared = True
        with stop.calling(session.stop.set):
            yield session

    def end(self, commit: bool) -> None:
        """End the shared transactions."""
        with ExitStack() as all_sessions:
            for session in [all_sessions.enter_context(closing(each)) for each in self._shared.values()]:
                session.shared = False
                if commit:
                    session.commit()
