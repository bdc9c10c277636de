"""Keeps the drawing of the first few shapes, such as a floor, while they stay the same.

It is kept both fine and averaged, so a frame's pixels are the same as if they were drawn afresh.
"""

import pickle
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from threading import get_ident

from PIL import Image

from verletcli.drawing.dots import Backdrop
from verletcli.drawing.outlines import fine_picture, paint_outlines
from verletcli.drawing.shapes import Outlined
from verletcli.drawing.view import FINE, View

_MOST_SHAPES = 6
# In pixels. A larger frame would take too much memory to keep.
_LARGEST = 400_000


def paint_first_outlines(
    frame: Image.Image, shapes: Sequence[Outlined], view: View, backdrop: Backdrop
) -> None:
    """For a `frame` that has only its `backdrop` so far."""
    if view.size[0] * view.size[1] <= _LARGEST and view.band_height == view.size[1]:
        scenery = _scenery(backdrop, view, get_ident())
        if kept := scenery.update(shapes):
            count, averaged, fine = kept
            frame.paste(averaged)
            paint_outlines(frame, shapes[count:], view, fine)
            return
    paint_outlines(frame, shapes, view, backdrop)


class _Scenery:
    def __init__(self, backdrop: Backdrop, view: View, thread: int) -> None:
        self._backdrop, self._view = backdrop, view
        # Pickled, since a board may change an array that it has already given.
        self._before: list[bytes] = []
        self._kept: tuple[int, Image.Image, Image.Image] | None = None

    def update(self, shapes: Sequence[Outlined]) -> tuple[int, Image.Image, Image.Image] | None:
        """How many of the `shapes` are as they were last time, and their two pictures."""
        # Never more than are kept, or a scene that pauses would be drawn anew again and again.
        most = self._kept[0] if self._kept else _MOST_SHAPES
        try:
            now = [pickle.dumps(shape) for shape in shapes[:most]]
        except (pickle.PicklingError, TypeError, AttributeError):
            now = []
        same = takewhile(lambda pair: pair[0] == pair[1], zip(now, self._before, strict=False))
        count, self._before = len(list(same)), now
        if not count:
            self._kept = None
        elif not self._kept or self._kept[0] != count:
            fine = fine_picture(shapes[:count], self._view, self._backdrop)
            self._kept = count, fine.reduce(FINE), fine
        return self._kept


_scenery = lru_cache(maxsize=1)(_Scenery)
