"""What `--vary` means: the values of each setting, and every combination of them."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from kinegate_golden import settings
from kinegate_golden.errors import KinegateError

MOST_POINTS = 10_000
_RANGE = re.compile(r"(\d+)\s*\.\.\s*(\d+)(?:\s*:\s*([1-9]\d*))?")
_COMMA = re.compile(r",(?![^\[]*\])")  # outside brackets


def parse(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """`bits=6..27`, `words=256,1000`, `bits=4..8,10..16:2` or `boxes=[16,24],[24,32],auto`."""
    varied: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.partition("="))
        items = [item.strip() for item in _COMMA.split(text)]
        if not name or not all(items):
            raise KinegateError(
                f"--vary takes the like of bits=6..27 or words=256,1000, not '{assignment}'."
            )
        if name in varied:
            raise KinegateError(f"'{name}' is varied twice. Give all its values in one --vary.")
        varied[name] = [value for item in items for value in _values(name, item)]
    return varied


def combinations(vary: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """The last setting changes fastest. A value that is given twice counts once."""
    if "seed" in vary:
        raise KinegateError("Each point is run with every seed, so use --seeds N, not --vary seed.")
    axes = [list({repr(value): value for value in values}.values()) for values in vary.values()]
    if not axes or not all(axes):
        raise KinegateError("A sweep needs values to try, as in --vary bits=4..8.")
    _check_count(math.prod(map(len, axes)))
    return [dict(zip(vary, values, strict=True)) for values in product(*axes)]


def text(value: Any) -> str:
    """A value as `--vary` takes it."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def label(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={text(value)}" for name, value in values.items())


def _values(name: str, item: str) -> Iterable[Any]:
    if match := _RANGE.fullmatch(item):
        first, last, step = int(match[1]), int(match[2]), int(match[3] or 1)
        _check_count(abs(last - first) // step + 1)
        return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if ".." in item:
        raise KinegateError(f"A range is of whole numbers, as in 6..27 or 6..26:2, not '{item}'.")
    return settings.parse([f"{name}={item}"]).values()


def _check_count(count: int) -> None:
    if count > MOST_POINTS:
        raise KinegateError(f"That makes {count:,} points, and a sweep takes {MOST_POINTS:,}.")
