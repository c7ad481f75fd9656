"""The clocks that `report` calculates, against a simulation of its headline input."""

import numpy as np
import pytest

from kinegate_hdl import cores
from kinegate_sim.harness import simulate
from synthesis.small import SMALL

pytestmark = pytest.mark.synthesis


@pytest.mark.parametrize("small", SMALL)
def test_calculated_clocks_follow_the_simulation(small):
    """The presets' are within 5%. With frames this small the formulas are up to 6% over."""
    model, _ = SMALL[small]()
    work = cores.interface(model.config).workloads()[0]
    *_, settled = simulate(model, 6 * [work.make(np.random.default_rng(0))])
    assert work.clocks == pytest.approx(settled.interval, rel=0.06)
