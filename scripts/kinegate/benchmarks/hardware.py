"""Simulation, export and synthesis, against the processor time of the tools that they start."""

from collections.abc import Iterator

from .inputs import Inputs
from .timing import Timing, command
from .video import papers_clips


def simulate(inputs: Inputs) -> Iterator[Timing]:
    clip = min(inputs.rendered("hog3d", 1).glob("*/*.npy"))
    gesture = min(inputs.rendered("gesture", 1).glob("*/*.npy"))
    clips, kind = papers_clips(inputs)
    large = inputs.model("hog3d-fast")[1]
    cases = [
        ("verilator", "video-demo, 1 clip", [clip, "--model", "video-demo"]),
        ("verilator", "radar-demo, 1 gesture", [gesture, "--model", "radar-demo"]),
        ("verilator", f"hog3d-fast, 2 {kind} clips", [*clips, "--frames", 97, "--model", large]),
        ("icarus", "video-demo, 17 frames", [clip, "--frames", 17, "--model", "video-demo"]),
    ]
    for simulator, name, arguments in cases:
        first, second = (command(inputs, "run", *arguments, "--backend", simulator) for _ in "12")
        feature = f"run --backend {simulator}"
        yield Timing(f"first {feature}", name, first.total, "its tools alone", first.tools)
        yield Timing(f"second {feature}", name, second.total, "the simulator alone", second.tools)
        waiting = second.before_last_tool
        yield Timing(f"second {feature}, to start", name, waiting, "all of it", second.total)


def export(inputs: Inputs) -> Iterator[Timing]:
    for source in ("--model video-demo", "--preset hog3d-fast", "--preset gesture-compact"):
        spent = command(inputs, "export", *source.split(), "-o", "export")
        yield Timing("export", source.split()[1], spent.total, "Yosys alone", spent.tools)


def report(inputs: Inputs) -> Iterator[Timing]:
    starting = command(inputs, "presets").total
    for preset in ("hog3d-fast", "gesture-compact"):
        spent = command(inputs, "report", "--preset", preset, "--device", "xcku060", "--estimate")
        yield Timing("report --estimate", preset, spent.total, "kinegate presets", starting)
    spent = command(inputs, "report", "--model", "radar-demo", "--device", "ecp5-85f", "--no-route")
    yield Timing("report --no-route", "radar-demo", spent.total, "Yosys alone", spent.tools)
