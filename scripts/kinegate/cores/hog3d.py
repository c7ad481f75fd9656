"""The video core's side of the commands."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kinegate_golden.data import rendered_video, video, video_sets
from kinegate_golden.data.dataset import Dataset
from kinegate_golden.fixed import Ints
from kinegate_golden.hog3d import examples, inference, training
from kinegate_golden.hog3d.config import VideoConfig
from kinegate_golden.hog3d.examples import Example
from kinegate_golden.model import Model, Result, Weights

from . import Adapter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("kinegate")

VideoModel = Model[VideoConfig]


class VideoAdapter(Adapter[VideoConfig, Example]):
    demo_model = "video-demo"

    def scan(self, root: Path) -> Dataset:
        return video_sets.scan(root)

    def configure(self, config: VideoConfig, dataset: Dataset) -> VideoConfig:
        return video_sets.configure(config, dataset)

    def examples(self, config: VideoConfig, paths: Sequence[Path]) -> dict[Path, Example]:
        return examples.load(config, paths)

    def train(
        self, config: VideoConfig, examples: Sequence[Example], labels: Sequence[int]
    ) -> Weights:
        return training.train(config, examples, labels)

    def test(self, model: VideoModel, clips: Sequence[Example]) -> list[tuple[Result, Result]]:
        def both(clip: Example) -> tuple[Result, Result]:
            return (
                inference.classify_descriptors(model, clip.values()),
                inference.classify_float_descriptors(model, clip.float_values()),
            )

        return examples.in_parallel(both, clips, "Testing")

    def read(self, config: VideoConfig, path: Path, frames: int | None = None) -> np.ndarray:
        clip = video.read(config, path, frames)
        if clip.notes:
            log.warning("%s: %s.", path, "; ".join(clip.notes))
        return clip.pixels

    def encode(self, model: VideoModel, recording: np.ndarray) -> Ints:
        return recording

    def classify_float(self, model: VideoModel, recording: np.ndarray) -> Result:
        return inference.classify_float(model, recording)

    def stages(self, model: VideoModel, recording: np.ndarray) -> dict[str, np.ndarray]:
        return inference.stages(model, recording)

    def draw(
        self, figure: "Figure", model: VideoModel, recording: np.ndarray, result: Result
    ) -> None:
        from .hog3d_picture import draw

        draw(figure, model, recording, result)

    def render(self, root: Path, per_class: int, seed: int) -> None:
        rendered_video.write(root, per_class, seed)


ADAPTER = VideoAdapter()
