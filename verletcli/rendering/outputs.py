"""The files that one run writes. Each names the moments that it wants, and is handed them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from verletcli.images.pixels import Pixels, fitted, png_bytes
from verletcli.media.codec import Encoding, Writer
from verletcli.media.formats import Format
from verletcli.sources.source import Frames

if TYPE_CHECKING:
    from verletcli.sound.synthesis import Stereo

FrameSupply = Callable[[Sequence[Fraction], int | None], Frames]


class Output(ABC):
    def __init__(self, path: Path, times: Sequence[Fraction]) -> None:
        self.path, self.times = path, times

    @abstractmethod
    def add(self, pixels: Pixels) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Called after the last frame."""

    def close(self) -> None:  # noqa: B027
        """Called whether or not it finished."""


class StillOutput(Output):
    def add(self, pixels: Pixels) -> None:
        self.path.write_bytes(png_bytes(pixels))


class EndFrames(Output):
    """Writes nothing: it keeps the first frame and the last."""

    def __init__(self, times: Sequence[Fraction]) -> None:
        super().__init__(Path(), (times[0], times[-1]))
        self.frames: list[Pixels] = []

    def add(self, pixels: Pixels) -> None:
        self.frames.append(pixels)


class Animation(Output):
    """`encoding` gets its size from the first frame, times `scale`."""

    def __init__(
        self,
        path: Path,
        times: Sequence[Fraction],
        kind: Format,
        encoding: Encoding,
        scale: float = 1,
    ) -> None:
        super().__init__(path, times)
        self.encoding = encoding
        self._open, self._scale = kind.load(), scale
        self._writer: Writer | None = None

    def add(self, pixels: Pixels) -> None:
        if self._writer is None:
            height, width = (max(1, round(side * self._scale)) for side in pixels.shape[:2])
            self.encoding = self.encoding._replace(size=(width, height))
            self._writer = self._open(self.path, self.encoding)
        self._writer.add(fitted(pixels, self.encoding.size))

    def add_sound(self, samples: "Stereo") -> None:
        """Call it only after the first frame."""
        assert self._writer
        self._writer.add_sound(samples)

    def finish(self) -> None:
        if self._writer:
            self._writer.finish()

    def close(self) -> None:
        if self._writer:
            self._writer.close()


def write_all(supply: FrameSupply, outputs: Sequence[Output], jobs: int | None) -> None:
    """Runs the source once, for all of them."""
    wanted: defaultdict[Fraction, list[Output]] = defaultdict(list)
    for output in outputs:
        for time in output.times:
            wanted[time].append(output)
    times = sorted(wanted)
    try:
        with closing(supply(times, jobs)) as frames:
            for time, pixels in zip(times, frames, strict=True):
                for output in wanted[time]:
                    output.add(pixels)
        for output in outputs:
            output.finish()
    finally:
        for output in outputs:
            output.close()
