"""The ways to classify a model's recordings: in software, or through the core's Verilog."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from kinegate_golden.errors import unknown
from kinegate_golden.model import Model, Result
from kinegate_golden.progress import track

from .cores import adapter

Answer = tuple[Result, dict[str, Any]]
"""A result, and the timing fields of an `Outcome` if the back end measures them."""
Backend = Callable[[Model, Sequence[np.ndarray]], Iterator[Answer]]


class Mapped(Sequence[np.ndarray]):
    """`function` of each item, when it is asked for. Keeping only the latest keeps memory flat."""

    def __init__(self, function: Callable[[Any], np.ndarray], items: Sequence[Any]) -> None:
        self._length = len(items)
        self._at = lru_cache(1)(lambda index: function(items[index]))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._at(index)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._at, range(self._length))


def _golden(model: Model, recordings: Sequence[np.ndarray]) -> Iterator[Answer]:
    for recording in track(recordings, "Classifying"):
        yield adapter(model.config).classify(model, recording), {}


def _float(model: Model, recordings: Sequence[np.ndarray]) -> Iterator[Answer]:
    for recording in track(recordings, "Classifying"):
        yield adapter(model.config).classify_float(model, recording), {}


def _simulated(simulator: str, model: Model, recordings: Sequence[np.ndarray]) -> Iterator[Answer]:
    from kinegate_sim.harness import simulate

    inputs = Mapped(partial(adapter(model.config).encode, model), recordings)
    steps = track(range(len(inputs)), f"Building and running the core in {simulator}")
    for _, run in zip(steps, simulate(model, inputs, simulator), strict=True):
        clocks = {name: getattr(run, name) for name in ("cycles", "latency", "interval")}
        units = {name: activity._asdict() for name, activity in run.units.items()}
        yield run.result, clocks | {"units": units}


BACKENDS: dict[str, Backend] = {
    "golden": _golden,
    "float": _float,
    "verilator": partial(_simulated, "verilator"),
    "icarus": partial(_simulated, "icarus"),
}


def find(name: str) -> Backend:
    if name not in BACKENDS:
        raise unknown("back end", name, BACKENDS)
    return BACKENDS[name]
