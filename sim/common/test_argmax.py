import numpy as np
import pytest
from amaranth import signed, unsigned

from kinegate_golden.fixed import limits
from kinegate_hdl.common.argmax import ArgMax


@pytest.mark.parametrize(("shape", "lanes"), [(unsigned(2), 1), (signed(9), 5)])
def test_groups_back_to_back(simulator, shape, lanes):
    rng, (low, high) = np.random.default_rng(0), limits(shape.width, shape.signed)
    values = [low, low + 1, low // 2, 0, high - 1, high]
    groups = [
        rng.choice(values[: rng.integers(1, 7)], (rng.integers(1, 5), lanes)) for _ in range(99)
    ]
    unit = ArgMax(shape, 5, lanes)
    last = np.concatenate([np.arange(len(group))[::-1] == 0 for group in groups])
    index = np.concatenate([lanes * np.arange(len(group)) for group in groups])
    timing = simulator.check(
        unit,
        i={"scores": np.concatenate(groups), "index": index, "last": last},
        o={
            "index": [group.argmax() for group in groups],
            "score": [group.max() for group in groups],
        },
    )
    assert set(np.array(timing.beats["o"]) - np.array(timing.beats["i"])[last]) == {unit.latency}
