"""Work on many items: on all processors, or one item at a time as each is asked for."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

from .progress import track

A = TypeVar("A")
T = TypeVar("T")


def in_parallel(function: Callable[[A], T], items: Sequence[A], description: str) -> list[T]:
    """`function` of each item, on threads: decoding and numpy both release the interpreter."""
    from joblib import cpu_count  # unlike os's, it heeds a container's limit
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(cpu_count()) as pool:
        try:
            jobs = [pool.submit(lambda n: function(items[n]), n) for n in range(len(items))]
            return [job.result() for job in track(jobs, description)]
        finally:
            pool.shutdown(cancel_futures=True)


class Mapped(Sequence[T]):
    """`function` of each item, when it is asked for. Keeping only the latest keeps memory flat."""

    def __init__(self, function: Callable[[Any], T], items: Sequence[Any]) -> None:
        self._length = len(items)
        self._at = lru_cache(1)(lambda index: function(items[index]))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._at(index)

    def __iter__(self) -> Iterator[T]:
        return map(self._at, range(self._length))
