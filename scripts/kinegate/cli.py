"""The `kinegate` command. Each module of `commands` is a thin layer over one Python function."""

import sys
from importlib import import_module

import typer

from kinegate_golden import progress
from kinegate_golden.errors import KinegateError

from .commands import output

COMMANDS = (
    "demo",
    "tools",
    "presets",
    "train",
    "eval",
    "run",
    "export",
    "report",
    "build",
    "sweep",
    "paper",
    "benchmark",
)


def application() -> typer.Typer:
    app = typer.Typer(
        help="Motion-recognition cores for FPGAs: labelled recordings in, bit-exact Verilog out.",
        add_completion=False,
        rich_markup_mode=None,  # Rich's help would take longer to import than all the rest
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        module = import_module(f"kinegate.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main() -> None:
    """Run a command. A mistake that the user can mend ends in one line, not a traceback."""
    output.start()
    try:
        with output.progress_bars() as watcher:
            progress.watcher.set(watcher)
            status = application()(
                sys.argv[1:] or ["--help"], prog_name="kinegate", standalone_mode=False
            )
    except KinegateError as error:
        status = output.fail(str(error))
    except OSError as error:
        status = output.fail(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.")
    except MemoryError:
        status = output.fail("Out of memory. Use fewer or smaller recordings, or a smaller model.")
    except typer.TyperException as error:
        status = output.fail(error.format_message(), status=2)
    sys.exit(status)
