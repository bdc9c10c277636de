"""Reads MP4, MOV and WebM through PyAV, with each frame at its own time."""

import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, VideoReformatter
from av.video.stream import VideoStream

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.formats.reading import LazyFrame, Stored, check_decodable, damaged, read_exactly
from verletcli.pixels import Pixels

_UNSPECIFIED = 2
# FFmpeg's own decoders drop a WebM's alpha.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


def read_video(path: Path, container: str) -> Stored:
    """`container` is "mov" or "matroska": FFmpeg is not left to guess, or to follow playlists."""
    _check_whole(path, container)
    with _opened(path, container) as (file, stream):
        limits.check_size(max(stream.width, 1), max(stream.height, 1), str(path))
        tick = stream.time_base or Fraction(1, 1000)
        packets = sorted(
            (packet.pts, packet.duration or 0)
            for packet in file.demux(stream)
            if packet.size and packet.pts is not None and not packet.is_discard
        )
    if not packets:
        raise damaged(path, "it has no frames")
    starts = [(pts - packets[0][0]) * tick for pts, _ in packets]
    last_delay = packets[-1][1] * tick or starts[-1] / max(len(starts) - 1, 1) or Fraction(1, 30)

    def decode() -> Generator[LazyFrame, None, None]:
        converter = VideoReformatter()
        count = 0
        with _opened(path, container) as (file, stream):
            aspect = stream.sample_aspect_ratio or Fraction(1)
            for frame in _decoded(file, stream):
                if frame.is_corrupt:
                    raise damaged(path, f"frame {count + 1} cannot be decoded")
                count += 1
                yield partial(
                    _pixels, converter, frame, round(stream.width * aspect), stream.height
                )
        if count < len(starts):
            raise damaged(path, f"only {count} of its {len(starts)} frames can be decoded")

    frames = decode()
    height, width = next(frames)().shape[:2]
    frames.close()
    check_decodable(path, (width, height), len(starts))
    return Stored((width, height), starts, starts[-1] + last_delay, True, decode)


@contextmanager
def _opened(path: Path, container: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        with av.open(f"file:{path}", "r", container, metadata_errors="ignore") as file:
            if not file.streams.video or not file.streams.video[0].codec_context:
                raise VerletError(f"{path} has no video in it that can be decoded")
            yield file, file.streams.video[0]
    except av.FFmpegError as error:
        raise damaged(path, str(error.strerror).lower()) from None


def _decoded(file: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
    decoder = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in _ALPHA_DECODERS:
        decoder = av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r")  # type: ignore[assignment]
    decoder.thread_type = "AUTO"
    # Fail on a damaged picture rather than paint over it.
    decoder.options = {"err_detect": "explode"}
    for packet in file.demux(stream):
        yield from decoder.decode(packet)


def _pixels(converter: VideoReformatter, frame: av.VideoFrame, width: int, height: int) -> Pixels:
    # Browsers take untagged video for BT.709 from 720 lines up.
    untagged_hd = frame.colorspace == _UNSPECIFIED and height >= 720
    colours = Colorspace.ITU709 if untagged_hd else None
    pixels = converter.reformat(frame, width, height, "rgba", src_colorspace=colours).to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), dtype=np.uint8)


def _check_whole(path: Path, container: str) -> None:
    """Checks the lengths of the outermost parts. FFmpeg would play what there is, in silence."""
    size, at = path.stat().st_size, 0
    with path.open("rb") as file:
        for _ in range(2 if container == "matroska" else limits.FRAMES):
            if container == "matroska":
                file.seek(at + 4)
                first = read_exactly(file, 1, path)
                width = min(9 - first[0].bit_length(), 8)
                unknown = (1 << 7 * width) - 1
                length = int.from_bytes(first + read_exactly(file, width - 1, path)) & unknown
                # A live recording does not know its length.
                at = size if length == unknown else at + 4 + width + length
            else:
                file.seek(at)
                length, kind = struct.unpack(">I4s", read_exactly(file, 8, path))
                if length == 1:
                    length = int.from_bytes(read_exactly(file, 8, path))
                # Some cameras append data of their own, which is no box.
                at = at + length if length >= 8 and kind.isalnum() else size
            if at > size:
                raise damaged(path, "it is shorter than its header says")
            if size - at < 8:
                return
