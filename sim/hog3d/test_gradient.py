import numpy as np
import pytest

from hog3d.scan import Scan, corner_clip, join, pixel_beats, real_clip, small
from kinegate_hdl.hog3d.gradient import Gradient
from kinegate_sim.bench import QUICK, STEADY


def check(simulator, config, clips, passes):
    return simulator.check(
        Gradient(config),
        i=join([pixel_beats(config, clip) for clip in clips]),
        o=join([Scan(config, clip).sub_cells() for clip in clips]),
        passes=passes,
    )


@pytest.mark.parametrize(
    "config",
    [
        small(pixels_per_beat=1, width=16, height=17),
        small(pixels_per_beat=2, width=25, height=24),
        small(pixels_per_beat=4),
        small(pixels_per_beat=8, width=36, height=25),
    ],
    ids=lambda config: f"{config.pixels_per_beat}px",
)
def test_corner_values(simulator, config):
    check(simulator, config, [corner_clip(config, 17)], QUICK)


def test_real_pixels(simulator, real_data):
    config = small(pixels_per_beat=4)
    check(simulator, config, [real_clip(real_data, config, 17)], [STEADY])


def test_input_never_waits_for_a_burst(simulator):
    """A pair has 464 sub-cells and 672 beats, but they all fall due within 336."""
    config = small(pixels_per_beat=8, width=56, height=48, boxes=(24, 32, 48))
    timing = check(simulator, config, [corner_clip(config, 9)], [STEADY])
    assert (np.diff(timing.beats["i"]) == 1).all()
