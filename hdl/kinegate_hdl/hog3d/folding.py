"""How the search spreads its work over `lanes`, and the clocks that this takes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import gcd

import numpy as np
from amaranth import Shape, signed

from kinegate_golden.fixed import Ints
from kinegate_golden.hog3d.config import BINS, CELLS, DIMENSIONS, VideoConfig

_HANDOVER = 4  # clocks for a slot to pass from writer to reader and back


@dataclass(frozen=True)
class Stage:
    """The sizes of one `Scorer`.

    Its matrix has `rows` rows of `length` values of `bits`, in groups of `group` rows. No offset
    is greater in size than `offset_limit`. A vector arrives `beat` values at a time, into one of
    `slots`. It meets every row or, if `picked`, only that many. In a clock, `width` of its values
    meet `abreast` rows.
    """

    name: str
    rows: int
    length: int
    bits: int
    offset_limit: int
    group: int
    beat: int = BINS
    picked: int = 0
    width: int = 1
    abreast: int = 1
    slots: int = 2

    @property
    def lanes(self) -> int:
        return self.width * self.abreast

    @property
    def chunks(self) -> int:
        return self.length // self.width

    @property
    def group_steps(self) -> int:
        return -(-self.group // self.abreast)

    @property
    def steps(self) -> int:
        """Steps that cover the matrix. Its last group may be short."""
        groups, rest = divmod(self.rows, self.group)
        return groups * self.group_steps + -(-rest // self.abreast)

    @property
    def scoring_clocks(self) -> int:
        return (self.picked or self.steps) * self.chunks

    @property
    def loading_clocks(self) -> int:
        return self.length // gcd(self.beat, self.width)

    @property
    def clocks(self) -> int:
        """Clocks a vector. One is loaded while another is scored."""
        return max(self.scoring_clocks, self.loading_clocks)

    @property
    def score(self) -> Shape:
        """Holds 2·x·row, twice the `pair_sum` of x, and the offset. A bias lies within it too."""
        products = 3 * self.length * ((1 << self.bits) - 1) ** 2
        return signed((products + self.offset_limit).bit_length() + 1)

    def order(self) -> Ints:
        """The row that each step gives to each of its places."""
        starts = np.arange(0, self.rows, self.group)[:, None]
        within = np.minimum(np.arange(self.group_steps * self.abreast), self.group - 1)
        return np.minimum(starts + within, self.rows - 1).reshape(-1, self.abreast)[: self.steps]

    def widths(self) -> Iterator["Stage"]:
        """This stage at each width that divides a vector."""
        divisors = (width for width in range(1, self.length + 1) if self.length % width == 0)
        return (replace(self, width=width) for width in divisors)

    def holding(self, scored_after: int, period: int) -> "Stage":
        """With slots for a vector every `period` clocks that is needed so long once loaded."""
        stay = self.loading_clocks + scored_after + _HANDOVER
        return replace(self, slots=max(-(-stay // period), 2))


def _words(config: VideoConfig) -> Stage:
    """The nearest word has the greatest 2·x·c − ‖c‖²."""
    limit = DIMENSIONS * ((1 << config.bits) - 1) ** 2
    return Stage("words", config.words, DIMENSIONS, config.bits, limit, config.words)


def _exhaustive(config: VideoConfig) -> list[Stage]:
    """The fastest use of at most `lanes`; of equals the one with fewest, and then the widest."""
    choices = [
        replace(stage, abreast=abreast)
        for stage in _words(config).widths()
        for abreast in range(1, min(config.lanes // stage.width, config.words) + 1)
    ]
    best = min(choices, key=lambda stage: (stage.clocks, stage.lanes, stage.abreast))
    return [best.holding(best.scoring_clocks, best.clocks)]


@cache
def stages(config: VideoConfig) -> list[Stage]:
    """The search's scorers, in order. The last is the exact one."""
    return _exhaustive(config)


def search_clocks(config: VideoConfig) -> int:
    """Clocks a descriptor."""
    return max(CELLS, *(stage.clocks for stage in stages(config)))
