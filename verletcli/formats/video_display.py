"""Turns a decoded video frame into what a browser shows: its shape, colours, flips and turns."""

import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter
from av.video.stream import VideoStream

from verletcli.checks.values import Size
from verletcli.errors import notice
from verletcli.formats.reading import warn_of_hdr
from verletcli.images.pixels import Pixels

# Colour matrices, as ITU-T H.273 numbers them.
_BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
# Chromium takes these for BT.601 when untagged, and the rest for BT.709 from 720 lines up.
_ALWAYS_BT601 = ("vp9", "av1")
_HD_LINES = 720
# Without the last two flags, swscale takes a short cut that is 1 to 3 levels too dark.
_ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Display:
    """Settled by the first frame, so that all the frames come out alike."""

    def __init__(self, path: Path, stream: VideoStream, first: av.VideoFrame, tag: int) -> None:
        """`tag` is the stream's colour matrix from before decoding, which overwrites it."""
        aspect = stream.sample_aspect_ratio or Fraction(1)
        self._stretched = round(first.width * aspect), first.height
        codec = stream.codec_context.codec.canonical_name
        is_hd = first.height >= _HD_LINES and codec not in _ALWAYS_BT601
        self._colours = tag if tag != _UNSPECIFIED else _BT709 if is_hd else _BT601
        # VP8 has no tag of its own, yet FFmpeg marks each of its frames as BT.601.
        self._trusts_frames = codec != "vp8"
        warn_of_hdr(path, first.color_trc)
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
        if frame.format.name.startswith("gray") and frame.color_range == ColorRange.MPEG:
            frame = _at_full_range(frame)
        shown = converter.reformat(frame, *self._stretched, "rgba", interpolation=_ACCURATE)
        pixels = shown.to_ndarray()
        if self._sideways:
            pixels = pixels.swapaxes(0, 1)
        return np.ascontiguousarray(pixels[:: self._row_step, :: self._column_step], dtype=np.uint8)


def _at_full_range(grey: av.VideoFrame) -> av.VideoFrame:
    """swscale takes all grey for full range, so it would leave black at 16 and white at 235."""
    levels = grey.to_ndarray() / 2 ** (grey.format.components[0].bits - 8)
    stretched = np.rint((levels - 16) * (255 / 219)).clip(0, 255)
    return av.VideoFrame.from_ndarray(stretched.astype(np.uint8), "gray")
