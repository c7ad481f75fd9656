"""Each sub-cell's summed gradient, from the integral of each frame. All of it is exact."""

import numpy as np

from ..fixed import Ints
from .config import VideoConfig


def grid(config: VideoConfig, side: int) -> tuple[int, int]:
    """The rows and columns of sub-cells that the boxes of this side cover."""
    rows, columns = (config.boxes_along(length, side) for length in (config.height, config.width))
    return 4 * (rows + 1), 4 * (columns + 1)


def integral(pixels: Ints) -> Ints:
    """At [t, y, x], the sum of frame t above row y and left of column x.

    The last row and column are repeated first, which makes the gradients there zero.
    """
    frames, height, width = pixels.shape
    sums = np.zeros((frames, height + 2, width + 2), np.int32)
    sums[:, 1:, 1:] = np.pad(pixels, ((0, 0), (0, 1), (0, 1)), "edge")
    return sums.cumsum(2, out=sums).cumsum(1, out=sums)


def sub_cells(config: VideoConfig, pixels: Ints) -> list[Ints]:
    """For each box side, Σdx, Σdy and Σdt, shaped (3, frame pairs, rows, columns).

    A sum of differences is the difference of two sums: the sub-cell moved by one, less itself.
    """
    pairs = (len(pixels) - 1) // 2
    sums = integral(pixels[: 2 * pairs + 1])
    both = sums[:-1:2] + sums[1::2]

    def areas(sums: Ints, side: int, down: int = 0, right: int = 0) -> Ints:
        rows, columns = grid(config, side)
        corners = sums[:, down :: side // 8, right :: side // 8][:, : rows + 1, : columns + 1]
        return np.diff(np.diff(corners, axis=1), axis=2)

    gradients = []
    for side in config.sides:
        here = areas(both, side)
        dx, dy = areas(both, side, right=1) - here, areas(both, side, down=1) - here
        gradients.append(np.stack([dx, dy, np.diff(areas(sums[::2], side), axis=0)]))
    return gradients
