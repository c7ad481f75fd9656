"""The one video reader: any file, to the grey frames that a model expects."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ..errors import KinegateError
from ..hog3d.config import MIN_FRAMES, VideoConfig
from .arrays import read_npy
from .container import declared_size
from .dataset import TooShort

Pixels = NDArray[np.uint8]

SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .npy .ogv .ts .webm .wmv .y4m".split()  # noqa: SIM905
)
_BORDER = 128  # mid grey makes the weakest edge, on average, against a picture
_SURELY_LONGER = 2  # a header's length is only a hint: refuse on it alone past this factor


@dataclass(frozen=True)
class Source:
    """A file as a player shows it. An array has no `rate`, and `length` is the header's guess."""

    width: int
    height: int
    rate: float | None
    length: int


@dataclass(frozen=True)
class Clip:
    """`notes` say how the pixels differ from the file's, each as a phrase for the user."""

    pixels: Pixels
    notes: tuple[str, ...]


@contextmanager
def open_video(path: Path) -> Iterator[tuple[Source, Iterator[Pixels]]]:
    """A file's description and its upright frames, decoded as they are asked for."""
    if path.suffix.lower() == ".npy":
        array = _array(path)
        yield Source(array.shape[2], array.shape[1], None, len(array)), iter(array)
        return
    try:
        # An absolute path cannot be taken for a URL.
        with av.open(str(path.absolute()), metadata_errors="replace") as container:
            stream = container.streams.best("video")
            if not isinstance(stream, VideoStream) or container.format.name == "tty":
                raise KinegateError(f"{path} holds no video.")
            if (size := path.stat().st_size) < (whole := declared_size(path, stream)):
                raise KinegateError(f"{path} is cut short: it has {size:,} of {whole:,} bytes.")
            yield _upright(stream, _decoded(path, stream))
    except (av.FFmpegError, OSError) as error:
        raise KinegateError(f"Cannot read the video {path}: {error.strerror}.") from error


def probe(path: Path) -> Source:
    with open_video(path) as (source, _):
        return source


def frame_step(config: VideoConfig, source: Source) -> int:
    """The core takes one frame in this many: the whole ratio nearest to that of the rates."""
    return max(1, int(source.rate / config.frame_rate + 0.5)) if source.rate else 1


def read(config: VideoConfig, path: Path, frames: int | None = None) -> Clip:
    """A clip at the model's size and rate, or only its first `frames` at that rate."""
    too_long = KinegateError(
        f"{path} is longer than the {config.max_frames:,} frames that the core takes. "
        "Cut it, or raise the limit with --set max_frames=N."
    )
    wanted = min(frames or config.max_frames + 1, config.max_frames + 1)
    with open_video(path) as (source, images):
        step = frame_step(config, source)
        if wanted > config.max_frames and source.length > _SURELY_LONGER * step * wanted:
            raise too_long
        size = _fitted_size(config, source)
        kept = [_framed(config, size, image) for image in islice(images, 0, wanted * step, step)]
    if len(kept) > config.max_frames:
        raise too_long
    if len(kept) < MIN_FRAMES:
        at_rate = f" at {config.frame_rate:g} frames/s" if step > 1 else ""
        raise TooShort(f"{path} has {len(kept)} frames{at_rate}, and a clip needs {MIN_FRAMES}.")
    return Clip(np.stack(kept), tuple(_notes(config, source)))


def _array(path: Path) -> Pixels:
    array = read_npy(path)
    if array.ndim != 3 or array.dtype != np.uint8 or 0 in array.shape[1:]:
        raise KinegateError(
            f"{path} holds {array.dtype} of shape {array.shape}. "
            "A video model takes uint8 of shape (frames, height, width)."
        )
    return array


def _decoded(path: Path, stream: VideoStream) -> Iterator[av.VideoFrame]:
    count = 0
    for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
        frames = stream.decode(packet)
        if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
            raise KinegateError(f"{path} is damaged or cut short after {count} frames.")
        count += len(frames)
        yield from frames
    if not count:
        raise KinegateError(f"{path} has no frame that can be decoded.")


def _upright(
    stream: VideoStream, frames: Iterator[av.VideoFrame]
) -> tuple[Source, Iterator[Pixels]]:
    """Apply the display matrix, with which a phone marks a turned or mirrored picture."""
    first = next(frames)
    matrix = first.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
    turned = abs(b) > abs(a)
    down, across = (-1 if sign < 0 else 1 for sign in ((b, c) if turned else (d, a)))

    def images() -> Iterator[Pixels]:
        converter = VideoReformatter()  # shared, since setting one up costs more than a frame
        for frame in chain([first], frames):
            grey = converter.reformat(frame, first.width, first.height, "gray").to_ndarray()
            yield np.asarray(grey.T if turned else grey, np.uint8)[::down, ::across]

    size = max(1, round(first.width * (stream.sample_aspect_ratio or 1))), first.height
    width, height = size[::-1] if turned else size
    rate = float(stream.average_rate or stream.guessed_rate or 0)
    seconds = (stream.container.duration or 0) / av.time_base  # type: ignore[attr-defined]
    return Source(width, height, rate or None, round(seconds * rate)), images()


def _fitted_size(config: VideoConfig, source: Source) -> tuple[int, int]:
    scale = min(config.width / source.width, config.height / source.height)
    return max(1, round(source.width * scale)), max(1, round(source.height * scale))


def _framed(config: VideoConfig, size: tuple[int, int], image: Pixels) -> Pixels:
    """The image at `size`, in the middle of the model's frame."""
    width, height = size
    if image.shape != (height, width):
        import cv2  # a tenth of a second, which clips of the right size are spared

        method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR_EXACT
        image = np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)
    frame = np.full((config.height, config.width), _BORDER, np.uint8)
    top, left = (config.height - height) // 2, (config.width - width) // 2
    frame[top : top + height, left : left + width] = image
    return frame


def _notes(config: VideoConfig, source: Source) -> Iterator[str]:
    width, height = _fitted_size(config, source)
    if (width, height) != (source.width, source.height):
        yield f"scaled from {source.width}×{source.height} to {width}×{height}"
    if (width, height) != (config.width, config.height):
        yield f"given grey borders to fill {config.width}×{config.height}"
    if source.rate:
        rates = f"{source.rate:.4g} frames/s and the model {config.frame_rate:.4g}"
        if (step := frame_step(config, source)) > 1:
            yield f"1 frame in {step} kept, as it has {rates}"
        elif source.rate < 0.75 * config.frame_rate:
            yield f"motion will look too fast, as it has {rates}"
