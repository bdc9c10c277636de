"""A contact sheet: a spread of a clip's frames, each with its time."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from verletcli.drawing.colours import WHITE
from verletcli.drawing.tiles import tile
from verletcli.images.pixels import Pixels, flatten, png_bytes, shrunk
from verletcli.rendering.outputs import Output

_FRAMES, _COLUMNS = 12, 4
_LARGEST = (400, 400)


class ContactSheet(Output):
    def __init__(self, path: Path, times: Sequence[Fraction], theme: str) -> None:
        chosen = {times[(len(times) - 1) * n // (_FRAMES - 1)] for n in range(_FRAMES)}
        super().__init__(path, sorted(chosen))
        self._theme = theme
        self._thumbnails: list[Pixels] = []

    def add(self, pixels: Pixels) -> None:
        self._thumbnails.append(flatten(shrunk(pixels, *_LARGEST), WHITE))

    def finish(self) -> None:
        labels = [f"{float(time):.2f} s" for time in self.times]
        self.path.write_bytes(png_bytes(tile(self._thumbnails, labels, _COLUMNS, self._theme)))
