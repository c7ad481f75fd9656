from pathlib import Path
from typing import Annotated

from typer import Option

from . import output
from .options import Data, Json, Overrides


def command(
    data: Data,
    preset: Annotated[str, Option(metavar="PRESET", help="A preset's name, or a TOML file.")],
    out: Annotated[
        Path, Option("-o", "--output", metavar="MODEL", dir_okay=False, help="The file to write.")
    ],
    overrides: Overrides = None,
    everything: Annotated[
        bool, Option("--all", help="Also train on the test part of a published split.")
    ] = False,
    json: Json = False,
) -> None:
    """Train a model on labelled recordings."""
    from kinegate_golden import files, modelfile, settings

    from ..cores import adapter
    from ..training import train_on

    config = settings.preset(preset, **settings.parse(overrides))
    files.check_writable(out)
    dataset = adapter(config).scan(data)
    if out.exists():
        inputs = [Path(preset), *(sample.path for sample in dataset.samples)]
        files.check_apart([out], {path.resolve() for path in inputs if path.exists()})
    model = train_on(dataset, config, everything=everything)
    modelfile.save(model, out)
    if json:
        values = model.config.model_dump(mode="json")
        output.emit({"model": str(out), "classes": list(model.classes), "settings": values})
    else:
        output.say(f"Wrote {out}, for {len(model.classes)} classes: {', '.join(model.classes)}")
