"""The outputs of a render: stills, contact sheets and animations, all fed by one run."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from verletcli.drawing.colours import WHITE
from verletcli.images.pixels import Pixels, fitted, flatten, png_bytes, shrunk
from verletcli.media.codec import Encoding, Writer
from verletcli.media.formats import Format
from verletcli.sources.source import Frames

if TYPE_CHECKING:
    from verletcli.sound.synthesis import Stereo

_SHEET_FRAMES, _SHEET_COLUMNS = 12, 4
_SHEET_TILE = (400, 400)

# Yields the frames at the given times, with that many jobs, as `Source.frames` does.
FrameSupply = Callable[[Sequence[Fraction], int | None], Frames]


class Output(ABC):
    """Something that a render writes. It is handed the frame at each of its `times`."""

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


class ContactSheet(Output):
    """One picture with a spread of the clip's frames, each labelled with its time."""

    def __init__(self, path: Path, times: Sequence[Fraction], theme: str) -> None:
        chosen = {times[(len(times) - 1) * n // (_SHEET_FRAMES - 1)] for n in range(_SHEET_FRAMES)}
        super().__init__(path, sorted(chosen))
        self._theme = theme
        self._thumbnails: list[Pixels] = []

    def add(self, pixels: Pixels) -> None:
        self._thumbnails.append(flatten(shrunk(pixels, *_SHEET_TILE), WHITE))

    def finish(self) -> None:
        from verletcli.drawing.tiles import tile

        # As many digits as tell the frames apart.
        for digits in range(2, 10):
            labels = [f"{float(time):.{digits}f} s" for time in self.times]
            if len(set(labels)) == len(set(self.times)):
                break
        self.path.write_bytes(
            png_bytes(tile(self._thumbnails, labels, _SHEET_COLUMNS, self._theme))
        )


class EndFrames(Output):
    """Keeps a loop's first and last frames, to measure its seam. It writes no file."""

    def __init__(self, times: Sequence[Fraction]) -> None:
        super().__init__(Path(), (times[0], times[-1]))
        self.frames: list[Pixels] = []

    def add(self, pixels: Pixels) -> None:
        self.frames.append(pixels)


class Animation(Output):
    """An animated file, a video or a folder of frames, sized as its first frame times `scale`."""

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
        """Adds samples to a video's sound track. The first frame must have been added."""
        assert self._writer
        self._writer.add_sound(samples)

    def finish(self) -> None:
        if self._writer:
            self._writer.finish()

    def close(self) -> None:
        if self._writer:
            self._writer.close()


def write_all(supply: FrameSupply, outputs: Sequence[Output], jobs: int | None) -> None:
    """Runs the source once, and hands each output the frames that it wants."""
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
