"""Fills in the templates, and keeps a user's words from being read as anything but text."""

import re
from decimal import ROUND_DOWN, Context
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def c_string(text: str) -> str:
    """A C literal of the UTF-8 bytes. Octal escapes end by themselves, unlike hexadecimal."""
    plain = re.compile(r"[\w .,:;+=<>()\[\]'!#%&-]", re.ASCII)
    octets = text.encode(errors="replace")
    return '"' + "".join(chr(o) if plain.match(chr(o)) else f"\\{o:03o}" for o in octets) + '"'


def markdown(text: str) -> str:
    """Text that shows as it is, even in a table's cell."""
    return re.sub(r"[^\w .,-]|_", lambda found: f"&#{ord(found[0])};", text)


def _hex(value: int, digits: int = 8) -> str:
    return f"0x{value:0{digits}X}"


def _rounded_down(value: float) -> str:
    """Three significant digits, never more than the value."""
    return f"{Context(3, ROUND_DOWN).create_decimal(str(value)):f}"


_templates = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters.update(
    c_string=c_string, markdown=markdown, hex=_hex, rounded_down=_rounded_down
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.jinja").render(values)
