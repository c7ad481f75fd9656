"""The integer formats between the radar core's units, and the shapes of its linear layers."""

from dataclasses import dataclass
from functools import cache, cached_property

from .config import TAPS, GestureConfig

LOGIT_BITS = 14
LOGIT_FRACTION = 6
GATE_BITS = 9


def sum_growth(terms: int) -> int:
    """The bits that a sum of this many terms has beyond one of them."""
    return (terms - 1).bit_length()


@dataclass(frozen=True)
class Vector:
    """`length` integers of one format. `bits` includes the sign."""

    length: int
    bits: int
    signed: bool = False


@dataclass(frozen=True)
class Layer:
    """A matrix of signed `bits`-wide weights, then a bias and a scale for each output."""

    name: str
    input: Vector
    output: Vector
    bits: int
    biased: bool = True

    @cached_property
    def sums(self) -> Vector:
        """The matrix's results, which no input and no weights can wrap."""
        bits = self.input.bits + self.bits + sum_growth(self.input.length)
        return Vector(self.output.length, bits, signed=True)


@cache
class Formats:
    """Every vector and layer of one configuration, in the order in which data meets them."""

    def __init__(self, config: GestureConfig) -> None:
        bits, clusters = config.bits, config.clusters
        self.convolution = Layer(
            "convolution",
            Vector(TAPS * config.channels, config.input_bits),
            Vector(config.filters, bits),
            bits,
            biased=False,
        )
        # The ReLU drops the sign.
        pooled_bits = self.convolution.sums.bits - 1 + sum_growth(config.pool**2)
        self.pooled_sums = Vector(config.filters, pooled_bits)
        self.pooled = Vector(config.cells * config.filters, bits)
        self.dense = Layer("dense", self.pooled, Vector(config.features, bits), bits)
        self.features = Vector(config.dimensions, bits)
        self.assignment = Layer(
            "assignment", self.features, Vector(clusters, LOGIT_BITS, signed=True), bits
        )
        self.shares = Vector(clusters, config.share_bits)
        # A trained centre may lie outside the features' range: it gets twice that, either way.
        self.centre = Vector(config.dimensions, bits + 2, signed=True)
        term_bits = config.share_bits + self.centre.bits + 1
        self.residual = Vector(
            config.dimensions, term_bits + sum_growth(config.max_frames), signed=True
        )
        self.floor_bits = term_bits - 1
        self.normalised = Vector(clusters * config.dimensions, bits, signed=True)
        # The projection is divided by the whole vector's norm afterwards, so it keeps spare bits.
        self.projection = Layer(
            "projection",
            self.normalised,
            Vector(config.hidden, bits + 7, signed=True),
            bits,
            biased=False,
        )
        self.hidden = Vector(config.hidden, bits, signed=True)
        self.gate = Layer("gate", self.hidden, Vector(config.hidden, GATE_BITS, signed=True), bits)
        self.classifier = Layer(
            "classifier", self.hidden, Vector(config.classes, bits + 6, signed=True), bits
        )
