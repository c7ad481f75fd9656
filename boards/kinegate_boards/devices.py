"""The FPGAs that kinegate reports on, and how each vendor counts area."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

from kinegate_golden.errors import unknown


@dataclass(frozen=True)
class Area:
    """In the vendor's units. `lut` includes the LUTs that serve as memory or in carry chains."""

    lut: int = 0
    ff: int = 0
    bram: float = 0  # a Xilinx block can be half used
    dsp: int = 0

    def __add__(self, other: "Area") -> "Area":
        return Area(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, count: int) -> "Area":
        return Area(*(count * amount for amount in astuple(self)))

    def excess(self, limit: "Area") -> str:
        """What goes over the limit, in words. Empty if nothing does."""
        kinds = ("LUTs", "registers", "block RAMs", "DSPs")
        amounts = zip(kinds, astuple(self), astuple(limit), strict=True)
        return ", ".join(f"{n:,} {kind} of {most:,}" for kind, n, most in amounts if n > most)


@dataclass(frozen=True)
class Ram:
    """One shape of a memory primitive, and the `cost` by which Yosys chooses among them."""

    depth: int
    width: int
    cost: float
    area: Area


@dataclass(frozen=True, eq=False)
class Family:
    """`command` is Yosys's script, and `cells` the area of each primitive that it can leave.

    The rest serves estimates. `dsp_bits` are a multiplier's operands, which on a Xilinx part are
    always signed. Xilinx LUTs also have six inputs, and can be shift registers.
    """

    command: str
    cells: Mapping[str, Area]
    bram_name: str
    rams: tuple[Ram, ...]
    dsp_bits: tuple[int, int]
    xilinx: bool


def _each(names: str, area: Area) -> dict[str, Area]:
    return dict.fromkeys(names.split(), area)


_XILINX_CELLS = {
    **_each("CARRY4 CARRY8 MUXF7 MUXF8 MUXF9", Area()),
    **_each("INV LUT1 LUT2 LUT3 LUT4 LUT5 LUT6 SRL16E SRLC32E RAM64X1S", Area(lut=1)),
    **_each("RAM64X1D RAM128X1S", Area(lut=2)),
    **_each("RAM32M RAM64M RAM128X1D RAM256X1S", Area(lut=4)),
    **_each("RAM32M16 RAM64M8 RAM256X1D RAM512X1S RAM64X8SW RAM32X16DR8", Area(lut=8)),
    **_each("FDRE FDSE FDCE FDPE", Area(ff=1)),
    **_each("RAMB18E1 RAMB18E2", Area(bram=0.5)),
    **_each("RAMB36E1 RAMB36E2", Area(bram=1)),
    **_each("DSP48E1 DSP48E2", Area(dsp=1)),
}
_ECP5_CELLS = {
    "EHXPLLL": Area(),
    "LUT4": Area(lut=1),
    "CCU2C": Area(lut=2),
    "TRELLIS_DPR16X4": Area(lut=6),  # four hold the bits, and two more are taken by the write port
    "TRELLIS_FF": Area(ff=1),
    "DP16KD": Area(bram=1),
    "MULT18X18D": Area(dsp=1),
}


def _block(kilobits: int, cost: int, area: Area) -> tuple[Ram, ...]:
    """Only the shapes of 9 bits and wider use the ninth, parity, bit of each byte."""
    narrow = [(kilobits // 9 * 8192 // width, width) for width in (1, 2, 4)]
    wide = [(kilobits * 1024 // width, width) for width in (9, 18, 36, 72) if width <= 2 * kilobits]
    return tuple(Ram(depth, width, cost, area) for depth, width in narrow + wide)


def _xilinx(name: str, lut_rams: tuple[Ram, ...], dsp_bits: tuple[int, int]) -> Family:
    command = f"synth_xilinx -flatten -noiopad -noclkbuf -family {name}"
    rams = (*lut_rams, *_block(18, 129, Area(bram=0.5)), *_block(36, 257, Area(bram=1)))
    return Family(command, _XILINX_CELLS, "BRAM36", rams, dsp_bits, xilinx=True)


ULTRASCALE = _xilinx("xcu", (Ram(32, 14, 16, Area(lut=8)), Ram(64, 7, 16, Area(lut=8))), (27, 18))
SERIES_7 = _xilinx("xc7", (Ram(32, 6, 8, Area(lut=4)), Ram(64, 3, 8, Area(lut=4))), (25, 18))
ECP5 = Family(
    "synth_ecp5 -nowidelut",  # wide LUTs cost area, and logic this shallow has no use for them
    _ECP5_CELLS,
    "EBR",
    (Ram(16, 4, 4, Area(lut=6)), *_block(18, 128, Area(bram=1))),
    (18, 18),
    xilinx=False,
)


@dataclass(frozen=True)
class Device:
    """`nextpnr` holds the options that choose the part, and is empty if it cannot be routed."""

    name: str
    title: str
    family: Family
    capacity: Area
    nextpnr: tuple[str, ...] = ()


def _ecp5(size: int, luts: int, bram: int, dsp: int) -> Device:
    options = (f"--{size}k", "--package", "CABGA381", "--speed", "6")
    title = f"ECP5-{size}F, speed grade 6"
    return Device(f"ecp5-{size}f", title, ECP5, Area(luts, luts, bram, dsp), options)


DEVICES = {
    device.name: device
    for device in (
        Device(
            "xcku060", "Kintex UltraScale KU060", ULTRASCALE, Area(331_680, 663_360, 1080, 2760)
        ),
        Device("xc7a100t", "Artix-7 100T", SERIES_7, Area(63_400, 126_800, 135, 240)),
        Device("xc7a200t", "Artix-7 200T", SERIES_7, Area(134_600, 269_200, 365, 740)),
        Device("xc7z020", "Zynq-7020", SERIES_7, Area(53_200, 106_400, 140, 220)),
        _ecp5(25, 24_288, 56, 28),
        _ecp5(45, 43_848, 108, 72),
        _ecp5(85, 83_640, 208, 156),
    )
}


def find(name: str) -> Device:
    if name.lower() not in DEVICES:
        raise unknown("device", name, DEVICES)
    return DEVICES[name.lower()]
