"""A video's sound track, through PyAV."""

from fractions import Fraction

import av
from av.audio.stream import AudioStream
from av.container import OutputContainer

from verletcli.sound.samples import RATE, Stereo


class SoundWriter:
    """The container notes the encoder's delay, so that players start at the first true sample."""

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
