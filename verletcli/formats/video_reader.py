"""Reads MP4, MOV, WebM, Matroska and AVI through PyAV, with each frame at its own time."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from verletcli.checks import limits
from verletcli.errors import VerletError, notice
from verletcli.formats.reading import LazyFrame, Stored, check_decodable, damaged
from verletcli.formats.video_containers import Container, check_whole
from verletcli.formats.video_display import Display
from verletcli.formats.video_timing import frame_times
from verletcli.images.pixels import Pixels

# FFmpeg's own decoders drop a WebM's alpha.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# PyAV 18 must be told to accept metadata that is not UTF-8. Later ones do, and lack the option.
ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)


def read_video(path: Path, container: Container) -> Stored:
    """FFmpeg is told the container, so that it is not left to guess, or to follow playlists."""
    check_whole(path, container)
    with _opened(path, container) as (file, stream):
        context = stream.codec_context
        limits.check_size(max(context.width, 1), max(context.height, 1), str(path))
        starts, length = frame_times(path, container, file, stream)
        if (tracks := len(_tracks(file))) > 1:
            notice(f"{path} has {tracks} video tracks; only the first is read")
    with _opened(path, container) as (file, stream):
        colour_tag = stream.codec_context.colorspace
        first = next(_decoded(path, file, stream, with_alpha=False), None)
        if first is None:
            raise damaged(path, "none of its frames can be decoded")
        display = Display(path, stream, first, colour_tag)
    check_decodable(path, display.size, len(starts))

    def decode() -> Generator[LazyFrame, None, None]:
        converter = VideoReformatter()

        def load(frame: av.VideoFrame) -> Pixels:
            with _decoding(path):
                return display.pixels(converter, frame)

        count = 0
        with _opened(path, container) as (file, stream):
            for frame in _decoded(path, file, stream, with_alpha=True):
                count += 1
                yield partial(load, frame)
        if count < len(starts):
            raise damaged(path, f"only {count} of its {len(starts)} frames can be decoded")

    return Stored(display.size, starts, length, True, decode)


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(path, str(error.strerror).lower()) from None


@contextmanager
def _opened(path: Path, container: Container) -> Iterator[tuple[InputContainer, VideoStream]]:
    with _decoding(path), av.open(f"file:{path}", "r", container, **ANY_METADATA) as file:
        if not (tracks := _tracks(file)):
            raise VerletError(f"{path} has no video in it that can be decoded")
        yield file, tracks[0]


def _tracks(file: InputContainer) -> list[VideoStream]:
    """Without the cover picture or poster that may come before the video itself."""
    streams = [stream for stream in file.streams.video if stream.codec_context]
    moving = [
        stream
        for stream in streams
        if stream.frames != 1 and Disposition.attached_pic not in stream.disposition
    ]
    return moving or streams


def _decoded(
    path: Path, file: InputContainer, stream: VideoStream, *, with_alpha: bool
) -> Iterator[av.VideoFrame]:
    """A decoder that keeps alpha is not the stream's own, so it lacks the display matrix."""
    decoder = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if with_alpha and tags.get("alpha_mode") == "1" and decoder.name in _ALPHA_DECODERS:
        decoder = av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r")  # type: ignore[assignment]
    decoder.thread_type = "AUTO"
    # Fail on a damaged picture rather than paint over it.
    decoder.options = {"err_detect": "explode"}
    frames = (frame for packet in file.demux(stream) for frame in decoder.decode(packet))
    for number, frame in enumerate(frames, 1):
        if frame.is_corrupt:
            raise damaged(path, f"frame {number} cannot be decoded")
        yield frame
