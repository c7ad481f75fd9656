from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import output
from .options import Json, Overrides

if TYPE_CHECKING:
    from ..running import Outcome


def command(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Videos, Soli .h5 files or .npy arrays.")
    ],
    model: Annotated[
        str, Option("--model", metavar="MODEL", help="A model file, or a bundled model's name.")
    ],
    backend: Annotated[
        str, Option(metavar="NAME", help="golden, float, verilator or icarus.")
    ] = "golden",
    overrides: Overrides = None,
    frames: Annotated[
        int | None, Option(metavar="N", min=1, help="Take only each input's first N frames.")
    ] = None,
    dump: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Write each stage as .npy.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw each result: .png, .svg or .pdf.")
    ] = None,
    json: Json = False,
) -> None:
    """Classify recordings, in software or through the core's Verilog."""
    from kinegate_golden import settings

    from ..models import load
    from ..running import outcomes

    loaded = load(model, **settings.parse(overrides))
    done = []
    for outcome in outcomes(loaded, inputs, backend=backend, frames=frames, dump=dump, plot=plot):
        done.append(outcome)
        if json:
            output.emit(outcome.record())
        else:
            output.say(describe(outcome))
    if not json and done[0].units:
        _show_units(done)


def describe(outcome: "Outcome") -> str:
    line = f"{outcome.input}: {outcome.label or '(nothing happening)'}"
    clocks = {name: getattr(outcome, name) for name in ("cycles", "latency", "interval")}
    if known := [f"{name} {count:,}" for name, count in clocks.items() if count is not None]:
        line += f"  (equal to the golden model; {', '.join(known)})"
    return line


def _show_units(done: "Sequence[Outcome]") -> None:
    total = sum(outcome.interval or outcome.cycles or 0 for outcome in done)
    profiles = [outcome.units or {} for outcome in done]
    rows = []
    for unit in profiles[0]:
        busy, stalled = (sum(p[unit][state] for p in profiles) for state in ("busy", "stalled"))
        rows.append([unit, busy, f"{busy / total:.0%}", stalled, f"{stalled / total:.0%}"])
    output.say()
    output.table(["Unit", "Busy clocks", "", "Stalled clocks", ""], rows)
