"""Finds each core's golden modules by its name, importing only the core that is asked for."""

from importlib import import_module
from types import ModuleType

from .config import Config
from .errors import unknown

CORES = {"hog3d": "VideoConfig", "gesture": "GestureConfig"}


def config_type(core: str) -> type[Config]:
    return getattr(_module(core, "config"), CORES[core])


def inference(core: str) -> ModuleType:
    """The module with the core's `tensors(config)` and `classify(model, x)`."""
    return _module(core, "inference")


def live(core: str) -> ModuleType:
    """The module with the core's `results(model, frames)`, for an endless stream."""
    return _module(core, "live")


def presets(core: str) -> ModuleType:
    """The module with the core's `PRESETS`: for each name, a summary and the settings."""
    return _module(core, "presets")


def _module(core: str, name: str) -> ModuleType:
    if core not in CORES:
        raise unknown("core", core, CORES)
    return import_module(f"{__package__}.{core}.{name}")
