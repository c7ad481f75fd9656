from dataclasses import astuple
from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import output
from .options import Json, ModelName, Overrides, PresetName

if TYPE_CHECKING:
    from kinegate_boards.report import Report

Seed = Annotated[int, Option(metavar="N", min=0, max=2**31 - 1, help="Seeds the placement.")]
_SOURCES = {"estimated": "estimated from the design", "synthesised": "synthesised by Yosys"}


def command(
    device: Annotated[
        str,
        Option(
            metavar="NAME", help="xcku060, xc7a100t, xc7a200t, xc7z020, ecp5-25f, -45f or -85f."
        ),
    ],
    model: ModelName = None,
    preset: PresetName = None,
    overrides: Overrides = None,
    unit: Annotated[
        str | None, Option(metavar="NAME", help="One unit, in place of the whole core.")
    ] = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Answer in seconds, with no synthesis.")
    ] = False,
    route: Annotated[bool, Option(help="On an ECP5, also route, for the clock rate.")] = True,
    seed: Seed = 1,
    json: Json = False,
) -> None:
    """Show a core's area unit by unit, its throughput, and on an ECP5 its clock rate."""
    from kinegate_boards.report import report

    from ..models import choose

    chosen = choose(model, preset, overrides)
    found = report(chosen, device, unit=unit, estimate=estimate, route=route, seed=seed)
    if json:
        output.emit(found.record())
    else:
        show(found)


def show(report: "Report") -> None:
    output.say(f"Area on the {report.device.title}, {_SOURCES[report.source]}:\n")
    _show_area(report)
    excess = report.area.excess(report.device.capacity)
    output.say(f"\nIt does not fit: it needs {excess}." if excess else "\nIt fits.")
    if report.routed:
        output.say(f"\nRouted by nextpnr at {report.fmax_mhz} MHz. The critical path:\n")
        steps = report.routed.critical_path
        output.table(["ns", ""], [[f"{step.ns:.2f}", step.what] for step in steps])
    elif not report.device.nextpnr:
        output.say("No open tool routes this device, so there is no clock rate.")
    if report.workloads:
        output.say("\nThroughput, calculated for inputs back to back:\n")
        _show_throughput(report)


def _show_area(report: "Report") -> None:
    capacity = report.device.capacity
    rows = [
        [name, *(f"{amount:,.10g}" for amount in astuple(area))]
        for name, area in (*report.units.items(), ("total", report.area), ("device", capacity))
    ]
    used = zip(astuple(report.area), astuple(capacity), strict=True)
    rows.append(["used", *(f"{amount / most:.0%}" for amount, most in used)])
    columns = ["Unit", "LUTs", "Registers", report.device.family.bram_name, "DSPs"]
    if report.routed:
        columns += ["Slowest, ns", "Ending at"]
        for row in rows:
            slowest = report.slowest(row[0])
            row += [f"{slowest[1]:.2f}", slowest[0]] if slowest else ["", ""]
    output.table(columns, rows)


def _show_throughput(report: "Report") -> None:
    mhz = report.fmax_mhz or 100
    rows = [
        [work.name, work.clocks, round(work.frames * mhz * 1e6 / work.clocks)]
        for work in report.workloads
    ]
    rate = f"Frames/s at {mhz} MHz" if report.routed else "Frames/s for each 100 MHz"
    output.table(["Input", "Clocks", rate], rows)
