"""Gestures with broken framing."""

import numpy as np

from kinegate_sim.ports import joined, picked


def damaged(interface):
    """For each kind of damage: the beats, the frames that the core makes of them, the fault, and
    the position in those frames at which it is found."""
    config = interface.config
    size = config.height * config.width
    rng = np.random.default_rng(0)
    frames = np.zeros((config.max_frames, config.height, config.width, config.channels), int)
    frames[:, 0, 1] = frames[:, -1, -1] = rng.integers(1, 16, (len(frames), config.channels))
    two, longest = interface.beats(frames[:2]), interface.beats(frames)
    stray = picked(two, np.full(36, 1))
    cut = frames[:2].copy()
    cut[0, -1, -1] = 0
    closed = np.concatenate([frames[:1], 0 * frames[:1]])
    endless = picked(longest, np.tile(np.arange(len(longest.last) - size), 5))
    kept = np.concatenate([frames[:-1], frames[:1]])

    def part(start, stop=None):
        return picked(two, slice(start, stop))

    return {
        "36 stray beats first": (joined(stray, two), frames[:2], "stray", 0),
        "joining mid-frame": (part(5), frames[1:2], "stray", 0),
        "joining in the last frame": (part(size + 5), 0 * frames[:1], "stray", 0),
        "a frame a beat short": (joined(part(0, size - 1), part(size)), cut, "short", size - 1),
        "an early tlast": (joined(part(0, size - 2), part(-1)), _early(frames), "short", size - 2),
        "a frame four times too long": (
            joined(part(0, size), picked(two, np.full(3 * size, 1)), part(size)),
            frames[:2],
            "stray",
            size,
        ),
        "a late tlast": (joined(part(0, size), part(-3)), closed, "stray", size),
        "a gesture four times too long": (joined(endless, two), kept, "long", len(kept) * size - 1),
    }


def _early(frames):
    """The first frame, with the second's last beat one position before its end."""
    frame = frames[:1].copy()
    frame[0, -1, -2:] = frames[1, -1, -1], 0 * frames[1, -1, -1]
    return frame
