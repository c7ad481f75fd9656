"""The nearest word to each descriptor, by squared distance. A tie goes to the lower index."""

import numpy as np

from ..fixed import Ints, exact_product
from ..model import Tensor, Weights
from .config import DIMENSIONS, VideoConfig

_BLOCK = 1024  # descriptors at a time, which keeps memory flat and their costs in cache
_FLOAT64_BITS = 22  # the widest centred values whose 640 products sum exactly in float64


def tensors(config: VideoConfig) -> dict[str, Tensor]:
    return {"words": Tensor((config.words, DIMENSIONS), config.bits)}


def fit(config: VideoConfig, words: Ints, descriptors: Ints) -> dict[str, Ints]:
    """All of `tensors(config)`, from a vocabulary and the descriptors it was made from."""
    return {"words": words}


def nearest(config: VideoConfig, weights: Weights, values: Ints) -> Ints:
    """The word that the core picks for each row of `values`."""
    return exhaustive(values, weights["words"], config.bits)


def exhaustive(values: Ints, words: Ints, bits: int) -> Ints:
    """The nearest of all the words to each row of `values`."""
    # Moving both to mid-scale keeps the distances, and keeps 8-bit products exact in float32.
    middle = np.int32(1 << bits - 1)
    centred = words.astype(np.int32).T - middle
    norms = np.square(centred, dtype=np.int64).sum(axis=0)
    found = np.empty(len(values), np.int64)
    for start in range(0, len(values), _BLOCK):
        block = slice(start, start + _BLOCK)
        costs = _products(values[block] - middle, centred, bits)
        costs *= -2
        costs += norms.astype(costs.dtype)
        found[block] = costs.argmin(axis=1)
    return found


def _products(a: Ints, b: Ints, bits: int) -> Ints:
    """`a @ b` for signed values of `bits`, in two parts where float64 cannot hold it whole."""
    bound = DIMENSIONS << 2 * (min(bits, _FLOAT64_BITS) - 1)
    if bits <= _FLOAT64_BITS:
        return exact_product(a, b, bound)
    split = bits // 2
    high, low = np.divmod(a, 1 << split)
    return (exact_product(high, b, bound) << split) + exact_product(low, b, bound)
