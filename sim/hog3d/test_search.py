import numpy as np
import pytest

from hog3d.scan import real_clip, small
from kinegate_golden.hog3d import search
from kinegate_golden.hog3d.config import BINS, CELLS, DIMENSIONS
from kinegate_golden.hog3d.descriptor import describe
from kinegate_hdl.common.weights import WeightSpace
from kinegate_hdl.hog3d.search import Search
from kinegate_sim.bench import QUICK, STEADY


def stream(clips, rows):
    """The clips' items in beats of `rows`, and the `end` flags. An end's data is left open."""
    parts, ends = [], []
    for clip in clips:
        beats = np.ma.array(np.reshape(clip, (-1, *rows)), dtype=np.int64)
        parts += [beats, np.ma.masked_all((1, *rows), np.int64)]
        ends += [0] * len(beats) + [1]
    return np.ma.concatenate(parts), np.array(ends)


def check(simulator, config, weights, clips, passes=QUICK, load=False):
    space = WeightSpace()
    unit = Search(config, weights, space)
    if load:
        blank = {name: tensor.zeros() for name, tensor in search.tensors(config).items()}
        unit = Search(config, blank, WeightSpace())
    cells, cell_ends = stream(clips, (BINS,))
    words, word_ends = stream([search.nearest(config, weights, clip) for clip in clips], ())
    timing = simulator.check(
        unit,
        i={"cell": cells, "end": cell_ends},
        o={"word": words, "end": word_ends},
        passes=passes,
        **({"load": space.image()} if load else {}),
    )
    assert set(np.diff(timing.beats["o"][: len(clips[0])])) == {unit.clocks}
    return unit


def hard_case(config, count):
    """Words at both limits, twice over, and ones so alike that any bit of any value decides."""
    rng, top = np.random.default_rng(config.lanes), (1 << config.bits) - 1
    weights = {name: tensor.random(rng) for name, tensor in search.tensors(config).items()}
    base = rng.integers(1, top, DIMENSIONS)
    words = base + rng.integers(-1, 2, (config.words, DIMENSIONS))
    words[[0, -2]], words[[1, -1]] = top, 0
    values = base + rng.integers(-1, 2, (count, DIMENSIONS))
    values[0], values[1], values[2] = top, 0, rng.integers(0, 2, DIMENSIONS) * top
    values[3] = words[-3]
    return weights | {"words": words}, values


@pytest.mark.parametrize(
    ("bits", "words", "lanes", "clocks"),
    [
        (4, 9, 40, 144),  # four products a multiplier
        (5, 11, 60, 128),  # one bit too wide for that, and words that do not fill the last step
        (27, 7, 15, 320),  # an odd width, and the widest values
    ],
)
def test_corner_values(simulator, bits, words, lanes, clocks):
    formats = "paper" if bits > 16 else "guarded"
    config = small(bits=bits, formats=formats, words=words, lanes=lanes)
    weights, values = hard_case(config, 10)
    clips = [values[:8], values[:0], values[8:]]
    assert check(simulator, config, weights, clips, load=bits == 5).clocks == clocks


def test_one_lane(simulator):
    config = small(words=2, lanes=1)
    rng = np.random.default_rng(0)
    words = search.tensors(config)["words"].random(rng)
    check(simulator, config, {"words": words}, [words[[1, 0, 1]]], [STEADY])


def test_real_descriptors(simulator, real_data):
    config = small(bits=8, words=6, lanes=80)
    values = describe(config, real_clip(real_data, config, 33)).values
    unit = check(simulator, config, {"words": values[:6]}, [values[-12:]], [STEADY])
    assert unit.clocks == CELLS
