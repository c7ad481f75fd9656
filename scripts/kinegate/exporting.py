"""Exports a trained model, or a core that is to be loaded with one later."""

import logging
from pathlib import Path

from kinegate_golden.config import Config
from kinegate_golden.model import Model
from kinegate_hdl.cores import untrained
from kinegate_hdl.export import package


def export(
    source: Model | Config,
    folder: str | Path,
    *,
    prefix: str = "kinegate",
    unit: str | None = None,
    clock_mhz: float = 100.0,
) -> list[Path]:
    """Writes the core, or one `unit` of it. Returns the paths, the Verilog first.

    The top module is `<prefix>_<core>`, or `<prefix>_<core>_<unit>`. A configuration gives a
    core with random weights.
    """
    model = source if isinstance(source, Model) else untrained(source)
    paths = package.export(model, folder, prefix=prefix, unit=unit, clock_mhz=clock_mhz)
    if model is not source:
        logging.getLogger("kinegate").warning(
            "A preset has no trained weights, so these are random. Load a model before use."
        )
    return paths
