"""Makes whole frames and bounded gestures of whatever arrives, and says what was wrong."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from kinegate_golden.gesture.config import GestureConfig

from ..common.fifo import Fifo
from .interface import FRAMING_FAULTS, lane_bits
from .streams import count, moved
from .window import position

GESTURES = 16
"""Framing holds the input back before more gestures than this, and three more, are in the core."""


class Framing(wiring.Component):
    """Passes a beat a clock. A damaged gesture still gives one result, and spares the next.

    Beats that belong to no frame are dropped, and a short frame is filled with zeros. A gesture
    is closed at `max_frames`, and the rest of it dropped.

    Ports
    -----
    i
        The port's beats: `user` starts a frame, and `last` ends a gesture.
    o
        Whole frames of `window.position`s.
    started
        High for a clock as each gesture begins.
    faults
        A beat for each gesture, once it is closed.
    """

    def __init__(self, config: GestureConfig) -> None:
        self._config = config
        beat = {"data": config.channels * lane_bits(config), "user": 1, "last": 1}
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout(beat))),
                "o": Out(stream.Signature(position(config))),
                "started": Out(1),
                "faults": Out(
                    stream.Signature(data.StructLayout(dict.fromkeys(FRAMING_FAULTS, 1)))
                ),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, beat, out = self._config, self.i.payload, self.o.payload
        m.submodules.verdicts = verdicts = Fifo(self.faults.payload.shape(), GESTURES, slack=2)
        wiring.connect(m, verdicts.o, wiring.flipped(self.faults))
        free, send, ending, closing, opened = (
            Signal(name=name) for name in ("free", "send", "ending", "closing", "opened")
        )
        found, seen = (Signal(self.faults.payload.shape(), name=n) for n in ("found", "seen"))
        _, last_position = count(m, "position", config.height * config.width, send)
        first_position = Signal(init=1)
        frames = Signal(range(config.max_frames + 1))
        last_frame = Signal(init=config.max_frames == 1)
        filling, skipping, ended = Signal(), Signal(), Signal()

        m.d.comb += free.eq((self.o.ready | ~self.o.valid) & verdicts.room)
        with m.If(skipping):
            m.d.comb += self.i.ready.eq(1)
            m.d.sync += skipping.eq(~(self.i.valid & beat.last))
        with m.Elif(filling):
            m.d.comb += [send.eq(free), ending.eq(ended)]
        with m.Elif(self.i.valid & free):
            m.d.comb += ending.eq(beat.last)
            with m.If(beat.user == first_position):
                m.d.comb += [self.i.ready.eq(1), send.eq(1)]
                m.d.comb += found.short.eq(beat.last & ~last_position)
                m.d.sync += [filling.eq(beat.last), ended.eq(beat.last)]
            with m.Elif(beat.user):
                m.d.comb += found.short.eq(1)
                m.d.sync += [filling.eq(1), ended.eq(0)]
            with m.Else():
                # A stray beat that ends the gesture leaves a frame of zeros to carry `end`.
                m.d.comb += [self.i.ready.eq(1), found.stray.eq(1)]
                m.d.sync += [filling.eq(beat.last), ended.eq(beat.last)]

        m.d.comb += closing.eq(send & last_position & (ending | last_frame))
        m.d.comb += found.long.eq(closing & ~ending)
        with m.If(send):
            m.d.sync += first_position.eq(last_position)
        with m.If(send & last_position):
            m.d.sync += [filling.eq(0), frames.eq(frames + 1), skipping.eq(found.long)]
            m.d.sync += last_frame.eq(frames == config.max_frames - 2)
        with m.If(closing):
            m.d.sync += [frames.eq(0), last_frame.eq(last_frame.init)]

        with m.If(self.o.ready | ~self.o.valid):
            m.d.sync += [self.o.valid.eq(send), out.end.eq(ending | last_frame)]
            for channel, value in enumerate(out["values"]):
                lane = beat.data.word_select(channel, lane_bits(config))
                m.d.sync += value.eq(Mux(filling, 0, lane))

        beginning = moved(self.i) & ~skipping & ~opened
        m.d.sync += [self.started.eq(beginning), opened.eq((opened | beginning) & ~closing)]
        m.d.sync += verdicts.i.valid.eq(closing)
        m.d.sync += seen.eq(Mux(verdicts.i.valid, 0, seen.as_value()) | found.as_value())
        m.d.comb += verdicts.i.payload.eq(seen)
        return m
