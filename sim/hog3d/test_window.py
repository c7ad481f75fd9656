import numpy as np
import pytest

from hog3d.scan import small
from kinegate_golden.hog3d import window
from kinegate_hdl.hog3d.window import Window


def beats(histograms):
    counts = np.array(histograms)
    return {
        "count": counts.ravel(),
        "last": np.arange(counts.size) % counts.shape[1] == counts.shape[1] - 1,
    }


def entries(line, void=0):
    clear = dict.fromkeys(("weights", "frame", "stray", "overrun"), 0)
    return {"flags": {**clear, "line": line}, "void": void}


@pytest.mark.parametrize(
    "config",
    [small(words=5), small(words=2, window=16), small(words=5, window=48, hop=16)],
    ids=["32", "16", "48"],
)
def test_live_windows_and_their_flags(simulator, config):
    most, layers = config.descriptors(17), 15
    histograms = np.random.default_rng(0).integers(0, most + 1, (layers, config.words))
    histograms[:, 0] = most
    starts, sums = zip(*window.slide(config, histograms[:-1]), strict=True)
    starts, broken = np.array(starts), 6
    # Entry n is for frames 8n + 9 … 8n + 16.
    touched = (starts <= 8 * broken + 16) & (starts + config.window >= 8 * broken + 9)
    simulator.check(
        Window(config),
        i=beats(histograms),
        entries=entries(np.arange(layers) == broken, void=np.arange(layers) == layers - 1),
        o=beats(sums),
        reports={
            "flags": {"line": touched},
            "live": 1,
            "first": starts == 0,
            "start": starts,
            "end": starts + config.window + 1,
        },
        hold={"live": 1},
    )


def test_clips_pass_through(simulator):
    config = small(words=5)
    histograms = np.random.default_rng(0).integers(0, 2**config.count_bits, (4, config.words))
    line = np.array([0, 1, 0, 1])
    simulator.check(
        Window(config),
        i=beats(histograms),
        entries=entries(line),
        o=beats(histograms),
        reports={"flags": {"line": line}, "live": 0},
    )
