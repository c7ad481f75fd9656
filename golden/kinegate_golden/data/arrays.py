"""Reads and writes the `.npy` files that either core takes as input."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ..errors import KinegateError


def read_npy(path: Path) -> np.ndarray:
    """The array, mapped and not yet read, so that its shape can be refused at once."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise KinegateError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, EOFError) as error:
        raise KinegateError(f"{path} is not a whole .npy array of numbers: {error}.") from error


def write_rendered(
    classes: Iterable[str],
    render: Callable[[str, np.random.Generator], np.ndarray],
    root: Path,
    per_class: int,
    seed: int,
) -> None:
    """Write a made-up data set, as `root/<class>/<class>_<number>.npy`."""
    rng = np.random.default_rng(seed)
    for name in classes:
        (root / name).mkdir(parents=True, exist_ok=True)
        for number in range(per_class):
            np.save(root / name / f"{name}_{number:02}.npy", render(name, rng))
