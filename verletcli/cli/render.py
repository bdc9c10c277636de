from typing import Any

import click

import verletcli
from verletcli.cli import completion, options
from verletcli.cli.options import path, value


@click.command()
@click.argument("source", shell_complete=completion.sources)
@options.out(".gif, .apng, .webp, .mp4, .webm, a .png still or DIR/; repeats. [default: NAME.gif]")
@path("--sheet", "PATH.png", "Also write a contact sheet.")
@value("--at", "S", "The time of a .png still.")
@options.start
@value("--duration", "S", "How much of the source to show. [default: its own length]")
@value("--fps", "N", "Frames a second. [default: 30]")
@value("--speed", "X", "0.5 is slow motion, and twice as long. [default: 1]")
@value("--loop", "N", "Times to play. [default: 0, for ever]")
@click.option("--seamless", is_flag=True, help="Cut or crossfade so that it loops with no jump.")
@value("--max-size", "SIZE", "Lower colours, rate and size until the GIF fits, as in 2MB.")
@value("--quality", "1-100", "For video; it also makes a WebP lossy.")
@value("--caption", "TEXT", "Words to show at the bottom of every frame; \\n breaks a line.")
@click.option("--sound", is_flag=True, help="Give an MP4 or a WebM the sound of a board's hits.")
@options.group(options.running, options.drawing, options.pages, options.jobs)
def render(source: str, **given: Any) -> None:
    """Write SOURCE as an animation, a video, a still or frames."""
    rendered = verletcli.render(source, **given)
    for note in rendered.notes:
        click.echo(note)
    for written in rendered.paths:
        size = "" if written.is_dir() else f" ({written.stat().st_size / 1000:,.0f} kB)"
        click.echo(f"wrote {written}{size}")
