"""Writes MP4 (H.264 and AAC) and WebM (VP9 and Opus), through PyAV.

An MP4 is yuv420p, with BT.709's matrix and sRGB's curve. An odd width or height is padded to an
even one. The default `--quality` is 81 for an MP4, and 75 for a WebM.

From 1280x720 pixels up, an MP4 is encoded with quick settings, which can leave a faint mottle on a
gradient, unless `--quality` is 83 or more. Above 1920x1200 the encoder holds no frames back, which
keeps the memory down but makes a larger file.

Reference: Writing video
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.video.reformatter import ColorRange
from av.video.stream import VideoStream

from verletcli.drawing.pixel_formats import write_yuv420
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels
from verletcli.media.codec import HD_VIDEO, LARGE_VIDEO, Encoding, Writer
from verletcli.sound.synthesis import RATE, Stereo

_BT709, _SRGB_CURVE = 1, 13
# An encoder's output depends on its thread count, so that is not left to the machine.
_THREADS = 3
# HD settings, which do a third of the work for as small a file and 1 to 2 dB less in the worst
# frame. A constant quantiser needs no look-ahead, and drawn scenes have no fades or cuts to find.
_HD_X264 = {
    "preset": "veryfast",
    "motion-est": "dia",
    "bf": "3",
    "b_qfactor": "1.6",
    "b_strategy": "0",
    "weightp": "none",
    "sc_threshold": "0",
}
# The quantiser that makes about as large a file as a rate factor does is this much higher.
_QP_OVER_FACTOR, _COARSEST_QP = 9, 51
_LARGE_X264 = {"preset": "superfast", "tune": "zerolatency", "rc-lookahead": "0", "bf": "0"}


class _VideoWriter(Writer):
    container: ClassVar[tuple[str, dict[str, str]]]
    codec: ClassVar[tuple[str, dict[str, str]]]
    sound_codec: ClassVar[tuple[str, dict[str, str]]]
    # The constant rate factor by default, and at qualities 0 and 100.
    rate_factors: ClassVar[tuple[int, int, int]]

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        factor, worst, best = self.rate_factors
        if encoding.quality:
            factor = round(worst + (best - worst) * encoding.quality / 100)
        self._count = 0
        with _encoding():
            name, options = self.container
            # "bitexact" leaves out random identifiers, so that two runs give one file.
            self._file = av.open(f"file:{path}", "w", name, {**options, "fflags": "+bitexact"})
            name, options = self.codec
            area = encoding.size[0] * encoding.size[1]
            rate = encoding.fps.limit_denominator(1001)
            stream = self._file.add_stream(name, rate, options | self._tuning(factor, area))
            assert isinstance(stream, VideoStream)
            context = stream.codec_context
            # Colour is stored at half size, which takes even sides.
            context.width, context.height = (side + side % 2 for side in encoding.size)
            context.pix_fmt = "yuva420p" if encoding.alpha else "yuv420p"
            context.thread_count, context.bit_rate = _THREADS, 0
            # The encoder then works on earlier frames while the next is drawn.
            context.thread_type = "SLICE" if area > LARGE_VIDEO else "AUTO"
            context.colorspace = context.color_primaries = _BT709
            context.color_trc, context.color_range = _SRGB_CURVE, ColorRange.MPEG
            self._stream = stream
            self._sound = _SoundWriter(self._file, *self.sound_codec) if encoding.sound else None

    def _tuning(self, factor: int, area: int) -> dict[str, str]:
        """The options that depend on the rate factor and on the pixels in a frame."""
        return {"crf": str(factor)}

    def add(self, pixels: Pixels) -> None:
        height, width = pixels.shape[:2]
        if height % 2 or width % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        with _encoding():
            frame = _video_frame(pixels, self.encoding.alpha)
            frame.pts = self._count
            self._file.mux(self._stream.encode(frame))
        self._count += 1

    def add_sound(self, samples: Stereo) -> None:
        assert self._sound
        with _encoding():
            self._sound.add(samples)

    def finish(self) -> None:
        with _encoding():
            if self._sound:
                self._sound.finish()
            self._file.mux(self._stream.encode(None))
            self._file.close()

    def close(self) -> None:
        with suppress(av.FFmpegError):
            self._file.close()


class Mp4Writer(_VideoWriter):
    container = ("mp4", {"movflags": "+faststart"})
    codec = (
        "libx264",
        {
            "preset": "fast",
            # A short look-ahead bounds the frames that the encoder holds.
            "rc-lookahead": "6",
            "bf": "2",
            # x264 otherwise shares out bits with code that is particular to the processor, and
            # on those with AVX-512 is reported to differ from one run to the next.
            "x264-params": "cpu-independent=1",
        },
    )
    rate_factors = (15, 45, 8)
    # By default FFmpeg swaps some bands for noise, which smears a knock and overshoots its peak.
    sound_codec = ("aac", {"b": "192k", "aac_coder": "fast", "aac_pns": "0", "aac_is": "0"})

    def _tuning(self, factor: int, area: int) -> dict[str, str]:
        if area > LARGE_VIDEO:
            return super()._tuning(factor, area) | _LARGE_X264
        # Whoever asks for more than the default quality would rather wait for it.
        if area >= HD_VIDEO and factor >= self.rate_factors[0]:
            return {"qp": str(min(factor + _QP_OVER_FACTOR, _COARSEST_QP))} | _HD_X264
        return super()._tuning(factor, area)


class WebmWriter(_VideoWriter):
    container = ("webm", {})
    codec = ("libvpx-vp9", {"cpu-used": "6", "deadline": "realtime", "lag-in-frames": "0"})
    rate_factors = (20, 63, 6)
    sound_codec = ("libopus", {"b": "160k"})


class _SoundWriter:
    """A video's sound track. The container notes the encoder's delay, so that players skip it."""

    def __init__(self, file: OutputContainer, codec: str, options: dict[str, str]) -> None:
        stream = file.add_stream(codec, RATE, options, layout="stereo")
        assert isinstance(stream, AudioStream)
        self._file, self._stream, self._count = file, stream, 0

    def add(self, samples: Stereo) -> None:
        frame = av.AudioFrame.from_ndarray(samples.copy(order="C"), "s16p", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._count
        self._file.mux(self._stream.encode(frame))
        self._count += frame.samples

    def finish(self) -> None:
        self._file.mux(self._stream.encode(None))


def _video_frame(pixels: Pixels, has_alpha: bool) -> av.VideoFrame:
    """Converts to YUV. FFmpeg's scaler is several times slower, and its bits vary by processor."""
    height, width = pixels.shape[:2]
    frame = av.VideoFrame(width, height, "yuva420p" if has_alpha else "yuv420p")
    planes = [np.asarray(memoryview(plane)).reshape(plane.height, -1) for plane in frame.planes]
    write_yuv420(pixels, *planes[:3])
    if has_alpha:
        planes[3][:, :width] = pixels[..., 3]
    return frame


@contextmanager
def _encoding() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise VerletError(f"the video could not be written: {error.strerror}") from None
