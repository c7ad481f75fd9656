"""Lets long loops report their progress without knowing who, if anyone, is watching."""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Watcher = Callable[[Collection[Any], str], Iterable[Any]]

watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda steps, _: steps)


def track(steps: Collection[T], description: str) -> Iterable[T]:
    """`steps`, with a progress bar when a command runs on a terminal."""
    return watcher.get()(steps, description)
