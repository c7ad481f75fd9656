"""Rounding and saturation against fxpmath, and the rest against Python's integers."""

import math

import numpy as np
import pytest
from fxpmath import Fxp

from kinegate_golden import fixed


def fxp(values, fraction, bits, signed):
    """fxpmath has no half-up mode, so it floors the value plus half a step."""
    lifted = values + 2.0 ** (-fraction - 1)
    return Fxp(lifted, signed, bits, fraction, rounding="floor", overflow="saturate").val


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize(("fraction", "bits"), [(0, 4), (3, 5), (4, 4), (5, 9)])
def test_rounding_and_saturation_match_fxpmath(fraction, bits, signed):
    raw = np.arange(-1300, 1300)  # 6 fraction bits: every tie, and past both limits
    expected = fxp(raw / 64, fraction, bits, signed)
    assert (fixed.quantise(raw / 64, fraction, bits, signed) == expected).all()
    assert (fixed.saturate(fixed.round_shift(raw, 6 - fraction), bits, signed) == expected).all()


def test_rounding_is_to_the_nearest_by_fxpmath():
    values = np.random.default_rng(0).uniform(-9, 9, 500)
    expected = Fxp(values, True, 8, 4, rounding="around", overflow="saturate").val
    assert (fixed.quantise(values, 4, 8, signed=True) == expected).all()


def test_square_root_on_both_sides_of_each_tie():
    roots = np.array([0, 1, 2, 1000, 2**26 + 1, 2**30 + 12345])
    values = np.concatenate([roots * roots + roots + offset for offset in (0, 1)])
    assert fixed.round_sqrt(values).tolist() == [(math.isqrt(4 * int(v)) + 1) // 2 for v in values]


@pytest.mark.parametrize("bits", [7, 12, 27])
def test_product_is_exact_past_each_float_type(bits):
    a = np.full((2, 255), 2**bits - 1)
    exact = 255 * (2**bits - 1) ** 2
    assert (fixed.exact_product(a, a.T, exact) == exact).all()
