"""The video core's results for an endless stream, in flat memory."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ..fixed import Ints
from ..model import Model, Window
from . import camera, inference, window
from .config import VideoConfig


def results(model: Model[VideoConfig], frames: Iterable[Ints]) -> Iterator[Window]:
    """Each result equals that of its frames sent as a clip."""
    config = model.config
    kept = (
        camera.pixels(config, frame[None])[0]
        for frame in islice(frames, 0, None, config.camera_skip)
    )
    for start, counts in window.slide(config, inference.layer_bags(model, kept)):
        yield Window(start, start + window.span(config), inference.label(model, counts))
