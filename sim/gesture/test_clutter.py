from functools import partial

import numpy as np

from kinegate_golden.gesture.clutter import remove
from kinegate_hdl.gesture.clutter import Clutter
from kinegate_sim.bench import QUICK

from .front import framed
from .stimulus import CONFIGS, extreme, lively, loaded, real_gesture


def test_it_gives_the_golden_frames(simulator, real_data):
    """A frame of one position reads the background that was written last."""
    config = CONFIGS[{"verilator": "odd", "icarus": "ones"}[simulator.name]].model_copy(
        update={"clutter": True}
    )
    rng, top = np.random.default_rng(0), (1 << config.input_bits) - 1
    real = real_gesture(real_data, config)
    shape = (200 // real[0].size + 6, *real.shape[1:])
    noisy = (
        real // 2 + rng.integers(top // 4, size=shape[1:]) + rng.integers(top // 7, size=real.shape)
    )
    inputs = [noisy, rng.choice([0, top], shape), rng.integers(top, size=shape)]
    eager = extreme(config, -1)
    eager.weights["clutter.gain"][:] = 0xFFFF
    for model in (lively(config), eager):
        expected = [np.array(list(remove(config, model.weights, frames))) for frames in inputs]
        unit, image = loaded(partial(Clutter, config), model)
        i, o = framed(config, inputs), framed(config, expected)
        simulator.check(unit, i=i, o=o, load=image, passes=QUICK)
