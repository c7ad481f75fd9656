"""The radar core's side of the commands. Only `train` needs PyTorch."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kinegate_golden.data import radar, radar_sets, rendered_radar
from kinegate_golden.data.dataset import Dataset, TooShort
from kinegate_golden.errors import KinegateError
from kinegate_golden.fixed import Ints
from kinegate_golden.gesture import inference, reference
from kinegate_golden.gesture.config import GestureConfig
from kinegate_golden.gesture.points import Points
from kinegate_golden.gesture.quantisation import quantise
from kinegate_golden.model import Model, Result, Weights
from kinegate_golden.progress import track

from . import Adapter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("kinegate")

_BATCH = 32


class GestureAdapter(Adapter[GestureConfig, Points]):
    demo_model = "radar-demo"

    def scan(self, root: Path) -> Dataset:
        return radar_sets.scan(root)

    def configure(self, config: GestureConfig, dataset: Dataset) -> GestureConfig:
        # Only training configures, and this is before it has spent any time on reading.
        if find_spec("torch") is None:
            raise KinegateError(
                "Training the radar model needs PyTorch: pip install 'kinegate[train]'"
            )
        return radar_sets.configure(config, dataset)

    def examples(self, config: GestureConfig, paths: Sequence[Path]) -> dict[Path, Points]:
        examples = {}
        for path in track(paths, "Reading gestures"):
            try:
                examples[path] = Points.of(radar.read(config, path))
            except TooShort as error:
                log.warning("Left out: %s", error)
        return examples

    def train(
        self, config: GestureConfig, examples: Sequence[Points], labels: Sequence[int]
    ) -> Weights:
        from kinegate_golden.gesture import training

        return quantise(config, training.train(config, examples, labels), examples)

    def test(
        self, model: Model[GestureConfig], examples: Sequence[Points]
    ) -> list[tuple[Result, Result]]:
        results: list[tuple[Result, Result]] = []
        for at in track(range(0, len(examples), _BATCH), "Testing"):
            recordings = [each.dense(model.config) for each in examples[at : at + _BATCH]]
            exact = [self.classify(model, recording) for recording in recordings]
            results += zip(exact, reference.classify(model, recordings), strict=True)
        return results

    def read(self, config: GestureConfig, path: Path, frames: int | None = None) -> np.ndarray:
        return radar.read(config, path, frames)

    def encode(self, model: Model[GestureConfig], recording: np.ndarray) -> Ints:
        return radar.encode(model.config, recording)

    def classify_float(self, model: Model[GestureConfig], recording: np.ndarray) -> Result:
        return reference.classify(model, [recording])[0]

    def stages(self, model: Model[GestureConfig], recording: np.ndarray) -> dict[str, np.ndarray]:
        return inference.stages(model, self.encode(model, recording))

    def draw(
        self, figure: "Figure", model: Model[GestureConfig], recording: np.ndarray, result: Result
    ) -> None:
        from .gesture_picture import draw

        draw(figure, model, self.stages(model, recording), result)

    def render(self, root: Path, per_class: int, seed: int) -> None:
        rendered_radar.write(root, per_class, seed)


ADAPTER = GestureAdapter()
