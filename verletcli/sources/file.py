"""An animation, a video or a folder of stills as a source."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.images.pixels import fitted
from verletcli.media.formats import read_stored
from verletcli.options.declarations import FILE
from verletcli.options.source import Options
from verletcli.sources.names import as_pattern, files_at
from verletcli.sources.source import Frames, Source
from verletcli.support.terminal import progress

# Containers round times to the millisecond, so the frame for 1/15 s is stored at 0.067.
_ROUNDING = Fraction(1, 2000)


class FileSource(Source):
    kind = FILE
    starts: Sequence[Fraction]
    length: Fraction

    def __init__(self, name: str, path: Path, options: Options) -> None:
        super().__init__(name, options)
        self._path = path
        self._stored = read_stored(as_pattern(path), options.size)
        self.starts, self.length, self.timed = self._stored[1:4]
        self.plays = self._stored.plays

    def files(self) -> set[Path]:
        return files_at(self._path)

    def play_at(self, fps: Fraction) -> None:
        if self.timed:
            super().play_at(fps)
        self.starts = [start / fps for start in self.starts]
        self.length, self.timed = self.length / fps, True

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        wanted = [self._frame_at(time) for time in times]
        at = 0
        with closing(self._stored.decode()) as frames, progress(self.name, wanted[-1]) as report:
            for index, load in enumerate(frames):
                report(index)
                if index == wanted[at]:
                    pixels = fitted(load(), self.options.size or self._stored.size)
                    while wanted[at] == index:
                        yield pixels
                        at += 1
                        if at == len(wanted):
                            return
        raise VerletError(f"{self.name} has fewer frames than it had a moment ago")

    def _frame_at(self, time: Fraction) -> int:
        index = bisect_right(self.starts, time) - 1
        nearly_due = index + 1 < len(self.starts) and self.starts[index + 1] - time <= _ROUNDING
        return index + (nearly_due and self.starts[index] != time)
