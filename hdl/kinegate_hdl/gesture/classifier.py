"""The scores, and the label."""

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from kinegate_golden.gesture.config import GestureConfig
from kinegate_golden.gesture.formats import Formats
from kinegate_golden.model import Weights

from ..common.argmax import ArgMax
from ..common.weights import LOAD, WeightSpace
from .linear import Linear
from .streams import counter, moved, shape


class Classifier(wiring.Component):
    """A `Linear` layer, whose outputs are gathered as they pass an `ArgMax`.

    Ports
    -----
    i
        Elements of the hidden vector.
    o
        One beat: the `scores`, and the `label` of the first that is greatest.
    load
        The weight bus.
    """

    def __init__(self, config: GestureConfig, weights: Weights, space: WeightSpace) -> None:
        layer = Formats(config).classifier
        self._layer = Linear(layer, weights, space, config.cluster_lanes)
        self.busy = self._layer.busy
        scores = data.ArrayLayout(shape(layer.output), config.classes)
        result = data.StructLayout({"label": counter(config.classes), "scores": scores})
        super().__init__(
            {
                "i": In(self._layer.i.signature.flip()),
                "o": Out(stream.Signature(result)),
                "load": In(LOAD),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.layer = layer = self._layer
        score, out, full = layer.o.payload, self.o.payload, Signal()
        m.submodules.best = best = ArgMax(score.value.shape(), score.index.shape())
        wiring.connect(m, wiring.flipped(self.i), layer.i)
        m.d.comb += [
            layer.load.eq(self.load),
            layer.o.ready.eq(~full),
            best.i.valid.eq(moved(layer.o)),
            best.i.payload.scores[0].eq(score.value),
            best.i.payload.index.eq(score.index),
            best.i.payload.last.eq(score.last),
        ]
        with m.If(moved(layer.o)):
            m.d.sync += [out.scores.eq(Cat(out.scores[1:], score.value)), full.eq(score.last)]
        with m.If(best.o.valid):
            m.d.sync += [out.label.eq(best.o.payload.index), self.o.valid.eq(1)]
        with m.If(moved(self.o)):
            m.d.sync += [full.eq(0), self.o.valid.eq(0)]
        return m
