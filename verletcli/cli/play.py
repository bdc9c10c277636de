from typing import Any

import click

import verletcli
from verletcli.cli import completion, options


@click.command()
@click.argument("board", default="rope", shell_complete=completion.sources)
@click.option("--open/--no-open", default=True, help="Whether to open a browser. [default: open]")
@options.value("--port", "N", "The port to listen on, on loopback. [default: any free one]")
@options.group(options.running, options.looks, options.marks)
def play(board: str, **given: Any) -> None:
    """Try BOARD by hand in a browser, and keep the take. Ctrl-C ends it."""
    verletcli.play(board, **given)
