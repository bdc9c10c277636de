"""Opens fonts, and says what they hold."""

from functools import lru_cache
from pathlib import Path

import fontpkg_space_mono  # type: ignore[import-untyped]
from PIL import ImageFont

from verletcli.errors import VerletError, notice, quoted

DEFAULT_FONT = Path(fontpkg_space_mono.ROOT) / "files" / "SpaceMono-Bold.ttf"
# Space Mono's advance, as a share of its size.
ADVANCE = 0.612
# Advances are measured at this size, in whole pixels, so that they add up exactly.
EM = 1000

_NEVER_A_CHARACTER = "\U0010ffff"


def versioned(font: Path | None) -> tuple[Path, int]:
    """The font's file and when it last changed, which together key a cache."""
    if not isinstance(font := font or DEFAULT_FONT, Path):
        raise VerletError(
            f"a font must be a Path, such as Path(__file__).with_name('a.ttf'), not {quoted(font)}"
        )
    try:
        return font, font.stat().st_mtime_ns
    except OSError as error:
        raise VerletError(f"cannot read the font {font}: {error.strerror}") from None


def open_font(font: Path, size: int) -> ImageFont.FreeTypeFont:
    try:
        # An open file, because given a name Pillow would fall back on the system's fonts.
        with font.open("rb") as file:
            return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise VerletError(f"cannot use {font} as a font ({error}); give a TTF or OTF") from None


def advances(line: str, font: Path | None) -> list[int]:
    """The width of each character at the size EM. Pairs are not kerned."""
    face = _at_em(*versioned(font))
    return [_advance(face, character) for character in line]


@lru_cache(maxsize=16)
def _at_em(font: Path, modified: int) -> ImageFont.FreeTypeFont:
    return open_font(font, EM)


@lru_cache(maxsize=4096)
def _advance(face: ImageFont.FreeTypeFont, character: str) -> int:
    return int(face.getlength(character) + 0.5)


def warn_of_missing(
    characters: frozenset[str], font: Path | None, remedy: str = "choose another font"
) -> None:
    if missing := _missing(characters, font):
        names = ", ".join(f"{c} (U+{ord(c):04X})" for c in missing[:20])
        more = f" and {len(missing) - 20} more" if len(missing) > 20 else ""
        notice(f"the font has no {names}{more}; {remedy}")


@lru_cache(maxsize=256)
def _missing(characters: frozenset[str], font: Path | None) -> list[str]:
    """Those that the font draws with its placeholder."""
    face = open_font(font or DEFAULT_FONT, 24)

    def drawn(character: str) -> bytes:
        return bytes(face.getmask(character))

    placeholder = drawn(_NEVER_A_CHARACTER)
    # The default font has all of ASCII.
    doubtful = (c for c in sorted(characters) if not c.isspace() and (font or not c.isascii()))
    return [character for character in doubtful if drawn(character) == placeholder]
