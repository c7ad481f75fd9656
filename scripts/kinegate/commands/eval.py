from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from kinegate_golden.errors import KinegateError

from . import output
from .options import Data, GroupPattern, Json, ModelName, Overrides, PresetName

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
    group_pattern: GroupPattern = None,
    repeats: Annotated[
        int, Option(min=1, max=1000, help="Evaluate this many seeds, from `seed` up.")
    ] = 1,
    live: Annotated[
        bool, Option("--live", help="Also join the test recordings into a stream, and score that.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the confusion matrix: .png, .svg or .pdf.")
    ] = None,
    json: Json = False,
) -> None:
    """Train and test under a protocol, or only test a model."""
    from kinegate_golden.model import Model

    from .. import plots
    from ..evaluation import evaluate, evaluate_model, pooled
    from ..models import choose

    chosen = choose(model, preset, overrides)
    if plot:
        plots.check_target(plot)
    if not isinstance(chosen, Model):
        evaluations = evaluate(
            data, chosen, protocol=protocol, group_pattern=group_pattern, repeats=repeats, live=live
        )
    elif repeats > 1:
        raise KinegateError("--repeats trains with several seeds, so it needs --preset.")
    else:
        evaluations = [
            evaluate_model(data, chosen, protocol=protocol, group_pattern=group_pattern, live=live)
        ]

    if json:
        for evaluation in evaluations:
            output.emit(evaluation.record())
    else:
        _show(evaluations)
    if plot:
        plots.plot_confusion(pooled(evaluations), plot)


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
    if whole.live:
        _show_live(whole.live.record(whole.classes))


def _show_live(figures: dict[str, Any]) -> None:
    def given(key: str, form: str) -> str:
        return "-" if figures[key] is None else format(figures[key], form)

    output.say(f"\nLive, on {figures['stream_seconds']:,.0f} s with made-up idle gaps:\n")
    recalls = figures["recall"].items()
    output.table(["Class", "Recall"], ([name, f"{share:.1%}"] for name, share in recalls))
    output.say()
    rows = [
        ["Recordings found once, and right", given("found_once", ".1%")],
        ["Right, of results within a recording", given("window_accuracy", ".1%")],
        ["Events with a wrong label", figures["wrong_events"]],
        [f"False alarms, in {figures['gaps']:,} gaps", figures["false_alarms"]],
        ["False alarms an hour", given("false_alarms_per_hour", ".1f")],
        ["Seconds from a start to its label", given("delay", ".2f")],
    ]
    output.table(["Measure", "Value"], rows)
