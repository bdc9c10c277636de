"""The font files that come with verletcli. No other is used unless a user names it."""

from functools import cache
from importlib import import_module
from pathlib import Path

# Each is a package, and a file in it.
BUILT_IN = "fontpkg_space_mono", "SpaceMono-Bold.ttf"
FALLBACKS = (
    ("fontpkg_fira_code", "FiraCode[wght].ttf"),  # Greek, Cyrillic and signs.
    ("fontpkg_rubik", "Rubik[wght].ttf"),  # Hebrew and Arabic.
    ("fontpkg_noto_sans", "NotoSans[wdth,wght].ttf"),  # Devanagari, subscripts and rarer letters.
)


@cache
def file_of(package: str, name: str) -> Path:
    return Path(import_module(package).ROOT, "files", name)
