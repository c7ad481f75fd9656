import numpy as np
import pytest

from hog3d.scan import real_clip, small
from hog3d.test_search import stream
from kinegate_golden.hog3d import histogram, search
from kinegate_golden.hog3d.descriptor import describe
from kinegate_hdl.hog3d.histogram import make_histogram

KINDS = ["chain", "ram"]


def check(simulator, config, clips):
    words, ends = stream(clips, ())
    counts = np.concatenate([histogram.count(config, clip) for clip in clips])
    last = np.arange(1, len(counts) + 1) % config.words == 0
    unit = make_histogram(config)
    timing = simulator.check(
        unit, i={"word": words, "end": ends}, o={"count": counts, "last": last}
    )
    assert set(np.diff(timing.beats["i"][: len(clips[0])])) == {unit.word_clocks}
    assert set(np.diff(timing.beats["o"][: config.words])) == {unit.count_clocks}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("words", "frames"), [(2, 33), (21, 80)])
def test_clips_back_to_back(simulator, kind, words, frames):
    config = small(words=words, max_frames=frames, histogram=kind)
    rng, full = np.random.default_rng(words), (1 << config.count_bits) - 1
    mixed = rng.integers(0, words, (2, full))
    check(simulator, config, [mixed[0], [words - 1] * full, [], [0], [], mixed[1], [0] * full])


@pytest.mark.parametrize("kind", KINDS)
def test_real_words(simulator, real_data, kind):
    config = small(words=21, max_frames=80, histogram=kind)
    values = describe(config, real_clip(real_data, config, 41)).values
    check(simulator, config, [search.exhaustive(values, values[:21], config.bits)])
