"""The radar network in floating point, with its batch norms folded in. It needs no PyTorch.

A recording is (frames, range, Doppler, channels), in units of the model's `full_scale`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from ..fixed import Floats
from ..model import Model, Result, Weights
from .config import GestureConfig
from .lag import append_earlier
from .window import windows

CLUSTER_FLOOR = 1.0
"""Under each cluster's norm. Features are near 1 each, so this is a small part of one frame."""
WHOLE_FLOOR = 0.125
"""Under the norm of all the clusters, each of which is then at most 1."""

_POSITIONS = 1 << 16  # convolved at a time, which bounds the memory that dense frames take


def pooled(config: GestureConfig, weights: Weights, recording: Floats) -> tuple[Floats, np.ndarray]:
    """The activations (frames, cells, filters) of the cells that are ever active, and those."""
    active = windows(config, recording)
    responses = np.maximum(active.values @ weights["float.convolution.weight"], 0)
    cells, column = np.unique(active.cell, return_inverse=True)
    first = np.flatnonzero(np.diff(active.frame * config.cells + active.cell, prepend=-1))
    values = np.zeros((len(recording), len(cells), config.filters), responses.dtype)
    values[active.frame[first], column[first]] = np.add.reduceat(responses, first)
    return values, cells


def frame_features(config: GestureConfig, weights: Weights, recording: Floats) -> Floats:
    matrix = weights["float.dense.weight"].reshape(config.cells, config.filters, config.features)
    step = max(1, _POSITIONS // (config.height * config.width))
    sums = []
    for at in range(0, len(recording), step):
        values, cells = pooled(config, weights, recording[at : at + step])
        sums.append(np.tensordot(values, matrix[cells]))
    return np.maximum(np.concatenate(sums) + weights["float.dense.bias"], 0)


def stages(
    config: GestureConfig, weights: Weights, recordings: Sequence[Floats]
) -> dict[str, Floats]:
    """Each stage, named as in the integer model: a row for each frame, or for each gesture."""

    def layer(name: str, values: Floats) -> Floats:
        return values @ weights[f"float.{name}.weight"] + weights[f"float.{name}.bias"]

    features = [append_earlier(frame_features(config, weights, r), config.lag) for r in recordings]
    shares = [softmax(layer("assignment", f), axis=1) for f in features]
    centres = weights["float.vlad.centres"]
    residuals = np.stack(
        [a.T @ f - a.sum(axis=0)[:, None] * centres for a, f in zip(shares, features, strict=True)]
    )
    normalised = _normalise(residuals, CLUSTER_FLOOR)
    whole = _normalise(normalised.reshape(len(recordings), -1), WHOLE_FLOOR)
    hidden = whole @ weights["float.projection.weight"]
    gated = hidden * expit(layer("gate", hidden)) if config.gate else hidden
    return {
        "features": np.concatenate(features),
        "shares": np.concatenate(shares),
        "normalised": normalised,
        "hidden": hidden,
        "gated": gated,
        "scores": layer("classifier", gated),
    }


def classify(model: Model[GestureConfig], recordings: Sequence[Floats]) -> list[Result]:
    """Several gestures at once share one pass over the projection's weights."""
    scores = stages(model.config, model.weights, recordings)["scores"]
    return [Result(int(row.argmax()), row) for row in scores]


def _normalise(values: Floats, floor: float) -> Floats:
    return values / np.sqrt(np.square(values).sum(axis=-1, keepdims=True) + floor**2)
