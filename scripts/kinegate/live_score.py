"""Scores a model on test recordings that are joined into one stream, with idle gaps between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from kinegate_golden.data.dataset import Sample, background_of
from kinegate_golden.model import Model, Window
from kinegate_golden.progress import track

from . import live
from .cores import adapter


@dataclass(frozen=True)
class Sighting:
    """What became of one recording. Its events are those that overlap it more than any other.

    `delay` is the seconds from its first frame to the first right result, and None if none came.
    """

    truth: int
    labels: tuple[int | None, ...]
    delay: float | None


@dataclass(frozen=True)
class LiveScore:
    """A false alarm is an event that overlaps no action. Scores of several streams add up.

    `windows` says, of each result that lies wholly within a recording, whether it is right.
    """

    sightings: list[Sighting] = field(default_factory=list)
    windows: list[bool] = field(default_factory=list)
    false_alarms: int = 0
    gaps: int = 0
    seconds: float = 0.0

    def __add__(self, other: "LiveScore") -> "LiveScore":
        return LiveScore(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def record(self, classes: Sequence[str]) -> dict[str, Any]:
        """The keys that `eval --live` adds. A figure with no samples behind it is None."""
        found = {
            name: [s.truth in s.labels for s in self.sightings if s.truth == label]
            for label, name in enumerate(classes)
        }
        return {
            "recall": {name: _mean(hits) for name, hits in found.items() if hits},
            "found_once": _mean([s.labels == (s.truth,) for s in self.sightings]),
            "wrong_events": sum(label != s.truth for s in self.sightings for label in s.labels),
            "false_alarms": self.false_alarms,
            "false_alarms_per_hour": self.false_alarms * 3600 / self.seconds,
            "gaps": self.gaps,
            "stream_seconds": self.seconds,
            "delay": _mean([s.delay for s in self.sightings if s.delay is not None]),
            "window_accuracy": _mean(self.windows),
        }


def score(model: Model, samples: Sequence[Sample]) -> LiveScore:
    """Run the golden model on these recordings, in an order and with gaps drawn from its seed."""
    core, config = adapter(model.config), model.config
    rng = np.random.default_rng(config.seed)
    actions: list[tuple[int, int, int]] = []  # first frame, end and class
    sent = 0

    def pieces() -> Iterator[np.ndarray]:
        before = None
        for index in track(list(rng.permutation(len(samples))), "Streaming"):
            recording, label = core.read(config, samples[index].path), samples[index].label
            yield core.idle(config, before, recording, rng)
            if label != background_of(model.classes):
                actions.append((sent, sent + len(recording), label))
            yield (before := recording)
        yield core.idle(config, before, None, rng)

    def frames() -> Iterator[np.ndarray]:
        nonlocal sent
        for piece in pieces():
            for frame in piece:
                sent += 1
                yield frame

    known = [(window, sent) for window in live.golden(model, frames())]
    rate, windows = core.rate(config), [window for window, _ in known]
    sightings, false_alarms = _sightings(actions, known, rate, core.lead(config))
    inside = [
        window.result.label == truth
        for start, end, truth in actions
        for window in windows
        if start <= window.start and window.end <= end
    ]
    return LiveScore(sightings, inside, false_alarms, len(samples) + 1, sent / rate)


def _sightings(
    actions: list[tuple[int, int, int]], known: list[tuple[Window, int]], rate: float, lead: int
) -> tuple[list[Sighting], int]:
    """Each action's sighting, and the false alarms. `known` has the frame that gave each result."""
    starts, ends, truths = np.array(actions, np.int64).reshape(-1, 3).T
    given_at = {window.start: frame for window, frame in known}
    events: list[list[Window]] = [[] for _ in actions]
    false_alarms = 0
    for event in live.merged(window for window, _ in known):
        overlap = np.minimum(ends, event.end) - np.maximum(starts, live.onset(event, lead))
        if overlap.max(initial=0) > 0:
            events[overlap.argmax()].append(event)
        else:
            false_alarms += 1

    sightings = []
    for start, truth, own in zip(starts.tolist(), truths.tolist(), events, strict=True):
        right = [given_at[event.start] for event in own if event.result.label == truth]
        delay = (right[0] - start) / rate if right else None
        sightings.append(Sighting(truth, tuple(event.result.label for event in own), delay))
    return sightings, false_alarms


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
