"""A part's text must follow its own logic, and nothing else: the cache rests on that."""

import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from kinegate_boards.harness import Harness
from kinegate_boards.parts import split
from kinegate_hdl.common.ram import Ram
from kinegate_hdl.verilog import convert


class Pair(wiring.Component):
    """Two memories whose names share a beginning, after some logic of the parent's own."""

    address: In(4)
    value: Out(8)

    def __init__(self, first=(1, 2), second=(3, 4), delays=1):
        self._contents, self._delays = (first, second), delays
        super().__init__()

    def elaborate(self, platform):
        m, value = Module(), self.address
        for _ in range(self._delays):
            before, value = value, Signal(8)
            m.d.sync += value.eq(before + 1)
        for name, init in zip(("rom", "rom_2"), self._contents, strict=True):
            m.submodules[name] = rom = Ram(8, 16, init)
            m.d.comb += rom.read_address.eq(value[1:5])
            value = rom.read_data
        m.d.comb += self.value.eq(value)
        return m


def parts(pair, top="top", name="pair"):
    return split(convert(Harness(pair, name), top), [f"{name}.rom", f"{name}.rom_2", name])


def test_only_the_part_that_changed_is_different():
    usual = parts(Pair())
    assert list(usual) == ["top", "rom", "rom_2", "pair"]
    for changed, pair in [("rom_2", Pair(second=(3, 5))), ("pair", Pair(delays=2))]:
        different = {name for name, part in parts(pair).items() if part != usual[name]}
        assert different - {"top"} == {changed}  # the top names its child's ports


def test_a_part_is_the_same_in_another_design():
    assert parts(Pair(), "board", "core")["rom"] == parts(Pair())["rom"]


def test_names_must_differ():
    with pytest.raises(ValueError, match="same name"):
        parts(Pair(), name="rom")
