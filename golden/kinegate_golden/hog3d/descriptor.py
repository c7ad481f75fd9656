"""A clip's HOG3D descriptors: the stages from pixels to boxes, joined."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import KinegateError
from ..fixed import Ints
from .assembly import assemble
from .cell import normalise, pool
from .config import BOX_FRAMES, MIN_FRAMES, VideoConfig
from .formats import formats
from .gate import block_motion, box_motion
from .gradient import sub_cells
from .projection import project

_STEP = BOX_FRAMES // 2
_BATCH = 1 << 14  # sub-cells at a time, so that a stage's arrays stay in the processor's cache


@dataclass(frozen=True)
class Descriptors:
    """One row for each box, gated or not: by side, then t, y, x."""

    values: np.ndarray  # (boxes, 640)
    motion: Ints  # what the gate compares
    size: Ints  # index into `config.sides`


def describe(config: VideoConfig, pixels: Ints) -> Descriptors:
    """The integer descriptors of (T, H, W) pixels, in the narrowest unsigned type that fits."""
    widths, kind = formats(config), np.min_scalar_type((1 << config.bits) - 1)
    return describe_with(
        config, pixels, lambda g: normalise(widths, pool(project(widths, g))).astype(kind)
    )


def describe_with(
    config: VideoConfig, pixels: Ints, cells_of: Callable[[Ints], np.ndarray]
) -> Descriptors:
    """`cells_of` takes (3, t, y, x) sub-cell gradients to (10, t/2, y/2, x/2) cells."""
    if pixels.shape[1:] != (config.height, config.width):
        size = "×".join(map(str, pixels.shape[:0:-1]))
        raise KinegateError(f"The frames are {size}, not {config.width}×{config.height}.")
    if len(pixels) < MIN_FRAMES:
        raise KinegateError(f"The clip has {len(pixels)} frames, and a box needs {MIN_FRAMES}.")

    def layer(gradient: Ints) -> np.ndarray:
        rows = max(_BATCH // gradient[0, :, :2].size, 1) * 2
        strips = [gradient[:, :, top : top + rows] for top in range(0, gradient.shape[2], rows)]
        return np.concatenate([np.moveaxis(cells_of(strip), 0, -1) for strip in strips], axis=1)

    steps = []
    for first in range(0, len(pixels) - _STEP, _STEP):
        gradients = sub_cells(config, pixels[first : first + _STEP + 1])
        steps.append([(layer(gradient), block_motion(gradient)) for gradient in gradients])

    values, motion = [], []
    for side in zip(*steps, strict=True):
        cells, blocks = map(np.concatenate, zip(*side, strict=True))
        values.append(assemble(cells))
        motion.append(box_motion(blocks))
    size = np.repeat(np.arange(len(motion)), [len(boxes) for boxes in motion])
    return Descriptors(np.concatenate(values), np.concatenate(motion), size)
