"""How a board names a font."""

from pathlib import Path

from verletcli.checks.values import exact
from verletcli.errors import VerletError, quoted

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
