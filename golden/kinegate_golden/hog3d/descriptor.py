"""A clip's HOG3D descriptors: the stages from pixels to boxes, joined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..errors import KinegateError
from ..fixed import Ints
from .assembly import assemble
from .cell import normalise, pool
from .config import MIN_FRAMES, STEP, VideoConfig
from .formats import formats
from .gate import block_motion, box_motion
from .gradient import sub_cells
from .projection import project

_BATCH = 1 << 14  # sub-cells at a time, so that a stage's arrays stay in the processor's cache


@dataclass(frozen=True)
class Descriptors:
    """One row for each box, gated or not: by side, then t, y, x."""

    values: np.ndarray  # (boxes, 640)
    motion: Ints  # what the gate compares
    size: Ints  # index into `config.sides`


# For each side, the cells of eight frames and the motion of their blocks: half a box in time.
Blocks = list[tuple[np.ndarray, Ints]]
# Takes (3, t, y, x) sub-cell gradients to (10, t/2, y/2, x/2) cells.
CellsOf = Callable[[Ints], np.ndarray]


def integer_cells(config: VideoConfig) -> CellsOf:
    """The core's arithmetic, with results in the narrowest unsigned type that fits."""
    widths, kind = formats(config), np.min_scalar_type((1 << config.bits) - 1)
    return lambda gradient: normalise(widths, pool(project(widths, gradient))).astype(kind)


def describe(config: VideoConfig, pixels: Ints) -> Descriptors:
    """The integer descriptors of (T, H, W) pixels."""
    return describe_with(config, pixels, integer_cells(config))


def describe_with(config: VideoConfig, pixels: Ints, cells_of: CellsOf) -> Descriptors:
    if len(pixels) < MIN_FRAMES:
        raise KinegateError(f"The clip has {len(pixels)} frames, and a box needs {MIN_FRAMES}.")
    return join([blocks(config, lot, cells_of) for lot in steps(iter(pixels))])


def steps(frames: Iterator[Ints]) -> Iterator[Ints]:
    """Nine frames at a time, of which the last is also the next lot's first."""
    lot = list(islice(frames, 1))
    while len(lot := lot[-1:] + list(islice(frames, STEP))) > STEP:
        yield np.stack(lot)


def blocks(config: VideoConfig, pixels: Ints, cells_of: CellsOf) -> Blocks:
    """One layer of blocks, from nine frames."""
    if pixels.shape[1:] != (config.height, config.width):
        size = "×".join(map(str, pixels.shape[:0:-1]))
        raise KinegateError(f"The frames are {size}, not {config.width}×{config.height}.")

    def cells(gradient: Ints) -> np.ndarray:
        rows = max(_BATCH // gradient[0, :, :2].size, 1) * 2
        strips = [gradient[:, :, top : top + rows] for top in range(0, gradient.shape[2], rows)]
        return np.concatenate([np.moveaxis(cells_of(strip), 0, -1) for strip in strips], axis=1)

    return [(cells(gradient), block_motion(gradient)) for gradient in sub_cells(config, pixels)]


def join(layers: Sequence[Blocks]) -> Descriptors:
    """The boxes that two or more consecutive layers of blocks make."""
    values, motion = [], []
    for side in zip(*layers, strict=True):
        cells, moved = map(np.concatenate, zip(*side, strict=True))
        values.append(assemble(cells))
        motion.append(box_motion(moved))
    size = np.repeat(np.arange(len(motion)), [len(boxes) for boxes in motion])
    return Descriptors(np.concatenate(values), np.concatenate(motion), size)
