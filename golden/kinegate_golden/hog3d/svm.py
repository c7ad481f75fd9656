"""One-versus-one SVMs on L1-normalised histograms, in float.

They are the host's classifier when the core has none, and else what the core's is rounded from.
Their arrays are named `float.*`, since no hardware holds them.
"""

from itertools import combinations

import numpy as np

from ..fixed import Floats, Ints
from ..model import Weights
from .config import VideoConfig


def kernel_of(config: VideoConfig) -> str:
    return config.kernel if config.classifier == "none" else "sqrt"


def features(kernel: str, histograms: Ints) -> Floats:
    shares = histograms / histograms.sum(-1, keepdims=True)
    return np.sqrt(shares) if kernel == "sqrt" else shares


def gram(kernel: str, a: Floats, b: Floats) -> Floats:
    """The kernel between each row of `a` and each of `b`. χ² is additive: Σ 2ab/(a+b)."""
    if kernel != "chi2":
        return a @ b.T
    with np.errstate(divide="ignore"):  # 1/0 is infinite, which rightly makes that term 0
        inverse = 1 / b
        return np.stack([(2 / (row + inverse)).sum(1) for row in 1 / a])


def fit(config: VideoConfig, histograms: Ints, labels: Ints) -> dict[str, np.ndarray]:
    """Train on histograms that are not empty. A class that has none loses to every other."""
    from sklearn.svm import SVC  # a second to import, which classifying is spared

    kernel = kernel_of(config)
    x = features(kernel, histograms)
    duals = np.zeros((config.classes, len(x)))  # [c, n]: sample n's weight against class c
    slopes, biases = [], []
    for first, second in combinations(range(config.classes), 2):
        rows = np.flatnonzero((labels == first) | (labels == second))
        if len(np.unique(labels[rows])) < 2:
            slopes.append(np.zeros(config.words))
            biases.append(1.0 if first in labels else -1.0)
            continue
        products = gram(kernel, x[rows], x[rows])
        # χ² and square roots have a diagonal of 1; this gives the cost that meaning for linear.
        cost = config.svm_cost / products.diagonal().mean()
        machine = SVC(C=cost, kernel="precomputed").fit(products, labels[rows] == first)
        support, weights = rows[machine.support_], machine.dual_coef_[0]
        duals[first + second - labels[support], support] = weights
        slopes.append(weights @ x[support])
        biases.append(machine.intercept_[0])

    arrays = {"float.biases": np.array(biases, np.float32)}
    if kernel != "chi2":
        return arrays | {"float.slopes": np.array(slopes, np.float32)}
    used = duals.any(0)
    return arrays | {
        "float.support": histograms[used].astype(np.int32),
        "float.support_labels": labels[used].astype(np.uint8),
        "float.duals": duals[:, used].astype(np.float32),
    }


def decisions(config: VideoConfig, weights: Weights, histogram: Ints) -> Floats:
    """One value for each pair of classes, positive for the pair's first."""
    kernel = kernel_of(config)
    x = features(kernel, histogram)
    if kernel != "chi2":
        return weights["float.slopes"] @ x + weights["float.biases"]
    [products] = gram(kernel, x[None], features(kernel, weights["float.support"]))
    membership = np.eye(config.classes)[weights["float.support_labels"]]
    against = (weights["float.duals"] * products) @ membership
    return (against + against.T)[np.triu_indices(config.classes, 1)] + weights["float.biases"]
