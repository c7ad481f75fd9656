"""Finds each core's hardware by its configuration, importing only what is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from kinegate_golden import cores as golden
from kinegate_golden.config import Config
from kinegate_golden.model import C, Model

from .common.interface import Interface

if TYPE_CHECKING:
    from .common.core import Core

_KINDS = {"hog3d": "Video", "gesture": "Gesture"}


def _find(config: Config, part: str) -> Any:
    module = import_module(f"{__package__}.{config.core}.{part}")
    return getattr(module, _KINDS[config.core] + part.title())


def interface(config: C) -> Interface[C]:
    return _find(config, "interface")(config)


def build(model: Model) -> "Core":
    """The Amaranth component, holding the model's weights."""
    return _find(model.config, "core")(model.config, model.weights)


def untrained(config: C) -> Model[C]:
    """A model of this shape with random weights, for hardware that is loaded later."""
    rng = np.random.default_rng(config.seed)
    tensors = golden.inference(config.core).tensors(config)
    weights = {name: tensor.random(rng) for name, tensor in tensors.items()}
    return Model(config, tuple(f"class {index}" for index in range(config.classes)), weights)
