"""The motion gate: a box counts only if enough changes within it."""

from typing import TYPE_CHECKING

import numpy as np

from ..fixed import Ints
from ..model import Tensor
from .cell import pool
from .config import BOX_FRAMES, VideoConfig

if TYPE_CHECKING:
    from .descriptor import Descriptors


def tensors(config: VideoConfig) -> dict[str, Tensor]:
    """A threshold for each side, as wide as the motion of 512 sub-cells that go black to white."""
    bits = (512 * 255 * (config.sides[-1] // 8) ** 2).bit_length()
    return {"gate": Tensor((len(config.sides),), bits)} if config.gate else {}


def thresholds(config: VideoConfig) -> Ints:
    """The motion of a box of each side in which every pixel changes by `gate_level` a frame."""
    volumes = BOX_FRAMES * np.square(config.sides)
    return np.ceil(config.gate_level * volumes).astype(np.int64)


def block_motion(gradient: Ints) -> Ints:
    """Σ|Σdt| over each block of 4×4×4 sub-cells, which is an eighth of a box."""
    return pool(pool(np.abs(gradient[2], dtype=np.int64)))


def box_motion(blocks: Ints) -> Ints:
    """The motion of each box of one side, in the order t, y, x."""
    windows = np.lib.stride_tricks.sliding_window_view(blocks, (2, 2, 2))
    return windows.sum((3, 4, 5)).ravel()


def active(descriptors: "Descriptors", thresholds: Ints) -> np.ndarray:
    """Whether each box passes."""
    return descriptors.motion >= thresholds[descriptors.size]
