"""Writes a file whole or not at all."""

import secrets
from pathlib import Path

from .errors import KinegateError


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path`, so that a kill or a full disk leaves the old file or the new one."""
    partial = path.parent / f".{secrets.token_hex(6)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KinegateError(f"Cannot write {path}: {error.strerror}.") from error
