"""The examples in the integration guide work as printed."""

import re
import subprocess
from pathlib import Path

import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge

import kinegate
from kinegate_golden.gesture.inference import classify
from kinegate_hdl import cores

from .tiny import RADAR

GUIDE = (Path(__file__).parents[2] / "docs" / "integration.md").read_text()


def example(language):
    return re.search(rf"^```{language}\n(.*?)^```", GUIDE, re.M | re.S)[1]


def test_a_core_inside_an_amaranth_design(simulator):
    names = {}
    exec(example("python"), names)
    model = cores.untrained(RADAR.model_copy(update={"external": False}))
    # Random thresholds would leave it without a label.
    model.weights["segmenter.threshold"][:] = model.weights["classifier.margin"][:] = 0
    interface = cores.interface(model.config)
    frames = interface.example(np.random.default_rng(0))
    beats = [
        (int.from_bytes(data.tobytes(), "little"), int(user), int(last))
        for data, user, last in zip(*interface.beats(frames), strict=True)
    ]

    async def one_gesture(dut):
        dut.radar_tvalid.value = 1
        for beat in beats:
            dut.radar_tdata.value, dut.radar_tuser.value, dut.radar_tlast.value = beat
            await RisingEdge(dut.aclk)
            while not dut.radar_tready.value:
                await RisingEdge(dut.aclk)
        dut.radar_tvalid.value = 0
        while not int(dut.leds.value):
            await ClockCycles(dut.aclk, 10)
        return int(dut.leds.value)

    leds = simulator.run(names["GestureLamps"](model), one_gesture, clocks=5000)
    assert leds == 1 << classify(model, frames).label


def test_the_driver_compiles(tmp_path, gcc):
    kinegate.export(RADAR, tmp_path)
    (tmp_path / "driver.c").write_text(example("c"))
    subprocess.run([gcc, "-Wall", "-Werror", "-c", "driver.c"], cwd=tmp_path, check=True)
