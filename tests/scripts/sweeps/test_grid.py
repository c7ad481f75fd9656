import pytest

from kinegate.sweeps import grid
from kinegate_golden.errors import KinegateError


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("6..9", [6, 7, 8, 9]),
        ("9..6", [9, 8, 7, 6]),
        ("4..5, 8..16:4", [4, 5, 8, 12, 16]),
        ("256,1000", [256, 1000]),
        ("0.5,1e-3", [0.5, 0.001]),
        ("true,false", [True, False]),
        ("[16,24],[32],auto", [[16, 24], [32], "auto"]),
    ],
)
def test_values(text, values):
    assert grid.parse([f"key={text}"]) == {"key": values}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["bits"], "the like of"),
        (["bits=4,,5"], "the like of"),
        (["bits=0.5..2"], "whole numbers"),
        (["bits=4..8:0"], "whole numbers"),
        (["bits=4", "bits=5"], "twice"),
        (["seed=1..3"], "--seeds"),
        ([f"bits=1..{10**30}"], "a sweep takes"),
        (["bits=1..200", "words=1..200"], "40,000 points"),
    ],
)
def test_refusals(given, cause):
    with pytest.raises(KinegateError, match=cause):
        grid.combinations(grid.parse(given))


def test_each_combination_comes_once():
    points = grid.combinations({"bits": [4, 5, 4], "boxes": [[16], [16, 24]]})
    assert list(map(grid.label, points)) == [
        f"bits={bits} boxes={boxes}" for bits in (4, 5) for boxes in ("[16]", "[16,24]")
    ]
