"""Tells a video file that was cut short from one that is merely short.

FFmpeg stops at the cut without an error, and a header's frame count is often wrong in a whole
file. What a container says of its own length in bytes is reliable.
"""

from pathlib import Path

from av.video.stream import VideoStream

_MATROSKA, _SEGMENT = bytes.fromhex("1a45dfa3"), bytes.fromhex("18538067")


def declared_size(path: Path, stream: VideoStream) -> int:
    """The least size in bytes that the file's header and index promise."""
    with path.open("rb") as file:
        head = file.read(256)
    index = stream.index_entries
    last = index[len(index) - 1] if len(index) else None
    return max(last.pos + last.size if last else 0, _riff_size(head), _matroska_size(head))


def _riff_size(head: bytes) -> int:
    size = int.from_bytes(head[4:8], "little")
    return 8 + size if head.startswith(b"RIFF") and size != 0xFFFFFFFF else 0


def _matroska_size(head: bytes) -> int:
    if not head.startswith(_MATROSKA) or _SEGMENT not in head[:-12]:
        return 0
    start = head.index(_SEGMENT) + len(_SEGMENT)
    length = 9 - head[start].bit_length()  # leading zeros give the length of the size field
    unknown = (1 << 7 * length) - 1  # all ones: written live, with no size
    size = int.from_bytes(head[start : start + length]) & unknown
    return 0 if size == unknown else start + length + size
