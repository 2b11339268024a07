"""A cached property that may use a session."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class cached_property(Generic[T]):
    """Before Python 3.12, that of `functools` has one lock for all instances of a class.

    A step that holds it and waits for a shared session would deadlock with the step that holds the session.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:  # asked of the class, as by `inspect`
            return cast(T, self)
        value = self._compute(instance)
        vars(instance)[self._compute.__name__] = value
        return value
