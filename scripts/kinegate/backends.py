"""The ways to classify a model's recordings: in software, or through the core's Verilog."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from kinegate_golden.errors import unknown
from kinegate_golden.model import Model, Result
from kinegate_golden.progress import track

from .cores import adapter


@dataclass(frozen=True)
class Answer:
    """`clocks` has the timing fields of an `Outcome`, if the back end measures them."""

    recording: np.ndarray
    result: Result
    clocks: dict[str, Any] = field(default_factory=dict)


Backend = Callable[[Model, Iterable[np.ndarray]], Iterator[Answer]]


def _golden(model: Model, recordings: Iterable[np.ndarray]) -> Iterator[Answer]:
    for recording in recordings:
        yield Answer(recording, adapter(model.config).classify(model, recording))


def _float(model: Model, recordings: Iterable[np.ndarray]) -> Iterator[Answer]:
    for recording in recordings:
        yield Answer(recording, adapter(model.config).classify_float(model, recording))


def _simulated(simulator: Any, model: Model, recordings: Iterable[np.ndarray]) -> Iterator[Answer]:
    from kinegate_sim.harness import simulate

    read = list(recordings)  # a bad file is refused before the core is built
    runs = simulate(model, [adapter(model.config).encode(model, each) for each in read], simulator)
    for recording, run in zip(track(read, "Simulating"), runs, strict=True):
        clocks = {name: getattr(run, name) for name in ("cycles", "latency", "interval")}
        units = {name: asdict(activity) for name, activity in run.units.items()}
        yield Answer(recording, run.result, clocks | {"units": units})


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
