"""A contact sheet: a spread of a clip's frames, each with its time."""

from collections.abc import Sequence
from fractions import Fraction

from verletcli.drawing.colours import WHITE
from verletcli.drawing.tiles import tile
from verletcli.pixels import Pixels, flatten, shrunk

_FRAMES, _COLUMNS = 12, 4
_LARGEST = (400, 400)


def sheet_times(times: Sequence[Fraction]) -> list[Fraction]:
    return sorted({times[(len(times) - 1) * n // (_FRAMES - 1)] for n in range(_FRAMES)})


def thumbnail(pixels: Pixels) -> Pixels:
    return flatten(shrunk(pixels, *_LARGEST), WHITE)


def contact_sheet(thumbnails: Sequence[Pixels], times: Sequence[Fraction], theme: str) -> Pixels:
    return tile(thumbnails, [f"{float(time):.2f} s" for time in times], _COLUMNS, theme)
