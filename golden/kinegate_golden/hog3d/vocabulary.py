"""The visual words: k-means on integer descriptors.

The centres are rounded to the descriptors' width after every step, and each step uses the core's
exact search. So the words are the same on every machine and with any number of threads.
"""

import numpy as np

from ..errors import KinegateError
from ..fixed import Ints
from .config import VideoConfig
from .search import exhaustive


def kmeans(config: VideoConfig, descriptors: Ints, rng: np.random.Generator) -> Ints:
    """`config.words` centres, by Lloyd's method from descriptors drawn at random."""
    if len(descriptors) < config.words:
        remedy = "lower gate_level, " if config.gate else ""
        raise KinegateError(
            f"The training clips give {len(descriptors):,} descriptors, too few for "
            f"{config.words:,} words. Add clips, {remedy}raise samples, or set fewer words."
        )
    words = rng.choice(descriptors, config.words, replace=False).astype(np.int64)
    owners = None
    for _ in range(config.iterations):
        previous, owners = owners, exhaustive(descriptors, words, config.bits)
        if previous is not None and np.array_equal(previous, owners):
            break
        counts = np.bincount(owners, minlength=config.words)
        clusters = np.split(descriptors[owners.argsort()], counts.cumsum()[:-1])
        for word, members in enumerate(clusters):
            if len(members):
                words[word] = (members.sum(0, np.int64) + len(members) // 2) // len(members)
            else:
                words[word] = rng.choice(descriptors)
    return words
