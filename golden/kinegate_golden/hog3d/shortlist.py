"""A few candidates for each descriptor's nearest word, from a short 4-bit sketch of it.

The vocabulary is cut into banks of consecutive words, and each bank offers the word whose sketch
is nearest. So the true word is lost only to a rival in its own bank, and `fit` orders the words
to keep rivals apart.
"""

import numpy as np

from ..fixed import Floats, Ints, exact_product, quantise, saturate
from ..model import Tensor, Weights
from .config import DIMENSIONS, VideoConfig

SKETCH_BITS = 4  # the most at which a DSP makes four products
SKETCH_SHIFT = 8  # from a projection's integer sum to steps of the sketch
BIAS_BITS, COST_BITS = 18, 16

_MIDDLE = 1 << SKETCH_BITS - 1
_CLIP = 2.9  # standard deviations at which a sketch saturates
_LONGEST_AXIS = 100  # past this length too many of an axis's values would saturate
_UNSEEN_SHARE = 0.4  # the rest of a word's length off the axes is taken to match the descriptor's
_SAMPLES, _RIVALS, _SWEEPS = 6000, 24, 3


def tensors(config: VideoConfig) -> dict[str, Tensor]:
    return {
        "axes": Tensor((config.axes, DIMENSIONS), SKETCH_BITS, signed=True),
        "axis_biases": Tensor((config.axes,), BIAS_BITS, signed=True),
        "sketches": Tensor((config.words, config.axes), SKETCH_BITS),
        "sketch_costs": Tensor((config.words,), COST_BITS),
    }


def sketch(config: VideoConfig, weights: Weights, values: Ints) -> Ints:
    """The top bits of each descriptor, projected on the axes."""
    top = values >> config.bits - SKETCH_BITS
    sums = exact_product(top, weights["axes"].T, DIMENSIONS << 2 * SKETCH_BITS)
    return saturate((sums + weights["axis_biases"]) >> SKETCH_SHIFT, SKETCH_BITS)


def candidates(config: VideoConfig, weights: Weights, values: Ints) -> Ints:
    """For each descriptor, each bank's word of least cost, the lower on a tie."""
    costs = _costs(config, weights, values)
    starts = range(0, config.words, config.bank_size)
    return np.column_stack([at + costs[:, at : at + config.bank_size].argmin(1) for at in starts])


def _costs(config: VideoConfig, weights: Weights, values: Ints) -> Ints:
    bound = config.axes << 2 * SKETCH_BITS + 1
    costs = exact_product(-2 * sketch(config, weights, values), weights["sketches"].T, bound)
    costs += weights["sketch_costs"].astype(costs.dtype)
    return costs


def fit(config: VideoConfig, words: Ints, descriptors: Ints) -> dict[str, Ints]:
    """The tensors, and "words" in their new order."""
    # The words stand in for descriptors that fall where the training set has few.
    sample = np.concatenate([descriptors[:: -(-len(descriptors) // _SAMPLES)], words])
    dropped = config.bits - SKETCH_BITS
    points, centres = np.ldexp(sample, -dropped, dtype=float), np.ldexp(words, -dropped)
    distances = np.square(centres).sum(axis=1) - 2 * points @ centres.T
    owners = distances.argmin(axis=1)

    directions = _directions(config, centres, _rivalry(owners, distances))
    truncation = np.mean(points - (sample >> dropped), axis=0)
    weights = _sketched(centres, directions, truncation)
    order = _banked(config, _rivalry(owners, _costs(config, weights, sample)))
    by_word = {name: weights[name][order] for name in ("sketches", "sketch_costs")}
    return weights | by_word | {"words": words[order]}


def _rivalry(owners: Ints, costs: Ints | Floats) -> Floats:
    """For each pair of words, how often one costs little where the other is the right answer."""
    words = costs.shape[1]
    rivals = min(_RIVALS, words)
    cheapest = np.argpartition(costs, rivals - 1, axis=1)[:, :rivals]
    ranks = np.take_along_axis(costs, cheapest, axis=1).argsort(axis=1, kind="stable").argsort()
    rivalry = np.zeros((words, words))
    np.add.at(rivalry, (owners[:, None], cheapest), 1 / (1 + ranks))
    np.fill_diagonal(rivalry, 0)
    return rivalry + rivalry.T


def _directions(config: VideoConfig, centres: Floats, rivalry: Floats) -> Floats:
    """Orthonormal columns that span the principal axes of the differences between rivals."""
    scatter = centres.T @ (np.diag(rivalry.sum(axis=1)) - rivalry) @ centres
    principal = np.linalg.eigh(scatter).eigenvectors[:, -config.axes :]
    # A random turn gives every axis the same spread, so that one step of the sketch suits all.
    noise = np.random.default_rng(config.seed).normal(size=principal.shape)
    turn, triangle = np.linalg.qr(principal.T @ noise)
    return principal @ turn * np.sign(triangle.diagonal())


def _sketched(centres: Floats, directions: Floats, truncation: Floats) -> dict[str, Ints]:
    """Rounds the axes, and sketches the words with them. A word's cost is its squared length."""
    mean, step = centres.mean(axis=0), 1 << SKETCH_SHIFT
    offsets = centres - mean
    seen = offsets @ directions
    filling = step * _MIDDLE / _CLIP
    length = filling / max(seen.std(), filling / _LONGEST_AXIS)
    axes = quantise(length * directions.T, 0, SKETCH_BITS, signed=True)
    biases = step * _MIDDLE - axes @ (mean - truncation)
    sketches = quantise(offsets @ axes.T / step + _MIDDLE - 0.5, 0, SKETCH_BITS)
    unseen = (np.square(offsets).sum(axis=1) - np.square(seen).sum(axis=1)) * (length / step) ** 2
    costs = np.square(sketches).sum(axis=1) + _UNSEEN_SHARE * unseen
    return {
        "axes": axes,
        "axis_biases": quantise(biases, 0, BIAS_BITS, signed=True),
        "sketches": sketches,
        "sketch_costs": quantise(costs, 0, COST_BITS),
    }


def _banked(config: VideoConfig, rivalry: Floats) -> Ints:
    """An order of the words with little rivalry inside any bank: greedy, then by swaps."""
    everyone = np.arange(config.words)
    room = np.bincount(everyone // config.bank_size)
    bank, clash = np.zeros_like(everyone), np.zeros((len(room), config.words))
    for word in np.argsort(-rivalry.sum(axis=1), kind="stable"):
        bank[word] = np.where(room > 0, clash[:, word], np.inf).argmin()
        room[bank[word]] -= 1
        clash[bank[word]] += rivalry[word]
    for word in np.tile(everyone, _SWEEPS):
        own, home = clash[bank, everyone], bank[word]
        apart = 2 * rivalry[word] * (bank != home)
        gains = own[word] + own - clash[bank, word] - clash[home] + apart
        if gains[other := gains.argmax()] > 0:
            clash[home] += rivalry[other] - rivalry[word]
            clash[bank[other]] -= rivalry[other] - rivalry[word]
            bank[word], bank[other] = bank[other], home
    return np.argsort(bank, kind="stable")
