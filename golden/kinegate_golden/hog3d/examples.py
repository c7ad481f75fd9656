"""A data set's clips as descriptors, worked out once for all folds and seeds."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed

from ..data import video
from ..data.dataset import TooShort
from ..fixed import Floats, Ints
from ..progress import track
from . import descriptor, gate, reference
from .config import VideoConfig

log = logging.getLogger("kinegate")

T = TypeVar("T")
_KEPT_BYTES = 2 << 30


class Budget:
    """Bytes of descriptors that may still be kept. Past that, they are worked out at each use."""

    def __init__(self, left: int = _KEPT_BYTES) -> None:
        self.left = left


class Example:
    """One clip's descriptors that pass the gate. `notes` say what reading it changed."""

    def __init__(self, config: VideoConfig, path: Path, budget: Budget) -> None:
        self.path = path
        self._config, self._budget = config, budget
        self._kept: dict[str, list[np.ndarray]] = {}
        clip = video.read(config, path)
        self.notes = clip.notes
        self.moves = bool(len(self._described("plain", clip.pixels)[0]))

    def values(self) -> Ints:
        return self._described("plain")[0]

    def float_values(self) -> Floats:
        return self._described("float")[0]

    def views(self) -> list[Ints]:
        """What training sees: the clip itself, and then each altered copy."""
        return [self.values(), *self._described("altered")]

    def _described(self, kind: str, pixels: Ints | None = None) -> list[np.ndarray]:
        if kind in self._kept:
            return self._kept[kind]
        config = self._config
        changes = _alterations(config) if kind == "altered" else [lambda same: same]
        if changes and pixels is None:
            pixels = video.read(config, self.path).pixels
        describe = reference.describe if kind == "float" else descriptor.describe
        found = []
        for change in changes:
            boxes = describe(config, change(pixels))
            passing = gate.active(boxes, gate.thresholds(config)) if config.gate else slice(None)
            found.append(boxes.values[passing])
        if (size := sum(values.nbytes for values in found)) <= self._budget.left:
            self._budget.left -= size
            self._kept[kind] = found
        return found


def load(config: VideoConfig, paths: Sequence[Path]) -> dict[Path, Example]:
    """An example for each clip that is long enough. The user is told of the others."""
    budget = Budget()

    def attempt(path: Path) -> Example | TooShort:
        try:
            return Example(config, path, budget)
        except TooShort as error:
            return error

    examples = {}
    for outcome in in_parallel(attempt, paths, "Describing clips"):
        if isinstance(outcome, TooShort):
            log.warning("Left out: %s", outcome)
        else:
            examples[outcome.path] = outcome
    for note, count in Counter(n for e in examples.values() for n in e.notes).items():
        log.warning("%d of %d clips: %s.", count, len(examples), note)
    if still := [example.path.name for example in examples.values() if not example.moves]:
        log.warning("Nothing moves enough to pass the gate in %s.", ", ".join(still))
    return examples


def in_parallel(function: Callable[..., T], items: Sequence[object], description: str) -> list[T]:
    """`function` of each item, on threads: decoding and numpy both release the interpreter."""
    with Parallel(-1, prefer="threads", return_as="generator") as parallel:
        results = parallel(delayed(function)(item) for item in items)
        return [result for result, _ in zip(results, track(items, description), strict=True)]


def _alterations(config: VideoConfig) -> list[Callable[..., Ints]]:
    return [lambda pixels: pixels[:, :, ::-1]] if config.mirror else []
