"""The options that several commands share. Their values are checked by the library."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from verletcli.cli import completion

Command = TypeVar("Command", bound=Callable[..., Any])


def group(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def value(flag: str, metavar: str, help: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, help=help, **more)


def path(flag: str, metavar: str, help: str, **more: Any) -> Callable[[Command], Command]:
    return value(flag, metavar, help, type=click.Path(readable=False), **more)


def repeated(flag: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """None unless it is given, so that the library can tell."""
    return value(flag, metavar, help, multiple=True, callback=lambda _, __, all: list(all) or None)


def out(help: str) -> Callable[[Command], Command]:
    kind = click.Path(readable=False)
    return click.option("--out", "-o", metavar="PATH", multiple=True, type=kind, help=help)


def switch(*flags: str, help: str) -> Callable[[Command], Command]:
    """None unless it is given, so that the library can tell."""
    return click.option(*flags, is_flag=True, default=None, help=help)


def split_pair(text: str, metavar: str) -> tuple[str, str]:
    name, equals, rest = text.partition("=")
    if not equals or not name:
        raise click.BadParameter(f"{text!r} is not {metavar}.")
    return name, rest


def _pairs(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    return dict(split_pair(text, str(option.metavar)) for text in texts)


jobs = value("--jobs", "N", "Processes to use. [default: automatic]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
junit = path("--junit", "PATH", "Write the results as JUnit XML, for CI to show.")
field = value("--field", "WxH", "Lay the board out for another field. [default: 640x400]")
start = value("--start", "S", "Begin this far in. [default: 0]")
theme = value("--theme", "dark|light", "A board's palette; a page's colour scheme.")

playing = group(
    value(
        "--set", "NAME=VALUE", "Set a parameter; repeats. 'info' lists them.", multiple=True,
        callback=_pairs, shell_complete=completion.parameters,
    ),
    path("--script", "FILE", "A pointer script, or a recording of events."),
    click.option("--demo/--no-demo", default=None, help="Whether the board's own demo plays."),
    value("--seed", "N", "For all that is random. [default: 0]"),
    value("--dt", "S", "The fixed step, at most 0.033. [default: 1/60]"),
    field,
)  # fmt: skip
running = group(
    playing, switch("--reduced-motion", help="Run as for someone who prefers reduced motion.")
)

looks = group(
    value("--size", "WxH", "In pixels; for a page, the viewport."),
    theme,
    value("--background", "COLOUR", "A CSS colour, or 'transparent'."),
    click.option(
        "--colour", "--color", "colour", metavar="NAME=COLOUR", multiple=True, callback=_pairs,
        help="Override one of a board's colours; repeats.", shell_complete=completion.colours,
    ),
)  # fmt: skip
marks = group(
    click.option(
        "--pointer/--no-pointer", default=None,
        help="Draw the pointer. [default: shown in pictures, hidden when measuring]",
    ),
    switch("--guides", help="Draw coordinates and handle names, for writing scripts."),
    click.option(
        "--show", metavar="NAME,...", multiple=True,
        callback=lambda context, option, given: ",".join(given) or None,
        help="Boards: overlay velocity, forces, trail or energy.",
    ),
)  # fmt: skip
drawing = group(looks, value("--crop", "X,Y,W,H", "Keep only this box of pixels."), marks)

loading = group(
    path("--setup", "FILE.js", "Pages: run this before the page's own scripts."),
    path("--style", "FILE.css", "Pages: add this style sheet."),
    path("--storage-state", "FILE", "Pages: a login that Playwright has saved."),
    path("--root", "DIR", "Pages: the folder to serve. [default: the page's own]"),
    switch("--allow-network", help="Pages: let requests to other hosts through."),
    switch("--allow-errors", help="Pages: go on after an uncaught error."),
    value("--timeout", "S", "Pages: how long one may take to answer. [default: 30]"),
    path("--browser", "PATH", "Pages: the Chromium to use."),
    switch("--no-sandbox", help="Pages: let a URL run where Chromium's sandbox cannot start."),
)
pages = group(
    value("--selector", "CSS", "Pages: capture only this element."),
    value("--padding", "N", "Pages: keep this many CSS pixels round --selector."),
    value("--scale", "N", "Pages: pixels to a CSS pixel, from 1 to 4. [default: 1]"),
    loading,
)

metering = group(
    start,
    value("--frames", "N", "Samples to take. [default: 24; all of a file]"),
    value("--duration", "S", "The window, in place of --frames."),
    value("--gap", "S", "Time between samples. [default: 0.1]"),
    value("--threshold", "N", "A pixel has changed if it differs by more. [default: 16]"),
    value("--noise", "PCT", "A gap is moving if more pixels changed. [default: 0]"),
    repeated("--ignore", "X,Y,W,H", "Leave this box out, or on a page @SELECTOR; repeats."),
)  # fmt: skip

stored_frames = group(
    value("--fps", "N", "The rate of a folder of frames."),
    switch("--every-frame", help="Compare a file's stored frames, rather than sample by time."),
)

gates = group(
    value("--min-area", "PCT", "Fail, with exit code 1, below this area."),
    value("--max-area", "PCT", "Fail above this area. 0 means that no frame moves at all."),
    value("--min-moving", "N", "Fail with fewer moving gaps."),
    value("--max-moving", "N", "Fail with more moving gaps. 0 means that no frame moves at all."),
)
