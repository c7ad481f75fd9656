"""The 3×3 windows that hold something, grouped by pooled cell.

The convolution has no bias, so every other window gives exactly zero.
"""

from dataclasses import dataclass

import numpy as np

from ..fixed import Ints
from .config import KERNEL, TAPS, GestureConfig


@dataclass(frozen=True)
class Windows:
    """`values` is (windows, taps × channels), in order of `frame`, `cell`, then row and column."""

    values: np.ndarray
    frame: Ints
    cell: Ints


def windows(config: GestureConfig, frames: np.ndarray) -> Windows:
    pool, (rows, columns) = config.pool, config.grid
    height, width = rows * pool, columns * pool
    padded = np.zeros((len(frames), height + 2, width + 2, config.channels), frames.dtype)
    padded[:, 1 : config.height + 1, 1 : config.width + 1] = frames
    positions = padded.reshape(-1, config.channels)
    offsets = (np.arange(KERNEL)[:, None] * (width + 2) + np.arange(KERNEL)).ravel()

    # A window goes by its top left corner in the padded frame.
    occupied = np.flatnonzero(positions.ravel() != 0) // config.channels
    seen = np.zeros(padded.shape[:3], bool)
    # Corners past the frame's top or left wrap into the padding, which is then cleared.
    seen.ravel()[occupied[:, None] - offsets] = True
    seen[:, height:] = seen[:, :, width:] = False
    corner = np.flatnonzero(seen)
    frame, row, column = np.unravel_index(corner, seen.shape)
    cell = row // pool * columns + column // pool
    order = np.argsort(frame * config.cells + cell, kind="stable")
    values = positions.take(corner[order, None] + offsets, axis=0)
    return Windows(values.reshape(-1, TAPS * config.channels), frame[order], cell[order])
