"""Puts an export into a folder that may hold the user's own files, and harms none of them."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from kinegate_golden.errors import KinegateError


def write_export(folder: Path, name: str, files: Mapping[str, bytes]) -> list[Path]:
    """Writes the files and `<name>.sha256`, which lists them as `sha256sum` does.

    That list is how the next export knows which files are its own to replace or remove. No
    file is touched until all the new ones are on the disk.
    """
    listing = folder / f"{name}.sha256"
    sums = {file: sha256(content).hexdigest() for file, content in sorted(files.items())}
    lines = "".join(f"{digest}  {file}\n" for file, digest in sums.items())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {
            path.name: sha256(path.read_bytes()).hexdigest()
            for path in folder.glob(f"{name}[._]*")
            if path.is_file()
        }
        listed = listing.read_text(errors="replace").splitlines() if listing.exists() else []
        ours = {file for file, digest in present.items() if f"{digest}  {file}" in listed}
        for file, digest in sums.items():
            if (folder / file).exists() and file not in ours and present.get(file) != digest:
                raise KinegateError(
                    f"{folder / file} is not as an earlier export left it, and would be lost. "
                    "Move it, or choose another folder or --prefix."
                )
        with TemporaryDirectory(prefix=".partial-", dir=folder) as staging:
            staged = {**files, listing.name: lines.encode()}
            for file, content in staged.items():
                Path(staging, file).write_bytes(content)
            for file in ours - set(files):
                (folder / file).unlink()
            for file in staged:
                Path(staging, file).replace(folder / file)
    except OSError as error:
        raise KinegateError(f"Cannot write to {folder}: {error.strerror}.") from error
    return [*(folder / file for file in files), listing]
