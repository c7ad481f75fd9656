"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[
    Path, Argument(metavar="DATA", help="A folder with a folder for each class, or Soli's layout.")
]
GroupPattern = Annotated[
    str | None,
    Option(metavar="REGEX", help="Finds the person or scene in a file's name: '^([a-z]+)_'."),
]
ModelName = Annotated[
    str | None, Option("--model", metavar="MODEL", help="A model file, or a bundled model's name.")
]
PresetName = Annotated[
    str | None, Option("--preset", metavar="PRESET", help="A preset's name, or a TOML file.")
]
UnitName = Annotated[
    str | None, Option(metavar="NAME", help="One unit, in place of the whole core.")
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; repeatable.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, and nothing else.")]
