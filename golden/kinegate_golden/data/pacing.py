"""Frames at a steady rate, from a file whose own rate may vary, as a phone's or a webcam's does."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from av import VideoFrame
from av.video.stream import VideoStream

SAMPLE = 9
"""Frames from the start of a file by which its stated rate is judged."""

_CLOCK = 1000  # a stated rate from here up may be only that of the timestamps
_FASTER = 1.25  # than the stated rate, which is then a mean over pauses
_SLACK = 1.25  # frames by which one may be out of place: a lone dropped frame is not made up for
_JOIN = 60  # seconds; a longer gap lies between two recordings in one file


def rate_of(stream: VideoStream, first: Sequence[VideoFrame]) -> float | None:
    """Frames a second: what the header states, unless the first frames show that to be wrong."""
    stated = float(stream.average_rate or stream.guessed_rate or 0)
    times = [time for frame in first if (time := _time(stream, frame)) is not None]
    steps = [after - before for before, after in pairwise(times) if after > before]
    if len(times) == len(first) and steps:
        found = 1 / median(steps)
        if stated >= _CLOCK or found > _FASTER * stated:
            return found
    return stated or None


def steady(stream: VideoStream, frames: Iterable[VideoFrame], rate: float) -> Iterator[VideoFrame]:
    """What a player shows `rate` times a second: a frame is held through a gap, or passed over."""
    shown, clock, behind = None, None, 0.0
    for frame in frames:
        time = _time(stream, frame)
        if time is None:
            time = None if clock is None else clock + 1 / rate
        elif clock is not None and 0 < time - clock <= _JOIN:
            behind += (time - clock) * rate - 1
        while shown is not None and behind > _SLACK:
            yield shown
            behind -= 1
        if behind < -_SLACK:
            behind += 1
        else:
            yield frame
        shown, clock = frame, time


def _time(stream: VideoStream, frame: VideoFrame) -> float | None:
    """AVI stores only the times of decoding. FFmpeg's guesses at the others can be out of order."""
    ticks = frame.dts if stream.container.format.name == "avi" else frame.pts
    return None if ticks is None or not stream.time_base else float(ticks * stream.time_base)
