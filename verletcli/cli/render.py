"""The `render` command."""

from typing import Any

import click

import verletcli
from verletcli.cli import options


@options.command(
    lambda: [
        options.source("source"),
        options.out(
            ".gif, .apng, .webp, .mp4, .webm, a .png still or DIR/; repeats. [default: NAME.gif]"
        ),
        *options.render_flags(),
        *options.source_flags(),
        options.jobs(),
    ]
)
def render(source: str, **given: Any) -> None:
    """Write SOURCE as an animation, a video, a still or frames.

    A board or a page advances in steps of --dt, and the frame at time t shows the state after
    floor(t / dt) steps. So --fps, --start, --speed and --size never change the physics, but --dt
    and --field do. --start and --duration are in the source's time, whatever the --speed.

    Each output is written under a temporary name and then renamed, so a failure or an interrupt
    leaves the old file or folder of frames whole. An output that would replace an input is refused:
    the source, the script, or any file that a parameter names, a board draws or a page loads.
    """
    rendered = verletcli.render(source, **given)
    for note in rendered.notes:
        click.echo(note)
    for written in rendered.paths:
        size = "" if written.is_dir() else f" ({written.stat().st_size / 1000:,.0f} kB)"
        click.echo(f"wrote {written}{size}")
