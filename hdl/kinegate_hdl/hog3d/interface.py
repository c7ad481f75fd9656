"""The video core as the outside sees it."""

import numpy as np

from kinegate_golden.errors import KinegateError
from kinegate_golden.hog3d.config import BOX_FRAMES, DIMENSIONS, MIN_FRAMES, VideoConfig

from ..common.interface import Beats, Interface
from ..common.registers import Setting
from .schedule import schedule

FAULTS = {
    "line": "A line was too short or too long; the rest of its frame was taken as black",
    "frame": "A frame had too few lines, made up with black, or too many, which were dropped",
    "stray": "Pixels came before a frame's start, and were dropped",
}
_PAPER_FRAMES = 97


class VideoInterface(Interface[VideoConfig]):
    title = "HOG3D action recognition core"
    faults = FAULTS

    def __init__(self, config: VideoConfig) -> None:
        super().__init__(config)
        self.data_bits = 8 * config.pixels_per_beat
        self.scores = 0 if config.classifier == "none" else config.classes
        self.tail = config.words
        usual = min(_PAPER_FRAMES, config.max_frames)
        meaning = "Frames in a clip, taken with its first beat"
        self.settings = (Setting("frames", meaning, MIN_FRAMES, config.max_frames, usual),)
        # Every box that the ring can hold, by the slowest search; then the slowest classifier.
        boxes = config.descriptors(MIN_FRAMES) * config.layers
        search = config.words * -(-DIMENSIONS // config.lanes) + 1000
        self.patience = boxes * search + config.words * config.classes**2 + 100_000
        self.notes = {"Input": self._input_note(), "Result": self._result_note()}

    def beats(self, x: np.ndarray) -> Beats:
        config, step = self.config, self.config.pixels_per_beat
        if x.shape[1:] != (config.height, config.width) or x.dtype != np.uint8:
            raise KinegateError(
                f"The core takes {config.width}×{config.height} frames of uint8, "
                f"not {x.dtype} of shape {x.shape}."
            )
        if not MIN_FRAMES <= len(x) <= config.max_frames:
            raise KinegateError(
                f"The clip has {len(x):,} frames, and the core takes "
                f"{MIN_FRAMES} to {config.max_frames:,}."
            )
        lanes = np.pad(x, ((0, 0), (0, 0), (0, -config.width % step)))
        user, last = np.zeros((2, len(x), config.height, schedule(config).beats), bool)
        user[:, 0, 0] = last[:, :, -1] = True
        return Beats(lanes.reshape(-1, step), user.ravel(), last.ravel())

    def registers(self, x: np.ndarray) -> dict[str, int]:
        return {"frames": len(x)}

    def example(self, rng: np.random.Generator) -> np.ndarray:
        """A still texture, over which a patch of another drifts."""
        config = self.config
        scene, patch = rng.integers(0, 256, (2, config.height, config.width), np.uint8)
        clip = np.repeat(scene[None], MIN_FRAMES, axis=0)
        side = config.sides[0]
        for t, frame in enumerate(clip):
            frame[:side, :side] = np.roll(patch, t, axis=1)[:side, :side]
        return clip

    def _input_note(self) -> str:
        config, step = self.config, self.config.pixels_per_beat
        padding = -config.width % step
        return (
            f"Frames of {config.width}×{config.height} full-range 8-bit grey pixels, at about "
            f"{config.frame_rate:g} frames/s of scene time. A beat is {step} pixel(s), the "
            "leftmost in the low byte. `tuser` starts a frame and `tlast` ends a line."
            + (f" The top {padding} byte(s) of a line's last beat are ignored." if padding else "")
            + f"\n\nA clip is `frames` frames, from {MIN_FRAMES} to {config.max_frames:,}; the "
            "register may change as soon as the clip's first beat is taken. Clips need no gap "
            "between them. Boxes have sides of "
            f"{', '.join(map(str, config.sides))} pixels and last {BOX_FRAMES} frames; frames "
            "after the first 8n + 1 are checked but not used."
        )

    def _result_note(self) -> str:
        counted = "boxes that pass the motion gate" if self.config.gate else "boxes"
        note = f"`histogram[w]` counts the {counted} whose nearest word is `w`."
        if self.scores:
            note += (
                " `scores[c]` is the number of one-versus-one contests that class `c` won. The "
                "label is the class with the most, the lower on a tie."
            )
        return note
