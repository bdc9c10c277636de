"""The options that shape a source: as users pass them, and once checked."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from verletcli import limits, values
from verletcli.drawing.colours import BLACK, THEMES, Colour, parse_colour
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.pointer.script import ScriptText
from verletcli.textfiles import read_text, unix_lines
from verletcli.values import Box, BoxLike, Number, PathLike, Size, SizeLike

LONGEST_STEP = Fraction(33, 1000)
SHORTEST_STEP = Fraction(1, 10_000)


class SourceOptions(TypedDict, total=False):
    """Each is the command line's option of the same name. None means not given."""

    set: Mapping[str, object] | None
    # A file, or the script itself if it is text with a line break.
    script: PathLike | None
    demo: bool | None
    seed: int | str | None
    dt: Number | None
    reduced_motion: bool | None
    field: SizeLike | None
    size: SizeLike | None
    crop: BoxLike | None
    theme: str | None
    background: str | None
    colour: Mapping[str, str] | None
    pointer: bool | None
    guides: bool | None
    selector: str | None
    root: PathLike | None
    allow_network: bool | None
    allow_errors: bool | None
    timeout: Number | None
    browser: PathLike | None


class Options(NamedTuple):
    # The names of the options that the user gave, and the folder that their paths start from.
    given: frozenset[str] = frozenset()
    folder: Path = Path()
    set: Mapping[str, object] = {}
    script: ScriptText | None = None
    demo: bool = True
    seed: int = 0
    dt: Fraction = Fraction(1, 60)
    reduced_motion: bool = False
    field: Size = (640, 400)
    size: Size | None = None
    crop: Box | None = None
    theme: str = "dark"
    background: Colour | None = None
    colour: Mapping[str, Colour] = {}
    pointer: bool = False
    guides: bool = False
    selector: str | None = None
    root: Path | None = None
    allow_network: bool = False
    allow_errors: bool = False
    timeout: Fraction = Fraction(30)
    browser: Path | None = None

    def for_pictures(self) -> "Options":
        """A picture shows the pointer unless told not to; a measurement hides it."""
        return self if "pointer" in self.given else self._replace(pointer=True)


def check_jobs(jobs: object) -> int | None:
    is_automatic = jobs is None or str(jobs) == "auto"
    return None if is_automatic else values.whole(jobs, "--jobs", 1, limits.JOBS)


def check_fps(fps: object) -> Fraction:
    return values.within(fps, "--fps", 0.1, 1000)


def flag(name: str) -> str:
    return "--no-demo" if name == "demo" else "--" + name.replace("_", "-")


def is_given(value: object) -> bool:
    return value is not None and not (isinstance(value, Mapping) and not value)


def check_options(given: Mapping[str, object], folder: Path = Path()) -> Options:
    checked: dict[str, Any] = {}
    for name, value in given.items():
        if name not in _CHECKS:
            raise unknown("option", name, _CHECKS)
        if is_given(value):
            checked[name] = _CHECKS[name](value, flag(name))
    if "root" in checked:
        checked["root"] = folder / checked["root"]
    if isinstance(file := checked.get("script"), Path):
        checked["script"] = ScriptText(read_text(folder / file), folder / file)
    # The background has two spellings; from here on it has one.
    if "background" in checked.get("colour", {}):
        checked["background"] = checked["colour"].pop("background")
    if checked.get("background", BLACK)[3] not in (0, 255):
        raise VerletError("the background must be opaque or 'transparent'")
    options = Options(frozenset(checked), folder, **checked)
    red, green, blue, _ = options.background or BLACK
    if "theme" not in checked and 3 * red + 6 * green + blue > 1400:
        # The dark theme's pale ink would be lost on a pale background.
        return options._replace(theme="light")
    return options


def _step(value: object, what: str) -> Fraction:
    dt = values.seconds(value, what)
    if dt < SHORTEST_STEP:
        raise VerletError(f"{what} must be at least {values.show(SHORTEST_STEP)} s, not {value}")
    if dt > LONGEST_STEP:
        notice(f"{what} {value} is clamped to {values.show(LONGEST_STEP)} s, the longest step")
    return min(dt, LONGEST_STEP)


def _field(value: object, what: str) -> Size:
    size = values.size(value, what)
    if min(size) < 200 or max(size) > 4000:
        raise VerletError(f"{what} takes sides from 200 to 4000; --size sets the pixels")
    return size


def _theme(value: object, what: str) -> str:
    if (theme := (value if isinstance(value, str) else quoted(value)).lower()) not in THEMES:
        raise unknown("theme", theme, THEMES)
    return theme


def _named(value: object, what: str) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise VerletError(f"{what} must map names to values, not be {quoted(value)}")
    return {str(name).strip().lower().replace("-", "_"): item for name, item in value.items()}


def _colours(value: object, what: str) -> dict[str, Colour]:
    return {
        name: parse_colour(text, f"{what} {name}") for name, text in _named(value, what).items()
    }


def _script(value: object, what: str) -> Path | ScriptText:
    if isinstance(value, str) and "\n" in value:
        return ScriptText(unix_lines(value))
    return values.path(value, what)


_CHECKS: dict[str, Callable[[object, str], object]] = {
    "set": _named,
    "script": _script,
    "demo": values.truth,
    "seed": lambda value, what: values.whole(value, what, 0, 2**64 - 1),
    "dt": _step,
    "reduced_motion": values.truth,
    "field": _field,
    "size": values.size,
    "crop": values.box,
    "theme": _theme,
    "background": parse_colour,
    "colour": _colours,
    "pointer": values.truth,
    "guides": values.truth,
    "selector": lambda value, what: str(value),
    "root": values.path,
    "allow_network": values.truth,
    "allow_errors": values.truth,
    "timeout": values.seconds,
    "browser": values.path,
}
