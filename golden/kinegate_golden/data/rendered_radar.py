"""Made-up range-Doppler frames of a hand over a radar, for the demo and for tests."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..fixed import Floats
from .arrays import write_rendered

# The hand's distance from where it rests, in -1…1, as the gesture's progress goes from 0 to 1.
_MOTIONS: dict[str, Callable[[Floats], Floats]] = {
    "pull": lambda progress: -np.cos(np.pi * progress),
    "push": lambda progress: np.cos(np.pi * progress),
    "tap": lambda progress: -0.6 * np.sin(np.pi * progress) ** 2,
    "wiggle": lambda progress: 0.12 * np.sin(6 * np.pi * progress),
}
CLASSES = tuple(_MOTIONS)
_IDLE_DENSITY = 0.002  # a fifth of that of a Soli gesture
_NOISE_FLOOR = 0.12  # taken off every value, as Soli does, which leaves most exactly zero


def render(
    motion: str, rng: np.random.Generator, height: int = 32, width: int = 32, channels: int = 4
) -> Floats:
    """One gesture in 0…1, with its own length, distance, reach and noise."""
    frames = rng.integers(20, 33)
    progress = np.clip(np.linspace(-rng.uniform(0, 0.2), 1 + rng.uniform(0, 0.2), frames), 0, 1)
    offset = rng.uniform(0.12, 0.18) * _MOTIONS[motion](progress)
    distance = height * (rng.uniform(0.28, 0.36) + offset)
    doppler = width * (0.5 + 10 * np.gradient(offset))
    t, row, column, _ = np.ogrid[:frames, :height, :width, :1]
    echo = np.exp(-((row - distance[t]) ** 2 + (column - doppler[t]) ** 2) / rng.uniform(1.2, 2))
    echo = echo * rng.uniform(0.7, 1, channels)
    noise = rng.rayleigh(0.028, echo.shape)
    return np.clip(echo + noise - _NOISE_FLOOR, 0, 1).astype(np.float32)


def idle(frames: int, like: Floats, rng: np.random.Generator) -> Floats:
    """Nothing happening: sparse noise, of up to half the peak of the recording `like`."""
    noise = np.zeros((frames, *like.shape[1:]), np.float32)
    places = rng.integers(noise.size, size=rng.binomial(noise.size, _IDLE_DENSITY))
    noise.ravel()[places] = rng.uniform(0, like.max() / 2, len(places))
    return noise


write = partial(write_rendered, CLASSES, render)
