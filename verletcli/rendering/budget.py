"""Gives up colours, frame rate and size, in that order, until a GIF fits."""

from fractions import Fraction
from pathlib import Path

from verletcli.checks import values
from verletcli.errors import VerletError
from verletcli.formats.registry import GIF
from verletcli.formats.writing import Encoding
from verletcli.images.pixels import Pixels
from verletcli.rendering.outputs import Animation, FrameSupply, write_all
from verletcli.rendering.timing import Timing

# The most colours, the highest frame rate and the scale of each attempt.
_LADDER = (
    *((255, 50, 1), (96, 50, 1), (48, 30, 1), (48, 20, 1), (48, 15, 1), (48, 15, 0.8)),
    *((32, 15, 0.65), (32, 12, 0.5), (32, 10, 0.4), (24, 10, 0.3), (16, 8, 0.22), (16, 5, 0.15)),
)


class _TooLargeError(Exception):
    pass


class _Attempt(Animation):
    limit: int

    def add(self, pixels: Pixels) -> None:
        super().add(pixels)
        self._check()

    def finish(self) -> None:
        super().finish()
        self._check()

    def _check(self) -> None:
        if self.path.stat().st_size > self.limit:
            raise _TooLargeError


def fit_gif(
    supply: FrameSupply,
    path: Path,
    timing: Timing,
    encoding: Encoding,
    limit: int,
    jobs: int | None,
) -> str:
    """Writes the best GIF within `limit` bytes, and says what it chose."""
    for colours, top_fps, scale in _LADDER:
        slower = timing
        if top_fps < timing.fps:
            # A whole number of frames, so that the clip keeps its length.
            length = timing.frames / timing.fps
            slower = timing._replace(fps=max(int(length * top_fps), 1) / Fraction(length))
        chosen = encoding._replace(fps=slower.fps, colours=colours)
        attempt = _Attempt(path, slower.times(), GIF, chosen, scale)
        attempt.limit = limit
        try:
            write_all(supply, [attempt], jobs)
        except _TooLargeError:
            continue
        width, height = attempt.encoding.size
        return (
            f"max-size: chose {colours} colours, {values.show(round(slower.fps, 2))} fps and "
            f"{width}x{height}, for {path.stat().st_size:,} of {limit:,} bytes"
        )
    raise VerletError(
        f"the GIF does not fit in {limit:,} bytes even at {colours} colours, {top_fps} fps and "
        f"{scale:.0%} of its size; raise --max-size or shorten --duration"
    )
