"""One-versus-one linear SVMs on the square roots of a histogram, in integers.

A pair's decision is `Σ w·√count + b·√total`: the float SVM's on the L1-normalised histogram,
times `√total`. So the bias is one more weight, and the total one more count.
"""

from math import comb

import numpy as np

from ..fixed import Floats, Ints, limits, quantise, round_sqrt
from ..model import Result, Tensor, Weights
from .config import VideoConfig

WEIGHT_BITS = 9  # block RAMs come in multiples of 9 bits
ROOT_FRACTION = 4  # √2, the worst case, is then 1.6% out


def tensors(config: VideoConfig) -> dict[str, Tensor]:
    """A row for each pair of classes (0, 1), (0, 2) … (1, 2) …: the words' weights, then bias."""
    if config.classifier == "none":
        return {}
    return {"svm": Tensor((comb(config.classes, 2), config.words + 1), WEIGHT_BITS, signed=True)}


def from_float(slopes: Floats, biases: Floats) -> dict[str, Ints]:
    """The tensors for SVMs that vote for a pair's first class if `slopes @ √(h/Σh) + biases > 0`.

    Only a decision's sign counts, so each pair is scaled to fill the format.
    """
    rows = np.column_stack([slopes, biases])
    peak = np.abs(rows).max(axis=1, keepdims=True)
    scaled = rows / np.where(peak > 0, peak, 1) * limits(WEIGHT_BITS, signed=True)[1]
    return {"svm": quantise(scaled, 0, WEIGHT_BITS, signed=True)}


def vote(classes: int, decisions: Ints | Floats) -> Ints:
    """Each class's votes. A positive decision is for the pair's first class."""
    first, second = np.triu_indices(classes, 1)
    return np.bincount(np.where(decisions > 0, first, second), minlength=classes)


def classify(config: VideoConfig, weights: Weights, histogram: Ints) -> Result:
    """The class with most votes, the lower on a tie. An empty histogram has no label or votes."""
    if not histogram.any():
        return Result(None, np.zeros(config.classes, np.int64), histogram)
    counts = np.append(histogram, histogram.sum()).astype(np.int64)
    roots = round_sqrt(counts << 2 * ROOT_FRACTION)
    votes = vote(config.classes, weights["svm"] @ roots)
    return Result(int(votes.argmax()), votes, histogram)
