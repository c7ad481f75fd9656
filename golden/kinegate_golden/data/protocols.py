"""Ways to divide a data set into training and test samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ..errors import KinegateError, unknown
from .dataset import Dataset, Protocol, Sample

_TEST_EVERY = 3


@dataclass(frozen=True)
class Fold:
    name: str
    train: tuple[Sample, ...]
    test: tuple[Sample, ...]


def folds(dataset: Dataset, protocol: str) -> list[Fold]:
    """`split` gives one fold. `groups` gives one for each group, which it leaves out."""
    if protocol not in get_args(Protocol):
        raise unknown("protocol", protocol, get_args(Protocol))
    if protocol == "split":
        return [_fold(dataset, "the split", _held_out(dataset))]
    groups = _groups(dataset)
    if len(groups) < 2:
        raise KinegateError(
            f"Leaving one group out needs two groups or more, and {dataset.root} has "
            f"{len(groups)}. Say where they are in the file names with --group-pattern."
        )
    return [
        _fold(dataset, f"group {group}", {s for s in dataset.samples if s.group == group})
        for group in groups
    ]


def missing_classes(dataset: Dataset, samples: Sequence[Sample]) -> list[str]:
    present = {sample.label for sample in samples}
    return [name for label, name in enumerate(dataset.classes) if label not in present]


def check_trainable(dataset: Dataset, fold: Fold | None = None) -> None:
    """Refuse to train on one class, or with a class that has no training sample."""
    if len(dataset.classes) < 2:
        raise KinegateError(
            f"Training needs two classes or more, and {dataset.root} has only "
            f"'{dataset.classes[0]}'. It needs a folder for each class."
        )
    if missing := missing_classes(dataset, fold.train if fold else dataset.samples):
        names = ", ".join(f"'{name}'" for name in missing)
        when = f" when testing on {fold.name}" if fold else ""
        raise KinegateError(
            f"No recording of {names} is left to train on{when}. Add some, or remove the class."
        )


def _groups(dataset: Dataset) -> list[str]:
    return sorted({s.group for s in dataset.samples if s.group is not None})


def _held_out(dataset: Dataset) -> set[Sample]:
    """The published test part; else every third group; else every third file of each class."""
    if dataset.has_split:
        return {s for s in dataset.samples if s.held_out}
    if len(groups := _groups(dataset)) > 1:
        return {s for s in dataset.samples if s.group in groups[1::_TEST_EVERY]}
    by_class: dict[int, list[Sample]] = {}
    for sample in dataset.samples:
        by_class.setdefault(sample.label, []).append(sample)
    return {s for samples in by_class.values() for s in samples[1::_TEST_EVERY]}


def _fold(dataset: Dataset, name: str, held_out: set[Sample]) -> Fold:
    return Fold(
        name,
        tuple(s for s in dataset.samples if s not in held_out),
        tuple(s for s in dataset.samples if s in held_out),
    )
