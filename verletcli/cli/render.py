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
    """Write SOURCE as an animation, a video, a still or frames."""
    rendered = verletcli.render(source, **given)
    for note in rendered.notes:
        click.echo(note)
    for written in rendered.paths:
        size = "" if written.is_dir() else f" ({written.stat().st_size / 1000:,.0f} kB)"
        click.echo(f"wrote {written}{size}")
