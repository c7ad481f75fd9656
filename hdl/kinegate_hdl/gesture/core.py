"""The radar core: range-Doppler frames in, a gesture out."""

from itertools import pairwise
from typing import Any

from amaranth import Module
from amaranth.lib import wiring

from kinegate_golden.gesture.config import GestureConfig
from kinegate_golden.gesture.formats import Formats
from kinegate_golden.model import Weights

from ..common.core import Core
from ..common.weights import WeightSpace
from .assignment import Assignment
from .classifier import Classifier
from .convolution import Convolution
from .external import Reader, external_matrices
from .framing import GESTURES, Framing
from .gate import Gate
from .interface import FRAMING_FAULTS, GestureInterface
from .lag import Lag
from .linear import Linear
from .normalisation import Normalisation
from .pooling import Pooling
from .projection import Projection
from .streams import copy, join
from .vlad import Vlad
from .window import Window


class GestureCore(Core):
    """GestureVLAD as a row of units, all at work at once. The ports are `Core`'s.

    Those up to `vlad` finish with each frame as it arrives, and the rest work once a gesture,
    while the next comes in. `clocks.py` calculates how long each takes.
    """

    def __init__(self, config: GestureConfig, weights: Weights) -> None:
        space, external = WeightSpace(), external_matrices(config)
        dense = Formats(config).dense
        units: dict[str, Any] = {
            "framing": Framing(config),
            "window": Window(config),
            "convolution": Convolution(config, weights, space),
            "pooling": Pooling(config, weights, space),
            "dense": Linear(dense, weights, space, config.lanes, external.get("dense")),
            **({"lag": Lag(config)} if config.lag else {}),
            "assignment": Assignment(config, weights, space),
            "vlad": Vlad(config, weights, space),
            "normalisation": Normalisation(config, weights, space),
            "projection": Projection(config, weights, space, external.get("projection")),
            **({"gate": Gate(config, weights, space)} if config.gate else {}),
            "classifier": Classifier(config, weights, space),
        }
        self._row, self._external = list(units.values()), external
        if external:
            units["reader"] = Reader(config, 2 * GESTURES)
        super().__init__(GestureInterface(config), space, units)

    def wire(self, m: Module) -> None:
        units: Any = self.units
        control, framing, result = self.control, units["framing"], units["classifier"].o
        wiring.connect(m, self.input, framing.i)
        for source, sink in pairwise(self._row):
            wiring.connect(m, source.o, sink.i)
        wiring.connect(m, units["assignment"].features, units["vlad"].features)

        m.d.comb += [
            control.started.eq(framing.started),
            control.result.valid.eq(result.valid),
            control.result.payload.label.eq(result.payload.label),
            result.ready.eq(control.result.ready),
            *copy(control.faults.payload, framing.faults.payload, *FRAMING_FAULTS),
        ]
        scores = zip(control.result.payload.scores, result.payload.scores, strict=True)
        m.d.comb += [wide.eq(score) for wide, score in scores]

        if self._external:
            reader = units["reader"]
            for name in self._external:
                wiring.connect(m, units[name].rows, getattr(reader, name))
            wiring.connect(m, reader.m_axi, wiring.flipped(self.m_axi))
            join(m, control.faults, framing.faults, reader.failed)
            m.d.comb += reader.base.eq(control.settings.memory_base)
            m.d.comb += control.faults.payload.memory.eq(reader.failed.payload)
        else:
            m.d.comb += control.faults.valid.eq(framing.faults.valid)
            m.d.comb += framing.faults.ready.eq(control.faults.ready)
