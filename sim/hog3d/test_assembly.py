import numpy as np
import pytest

from hog3d.scan import Scan, corner_clip, join, real_clip, small
from kinegate_golden.hog3d.descriptor import describe
from kinegate_hdl.hog3d.assembly import Assembly
from kinegate_sim.bench import QUICK, STEADY


def beats(config, clip, share):
    """The cells of a clip with `share` of its boxes active, and those boxes' descriptors."""
    scan = Scan(config, clip)
    cells = scan.cells()
    active = np.random.default_rng(0).random(len(scan.box_index)) < share
    cells["place"]["box"][np.flatnonzero(cells["place"]["box"])] = active
    values = describe(config, clip).values[scan.box_index[active]].reshape(-1, 10)
    end = np.arange(len(values) + 1) == len(values)
    return cells, {"cell": np.pad(values, ((0, 1), (0, 0))), "end": end}


@pytest.mark.parametrize(
    "config", [small(bits=4, layers=4, width=24, height=24), small(layers=7)], ids=["4", "7"]
)
def test_clips_back_to_back(simulator, config):
    plan = [(33, 0.4), (17, 0), (17, 1)]
    clips = [beats(config, corner_clip(config, frames, frames), share) for frames, share in plan]
    cells, descriptors = map(join, zip(*clips, strict=True))
    simulator.check(Assembly(config), i=cells, o=descriptors, passes=QUICK)


def test_real_pixels_at_a_cell_a_clock(simulator, real_data):
    config = small(layers=7)
    cells, descriptors = beats(config, real_clip(real_data, config, 17), 1)
    timing = simulator.check(Assembly(config), i=cells, o=descriptors, passes=[STEADY])
    assert (np.diff(timing.beats["o"]) == 1).all()
