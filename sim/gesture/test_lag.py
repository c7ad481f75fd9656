from kinegate_golden.gesture.lag import append_earlier
from kinegate_hdl.gesture.lag import Lag

from .stimulus import elements, lively, stages


def test_it_appends_earlier_features_of_the_same_gesture(simulator, config, real_data):
    inputs = [s["features"][:, : config.features] for s in stages(lively(config), real_data)]
    expected = elements([append_earlier(features, config.lag) for features in inputs])
    timing = simulator.check(Lag(config), i=elements(inputs), o=expected)
    assert timing.clocks == len(expected["value"]) + len(inputs) - 1
