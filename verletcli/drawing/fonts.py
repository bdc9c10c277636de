"""`Font`, the clusters of glyphs that text is shaped into, and warnings of missing characters.

This is plain data, so that a board with no text does not import HarfBuzz. text_shaping.py opens the
fonts.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast

from verletcli.errors import VerletError, named_characters, notice, quoted
from verletcli.values import exact

# The built-in font's advance, as a share of its size.
ADVANCE = 0.612

# A file, when it last changed, and the settings of its axes. Caches are keyed by it.
FontKey = tuple[str, int, tuple[tuple[str, float], ...]]
# The fonts that are tried in order. It is empty for the built-in one.
FontStack = tuple[FontKey, ...]

# The missing characters so far, by the remedy that is offered for them.
_gathered: ContextVar[dict[str, set[str]] | None] = ContextVar("gathered", default=None)


class Font:
    """A variable font at one setting, such as `Font(file, wght=800)`. Give it as any `font`.

    Args:
        file: The font's file, or a list of files that are tried in order for each character.
        axes: A value for any of the font's axes, by its tag. The others keep their defaults. Of
            several files, each takes the axes that it has.
    """

    def __init__(self, file: Path | str | Sequence[Path | str], /, **axes: float) -> None:
        self.file = file
        self.axes = {tag: float(exact(value, f"the axis {tag}")) for tag, value in axes.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Font) and (self.file, self.axes) == (other.file, other.axes)

    def __repr__(self) -> str:
        return f"Font({self.file!r}, **{self.axes})"


FontLike: TypeAlias = Path | str | Font | Sequence[Path | str | Font] | None


def fonts_in(font: FontLike) -> Iterator[tuple[Path | str, dict[str, float]]]:
    """Each file of a font in order, with the settings of its axes."""
    if isinstance(font, Font):
        yield from ((file, font.axes | axes) for file, axes in fonts_in(font.file))
    elif isinstance(font, list | tuple):
        for each in font:
            yield from fonts_in(each)
    elif font:
        yield cast("Path | str", font), {}


def found_from(folder: Path, font: FontLike) -> FontLike:
    """The font, with the names that are given as text made into paths from `folder`."""
    found = [
        (folder / file if isinstance(file, str) else file, axes) for file, axes in fonts_in(font)
    ]
    fonts = tuple(Font(file, **axes) if axes else file for file, axes in found)
    return fonts if len(fonts) > 1 else next(iter(fonts), None)


def key_of(font: FontLike) -> FontStack:
    """The cache key of a font."""
    return tuple(_key_of_file(file, axes) for file, axes in fonts_in(font))


def _key_of_file(file: object, axes: dict[str, float]) -> FontKey:
    if not isinstance(file, Path):
        raise VerletError(
            f"a font must be a Path, such as Path(__file__).with_name('a.ttf'), not {quoted(file)}"
        )
    try:
        return str(file), file.stat().st_mtime_ns, tuple(axes.items())
    except OSError as error:
        raise VerletError(f"cannot read the font {file}: {error.strerror}") from None


class Glyph(NamedTuple):
    """A font's glyph, with its origin in ems from the centre of its cluster."""

    font: FontKey
    number: int
    x: float
    y: float


ClusterGlyphs = tuple[Glyph, ...]


class Cluster:
    """Glyphs that cannot be separated: a letter with its marks, a ligature or a conjunct.

    Its centre is half-way along its advance, and half-way up its line. `glyphs` leaves out those
    that draw nothing.
    """

    def __init__(self, text: str, glyphs: ClusterGlyphs) -> None:
        self.text, self.glyphs = text, glyphs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cluster) and self.glyphs == other.glyphs


class ShapedCluster(NamedTuple):
    """A cluster, with its place in the text and its advance."""

    cluster: Cluster
    # The index of its first character.
    start: int
    # In ems.
    advance: float


def notice_missing(characters: str, remedy: str) -> None:
    """Warns that no font has these characters, now or at the end of `missing_named_once`."""
    if (gathered := _gathered.get()) is None:
        notice(f"the font has no {named_characters(characters)}; {remedy}")
    else:
        gathered.setdefault(remedy, set()).update(characters)


@contextmanager
def missing_named_once() -> Iterator[None]:
    """Gathers the warnings into one, since a board may set a text many times to see what fits."""
    gathered: dict[str, set[str]] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
        for remedy, characters in gathered.items():
            notice_missing("".join(sorted(characters)), remedy)
