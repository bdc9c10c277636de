"""The font files that come with verletcli. No other is used unless a user names it."""

import io
from functools import cache
from importlib import import_module
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.support.text import refuse_lfs_pointer

# Each is a package, and a file in it.
BUILT_IN = "fontpkg_space_mono", "SpaceMono-Bold.ttf"
FALLBACKS = (
    ("fontpkg_fira_code", "FiraCode[wght].ttf"),  # Greek, Cyrillic and signs.
    ("fontpkg_rubik", "Rubik[wght].ttf"),  # Hebrew and Arabic.
    ("fontpkg_noto_sans", "NotoSans[wdth,wght].ttf"),  # Devanagari, subscripts and rarer letters.
)
# The families that an SVG's text may be drawn in, and their packages.
SVG_FAMILIES = {
    "Space Mono": "fontpkg_space_mono",
    "Fira Code": "fontpkg_fira_code",
    "Rubik": "fontpkg_rubik",
    "Source Serif 4": "fontpkg_source_serif_4",
    "Noto Sans": "fontpkg_noto_sans",
}

# Font files, each with when it last changed, so that they can key a cache.
GivenFonts = tuple[tuple[Path, int], ...]


@cache
def file_of(package: str, name: str) -> Path:
    return Path(import_module(package).ROOT, "files", name)


def read_font(file: Path) -> bytes:
    """A font file's bytes, converted from WOFF if need be."""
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
