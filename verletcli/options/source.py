"""The options that shape a source: how it runs, how it looks, and how a page is loaded."""

import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self, TypedDict

from verletcli import limits, values
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.options.declarations import BOARD, FILE, PAGE, Checked, CliFlag, Option, declarations
from verletcli.values import BoxLike, Number, ParameterValue, PathLike, Size, SizeLike, truth

if TYPE_CHECKING:
    from verletcli.drawing.colours import Colour
    from verletcli.pointer.script import ScriptText

LONGEST_STEP = Fraction(33, 1000)
SHORTEST_STEP = Fraction(1, 10_000)
OVERLAYS = ("velocity", "forces", "trail", "energy")
_BOARDS, _PAGES, _RUNS = (BOARD,), (PAGE,), (BOARD, PAGE)


def _page_file(help: str, metavar: str) -> Option:
    """A file that is loaded into a page, and whose content a golden records."""
    flag = CliFlag(help, metavar, kind="path")
    return Option(values.path, flag, sources=_PAGES, golden="content", form="path")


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
    from verletcli.drawing.colours import THEMES

    if (theme := (value if isinstance(value, str) else quoted(value)).lower()) not in THEMES:
        raise unknown("theme", theme, THEMES)
    return theme


def _named(value: object, what: str) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise VerletError(f"{what} must map names to values, not be {quoted(value)}")
    return {values.identifier(name): item for name, item in value.items()}


def _colour(value: object, what: str) -> "Colour":
    from verletcli.drawing.colours import parse_colour

    return parse_colour(value, what)


def _colours(value: object, what: str) -> "dict[str, Colour]":
    return {name: _colour(text, f"{what} {name}") for name, text in _named(value, what).items()}


def overlay_names(value: object, what: str) -> tuple[str, ...]:
    """The overlays that a list or a text with commas names, in the order of `OVERLAYS`."""
    items = value if isinstance(value, list | tuple) else [value]
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    names = [word for word in words if word]
    for name in names:
        if name not in OVERLAYS:
            raise unknown("overlay", name, OVERLAYS)
    return tuple(name for name in OVERLAYS if name in names)


def _script(value: object, what: str) -> "Path | ScriptText":
    from verletcli.pointer.script import ScriptText
    from verletcli.support.text import unix_lines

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

    set: Annotated[
        Mapping[str, ParameterValue] | None,
        Option(
            _named,
            CliFlag("Set a parameter; repeats. 'info' lists them.", "NAME=VALUE", kind="pairs"),
            default={},
            sources=_BOARDS,
            golden="content",
            saved=True,
        ),
    ]
    """Values for a board's parameters, by name."""
    script: Annotated[
        PathLike | None,
        Option(
            _script,
            CliFlag("A pointer script, or a recording of events.", "FILE", kind="path"),
            sources=_RUNS,
            golden="content",
            form="path",
            saved=True,
        ),
    ]
    """A pointer script or recording: its file, or the script itself if it has a line break."""
    demo: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Whether the board's own demo plays.", kind="on/off"),
            default=True,
            sources=_BOARDS,
            saved=True,
        ),
    ]
    """Whether the board's own demo plays."""
    seed: Annotated[
        int | str | None,
        Option(
            values.whole_in(0, 2**64 - 1),
            CliFlag("For all that is random. [default: 0]", "N"),
            default=0,
            sources=_RUNS,
            saved=True,
        ),
    ]
    """The seed of everything that is random."""
    dt: Annotated[
        Number | None,
        Option(
            _step,
            CliFlag("The fixed step, at most 0.033. [default: 1/60]", "S"),
            default=Fraction(1, 60),
            sources=_RUNS,
            saved=True,
        ),
    ]
    """The fixed step, in seconds."""
    field: Annotated[
        SizeLike | None,
        Option(
            _field,
            CliFlag("Lay the board out for another field. [default: 640x400]", "WxH"),
            default=(640, 400),
            sources=_BOARDS,
            saved=True,
        ),
    ]
    """The width and height that a board is laid out for."""
    reduced_motion: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Run as for someone who prefers reduced motion.", kind="switch"),
            default=False,
            sources=_RUNS,
            refused_by=("audit",),
            saved=True,
        ),
    ]
    """Whether to run as for someone who prefers reduced motion."""
    size: Annotated[
        SizeLike | None,
        Option(
            values.size,
            CliFlag("In pixels, with the picture centred; for a page, the viewport.", "WxH"),
            sources=(*_RUNS, FILE),
            draws=True,
            saved=True,
        ),
    ]
    """The width and height in pixels; for a page, of its viewport."""
    theme: Annotated[
        str | None,
        Option(
            _theme,
            CliFlag("A board's palette; a page's colour scheme.", "dark|light"),
            default="dark",
            sources=_RUNS,
            draws=True,
            saved=True,
        ),
    ]
    """Either "dark" or "light": a board's palette, or a page's colour scheme. A page is light by
    default. A board is dark, unless `background` is pale or its picture shows better on light."""
    background: Annotated[
        str | None,
        Option(
            _colour,
            CliFlag("A CSS colour, or 'transparent'.", "COLOUR"),
            form="text",
            draws=True,
            saved=True,
        ),
    ]
    """An opaque CSS colour, or "transparent". For files and pages, the default is white. On a
    board, it turns the backdrop's `dots` off and tints the `ground` to match."""
    colour: Annotated[
        Mapping[str, str] | None,
        Option(
            _colours,
            CliFlag(
                "Override one of a board's colours; repeats.",
                "NAME=COLOUR",
                kind="pairs",
                alias="--color",
            ),
            default={},
            sources=_BOARDS,
            form="text",
            draws=True,
            saved=True,
        ),
    ]
    """CSS colours to replace a board's own, by name."""
    crop: Annotated[
        BoxLike | None,
        Option(
            values.box,
            CliFlag("Keep only this box of pixels, after --size.", "X,Y,W,H"),
            refused_by=("audit", "play"),
            draws=True,
        ),
    ]
    """The x, y, width and height of the only pixels to keep."""
    pointer: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag(
                "Draw the pointer. [default: shown in pictures, hidden when measuring]",
                kind="on/off",
            ),
            default=False,
            sources=_RUNS,
            refused_by=("audit",),
            draws=True,
            saved=True,
        ),
    ]
    """Whether to draw the pointer. By default, pictures show it and measurements do not."""
    guides: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Draw coordinates and handle names, for writing scripts.", kind="switch"),
            default=False,
            sources=_RUNS,
            refused_by=("audit",),
            draws=True,
        ),
    ]
    """Whether to draw coordinates and the names of handles."""
    show: Annotated[
        str | Sequence[str] | None,
        Option(
            overlay_names,
            CliFlag(
                "Boards: overlay velocity, forces, trail or energy.", "NAME,...", kind="joined"
            ),
            default=(),
            sources=_BOARDS,
            refused_by=("audit",),
            form="text",
            draws=True,
            saved=True,
        ),
    ]
    """Overlays to put on a board's scene: any of velocity, forces, trail and energy."""
    selector: Annotated[
        str | None,
        Option(
            lambda value, _: str(value),
            CliFlag("Pages: capture only this element.", "CSS"),
            sources=_PAGES,
            refused_by=("audit",),
            form="text",
        ),
    ]
    """A CSS selector for the only element of a page to capture. The picture is the box that holds
    it throughout the run, even if it appears later. It must fit in the viewport, and is scrolled
    into view unless a script scrolls."""
    padding: Annotated[
        int | str | None,
        Option(
            values.whole_in(0, limits.SIDE),
            CliFlag("Pages: keep this many CSS pixels round --selector.", "N"),
            default=0,
            sources=_PAGES,
            refused_by=("audit",),
        ),
    ]
    """The CSS pixels to keep on each side of the `selector`'s element."""
    scale: Annotated[
        Number | None,
        Option(
            values.number_in(1, 4),
            CliFlag("Pages: pixels to a CSS pixel, from 1 to 4. [default: 1]", "N"),
            default=Fraction(1),
            sources=_PAGES,
            refused_by=("audit",),
        ),
    ]
    """How many pixels a page has to each CSS pixel, as on a dense screen."""
    setup: Annotated[
        PathLike | None, _page_file("Pages: run this before the page's own scripts.", "FILE.js")
    ]
    """A JavaScript file to run before a page's own scripts."""
    style: Annotated[PathLike | None, _page_file("Pages: add this style sheet.", "FILE.css")]
    """A CSS file to add to a page. It cannot have an `@import`."""
    storage_state: Annotated[
        PathLike | None, _page_file("Pages: a login that Playwright has saved.", "FILE")
    ]
    """A login that Playwright has saved, with cookies and local storage. A local page gets what was
    saved for `localhost`, on any port."""
    root: Annotated[
        PathLike | None,
        Option(
            values.path,
            CliFlag("Pages: the folder to serve. [default: the page's own]", "DIR", kind="path"),
            sources=_PAGES,
            golden="setting",
            form="path",
        ),
    ]
    """The folder to serve a page from. By default, it is the page's own."""
    allow_network: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Pages: let requests to other hosts through.", kind="switch"),
            default=False,
            sources=_PAGES,
            golden="setting",
        ),
    ]
    """Whether a page may make requests to other hosts."""
    allow_errors: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Pages: go on after an uncaught error.", kind="switch"),
            default=False,
            sources=_PAGES,
            golden="setting",
        ),
    ]
    """Whether to go on after a page's uncaught error."""
    timeout: Annotated[
        Number | None,
        Option(
            values.seconds,
            CliFlag("Pages: how long one may take to answer. [default: 30]", "S"),
            default=Fraction(30),
            sources=_PAGES,
            golden="setting",
        ),
    ]
    """The real seconds that a page may take to answer."""
    browser: Annotated[
        PathLike | None,
        Option(
            _program,
            CliFlag("Pages: the Chromium to use.", "PATH", kind="path"),
            sources=_PAGES,
            golden="setting",
        ),
    ]
    """The Chromium to run pages in. As in a shell, only a bare name is looked for on the PATH."""
    no_sandbox: Annotated[
        bool | None,
        Option(
            truth,
            CliFlag("Pages: let a URL run where Chromium's sandbox cannot start.", kind="switch"),
            default=False,
            sources=_PAGES,
            golden="setting",
        ),
    ]
    """Whether a URL that is not on loopback may run where Chromium's sandbox cannot start."""


class Options(Checked):
    """A source's options, checked. `check_options` makes them."""

    declared = declarations(SourceOptions)
    _is_theme_settled = False

    def for_pictures(self) -> Self:
        """These options with the pointer drawn by default, as it is in all but measurements."""
        return self if "pointer" in self.given else self.changed(pointer=True)

    @property
    def is_theme_open(self) -> bool:
        """Whether a board may choose its theme, since the user chose no theme or background."""
        return not self.given & {"theme", "background"} and not self._is_theme_settled

    def settled_on(self, theme: str) -> Self:
        """These options with the theme that was chosen earlier, unless the user gave one."""
        return self.changed(theme=theme, _is_theme_settled=True) if self.is_theme_open else self

    def in_colours_of(self, other: "Options") -> Self:
        """These options with the theme, the background and the colours of another set."""
        return self.changed(theme=other.theme, background=other.background, colour=other.colour)

    def refuse_unless_for(self, kind: str, source: str) -> None:
        """Raises if an option was given that does not apply to this kind of source."""
        if misplaced := self.first_given(lambda option: kind not in option.sources):
            raise VerletError(f"{misplaced} does not apply to {source}")


def check_options(given: Mapping[str, object], folder: Path = Path()) -> Options:
    """Checks a source's options and reads its script. Relative paths start from `folder`."""
    from verletcli.drawing.colours import BLACK
    from verletcli.pointer.script import ScriptText
    from verletcli.support.text import read_text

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
    """The number of processes to use, or None to choose it automatically."""
    is_automatic = jobs is None or str(jobs) == "auto"
    return None if is_automatic else values.whole(jobs, "--jobs", 1, limits.JOBS)
