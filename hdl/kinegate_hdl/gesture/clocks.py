"""Clock counts calculated from a configuration and from how sparse the data is."""

from dataclasses import dataclass

from kinegate_golden.gesture.config import TAPS, GestureConfig

from .ring import split

_PIPELINES = 300  # the registers and FIFOs between the ports, in all


@dataclass(frozen=True)
class Workload:
    """What the core's time depends on. The counts are for a mean frame.

    Attributes
    ----------
    values, windows, cells
        Input values that are not zero, and the 3×3 windows and the pooled cells that see one.
    active
        The share of the pooled activations in those cells, and of the features, that is not zero.
    projected
        The same for the projection's input.
    """

    frames: float
    values: float
    windows: float
    cells: float
    active: float
    projected: float


def typical(config: GestureConfig) -> Workload:
    """Soli's means, scaled to the frame's size."""
    area = config.height * config.width / 1024
    windows = 48 * area
    cells = windows * ((config.pool + 4) / (5 * config.pool)) ** 2
    return Workload(61.6, 41 * area * config.channels / 4, windows, cells, 0.5, 0.95)


def dense(config: GestureConfig, frames: float = 61.6) -> Workload:
    """No zero anywhere: the most that a gesture of this length can take."""
    windows = config.cells * config.pool**2
    return Workload(
        frames, config.height * config.width * config.channels, windows, config.cells, 1, 1
    )


def _matrix(inputs: float, outputs: int, lanes: int, active: float) -> float:
    lanes, steps = split(outputs, lanes)
    return inputs * max(1, active * steps) + lanes * steps


def frame_clocks(config: GestureConfig, work: Workload) -> dict[str, float]:
    """What each unit spends on a frame. They overlap, so the greatest sets the pace."""
    lanes, steps = split(config.clusters, config.cluster_lanes)
    activations = work.cells * config.filters
    return {
        "framing": config.height * config.width,
        "convolution": TAPS * work.values,
        "pooling": work.windows + activations,
        "dense": _matrix(activations, config.features, config.lanes, work.active),
        "assignment": _matrix(config.dimensions, config.clusters, lanes, work.active),
        "vlad": (lanes + config.dimensions) * steps,
    }


def gesture_clocks(config: GestureConfig, work: Workload) -> dict[str, float]:
    """What each unit spends on a gesture after its last frame, one after another."""
    inputs, hidden, lanes = config.clusters * config.dimensions, config.hidden, config.cluster_lanes
    return {
        "normalisation": 2 * config.dimensions,
        "projection": _matrix(inputs, hidden, config.lanes, work.projected),
        "gate": _matrix(hidden, hidden, lanes, 1) if config.gate else 0,
        "classifier": _matrix(hidden, config.classes, lanes, 1),
    }


def interval(config: GestureConfig, work: Workload | None = None) -> int:
    """Clocks from result to result, for gestures back to back and a memory that keeps up."""
    work = work or typical(config)
    frame, after = frame_clocks(config, work), gesture_clocks(config, work)
    # The clusters take no frame until the projection has emptied them, and external weights
    # share one port.
    held = max(frame["vlad"], frame["dense"] if config.external else 0)
    return round(max(work.frames * max(frame.values()), work.frames * held + after["projection"]))


def latency(config: GestureConfig, work: Workload | None = None) -> int:
    """Clocks from the last beat in to the last beat out, if no earlier frame is still waiting."""
    work = work or typical(config)
    frame = frame_clocks(config, work)
    last_frame = frame["assignment"] + 2 * config.clusters + frame["vlad"]
    last_frame += max(0, max(frame.values()) - frame["framing"])
    return round(last_frame + sum(gesture_clocks(config, work).values()) + _PIPELINES)
