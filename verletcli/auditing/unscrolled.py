"""Takes out of a page's pictures the changes that are only its content being scrolled past."""

import numpy as np

from verletcli.images.pixels import Pixels, packed

Offset = tuple[int, int]


class Unscrolled:
    def __init__(self) -> None:
        self._latest: tuple[Pixels, Offset, Pixels] | None = None

    def picture(self, pixels: Pixels, offset: Offset) -> Pixels:
        """A pixel keeps its colour unless it changes both on the screen and on the page."""
        held = pixels
        if self._latest:
            before, was_at, held = self._latest
            if before is held and offset == was_at:
                held = pixels
            elif pixels is not before:
                now, then = packed(pixels), packed(before)
                rows, from_rows = _overlap(offset[1] - was_at[1], now.shape[0])
                columns, from_columns = _overlap(offset[0] - was_at[0], now.shape[1])
                changed = np.zeros(now.shape, dtype=np.bool_)
                changed[rows, columns] = now[rows, columns] != then[from_rows, from_columns]
                held = np.where((changed & (now != then))[..., None], pixels, held)
        self._latest = pixels, offset, held
        return held


def _overlap(shift: int, length: int) -> tuple[slice, slice]:
    """Where the part that was already in view is now, and where it was."""
    kept, now, then = max(length - abs(shift), 0), max(-shift, 0), max(shift, 0)
    return slice(now, now + kept), slice(then, then + kept)
