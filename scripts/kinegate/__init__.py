"""Motion-recognition cores for FPGAs: labelled recordings in, bit-exact Verilog out.

    model = kinegate.train("data/weizmann", kinegate.preset("hog3d-small", words=128))
    for outcome in kinegate.run(model, ["clip.mp4"], backend="verilator"):
        print(outcome.label, outcome.cycles)

Each name is imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kinegate_golden.config import Config as Config
    from kinegate_golden.errors import KinegateError as KinegateError
    from kinegate_golden.model import Model as Model
    from kinegate_golden.modelfile import save as save
    from kinegate_golden.settings import preset as preset
    from kinegate_golden.settings import presets as presets

    from .demonstration import demo as demo
    from .evaluation import Evaluation as Evaluation
    from .evaluation import evaluate as evaluate
    from .evaluation import evaluate_model as evaluate_model
    from .exporting import export as export
    from .models import load as load
    from .running import Outcome as Outcome
    from .running import run as run
    from .training import train as train

_HOMES = {
    "Config": "kinegate_golden.config",
    "Evaluation": ".evaluation",
    "KinegateError": "kinegate_golden.errors",
    "Model": "kinegate_golden.model",
    "Outcome": ".running",
    "demo": ".demonstration",
    "evaluate": ".evaluation",
    "evaluate_model": ".evaluation",
    "export": ".exporting",
    "load": ".models",
    "preset": "kinegate_golden.settings",
    "presets": "kinegate_golden.settings",
    "run": ".running",
    "save": "kinegate_golden.modelfile",
    "train": ".training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kinegate' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name], __name__), name)
