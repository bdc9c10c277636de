"""Opens fonts with HarfBuzz, and says what they hold. No system font is ever used."""

import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb  # type: ignore[import-untyped]

from verletcli.drawing.fonts import FontKey
from verletcli.errors import VerletError
from verletcli.files.lfs import refuse_lfs_pointer
from verletcli.images.typefaces import BUILT_IN, FALLBACKS, file_of


class Face:
    """An open font. Its lengths are in ems, with y downward."""

    def __init__(self, key: FontKey) -> None:
        self.key, self.file = key, Path(key[0])
        self._tables = hb.Face(hb.Blob(_unpacked(self.file)))
        if not self._tables.glyph_count:
            raise VerletError(f"cannot use {self.file} as a font; give a TTF, OTF or WOFF")
        self.shaper, self.units_an_em = hb.Font(self._tables), self._tables.upem
        self.axes = {axis.tag: (axis.min_value, axis.max_value) for axis in self._tables.axis_infos}
        for tag, value in key[2]:
            self._check_axis(tag, value)
        self.shaper.set_variations(dict(key[2]))
        ascent, descent, _ = self.shaper.get_font_extents("ltr")
        # From the middle of a line.
        self.baseline: float = (ascent + descent) / 2 / self.units_an_em

    def _check_axis(self, tag: str, value: float) -> None:
        if tag not in self.axes:
            has = f"it has {', '.join(self.axes)}" if self.axes else "it is not a variable font"
            raise VerletError(f"the font {self.file.name} has no axis {tag}; {has}")
        low, high = self.axes[tag]
        if not low <= value <= high:
            raise VerletError(
                f"the axis {tag} of {self.file.name} runs from {low:g} to {high:g}, not {value:g}"
            )

    @property
    def weight(self) -> float:
        return float(self.shaper.get_style_value(hb.StyleTag.WEIGHT))

    @property
    def is_in_colour(self) -> bool:
        return not {"CBDT", "sbix", "COLR", "SVG "}.isdisjoint(self._tables.table_tags)

    def has(self, characters: str) -> bool:
        return all(self.shaper.get_nominal_glyph(ord(character)) for character in characters)


def face_of(key: FontKey | None) -> Face:
    return _opened(key or _pinned(*BUILT_IN))


def with_fallbacks(key: FontKey | None) -> Iterator[Face]:
    """The font, and then each pinned one, at as near its weight as that goes. Each opens lazily."""
    yield (first := face_of(key))
    for package, name in FALLBACKS:
        file, modified, _ = usual = _pinned(package, name)
        low, high = _opened(usual).axes["wght"]
        yield _opened((file, modified, (("wght", min(max(first.weight, low), high)),)))


@lru_cache(maxsize=64)
def _opened(key: FontKey) -> Face:
    return Face(key)


def _pinned(package: str, name: str) -> FontKey:
    return str(file_of(package, name)), 0, ()


def _unpacked(file: Path) -> bytes:
    refuse_lfs_pointer(file)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise VerletError(f"cannot read the font {file}: {error.strerror}") from None
    if data[:4] not in (b"wOFF", b"wOF2"):
        return data
    # HarfBuzz does not read the web's compressed fonts.
    from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

    try:
        font, plain = TTFont(io.BytesIO(data)), io.BytesIO()
        font.flavor = None
        font.save(plain)
    except Exception as error:
        raise VerletError(f"cannot use {file} as a font, as it is damaged ({error})") from None
    return plain.getvalue()
