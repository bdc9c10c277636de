"""Finds the artwork in a picture: its inked part, without the margins or the background.

A logo is often saved on a plain white, grey or black background, which is called its paper here,
and is keyed out, except where it is part of the design. A `Stencil` names one piece of the artwork,
for an `ImageFragment` to show.
"""

import math
import zlib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.errors import VerletError
from verletcli.images.image_files import read_still, svg_at
from verletcli.images.pixels import Pixels, bounds
from verletcli.images.typefaces import GivenFonts
from verletcli.maths.geometry import pairs
from verletcli.maths.polygons import HalfPlane
from verletcli.maths.portable import Floats
from verletcli.maths.regions import Bitmap, labelled, widened

RGB = tuple[int, int, int]

# The longer side of the copy in which the paper and the margins are found.
_SURVEY = 400
# Cells along the longer side of the copy that is traced.
_CELLS = 560
# Out of 255: how far a JPEG's paper strays from its colour, and how far from grey paper may be.
_NOISE, _TINT = 14, 28
# The share of a picture's border that must be paper.
_BARE = 0.6
# In pixels: how far the paper's colour can bleed into the ink, and a JPEG's ripples reach.
_BLEED, _RINGING = 2, 10
# In pixels: how far the paper is followed into a corner where a JPEG has stained it.
_STAIN = 6


class Plates(NamedTuple):
    """A mask of where the paper's colour is part of the design, over the whole picture."""

    # Cells to a pixel of the picture.
    scale: float
    shape: tuple[int, ...]
    # A byte for each cell, compressed.
    packed: bytes

    def sampled(self, x: Floats, y: Floats) -> Bitmap:
        """The mask at those columns and rows of the picture."""
        cells = np.frombuffer(zlib.decompress(self.packed), np.bool_).reshape(self.shape)
        rows, columns = ((places * self.scale).astype(np.intp) for places in (y, x))
        return cells.take(rows, 0, mode="clip").take(columns, 1, mode="clip")


class Artwork(NamedTuple):
    """The box of a picture file that holds its ink. It is hashable, and so keys the caches."""

    file: Path
    modified: int
    # In the picture's own pixels.
    left: float
    top: float
    width: float
    height: float
    # The plain colour that it was saved on, which is taken out.
    paper: RGB | None = None
    # The fonts that are given for the text of an SVG.
    fonts: GivenFonts = ()
    plates: Plates | None = None


@dataclass(frozen=True)
class Stencil:
    """The mask of one piece of an artwork, in the cells in which the artwork was traced.

    It is packed as bits, so that it is cheap to send to a worker process.
    """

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
        """The corners of its box, as a 2x2 grid of points."""
        return pairs([self.left, self.left + self.width], [[self.top], [self.top + self.height]])

    def narrowed(self, mask: Bitmap) -> "Stencil":
        """A copy with only the true cells of a `mask`, which starts at this one's top left."""
        x, y, width, height = bounds(mask) or (0, 0, 1, 1)
        bits = np.packbits(mask[y : y + height, x : x + width]).tobytes()
        return replace(
            self, left=self.left + x, top=self.top + y, width=width, height=height, bits=bits
        )


def find_artwork(file: Path, fonts: GivenFonts = ()) -> Artwork:
    return _inked_part(whole_of(file, fonts))


def whole_of(file: Path, fonts: GivenFonts = ()) -> Artwork:
    """All of a picture, with its margins and its paper."""
    modified = file.stat().st_mtime_ns
    if svg := svg_at(file, fonts):
        return Artwork(file, modified, 0, 0, svg.width, svg.height, fonts=fonts)
    return Artwork(file, modified, 0, 0, *_decoded(file, modified).size)


def traced_pixels(artwork: Artwork) -> tuple[Pixels, float]:
    """What `drawn` gives at the size at which an artwork is traced."""
    return drawn(artwork, _CELLS / max(artwork.width, artwork.height))


@lru_cache(maxsize=8)
def drawn(artwork: Artwork, scale: float) -> tuple[Pixels, float]:
    """The artwork's pixels, premultiplied and without paper, and the scale that they came out at.

    An SVG comes out at the `scale` asked for. A bitmap only shrinks, and by a whole factor.
    """
    file, _, left, top, width, height, paper, fonts, plates = artwork
    if svg := svg_at(file, fonts):
        size = math.ceil(width * scale), math.ceil(height * scale)
        window = left, top, size[0] / scale, size[1] / scale
        image = Image.fromarray(svg.draw(size, window)).convert("RGBa")
    else:
        shrink = max(int(1 / scale), 1)
        x, y = left, top = round(left), round(top)
        scale = 1 / shrink
        across, down = (math.ceil(side / shrink) * shrink for side in (width, height))
        image = _decoded(file, artwork.modified).crop((x, y, x + across, y + down)).reduce(shrink)
    pixels = np.asarray(image)
    if not paper:
        return pixels, scale
    rows, columns = ((np.arange(count) + 0.5) / scale for count in pixels.shape[:2])
    keyed = _without_paper(pixels, paper)
    if plates:
        keyed = np.where(plates.sampled(left + columns, top + rows)[..., None], pixels, keyed)
    return keyed, scale


@lru_cache(maxsize=32)
def _inked_part(whole: Artwork) -> Artwork:
    pixels, scale = drawn(whole, _SURVEY / max(whole.width, whole.height))
    kept = None
    if paper := _paper_of(pixels):
        from verletcli.drawing.counters import plates

        pixels = _without_paper(pixels, paper)
        if (inside := plates(pixels[..., 3] > 127)).any():
            kept = Plates(scale, inside.shape, zlib.compress(inside.tobytes()))
    if not (ink := bounds(pixels[..., 3] > 2)):
        raise VerletError(f"{whole.file} is blank, so there is nothing to cut out of it")
    # Clear space all round lets the edges fade, and takes in what was too fine to see here.
    box = ink.x - 3, ink.y - 3, ink.width + 6, ink.height + 6
    left, top, width, height = (length / scale for length in box)
    return whole._replace(left=left, top=top, width=width, height=height, paper=paper, plates=kept)


@lru_cache(maxsize=8)
def _decoded(file: Path, modified: int) -> Image.Image:
    return Image.fromarray(read_still(file)).convert("RGBa")


def _paper_of(pixels: Pixels) -> RGB | None:
    """The border's colour, if it is white, grey or black. A stronger one may be in the design."""
    # The last row and column may be only partly covered.
    page = pixels[:-1, :-1]
    if not page.size or page[..., 3].min() < 255:
        return None
    border = np.concatenate((page[0], page[-1], page[:, 0], page[:, -1]))[:, :3].astype(np.int16)
    usual = np.sort(border, axis=0)[len(border) // 2]
    bare = np.count_nonzero(np.abs(border - usual).max(axis=1) <= _NOISE)
    red, green, blue = usual.tolist()
    return (red, green, blue) if bare >= _BARE * len(border) and np.ptp(usual) <= _TINT else None


def _without_paper(pixels: Pixels, paper: RGB) -> Pixels:
    """Keys the paper out. At the ink's edge, alpha is the distance from the paper's colour.

    That distance is measured against the strongest ink nearby. The paper's share of each colour is
    taken out too, or it would leave a pale fringe.
    """
    alpha, sheet = pixels[..., 3].astype(np.int32), np.array(paper, dtype=np.int32)
    ink = pixels[..., :3] - (sheet * alpha[..., None] + 127) // 255
    distance = np.abs(ink).max(axis=2)
    strongest = widened(distance, _BLEED)
    # The ripples are in proportion to the edge that causes them.
    noise = np.maximum(widened(strongest, _RINGING) // 5, _NOISE)
    cover = np.clip(255 * (distance - noise) // np.maximum(strongest - 2 * noise, 1), 0, 255)
    is_inside = ~widened(_bare_paper(distance, noise, strongest), _BLEED)
    alpha = np.where(is_inside, alpha, np.minimum(cover, alpha))[..., None]
    colours = np.clip(ink + (sheet * alpha + 127) // 255, 0, alpha)
    return np.dstack((colours, alpha)).astype(np.uint8)


def _bare_paper(
    distance: NDArray[np.int32], noise: NDArray[np.int32], strongest: NDArray[np.int32]
) -> Bitmap:
    """Where the paper shows, including the slits and corners that a JPEG stains with nearby ink."""
    is_clean, is_pale = distance <= _NOISE, distance <= noise
    # A pale area that is broader than a slit may be ink.
    is_broad = widened(~widened(~is_pale, _BLEED + 1), _BLEED + 1)
    slits = labelled(is_pale & ~is_broad)
    is_open = np.bincount(slits[widened(is_clean)], minlength=int(slits.max()) + 1) > 0
    is_paper: Bitmap = is_clean | (is_open[slits] & (slits > 0))
    is_stained = is_pale | (distance <= strongest // 2)
    for _ in range(_STAIN):
        is_paper = widened(is_paper) & is_stained
    return is_paper
