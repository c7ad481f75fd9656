import numpy as np

from kinegate_golden.gesture.config import GestureConfig
from kinegate_hdl.gesture.window import Window
from kinegate_sim.bench import QUICK

from .front import positions, terms
from .stimulus import gestures, real_gesture


def test_it_lists_the_golden_windows(simulator, config, real_data):
    inputs = [*gestures(config)[:5], real_gesture(real_data, config)[:2]]
    simulator.check(
        Window(config), i=positions(config, inputs), o=terms(config, inputs), passes=QUICK
    )


def test_real_frames_enter_at_a_position_a_clock(simulator, real_data):
    config = GestureConfig()
    inputs = [real_gesture(real_data, config)[20:23]]
    beats = simulator.check(
        Window(config), i=positions(config, inputs), o=terms(config, inputs), passes=QUICK
    ).beats
    assert np.ptp(beats["i"]) + 1 == len(beats["i"])
