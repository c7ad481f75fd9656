"""ReLU, the sum over each cell, and the step down to the activations' width."""

from dataclasses import dataclass

import numpy as np

from ..fixed import Ints
from ..model import Weights
from .config import GestureConfig
from .formats import Formats
from .rescale import rescale
from .window import Windows


@dataclass(frozen=True)
class Pooled:
    """Frames' pooled activations at `rows`, which index (cell, filter). The rest are zero."""

    values: Ints
    rows: Ints


def pool(
    config: GestureConfig, weights: Weights, windows: Windows, sums: Ints, frames: int
) -> Pooled:
    """`sums` is the convolution of each window."""
    first = np.flatnonzero(np.diff(windows.frame * config.cells + windows.cell, prepend=-1))
    totals = np.add.reduceat(np.maximum(sums, 0), first)
    cells, column = np.unique(windows.cell[first], return_inverse=True)
    values = np.zeros((frames, len(cells), config.filters), np.int32)
    values[windows.frame[first], column] = rescale(Formats(config).convolution, weights, totals)
    rows = cells[:, None] * config.filters + np.arange(config.filters)
    return Pooled(values.reshape(frames, rows.size), rows.ravel())
