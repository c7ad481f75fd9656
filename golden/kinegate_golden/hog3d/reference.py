"""The descriptor in float64, which the integer model is measured against."""

import numpy as np

from ..fixed import Floats, Ints
from .cell import pool
from .config import VideoConfig
from .descriptor import Descriptors, describe_with
from .formats import GOLDEN_RATIO, NOISE_FLOOR, THRESHOLD
from .projection import reaches


def _norm(vectors: Floats) -> Floats:
    return np.sqrt((vectors * vectors).sum(0))


def project(gradient: Ints) -> Floats:
    """(3, …) gradients to (10, …) bins that sum to each gradient's length."""
    g: Floats = gradient.astype(np.float64)
    norm = _norm(g)
    q = np.maximum(reaches(g, g / GOLDEN_RATIO) - THRESHOLD * norm, 0)
    return q * (norm / np.where(norm > 0, q.sum(0), 1))


def normalise(sums: Floats) -> Floats:
    return sums / (_norm(sums) + NOISE_FLOOR)


def describe(config: VideoConfig, pixels: Ints) -> Descriptors:
    """The descriptors of (T, H, W) pixels, with values in 0…1."""
    return describe_with(config, pixels, lambda g: normalise(pool(project(g))))
