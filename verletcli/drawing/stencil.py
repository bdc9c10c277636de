"""Which piece of a picture a `Scrap` shows."""

from dataclasses import dataclass, field, replace

import numpy as np

from verletcli.drawing.artwork import RGB, Artwork
from verletcli.images.pixels import bounds
from verletcli.maths.cutting import HalfPlane
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import Floats
from verletcli.maths.regions import Bitmap


@dataclass(frozen=True)
class Stencil:
    """It is measured in the cells in which the artwork was traced, and is small enough to send."""

    artwork: Artwork
    # Cells to a pixel of the picture.
    scale: float
    # For each part in it that must be seen, the darkest and the lightest of its usual colours.
    tones: tuple[tuple[RGB, RGB], ...]
    left: int = 0
    top: int = 0
    width: int = 0
    height: int = 0
    # A bit for each cell of that box. The mask only keeps other pieces out, so its coarse edge
    # lies in clear space, or beyond one of the cuts.
    bits: bytes = field(default=b"", repr=False)
    cuts: tuple[HalfPlane, ...] = ()

    @property
    def mask(self) -> Bitmap:
        cells = np.unpackbits(np.frombuffer(self.bits, np.uint8), count=self.width * self.height)
        return cells.reshape(self.height, self.width).astype(bool)

    @property
    def corners(self) -> Floats:
        """Of its box, as a grid of two rows."""
        return pairs([self.left, self.left + self.width], [[self.top], [self.top + self.height]])

    def narrowed(self, mask: Bitmap) -> "Stencil":
        """To the true cells of a `mask` that starts at its own top left."""
        x, y, width, height = bounds(mask) or (0, 0, 1, 1)
        bits = np.packbits(mask[y : y + height, x : x + width]).tobytes()
        return replace(
            self, left=self.left + x, top=self.top + y, width=width, height=height, bits=bits
        )
