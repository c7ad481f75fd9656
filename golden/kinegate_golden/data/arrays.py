"""Opens the `.npy` files that either core takes as input."""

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
