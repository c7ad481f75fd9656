"""Trains the video core: the gate, a vocabulary, the search that uses it, and the SVMs."""

from collections.abc import Sequence

import numpy as np

from ..errors import KinegateError
from ..fixed import Ints
from ..progress import track
from . import classifier, gate, inference, search, svm, vocabulary
from .config import VideoConfig
from .examples import Example, in_parallel


def train(
    config: VideoConfig, examples: Sequence[Example], labels: Sequence[int]
) -> dict[str, np.ndarray]:
    """Every array of a model, fitted to these examples alone."""
    _check_motion(examples, labels)
    rng = np.random.default_rng(config.seed)
    drawn = _draw(config, examples, rng)
    weights: dict[str, np.ndarray] = search.fit(
        config, vocabulary.kmeans(config, drawn, rng), drawn
    )
    if config.gate:
        weights["gate"] = gate.thresholds(config)

    histograms, truths = [], []
    for example, label in track(list(zip(examples, labels, strict=True)), "Counting words"):
        for values in filter(len, example.views()):
            histograms.append(inference.bag(config, weights, values))
            truths.append(label)
    weights |= svm.fit(config, np.array(histograms), np.array(truths))
    if config.classifier != "none":
        weights |= classifier.from_float(weights["float.slopes"], weights["float.biases"])
    return weights


def _draw(config: VideoConfig, examples: Sequence[Example], rng: np.random.Generator) -> Ints:
    """Up to `samples` descriptors of each clip, from any of its views."""

    def draw(job: tuple[Example, np.random.Generator]) -> Ints:
        example, own_rng = job
        values = np.concatenate(example.views())
        return own_rng.choice(values, min(config.samples, len(values)), replace=False)

    jobs = list(zip(examples, rng.spawn(len(examples)), strict=True))
    return np.concatenate(in_parallel(draw, jobs, "Drawing descriptors"))


def _check_motion(examples: Sequence[Example], labels: Sequence[int]) -> None:
    moving = {label for example, label in zip(examples, labels, strict=True) if example.moves}
    for example, label in zip(examples, labels, strict=True):
        if label not in moving:
            raise KinegateError(
                f"Nothing passes the motion gate in {example.path} or any other training clip of "
                "its class. Lower gate_level, or set gate=false."
            )
