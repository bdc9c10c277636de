"""How a board names a font."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from verletcli.errors import VerletError, named_characters, notice, quoted
from verletcli.values import exact

# MERGED drawing.fonts
# How a board names a font.


# The built-in font's advance, as a share of its size.
ADVANCE = 0.612


class Font:
    """A variable font at one setting, such as `Font(file, wght=800)`. Give it as any `font`.

    Args:
        file: The font's file.
        axes: A value for any of the font's axes, by its tag. The others keep their defaults.
    """

    def __init__(self, file: Path | str, /, **axes: float) -> None:
        self.file = file
        self.axes = {tag: float(exact(value, f"the axis {tag}")) for tag, value in axes.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Font) and (self.file, self.axes) == (other.file, other.axes)

    def __repr__(self) -> str:
        return f"Font({self.file!r}, **{self.axes})"


# A file, when it last changed, and the settings of its axes. Caches are keyed by it.
FontKey = tuple[str, int, tuple[tuple[str, float], ...]]


def key_of(font: Path | Font | None) -> FontKey | None:
    """None stands for the built-in font."""
    if not font:
        return None
    file, axes = (font.file, font.axes) if isinstance(font, Font) else (font, {})
    if not isinstance(file, Path):
        raise VerletError(
            f"a font must be a Path, such as Path(__file__).with_name('a.ttf'), not {quoted(file)}"
        )
    try:
        return str(file), file.stat().st_mtime_ns, tuple(axes.items())
    except OSError as error:
        raise VerletError(f"cannot read the font {file}: {error.strerror}") from None


# MERGED drawing.clusters
# Shaped text, as data.


class Glyph(NamedTuple):
    """A font's glyph, with its origin in ems from the centre of its cluster."""

    font: FontKey
    number: int
    x: float
    y: float


Ink = tuple[Glyph, ...]


class Cluster:
    """What cannot be parted: a letter with its marks, a ligature or a conjunct.

    Its centre is half-way along its advance, and half-way up its line.
    """

    def __init__(self, text: str, glyphs: Ink) -> None:
        self.text, self.glyphs = text, glyphs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cluster) and self.glyphs == other.glyphs


class ShapedCluster(NamedTuple):
    """A cluster in its line."""

    cluster: Cluster
    # The number of its first character.
    start: int
    # In ems.
    advance: float


# MERGED drawing.missing
# Warns of characters that no font has.


# The characters so far, by the remedy that is offered for them.
_gathered: ContextVar[dict[str, set[str]] | None] = ContextVar("gathered", default=None)


def notice_missing(characters: str, remedy: str) -> None:
    if (gathered := _gathered.get()) is None:
        notice(f"the font has no {named_characters(characters)}; {remedy}")
    else:
        gathered.setdefault(remedy, set()).update(characters)


@contextmanager
def missing_named_once() -> Iterator[None]:
    """A board may set the same text many times over, as it tries what fits."""
    gathered: dict[str, set[str]] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
        for remedy, characters in gathered.items():
            notice_missing("".join(sorted(characters)), remedy)
