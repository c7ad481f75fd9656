"""The clocks that `report` calculates, against a simulation of the same input."""

import numpy as np
import pytest

from kinegate_hdl import cores
from kinegate_sim.harness import simulate
from synthesis.small import SMALL

pytestmark = pytest.mark.synthesis


@pytest.mark.parametrize(("small", "workload"), [("video", 0), ("radar", 0), ("radar", 1)])
def test_calculated_clocks_follow_the_simulation(small, workload):
    model, _ = SMALL[small]()
    work = cores.interface(model.config).workloads()[workload]
    *_, settled = simulate(model, 6 * [work.make(np.random.default_rng(0))])
    assert work.clocks == pytest.approx(settled.interval, rel=0.05)
