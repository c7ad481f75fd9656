"""Writes a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import KinegateError


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """Replace `path`, so that a kill or a full disk leaves the old file or the new one."""
    with _beside(path) as partial:
        partial.write_bytes(content)
        partial.replace(path)


def check_writable(path: Path) -> None:
    """Fail now, and not after the long work whose result goes to `path`."""
    with _beside(path) as partial:
        partial.touch()


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    partial = path.parent / f".{secrets.token_hex(6)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KinegateError(f"Cannot write {path}: {error.strerror}.") from error
