"""The glyph atlas: each character is rasterised once, then stamped at quarter-pixel places."""

from functools import lru_cache
from pathlib import Path

import fontpkg_space_mono  # type: ignore[import-untyped]
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from verletcli.drawing.pillow_core import Pen, Stencil, stencil
from verletcli.drawing.shapes import Glyphs, Label
from verletcli.drawing.view import FINE, View, inks
from verletcli.errors import VerletError, notice
from verletcli.maths.geometry import pairs

DEFAULT_FONT = Path(fontpkg_space_mono.ROOT) / "files" / "SpaceMono-Bold.ttf"
# Space Mono's advance, as a share of its size.
ADVANCE = 0.612

# At their final size, glyphs differ between Pillow versions; at 16 times it they do not.
_ENLARGED = 16
# Past this, larger glyphs gain nothing by it and cost too much memory.
_LARGEST_MASTER = 2400
_NEVER_A_CHARACTER = "\U0010ffff"

Sprite = tuple[Image.Image, int, int]
Stamp = tuple[Stencil, int, int]


class Atlas:
    def __init__(self, font: Path, size: float) -> None:
        self._enlarged = _ENLARGED if size * _ENLARGED <= _LARGEST_MASTER else FINE
        self._font = _open_font(font, max(1, int(size * self._enlarged + 0.5)))
        # Fine-pixel pictures, each with the place of its corner from the character's centre.
        self.masters: dict[str, Sprite] = {}
        self._sprites: dict[tuple[str, int, int], Stamp] = {}

    def sprite(self, character: str, phase_x: int, phase_y: int) -> Stamp:
        key = (character, phase_x, phase_y)
        if (sprite := self._sprites.get(key)) is None:
            master, left, top = self.masters.get(character) or self._rasterise(character)
            box = (
                -phase_x,
                -phase_y,
                master.width + FINE - phase_x,
                master.height + FINE - phase_y,
            )
            mask = stencil(master.crop(box).reduce(FINE))
            sprite = self._sprites[key] = (mask, left // FINE, top // FINE)
        return sprite

    def _rasterise(self, character: str) -> Sprite:
        step = self._enlarged
        box = self._font.getbbox(character, anchor="mm")
        left, top = (int(edge) // step * step for edge in box[:2])
        right, bottom = ((int(edge) // step + 1) * step for edge in box[2:])
        large = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(large).text((-left, -top), character, 255, self._font, anchor="mm")
        shrink = step // FINE
        self.masters[character] = (large.reduce(shrink), left // shrink, top // shrink)
        return self.masters[character]


def atlas(font: Path | None, size: float) -> Atlas:
    font = font or DEFAULT_FONT
    return _atlas(font, size, font.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _atlas(font: Path, size: float, modified: int) -> Atlas:
    return Atlas(font, size)


def warn_of_missing(characters: frozenset[str], font: Path | None) -> None:
    if missing := _missing(characters, font):
        names = ", ".join(f"{c} (U+{ord(c):04X})" for c in missing[:20])
        more = f" and {len(missing) - 20} more" if len(missing) > 20 else ""
        notice(f"the font has no {names}{more}; choose another font")


@lru_cache(maxsize=256)
def _missing(characters: frozenset[str], font: Path | None) -> list[str]:
    """Those that the font draws with its placeholder."""
    face = _open_font(font or DEFAULT_FONT, 24)

    def drawn(character: str) -> bytes:
        return bytes(face.getmask(character))

    placeholder = drawn(_NEVER_A_CHARACTER)
    # The default font has all of ASCII.
    doubtful = (c for c in sorted(characters) if not c.isspace() and (font or not c.isascii()))
    return [character for character in doubtful if drawn(character) == placeholder]


def paint_glyphs(frame: Image.Image, shape: Glyphs, view: View) -> None:
    sprite = atlas(shape.font, shape.size * view.scale).sprite
    stamp = Pen(frame).stamp
    pixel, phase = np.divmod(view.fine(shape.centres).reshape(-1, 2), FINE)
    places = np.hstack((pixel, phase)).tolist()
    for character, (x, y, phase_x, phase_y), ink in zip(
        shape.text, places, inks(shape.colour, len(places)), strict=True
    ):
        if character != " ":
            mask, left, top = sprite(character, phase_x, phase_y)
            stamp((x + left, y + top), mask, ink)


def label_glyphs(label: Label) -> Glyphs:
    x, y = np.asarray(label.at, dtype=np.float64)
    count = len(label.text)
    before = {"left": 0, "centre": count / 2, "right": count}[label.align]
    centres = pairs(x + (np.arange(count) + 0.5 - before) * (ADVANCE * label.size), y)
    return Glyphs(label.text, centres, label.size, label.colour)


def _open_font(font: Path, size: int) -> ImageFont.FreeTypeFont:
    try:
        # An open file, because given a name Pillow would fall back on the system's fonts.
        with font.open("rb") as file:
            return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise VerletError(f"cannot use {font} as a font ({error}); give a TTF or OTF") from None
