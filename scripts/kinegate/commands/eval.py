from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kinegate_golden.errors import KinegateError

from . import output
from .options import Data, Json, ModelName, Overrides, PresetName

if TYPE_CHECKING:
    from ..evaluation import Evaluation


def command(
    data: Data,
    preset: PresetName = None,
    model: ModelName = None,
    overrides: Overrides = None,
    protocol: Annotated[
        str | None,
        Option(metavar="NAME", help="split, or groups (leave one out). Default: the data set's."),
    ] = None,
    group_pattern: Annotated[
        str | None,
        Option(metavar="REGEX", help="Finds the person or scene in a file's name: '^([a-z]+)_'."),
    ] = None,
    repeats: Annotated[int, Option(min=1, help="Evaluate this many seeds, from `seed` up.")] = 1,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the confusion matrix: .png, .svg or .pdf.")
    ] = None,
    json: Json = False,
) -> None:
    """Train and test under a protocol, or only test a model."""
    from kinegate_golden.model import Model

    from .. import plots
    from ..evaluation import evaluate, evaluate_model
    from ..models import choose

    chosen = choose(model, preset, overrides)
    if plot:
        plots.check_target(plot)
    if not isinstance(chosen, Model):
        evaluations = evaluate(
            data, chosen, protocol=protocol, group_pattern=group_pattern, repeats=repeats
        )
    elif repeats > 1:
        raise KinegateError("--repeats trains with several seeds, so it needs --preset.")
    else:
        evaluations = [evaluate_model(data, chosen, protocol=protocol, group_pattern=group_pattern)]

    if json:
        for evaluation in evaluations:
            output.emit(evaluation.record())
    else:
        _show(evaluations)
    if plot:
        plots.plot_confusion(evaluations, plot)


def _show(evaluations: "list[Evaluation]") -> None:
    from ..evaluation import pooled

    whole = pooled(evaluations)
    numbers = [str(n) for n in range(len(whole.classes))]
    rows = zip(numbers, whole.classes, whole.confusion.tolist(), strict=True)
    output.table(
        ["", "True class", *numbers], ([n, name, *(c or "·" for c in row)] for n, name, row in rows)
    )
    output.say()
    named = [(f"Seed {each.seed}", each) for each in evaluations] if len(evaluations) > 1 else []
    for name, each in [*named, (f"Protocol {whole.protocol}", whole)]:
        total, unlabelled = len(each.predictions), each.record()["no_label"]
        output.say(
            f"{name}: accuracy {each.accuracy:.2%} of {total:,} (float {each.float_accuracy:.2%})"
            + (f"; {unlabelled} had no label" if unlabelled else "")
        )
