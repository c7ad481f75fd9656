"""The ECP5's phase-locked loop, fed by a 25 MHz oscillator."""

from amaranth import Instance, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from kinegate_golden.errors import KinegateError

OSCILLATOR_MHZ = 25
_STEP_MHZ = OSCILLATOR_MHZ / 2  # a finer step would starve the phase detector
_RATES = [_STEP_MHZ * steps for steps in range(4, 11)]
_VCO_MHZ = 600  # the middle of its range


class Pll(wiring.Component):
    """`clock` runs at `mhz` once `locked` is high."""

    def __init__(self, mhz: float) -> None:
        if mhz not in _RATES:
            rates = ", ".join(f"{rate:g}" for rate in _RATES)
            raise KinegateError(f"The board's clock can be {rates} MHz, not {mhz:g}.")
        self.mhz = mhz
        super().__init__({"oscillator": In(1), "clock": Out(1), "locked": Out(1)})

    @staticmethod
    def fastest_within(mhz: float) -> float | None:
        return max((rate for rate in _RATES if rate <= mhz), default=None)

    @property
    def dividers(self) -> dict[str, int]:
        reference = 2 if self.mhz % OSCILLATOR_MHZ else 1
        return {
            "CLKI_DIV": reference,
            "CLKFB_DIV": round(self.mhz * reference / OSCILLATOR_MHZ),
            "CLKOP_DIV": round(_VCO_MHZ / self.mhz),
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.primitive = Instance(
            "EHXPLLL",
            *(("p", name, value) for name, value in self.dividers.items()),
            p_CLKOP_CPHASE=self.dividers["CLKOP_DIV"] // 2,
            p_FEEDBK_PATH="CLKOP",
            p_CLKOP_ENABLE="ENABLED",
            # The loop filter's values are those that Project Trellis's ecppll gives.
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            i_CLKI=self.oscillator,
            i_CLKFB=self.clock,
            i_RST=0,
            i_STDBY=0,
            o_CLKOP=self.clock,
            o_LOCK=self.locked,
        )
        return m
