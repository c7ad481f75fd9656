"""The one kind of memory that the cores use: a write port and a read port on one clock."""

from collections.abc import Iterable, Sequence

from amaranth import Cat, Const, Module, Shape, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out


def storage(width: int, depth: int, init: Iterable[int] = ()) -> Memory:
    """A memory whose user never relies on reading an address in the clock that writes it.

    Saying so spares the bypass logic that would otherwise surround a block RAM.
    """
    # A second row keeps the address from having no bits, which Verilog cannot express.
    return Memory(shape=width, depth=max(depth, 2), init=init, attrs={"no_rw_check": 1})


class Ram(wiring.Component):
    """Simple dual-port memory with a register after the read port.

    `read_data` follows `read_address` by `latency` clocks, and is undefined for an address that
    was written in the clock in which it was presented.
    """

    latency = 2

    def __init__(self, shape: ShapeLike, depth: int, init: Iterable[int] = ()) -> None:
        self._width, self._depth, self._init = Shape.cast(shape).width, depth, init
        address = range(max(depth, 2))
        super().__init__(
            {
                "write": In(1),
                "write_address": In(address),
                "write_data": In(shape),
                "read_address": In(address),
                "read_data": Out(shape),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.rows = rows = storage(self._width, self._depth, self._init)
        writer, reader = rows.write_port(), rows.read_port()
        fetched = Signal(self._width, reset_less=True)
        m.d.sync += fetched.eq(reader.data)
        m.d.comb += [
            writer.en.eq(self.write),
            writer.addr.eq(self.write_address),
            writer.data.eq(self.write_data),
            reader.addr.eq(self.read_address),
            self.read_data.eq(fetched),
        ]
        return m


def lookup(table: Sequence[int], index: Value) -> Value:
    """`table[index]` in LUTs, for a short table of natural numbers. Zero past its end."""
    planes = [
        Const(sum((entry >> bit & 1) << row for row, entry in enumerate(table)), len(table))
        for bit in range(max(*table, 1).bit_length())
    ]
    return Cat(plane.bit_select(index, 1) for plane in planes)
