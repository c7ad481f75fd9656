"""The pipelined operators against Python's integers, on every input of a small width."""

import math
from itertools import product as combinations

import pytest
from amaranth import Module, Signal, signed, unsigned
from amaranth.sim import Simulator

from kinegate_hdl.common import arithmetic
from kinegate_hdl.common.pipeline import Pipeline, Staged


def check(build, shapes, expected):
    """`expected` returns None for inputs on which the operator promises nothing."""
    pipe = Pipeline()
    operands = [Signal(shape) for shape in shapes]
    result = build(pipe, *map(Staged, operands))
    result = pipe.step("result", lambda value: value, result)
    m = Module()
    m.d.sync += pipe.statements
    ranges = [range(-s.signed << s.width - 1, 1 << s.width - s.signed) for s in shapes]
    cases = list(combinations(*ranges))
    seen = []

    async def bench(ctx):
        for case in cases + cases[:1] * result.stage:
            seen.append(ctx.get(result.value))
            for operand, value in zip(operands, case, strict=True):
                ctx.set(operand, value)
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    for case, value in zip(cases, seen[result.stage :], strict=True):
        assert expected(*case) in (value, None), case


@pytest.mark.parametrize("a", [unsigned(1), unsigned(4), signed(2), signed(4)], ids=repr)
@pytest.mark.parametrize("b", [1, 2, 5])
def test_product(a, b):
    check(lambda p, x, y: arithmetic.product(p, "p", x, y), [a, unsigned(b)], lambda x, y: x * y)


@pytest.mark.parametrize("width", [1, 2, 7, 8])
def test_square_root_and_length(width):
    shapes = [unsigned(width)]
    check(lambda p, x: arithmetic.square(p, "s", x), shapes, lambda x: x * x)
    check(lambda p, x: arithmetic.square_root(p, "r", x), shapes, lambda x: round(math.sqrt(x)))
    check(lambda p, x: x.map(arithmetic.bit_length), shapes, int.bit_length)


@pytest.mark.parametrize("shape", [unsigned(4), signed(4)], ids=repr)
@pytest.mark.parametrize("constant", [1, 4, 7, 0b1000000101, 1657])
def test_times(shape, constant):
    check(lambda p, x: arithmetic.times(p, "t", x, constant), [shape], lambda x: x * constant)


@pytest.mark.parametrize("bits", [3, 6, 8])
def test_quotient(bits):
    check(
        lambda p, x, y: arithmetic.quotient(p, "q", x, y, bits),
        [unsigned(6), unsigned(3)],
        lambda x, y: x // y if x < y << bits else None,
    )


@pytest.mark.parametrize("shape", [unsigned(5), signed(5)], ids=repr)
@pytest.mark.parametrize("size", [2, 4, 5, 7])
def test_round_and_saturate(shape, size):
    for shift in (size, -size):
        check(
            lambda p, x, shift=shift: x.map(lambda v: arithmetic.round_shift(v, shift)),
            [shape],
            lambda x, shift=shift: math.floor(x / 2**shift + 0.5),
        )
    check(
        lambda p, x: x.map(lambda v: arithmetic.saturate(v, size)),
        [shape],
        lambda x: min(max(x, 0), 2**size - 1),
    )
    check(
        lambda p, x: x.map(lambda v: arithmetic.saturate(v, size, signed=True)),
        [shape],
        lambda x: min(max(x, -(2 ** (size - 1))), 2 ** (size - 1) - 1),
    )
