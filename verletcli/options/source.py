"""The options that shape a source."""

import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Self, TypedDict

from verletcli import limits, values
from verletcli.drawing.colours import BLACK, THEMES, Colour, parse_colour
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.options.declarations import BOARD, FILE, PAGE, Checked, Option, declarations
from verletcli.pointer.script import ScriptText
from verletcli.support.text import read_text, unix_lines
from verletcli.values import BoxLike, Number, PathLike, Size, SizeLike, truth

LONGEST_STEP = Fraction(33, 1000)
SHORTEST_STEP = Fraction(1, 10_000)
OVERLAYS = ("velocity", "forces", "trail", "energy")
_BOARDS, _PAGES, _RUNS = (BOARD,), (PAGE,), (BOARD, PAGE)
_PAGE_FILE = Option(values.path, None, _PAGES, "content", "path")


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


def overlay_names(value: object, what: str) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    names = [word for word in words if word]
    for name in names:
        if name not in OVERLAYS:
            raise unknown("overlay", name, OVERLAYS)
    return tuple(name for name in OVERLAYS if name in names)


def _script(value: object, what: str) -> Path | ScriptText:
    if isinstance(value, str) and "\n" in value:
        return ScriptText(unix_lines(value))
    return values.path(value, what)


def _program(value: object, what: str) -> Path:
    """As in a shell, only a bare name is looked for on the PATH. `Path` drops a leading "./"."""
    path = values.path(value, what)
    is_here = os.path.dirname(value) if isinstance(value, str) else os.path.isfile(path)
    return path.absolute() if is_here else path


class SourceOptions(TypedDict, total=False):
    """The keywords that shape a source.

    Each is the command line's option of the same name. None means that it is not given.
    """

    set: Annotated[Mapping[str, object] | None, Option(_named, {}, _BOARDS, "content")]
    """Values for a board's parameters, by name."""
    script: Annotated[PathLike | None, Option(_script, None, _RUNS, "content", "path")]
    """A pointer script or recording: its file, or the script itself if it has a line break."""
    demo: Annotated[bool | None, Option(truth, True, _BOARDS)]
    """Whether the board's own demo plays."""
    seed: Annotated[int | str | None, Option(values.whole_in(0, 2**64 - 1), 0, _RUNS)]
    """The seed of everything that is random."""
    dt: Annotated[Number | None, Option(_step, Fraction(1, 60), _RUNS)]
    """The fixed step, in seconds."""
    reduced_motion: Annotated[bool | None, Option(truth, False, _RUNS)]
    """Whether to run as for someone who prefers reduced motion."""
    field: Annotated[SizeLike | None, Option(_field, (640, 400), _BOARDS)]
    """The width and height that a board is laid out for."""
    size: Annotated[SizeLike | None, Option(values.size, None, (*_RUNS, FILE), draws=True)]
    """The width and height in pixels; for a page, of its viewport."""
    crop: Annotated[BoxLike | None, Option(values.box, draws=True)]
    """The x, y, width and height of the only pixels to keep."""
    theme: Annotated[str | None, Option(_theme, "dark", _RUNS, draws=True)]
    """Either "dark" or "light": a board's palette, or a page's colour scheme."""
    background: Annotated[str | None, Option(parse_colour, form="text", draws=True)]
    """A CSS colour, or "transparent"."""
    colour: Annotated[
        Mapping[str, str] | None, Option(_colours, {}, _BOARDS, form="text", draws=True)
    ]
    """CSS colours to replace a board's own, by name."""
    pointer: Annotated[bool | None, Option(truth, False, _RUNS, draws=True)]
    """Whether to draw the pointer. By default, pictures show it and measurements do not."""
    guides: Annotated[bool | None, Option(truth, False, _RUNS, draws=True)]
    """Whether to draw coordinates and the names of handles."""
    show: Annotated[
        str | Sequence[str] | None, Option(overlay_names, (), _BOARDS, form="text", draws=True)
    ]
    """Overlays to put on a board's scene: any of velocity, forces, trail and energy."""
    selector: Annotated[str | None, Option(lambda value, _: str(value), None, _PAGES, form="text")]
    """A CSS selector for the only element of a page to capture."""
    padding: Annotated[int | str | None, Option(values.whole_in(0, limits.SIDE), 0, _PAGES)]
    """The CSS pixels to keep on each side of the `selector`'s element."""
    scale: Annotated[Number | None, Option(values.number_in(1, 4), Fraction(1), _PAGES)]
    """How many pixels a page has to each CSS pixel, as on a dense screen."""
    setup: Annotated[PathLike | None, _PAGE_FILE]
    """A JavaScript file to run before a page's own scripts."""
    style: Annotated[PathLike | None, _PAGE_FILE]
    """A CSS file to add to a page."""
    storage_state: Annotated[PathLike | None, _PAGE_FILE]
    """A login that Playwright has saved, with cookies and local storage."""
    root: Annotated[PathLike | None, Option(values.path, None, _PAGES, "setting", "path")]
    """The folder to serve a page from. By default, it is the page's own."""
    allow_network: Annotated[bool | None, Option(truth, False, _PAGES, "setting")]
    """Whether a page may make requests to other hosts."""
    allow_errors: Annotated[bool | None, Option(truth, False, _PAGES, "setting")]
    """Whether to go on after a page's uncaught error."""
    timeout: Annotated[Number | None, Option(values.seconds, Fraction(30), _PAGES, "setting")]
    """The real seconds that a page may take to answer."""
    browser: Annotated[PathLike | None, Option(_program, None, _PAGES, "setting")]
    """The Chromium to run pages in."""
    no_sandbox: Annotated[bool | None, Option(truth, False, _PAGES, "setting")]
    """Whether a URL that is not on loopback may run where Chromium's sandbox cannot start."""


class Options(Checked):
    declared = declarations(SourceOptions)

    def for_pictures(self) -> Self:
        """A picture shows the pointer unless told not to; a measurement hides it."""
        return self if "pointer" in self.given else self.changed(pointer=True)

    def refuse_unless_for(self, kind: str, source: str) -> None:
        if misplaced := self.first_given(lambda option: kind not in option.sources):
            raise VerletError(f"{misplaced} does not apply to {source}")


def check_options(given: Mapping[str, object], folder: Path = Path()) -> Options:
    options = Options(given, folder)
    if isinstance(file := options.script, Path):
        options = options.changed(script=ScriptText(read_text(file), file))
    # The background has two spellings; from here on it has one.
    if "background" in options.colour:
        background = options.colour.pop("background")
        options = options.changed(background=background, given=options.given | {"background"})
    red, green, blue, alpha = options.background or BLACK
    if alpha not in (0, 255):
        raise VerletError("the background must be opaque or 'transparent'")
    if "theme" not in options.given and 3 * red + 6 * green + blue > 1400:
        # The dark theme's pale ink would be lost on a pale background.
        return options.changed(theme="light")
    return options


def check_jobs(jobs: object) -> int | None:
    is_automatic = jobs is None or str(jobs) == "auto"
    return None if is_automatic else values.whole(jobs, "--jobs", 1, limits.JOBS)
