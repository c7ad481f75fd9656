"""The configurations at which the radar units are checked."""

import pytest

from kinegate_sim.bench import Simulator

from .stimulus import CONFIGS, extreme, lively


@pytest.fixture(params=["even", "odd"])
def config(request):
    return CONFIGS[request.param]


@pytest.fixture
def models(config):
    """An ordinary model, then those with every weight at its upper and its lower limit."""
    return [lively(config), extreme(config, +1), extreme(config, -1)]


@pytest.fixture
def verilator():
    """For the long benches of the whole core, which would take minutes on Icarus."""
    return Simulator("verilator")
