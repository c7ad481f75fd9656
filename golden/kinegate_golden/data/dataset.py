"""Labelled recordings on disk, for either core."""

import logging
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import KinegateError
from ..files import shown

log = logging.getLogger("kinegate")

Protocol = Literal["split", "groups"]
BACKGROUND = "_background"  # the class folder for recordings in which nothing happens
_CLUTTER = re.compile(r"\..*|__MACOSX|@eaDir|annotations?", re.IGNORECASE)
_PARTS = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|eval", re.IGNORECASE)


class TooShort(KinegateError):
    """A sound recording with too few frames. A data set goes on without it."""


def background_of(classes: Sequence[str]) -> int | None:
    return classes.index(BACKGROUND) if BACKGROUND in classes else None


@dataclass(frozen=True)
class Sample:
    """`group` is a person or a scene. `held_out` marks the test part of a published split."""

    path: Path
    label: int
    group: str | None = None
    held_out: bool | None = None


@dataclass(frozen=True)
class Dataset:
    """`protocol` is the one under which this data set is usually scored."""

    root: Path
    classes: tuple[str, ...]
    samples: tuple[Sample, ...]
    protocol: Protocol = "split"

    @property
    def has_split(self) -> bool:
        """Whether the data set comes with its own training and test parts."""
        return all(sample.held_out is not None for sample in self.samples)

    def keeping(self, samples: Iterable[Sample]) -> "Dataset":
        return replace(self, samples=tuple(samples))


def recordings(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files at any depth with one of these lower-case suffixes, less the usual clutter."""

    def refuse(error: OSError) -> None:
        raise KinegateError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if _is_entered(Path(parent, name))]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in suffixes]
    return sorted(found, key=lambda path: [_composed(part) for part in path.parts])


def class_folders(root: Path, suffixes: Collection[str]) -> Dataset:
    """A data set kept as a folder for each class. Folders with no recordings are not classes."""
    by_class: dict[str, list[Path]] = {}
    loose = []
    for path in recordings(root, suffixes):
        folder, *rest = path.relative_to(root).parts
        if rest:
            by_class.setdefault(_composed(folder), []).append(path)
        else:
            loose.append(path.name)
    if not by_class:
        raise KinegateError(
            f"{root} has no class folders with recordings. It needs a folder for each class, "
            f"holding files that end in {', '.join(sorted(suffixes))}."
        )
    if len(by_class) > 1 and all(map(_PARTS.fullmatch, by_class)):
        raise KinegateError(
            f"{root} holds {', '.join(by_class)}, which are parts of a data set and not classes. "
            "Give one of those folders."
        )
    folders = (_composed(path.name) for path in sorted(root.iterdir()) if _is_entered(path))
    if empty := [name for name in folders if name not in by_class]:
        log.warning("Not taken as classes, as they hold no recordings: %s.", ", ".join(empty))
    if loose:
        log.warning("Left out, as they are in no class folder: %s.", ", ".join(loose))
    samples = (
        Sample(path, label) for label, paths in enumerate(by_class.values()) for path in paths
    )
    return Dataset(root, tuple(by_class), tuple(samples))


def grouped(dataset: Dataset, pattern: str) -> Dataset:
    """Groups from a regular expression: its first capture, or else its whole match.

    It is searched for in each file's name, and failing that in its path under the root.
    """
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise KinegateError(f"'{pattern}' is not a regular expression: {error}.") from error

    def group(path: Path) -> str:
        relative = _composed(path.relative_to(dataset.root).as_posix())
        match = expression.search(_composed(path.name)) or expression.search(relative)
        if not match or not (name := match[min(1, expression.groups)]):
            raise KinegateError(f"The group pattern '{pattern}' finds nothing in {relative}.")
        return name

    samples = (replace(s, group=group(s.path), held_out=None) for s in dataset.samples)
    return replace(dataset, samples=tuple(samples), protocol="groups")


def _is_entered(folder: Path) -> bool:
    """A link back to a folder above it would give every recording again and again."""
    if not folder.is_dir() or _CLUTTER.fullmatch(folder.name):
        return False
    above = folder.absolute().parents if folder.is_symlink() else ()
    return not any(map(folder.samefile, above))


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, which would change names and their order."""
    return unicodedata.normalize("NFC", shown(name))
