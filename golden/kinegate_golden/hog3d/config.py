"""The video core's settings."""

from math import ceil, comb, sqrt
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..config import Config, Role
from ..errors import KinegateError

BINS = 10
CELLS = 64
DIMENSIONS = CELLS * BINS
BOX_FRAMES = 16
STEP = BOX_FRAMES // 2  # frames from one layer of boxes to the next
MIN_FRAMES = BOX_FRAMES + 1  # the last frame serves only the gradient in time

PAPER_BOXES = (24, 32, 48, 64, 96, 136, 192)
_AUTO_BOXES, _AUTO_HEIGHT = (16, 24, 32, 48), 144
_LARGEST_SIDE = 4096
_MOST_SVM_WEIGHTS = 1 << 23  # twice the block RAM of the largest device
_BITS = {"guarded": range(4, 17), "paper": range(6, 28)}


class VideoConfig(Config):
    """The defaults are the paper's design."""

    core: Literal["hog3d"] = "hog3d"

    width: int = Field(320, ge=16, le=1920, description="Frame width in pixels")
    height: int = Field(240, ge=16, le=1088, description="Frame height in pixels")
    frame_rate: Annotated[float, Role.TRAINING] = Field(
        25.0, ge=0.001, le=10_000, description="Frames a second that the model expects"
    )
    max_frames: Annotated[int, Role.SPEED] = Field(
        1024, ge=MIN_FRAMES, le=65_535, description="Longest clip; sizes the histogram's counters"
    )

    bits: int = Field(8, description="Width of a descriptor's values and of the words'")
    formats: Literal["guarded", "paper"] = Field(
        "guarded", description="Widths before the descriptor: bounded error, or the paper's"
    )
    boxes: tuple[int, ...] | Literal["auto"] = Field(
        PAPER_BOXES, description='Box sides in pixels, or "auto" for small ones that scale'
    )
    tiles: int = Field(
        8192, ge=1, le=8192, description='Most of the smallest "auto" boxes that fill a frame'
    )
    gate: bool = Field(False, description="Count only the boxes in which something moves")
    gate_level: Annotated[float, Role.TRAINING] = Field(
        2.0, ge=0, le=127, description="Grey levels of change a frame that open the gate"
    )

    words: int = Field(1000, ge=2, le=4096, description="Size of the vocabulary")
    search: Literal["exhaustive", "shortlist"] = Field(
        "exhaustive", description="Score every word exactly, or one from each bank"
    )
    axes: int = Field(36, ge=1, le=128, description="Shortlist: values in a descriptor's sketch")
    banks: int = Field(20, ge=1, le=256, description="Shortlist: most words scored exactly")
    samples: Annotated[int, Role.TRAINING] = Field(
        400, ge=1, le=1_000_000, description="Descriptors drawn from each clip for k-means"
    )
    iterations: Annotated[int, Role.TRAINING] = Field(
        20, ge=1, le=1_000_000, description="Most iterations of k-means"
    )
    refine: Annotated[int, Role.TRAINING] = Field(
        0,
        ge=0,
        le=1_000_000,
        description="Steps that then tune the words to tell the classes apart",
    )
    mirror: Annotated[bool, Role.TRAINING] = Field(
        False, description="Also train on mirror images, unless they look like another class"
    )
    classifier: Literal["sqrt", "none"] = Field(
        "sqrt", description='"sqrt" labels on chip; "none" leaves that to the host'
    )
    kernel: Annotated[Literal["chi2", "linear", "sqrt"], Role.TRAINING] = Field(
        "chi2", description="The host's SVM, when the core has no classifier"
    )
    svm_cost: Annotated[float, Role.TRAINING] = Field(
        100.0, ge=1e-6, le=1e9, description="The SVM's penalty C for a training error"
    )

    window: Annotated[int, Role.SPEED] = Field(
        32, ge=BOX_FRAMES, le=256, multiple_of=8, description="Live: frames that a result covers"
    )
    hop: Annotated[int, Role.SPEED] = Field(
        8, ge=8, le=256, multiple_of=8, description="Live: frames from one result to the next"
    )
    confirm: Annotated[Annotated[int, Field(ge=1, le=16)] | Literal["auto"], Role.SPEED] = Field(
        "auto", description='Live: windows in a row that must agree on a label; "auto" is up to 3'
    )
    camera_width: Annotated[int, Role.SPEED] = Field(
        0, ge=0, le=4096, description="Width of a camera that the core crops and shrinks; 0 if none"
    )
    camera_height: Annotated[int, Role.SPEED] = Field(
        0, ge=0, le=2160, description="Height of that camera's frames"
    )
    camera_skip: Annotated[int, Role.SPEED] = Field(
        1, ge=1, le=64, description="The core keeps one of the camera's frames in this many"
    )
    camera_format: Annotated[Literal["grey", "yuv"], Role.SPEED] = Field(
        "grey", description="Full-range bytes, or 16-bit 4:2:2 with luma of 16…235 in the low byte"
    )

    pixels_per_beat: Annotated[Literal[1, 2, 4, 8], Role.SPEED] = Field(
        1, description="Pixels that the input port takes in a clock"
    )
    layers: Annotated[int, Role.SPEED] = Field(
        7, ge=4, le=16, description="Layers of cells kept; those past 4 let the input run ahead"
    )
    lanes: Annotated[int, Role.SPEED] = Field(
        640,
        ge=1,
        le=65_536,
        description="Most products a clock in the search; a DSP makes 2, or 4 at 4 bits",
    )
    histogram: Annotated[Literal["chain", "ram"], Role.SPEED] = Field(
        "chain", description="The paper's chain of bins, or block RAM"
    )

    @property
    def sides(self) -> tuple[int, ...]:
        """The box sides in use, ascending: those that fit the frame."""
        if self.boxes == "auto":
            least = max(2, ceil(sqrt(self.width * self.height / self.tiles) / 8))
            sides = {8 * max(least, round(b * self.height / _AUTO_HEIGHT / 8)) for b in _AUTO_BOXES}
        else:
            sides = set(self.boxes)
        return tuple(sorted(s for s in sides if s <= min(self.width, self.height)))

    def boxes_along(self, length: int, side: int) -> int:
        """How many boxes, each half over the last, fit in `length` pixels or frames."""
        return max(0, length // (side // 2) - 1)

    def descriptors(self, frames: int) -> int:
        """How many boxes a clip of this length has."""
        in_a_layer = sum(
            self.boxes_along(self.width, side) * self.boxes_along(self.height, side)
            for side in self.sides
        )
        return in_a_layer * self.boxes_along(frames - 1, BOX_FRAMES)

    @property
    def bank_size(self) -> int:
        """Words in each of the shortlist's banks. The last may have fewer."""
        return -(-self.words // self.banks)

    def check_clip(self, frames: int) -> None:
        """Refuses a length that the core does not take."""
        if not MIN_FRAMES <= frames <= self.max_frames:
            raise KinegateError(
                f"The clip has {frames:,} frames, and the core takes "
                f"{MIN_FRAMES} to {self.max_frames:,}."
            )

    @property
    def count_bits(self) -> int:
        """Width of a counter that holds every box of the longest clip, or of a live window."""
        return self.descriptors(max(self.max_frames, self.window + 1)).bit_length()

    @model_validator(mode="after")
    def _check(self) -> Self:
        allowed = _BITS[self.formats]
        if self.bits not in allowed:
            raise ValueError(
                f"formats={self.formats} takes {allowed[0]} to {allowed[-1]} bits, not {self.bits}"
            )
        for side in () if self.boxes == "auto" else self.boxes:
            if side != (nearest := min(max(16, 8 * round(side / 8)), _LARGEST_SIDE)):
                raise ValueError(
                    f"a box side is a multiple of 8 from 16 to {_LARGEST_SIDE}: "
                    f"{nearest}, not {side}"
                )
        if not self.sides:
            raise ValueError(f"none of the boxes fits a frame of {self.width}×{self.height}")
        camera = self.camera_width, self.camera_height, self.camera_skip, self.camera_format
        if camera != (0, 0, 1, "grey") and (camera[0] < self.width or camera[1] < self.height):
            raise ValueError(
                f"camera_width and camera_height must be at least the model's "
                f"{self.width}×{self.height}, not {camera[0]}×{camera[1]}"
            )
        svm_weights = comb(self.classes, 2) * (self.words + 1)
        if self.classifier != "none" and svm_weights > _MOST_SVM_WEIGHTS:
            raise ValueError(
                f"{self.classes} classes of {self.words:,} words need {svm_weights:,} weights, and "
                f"the core holds {_MOST_SVM_WEIGHTS:,}: set classifier=none to classify on the host"
            )
        if self.width < 4 * self.pixels_per_beat:
            raise ValueError(
                f"a line needs 4 beats or more: at width {self.width} set pixels_per_beat=4 or less"
            )
        return self
