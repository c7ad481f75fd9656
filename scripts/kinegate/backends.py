"""The ways to classify a model's recordings: in software, or through the core's Verilog."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from kinegate_golden.errors import KinegateError, unknown
from kinegate_golden.model import Model, Result
from kinegate_golden.parallel import Mapped
from kinegate_golden.progress import track

from .cores import adapter

Answer = tuple[Result, dict[str, Any]]
"""A result, and the timing fields of an `Outcome` if the back end measures them."""
Backend = Callable[[Model, Sequence[np.ndarray]], Iterator[Answer]]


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


def _serial(port: str, model: Model, recordings: Sequence[np.ndarray]) -> Iterator[Answer]:
    from kinegate_boards.link.host import connect

    with connect(port, model) as board:
        for recording in recordings:
            yield board.classify(adapter(model.config).encode(model, recording)), {}


BACKENDS: dict[str, Backend] = {
    "golden": _golden,
    "float": _float,
    "verilator": partial(_simulated, "verilator"),
    "icarus": partial(_simulated, "icarus"),
}


def check(name: str, port: str | None) -> None:
    """Afterwards, there is a port if and only if the back end is `serial`."""
    if name not in (*BACKENDS, "serial"):
        raise unknown("back end", name, (*BACKENDS, "serial"))
    if (name == "serial") != (port is not None):
        raise KinegateError("--backend serial and --port, such as /dev/ttyUSB0, go together.")


def find(name: str, port: str | None = None) -> Backend:
    check(name, port)
    return BACKENDS[name] if port is None else partial(_serial, port)
