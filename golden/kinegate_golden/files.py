"""Checks the paths that a user gives, and writes a file whole or not at all."""

import os
import secrets
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import KinegateError


def check_readable(path: Path) -> None:
    """A reader opens its file more than once, which a pipe or a device does not allow."""
    if path.is_dir():
        raise KinegateError(f"{path} is a folder. Give the files in it, as in {path / '*'}.")
    if not path.exists():
        raise KinegateError(f"There is no file {path}.")
    if not path.is_file():
        raise KinegateError(f"{path} is a pipe or a device. Record it to a file first.")


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """Replace `path`, so that a kill or a full disk leaves the old file or the new one."""
    with _beside(path) as (partial, target):
        partial.write_bytes(content)
        partial.replace(target)


def check_writable(path: Path) -> None:
    """Fail now, and not after the long work whose result goes to `path`."""
    with _beside(path) as (partial, _):
        partial.touch()


def check_apart(outputs: Iterable[Path], inputs: Container[Path]) -> None:
    """Refuse to write over a file that the work reads. `inputs` are resolved paths."""
    for path in outputs:
        if path.exists() and path.resolve() in inputs:
            raise KinegateError(f"{path} is an input, and would be lost. Write elsewhere.")


def shown(name: str) -> str:
    """A file's name as text. A byte that is not UTF-8, as from an old archive, becomes `\\xe9`."""
    return os.fsencode(name).decode(errors="backslashreplace")


@contextmanager
def _beside(path: Path) -> Iterator[tuple[Path, Path]]:
    """A new file's name, and the file that it is to replace, which a link may lead to."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{secrets.token_hex(6)}.partial"
    try:
        if path.exists() and not path.is_file():
            raise KinegateError(f"Cannot write {path}: it is a folder or a device, not a file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial, target
        finally:
            partial.unlink(missing_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise KinegateError(f"Cannot write {path}: a folder in that path is a file.") from error
    except OSError as error:
        raise KinegateError(f"Cannot write {path}: {error.strerror}.") from error
