"""What a sweep asks of either core's tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from kinegate_golden.data.dataset import Sample
from kinegate_golden.model import Result

X = TypeVar("X")


@dataclass(frozen=True)
class Reading(Generic[X]):
    """Some files' contents. One that is too short is left out. `notes` are for the user."""

    contents: dict[Path, X]
    notes: list[str]


@dataclass(frozen=True)
class Score:
    """One fold's counts of test samples. `squared_error` is summed over `values`."""

    tested: int
    right: int
    squared_error: float
    values: int
    float_right: int | None = None


def joined(parts: Iterable[Mapping[Path, X]]) -> dict[Path, X]:
    return {path: content for part in parts for path, content in part.items()}


def right(results: Iterable[Result], samples: Sequence[Sample], null: int | None) -> int:
    """No label is right for the background class, `null`."""
    labels = (null if result.label is None else result.label for result in results)
    return sum(label == sample.label for label, sample in zip(labels, samples, strict=True))


def survey(reading: Reading[X]) -> Reading[None]:
    """All but the contents, which are too large to keep."""
    return Reading(dict.fromkeys(reading.contents), reading.notes)
