"""Video (MP4, MOV, WebM, Matroska, AVI) and sound files are read through PyAV.

- **Timing.** Each frame appears at its own time stamp, and the last one lasts until the track ends.
  The hidden frames of VP8 and VP9 are not counted.
- **Shape.** The pixel aspect ratio and a WebM's alpha channel are applied. So is the display
  matrix, in all eight combinations of flips and quarter turns. Any other angle is rounded to the
  nearest quarter turn, with a warning.
- **Colour.** If a video names its colour matrix, that matrix is used. Otherwise it is read as
  Chromium reads it: VP9 and AV1 as BT.601, and other codecs as BT.709 if they are at least 720
  lines high and as BT.601 if not. Limited and full range are both followed, and for VP8 the range
  is the one that the container names. Colours are rounded to the nearest 8-bit level, except that
  full range at more than 8 bits can come out one level brighter. BT.709 and BT.601 video needs no
  conversion of its primaries, so it is the quickest to read.
- **Tracks.** A cover picture is skipped. Of several video tracks the first is read, with a warning.

Reference: How video is read
"""

import os
import re
import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from verletcli import limits
from verletcli.errors import VerletError, notice
from verletcli.images.colour_spaces import SRGB, from_code_points, to_srgb
from verletcli.images.pixels import Pixels
from verletcli.media.codec import LazyFrame, StoredClip, check_decodable, damaged
from verletcli.media.video_containers import Container, check_whole, mov_track_length
from verletcli.sound.synthesis import FULL_SCALE, RATE, Stereo
from verletcli.support.text import refuse_lfs_pointer
from verletcli.values import Size

# Colour matrices, as ITU-T H.273 numbers them.
_BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
# Chromium takes these for BT.601 when untagged, and the rest for BT.709 from 720 lines up.
_ALWAYS_BT601 = ("vp9", "av1")
_HD_LINES = 720
# Without the last two flags, swscale takes a short cut that is 1 to 3 levels too dark.
_ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

# Headers round a length to a time scale of their own, commonly 600 or 1000 to the second.
_HEADER_ROUNDING = Fraction(1, 600)

# FFmpeg's own decoders drop a WebM's alpha.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# PyAV 18 must be told to accept metadata that is not UTF-8. Later ones do, and lack the option.
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)

# FFmpeg's names. None of these can lead it to another file or to a URL, as a playlist could.
_SOUND_CONTAINERS = "wav,w64,aiff,caf,flac,mp3,aac,ogg,mov,matroska"


def read_video(path: Path, container: Container) -> StoredClip:
    """Reads a video. FFmpeg is told the container, so it cannot guess or follow a playlist."""
    check_whole(path, container)
    with _opened(path, container) as (file, stream):
        context = stream.codec_context
        limits.check_size(max(context.width, 1), max(context.height, 1), str(path))
        starts, length = _frame_times(path, container, file, stream)
        if (tracks := len(_tracks(file))) > 1:
            notice(f"{path} has {tracks} video tracks; only the first is read")
    with _opened(path, container) as (file, stream):
        context = stream.codec_context
        tags = _Tags(
            context.colorspace, context.color_range, context.color_primaries, context.color_trc
        )
        first = next(_decoded(path, file, stream, with_alpha=False), None)
        if first is None:
            raise damaged(path, "none of its frames can be decoded")
        display = _Display(path, stream, first, tags)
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

    return StoredClip(display.size, starts, length, True, decode)


def read_sound(path: Path, most_samples: int) -> Stereo:
    """Decodes a sound file of any depth, rate and channels to 16-bit stereo at `RATE`.

    It raises as soon as it has too many samples, since a header's length may be only a guess.
    """
    if not os.path.isfile(path):
        why = "it is not an ordinary file" if os.path.exists(path) else "there is no such file"
        raise VerletError(f"cannot play {path}: {why}")
    refuse_lfs_pointer(path)
    pieces, count = [], 0
    try:
        for piece in _decoded_sound(path):
            pieces.append(piece)
            if (count := count + piece.shape[1]) > most_samples:
                raise VerletError(
                    f"cannot play {path}: it takes the board's sound files over the limit of "
                    f"{limits.SOUND_SECONDS} s in all; use a shorter one"
                )
    except PermissionError as error:
        raise VerletError(f"cannot play {path}: {error.strerror}") from None
    except (av.FFmpegError, ValueError):
        raise VerletError(
            f"cannot play {path}: it is damaged, or is not WAV, MP3, OGG, FLAC, M4A or AIFF"
        ) from None
    if not count:
        raise VerletError(f"cannot play {path}: it has no sound in it")
    samples = np.concatenate(pieces, axis=1)
    if samples.dtype != np.int16:
        # Channels that were mixed down may add up to more than full scale.
        samples = np.rint(samples * ((FULL_SCALE - 1) / max(1, np.abs(samples).max())))
    return samples.astype(np.int16, copy=False)


class _Tags(NamedTuple):
    """What a stream says of its colours before decoding, which overwrites it."""

    matrix: int
    range: int
    primaries: int
    transfer: int


class _Display:
    """Converts decoded frames to what a browser shows: their shape, colours, flips and rotation.

    The first frame settles those, so that all the frames come out alike.
    """

    def __init__(self, path: Path, stream: VideoStream, first: av.VideoFrame, tags: _Tags) -> None:
        aspect = stream.sample_aspect_ratio or Fraction(1)
        self._stretched = round(first.width * aspect), first.height
        codec = stream.codec_context.codec.canonical_name
        is_hd = first.height >= _HD_LINES and codec not in _ALWAYS_BT601
        self._colours = tags.matrix if tags.matrix != _UNSPECIFIED else _BT709 if is_hd else _BT601
        # VP8 has no tags of its own, yet FFmpeg gives each of its frames a matrix and a range.
        self._trusts_frames = codec != "vp8"
        self._range = tags.range
        self._space = from_code_points(
            tags.primaries if first.color_primaries == _UNSPECIFIED else first.color_primaries,
            tags.transfer if first.color_trc == _UNSPECIFIED else first.color_trc,
        )
        # A pixel at (x, y) is shown at (a x + c y, b x + d y).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = struct.unpack_from("=ii4xii", bytes(matrix)) if matrix else (1, 0, 0, 1)
        if min(abs(a), abs(b)) * 100 > max(abs(a), abs(b)):
            notice(f"{path} asks to be shown at a slant; it is turned to the nearest right angle")
        self._sideways = abs(b) > abs(a)
        across, down = (c, b) if self._sideways else (a, d)
        self._column_step, self._row_step = (-1 if across < 0 else 1), (-1 if down < 0 else 1)

    @property
    def size(self) -> Size:
        return self._stretched[::-1] if self._sideways else self._stretched

    def pixels(self, converter: VideoReformatter, frame: av.VideoFrame) -> Pixels:
        if frame.colorspace == _UNSPECIFIED or not self._trusts_frames:
            frame.colorspace = self._colours
        if self._range and not (frame.color_range and self._trusts_frames):
            frame.color_range = self._range
        if frame.format.name.startswith("gray") and frame.color_range == ColorRange.MPEG:
            frame = _at_full_range(frame)
        # A change of colour space magnifies rounding, so it starts from 16 bits. They are planar,
        # because swscale gets colours wrong in packed ones with these flags.
        layout = "rgba" if self._space == SRGB else "gbrap16le"
        shown = converter.reformat(frame, *self._stretched, layout, interpolation=_ACCURATE)
        pixels = shown.to_ndarray()
        if self._space != SRGB:
            pixels = to_srgb(pixels, self._space, _deep_white(frame))
        if self._sideways:
            pixels = pixels.swapaxes(0, 1)
        return np.ascontiguousarray(pixels[:: self._row_step, :: self._column_step], dtype=np.uint8)


def _deep_white(frame: av.VideoFrame) -> int:
    """The frame's white at 16 bits. swscale shifts levels up, and so stops short of 0xFFFF."""
    is_full = frame.format.is_rgb or frame.color_range == ColorRange.JPEG
    return 0x10000 - (0x10000 >> (min(frame.format.components[0].bits, 16) if is_full else 8))


def _at_full_range(grey: av.VideoFrame) -> av.VideoFrame:
    """Stretches limited-range grey, which swscale would leave with black at 16 and white at 235."""
    levels = grey.to_ndarray() / 2 ** (grey.format.components[0].bits - 8)
    stretched = np.rint((levels - 16) * (255 / 219)).clip(0, 255)
    return av.VideoFrame.from_ndarray(stretched.astype(np.uint8), "gray")


def _frame_times(
    path: Path, container: Container, file: InputContainer, stream: VideoStream
) -> tuple[list[Fraction], Fraction]:
    """When each frame appears and when the last one ends, found without decoding any."""
    base = stream.time_base or Fraction(1, 1000)
    tick = Fraction(base.numerator, base.denominator)
    codec = stream.codec_context.codec.canonical_name
    stamps, last_delay = [], Fraction(0)
    for packet in file.demux(stream):
        # An AVI has no times but each frame's place in the file.
        stamp = packet.dts if container == "avi" else packet.pts
        if packet.size and stamp is not None and not packet.is_discard and _is_shown(packet, codec):
            stamps.append(stamp)
            last_delay = (packet.duration or 0) * tick
    if not stamps:
        raise damaged(path, "it has no frames")
    first = min(stamps)
    starts = [(stamp - first) * tick for stamp in sorted(stamps)]
    if last_delay <= 0:
        last_delay = starts[-1] / max(len(starts) - 1, 1) or Fraction(1, 30)
    length, stated = starts[-1] + last_delay, None
    if container == "matroska":
        # Most of its packets carry only the track's usual duration.
        stated = _matroska_end(file, stream) - first * tick
    elif container == "mov" and stamps != sorted(stamps):
        # Durations are then gaps in the order of decoding, and none is the last frame's.
        stated = mov_track_length(path, stream.id)
    if stated and stated > starts[-1] and abs(stated - length) > _HEADER_ROUNDING:
        length = stated
    return starts, length


def _is_shown(packet: "av.Packet[VideoStream]", codec: str) -> bool:
    """False for a frame that is stored only for others to refer to."""
    if codec not in ("vp8", "vp9"):
        return True
    data = memoryview(packet)
    if codec == "vp8":
        return bool(data[0] & 0x10)
    # Profile 3 has one more bit before the flags.
    flags = data[0] << 1 if data[0] & 0x30 == 0x30 else data[0]
    repeats_another, shows_itself, is_bundle = flags & 0x08, flags & 0x02, data[-1] >> 5 == 0b110
    return bool(repeats_another or shows_itself or is_bundle)


def _matroska_end(file: InputContainer, stream: VideoStream) -> Fraction:
    """When a Matroska video track ends, in seconds, or 0 if the file does not say."""
    whole = Fraction(file.duration or 0, av.time_base)
    if len(file.streams) == 1:
        return whole
    # The sound may outlast the picture.
    own = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.\d{1,9})", stream.metadata.get("DURATION", ""))
    if not own:
        return Fraction(0)
    hours, minutes, seconds = map(Fraction, own.groups())
    return min(3600 * hours + 60 * minutes + seconds, whole)


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(path, str(error.strerror).lower()) from None


@contextmanager
def _opened(path: Path, container: Container) -> Iterator[tuple[InputContainer, VideoStream]]:
    with _decoding(path), av.open(f"file:{path}", "r", container, **_ANY_METADATA) as file:
        if not (tracks := _tracks(file)):
            raise VerletError(f"{path} has no video in it that can be decoded")
        yield file, tracks[0]


def _tracks(file: InputContainer) -> list[VideoStream]:
    """The video tracks, without a cover picture or poster that may come before the video."""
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
    """Decodes the frames. With alpha, another decoder is used, which lacks the display matrix."""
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


def _decoded_sound(path: Path) -> Iterator[NDArray[Any]]:
    """Pieces of stereo: 16-bit, or floats if they were mixed down from more channels."""
    allowed = {"format_whitelist": _SOUND_CONTAINERS}
    with av.open(f"file:{path}", "r", container_options=allowed, **_ANY_METADATA) as file:
        if not file.streams.audio:
            return
        channels = file.streams.audio[0].codec_context.channels
        # FFmpeg would spread mono at -3 dB. It would also turn a 16-bit downmix down until no
        # signal could clip, which is by 7.7 dB for 5.1, but it leaves floats alone.
        layout = "mono" if channels == 1 else "stereo"
        resampler = av.AudioResampler("fltp" if channels > 2 else "s16p", layout, RATE)
        for frame in chain(file.decode(audio=0), [None]):
            for piece in resampler.resample(frame):
                yield piece.to_ndarray().repeat(2 if channels == 1 else 1, axis=0)
