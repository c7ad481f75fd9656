"""Turns whatever the video port receives into whole clips, and says what was wrong with them."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from kinegate_golden.hog3d.config import VideoConfig

from . import streams
from .interface import FAULTS
from .raster import Raster
from .schedule import schedule

_CLIPS = 4  # in flight at once: in the gradients, the search, the classifier and the packet


class Framer(wiring.Component):
    """Counts a clip's frames by `user`, and checks every line against `last`.

    A frame that breaks off, or has a line of the wrong length, is completed with black, and the
    next frame is taken as it comes. Pixels outside any frame are dropped. So the units after this
    one only ever see whole clips.

    Ports
    -----
    i
        The video stream, a beat a clock. `frames`, beside a clip's first beat, is its length.
    o
        The frames that some box needs: the first 8n + 1.
    started
        A pulse as each clip starts.
    faults
        One beat for each clip, once its last frame is in. Until it is taken it can still gain the
        flag for a last frame that turns out too long.
    """

    def __init__(self, config: VideoConfig) -> None:
        self._config = config
        beat = data.StructLayout(
            {
                "data": data.ArrayLayout(8, config.pixels_per_beat),
                "user": 1,
                "last": 1,
                "frames": range(config.max_frames + 1),
            }
        )
        super().__init__(
            {
                "i": In(stream.Signature(beat)),
                "o": Out(stream.Signature(streams.pixels(config))),
                "started": Out(1),
                "faults": Out(stream.Signature(data.StructLayout(dict.fromkeys(FAULTS, 1)))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, beat = Module(), self.i.payload
        m.submodules.raster = raster = Raster(schedule(self._config).beats, self._config.height)
        between_frames, between_clips = Signal(init=1), Signal(init=1)
        padding = Signal()  # the rest of this frame is made up
        skipping = Signal()  # what comes before the next frame belongs to one already flagged
        full = Signal()

        free = (self.o.ready | ~self.o.valid) & ~(between_clips & full)
        expected = self.i.valid & ~padding & (beat.user == between_frames)
        outside = self.i.valid & ~beat.user & (padding | between_frames)
        early = self.i.valid & beat.user & ~padding & ~between_frames
        taken, frame_ends = Signal(), Signal()
        m.d.comb += [
            taken.eq(expected & free),
            raster.step.eq(taken | padding & free),
            frame_ends.eq(raster.step & raster.last_beat & raster.last_line),
            self.i.ready.eq(taken | outside),
        ]
        misplaced = taken & (beat.last != raster.last_beat)
        with m.If(taken):
            m.d.sync += [between_frames.eq(0), between_clips.eq(0), skipping.eq(misplaced)]
        with m.If(misplaced | early):
            m.d.sync += padding.eq(1)
        # Whole lines straight after a reset are the rest of a frame that began without us.
        fresh = Signal(init=1)
        joined = fresh & outside & beat.last
        with m.If(joined):
            m.d.sync += [between_frames.eq(0), between_clips.eq(0), padding.eq(1), skipping.eq(1)]
        with m.If(taken | joined):
            m.d.sync += fresh.eq(0)

        # Both count the frames after this one: in the clip, and among those that a box needs.
        left, needed = Signal.like(beat.frames), Signal.like(beat.frames)
        last_frame, final, spare = Signal(), Signal(), Signal()
        with m.If(between_clips):
            m.d.sync += [left.eq(beat.frames - 1), needed.eq((beat.frames - 1) >> 3 << 3)]
        with m.If(frame_ends):
            m.d.sync += [
                between_frames.eq(1),
                between_clips.eq(last_frame),
                padding.eq(0),
                left.eq(left - 1),
                needed.eq(needed - 1),
                last_frame.eq(left == 1),
                final.eq(needed == 1),
                spare.eq((spare | final) & ~last_frame),
            ]

        payload = Signal.like(self.o.payload, reset_less=True)
        m.d.comb += self.o.payload.eq(payload)
        with m.If(self.o.ready | ~self.o.valid):
            m.d.sync += [
                self.o.valid.eq(raster.step & ~spare),
                payload.pixels.eq(Mux(padding, 0, beat.data)),
                payload.final.eq(final),
            ]
        m.d.sync += self.started.eq(taken & between_clips | joined)

        stray = outside & ~padding & ~skipping
        found = {
            "line": misplaced,
            "frame": early | stray & beat.last,
            "stray": stray & ~beat.last,
        }
        m.d.comb += full.eq(self._report(m, found, between_clips, frame_ends & last_frame))
        return m

    def _report(self, m: Module, found: dict[str, Value], between: Value, ends: Value) -> Value:
        """Keeps each clip's flags until they are taken. Returns whether there is no more room."""
        layout = self.faults.payload.shape()
        seen, current = Signal(layout), Signal(layout)
        was_between, ended = Signal(), Signal()
        m.d.sync += [seen[name].eq(flag) for name, flag in found.items()]
        m.d.sync += [was_between.eq(between), ended.eq(ends)]

        kept = Signal(data.ArrayLayout(layout, _CLIPS))
        oldest, newest = Signal(range(_CLIPS), init=1), Signal(range(_CLIPS))
        waiting = Signal(range(_CLIPS + 1))
        sent = self.faults.valid & self.faults.ready
        m.d.comb += [self.faults.valid.eq(waiting != 0), self.faults.payload.eq(kept[oldest])]
        m.d.sync += [oldest.eq(oldest + sent), waiting.eq(waiting + ended - sent)]

        flags = current.as_value() | seen.as_value()
        m.d.sync += current.eq(flags)
        # Whole lines after a clip are its last frame running long, and no fault of the next.
        overlong = Signal()
        with m.If(seen.frame & was_between & (overlong | (waiting > sent))):
            m.d.sync += [kept[newest].frame.eq(1), current.eq(0), overlong.eq(1)]
        with m.If(ended):
            following = (newest + 1)[: len(newest)]
            m.d.sync += [kept[following].eq(flags), newest.eq(following)]
            m.d.sync += [current.eq(0), overlong.eq(0)]
        return (waiting == _CLIPS) | ended & (waiting == _CLIPS - 1)
