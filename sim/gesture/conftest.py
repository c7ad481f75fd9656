"""The configurations at which the radar units are checked."""

import pytest

from kinegate_sim.bench import Simulator

from .stimulus import CONFIGS, extreme, lively


@pytest.fixture
def config(simulator):
    """Each simulator gets a width and a shape of its own, which halves the builds."""
    return CONFIGS[{"verilator": "even", "icarus": "odd"}[simulator.name]]


@pytest.fixture
def models(config):
    """An ordinary model, then those with every weight at its upper and its lower limit."""
    return [lively(config), extreme(config, +1), extreme(config, -1)]


@pytest.fixture
def verilator():
    """For the long benches of the whole core, which would take minutes on Icarus."""
    return Simulator("verilator")
