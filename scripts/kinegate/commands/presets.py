from typing import Annotated

from typer import Argument

from kinegate_golden.errors import KinegateError

from . import output
from .options import Json, Overrides


def command(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The preset to print.")] = None,
    overrides: Overrides = None,
    json: Json = False,
) -> None:
    """List the presets, or print one as commented TOML to edit."""
    from kinegate_golden import settings

    summaries = settings.presets()
    if json:
        for each in [name] if name else summaries:
            config = settings.preset(each, **settings.parse(overrides))
            values = config.model_dump(mode="json")
            output.emit({"name": each, "summary": summaries.get(each), "settings": values})
    elif name:
        output.say(settings.to_toml(settings.preset(name, **settings.parse(overrides))).rstrip())
    elif overrides:
        raise KinegateError("--set changes one preset: give its name too.")
    else:
        output.table(["Preset", "For"], summaries.items())
