import numpy as np

from kinegate_hdl.gesture.framing import Framing
from kinegate_hdl.gesture.interface import FRAMING_FAULTS, GestureInterface
from kinegate_sim.bench import QUICK
from kinegate_sim.ports import joined

from .damage import damaged
from .front import positions
from .stimulus import gestures


def test_damage_is_mended_and_named(simulator, config):
    interface = GestureInterface(config)
    good = gestures(config)[4]
    cases = [(interface.beats(good), good, set())]
    for case in damaged(interface).values():
        cases += [case, cases[0]]
    beats = joined(*(beats for beats, _, _ in cases))
    words = [int.from_bytes(data.tobytes(), "little") for data in beats.data]
    simulator.check(
        Framing(config),
        i={"data": words, "user": beats.user.astype(int), "last": beats.last.astype(int)},
        o=positions(config, [frames for _, frames, _ in cases]),
        faults={f: np.array([int(f in flags) for _, _, flags in cases]) for f in FRAMING_FAULTS},
        passes=QUICK,
    )
