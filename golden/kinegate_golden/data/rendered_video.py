"""Made-up clips of balls that move over a still scene, for the demo and for tests."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..fixed import Floats
from .arrays import write_rendered

# A ball's place (x, y) and its growth, each in -1…1, at a phase in radians.
_MOTIONS: dict[str, Callable[[Floats], tuple[Floats | float, ...]]] = {
    "bounce": lambda phase: (0.0, np.sin(phase), 0.0),
    "circle": lambda phase: (np.cos(phase), np.sin(phase), 0.0),
    "pulse": lambda phase: (0.0, 0.0, np.sin(phase)),
    "sway": lambda phase: (np.sin(phase), 0.0, 0.0),
}
CLASSES = tuple(_MOTIONS)
_HOMES = np.array([(-0.3, -0.22), (0.3, -0.22), (-0.3, 0.22), (0.3, 0.22)])  # in frame heights


def render(
    motion: str, rng: np.random.Generator, frames: int = 33, height: int = 48, width: int = 64
) -> np.ndarray:
    """One clip, with its own scene, balls, paces and sensor noise."""
    t, y, x = np.ogrid[:frames, :height, :width]
    y, x = (y - height / 2) / height, (x - width / 2) / height
    scene = rng.uniform(50, 90) + sum(
        10 * np.sin(across * x + down * y + rng.uniform(0, 2 * np.pi))
        for across, down in rng.normal(0, 12, (3, 2))
    )
    cover = np.zeros((frames, height, width))
    for home in _HOMES + rng.uniform(-0.05, 0.05, _HOMES.shape):
        phase = 2 * np.pi * (t / rng.uniform(16, 24) + rng.random())
        across, down, growth = _MOTIONS[motion](phase)
        reach, radius = rng.uniform(0.08, 0.13), rng.uniform(0.09, 0.13) * (1 + 0.6 * growth)
        distance = np.hypot(x - home[0] - reach * across, y - home[1] - reach * down)
        cover = np.maximum(cover, np.clip((radius - distance) * height + 0.5, 0, 1))
    picture = scene + cover * (rng.uniform(170, 230) - scene) + rng.normal(0, 1.5, cover.shape)
    return np.clip(np.rint(picture), 0, 255).astype(np.uint8)


write = partial(write_rendered, CLASSES, render)
