"""The `play` command."""

from typing import Any

import verletcli
from verletcli.cli import options


@options.command(
    lambda: [
        options.source("board", required=False),
        options.switch(
            "--open/--no-open", default=True, help="Whether to open a browser. [default: open]"
        ),
        options.value(
            "--port",
            metavar="N",
            help="The port to listen on, on loopback. [default: any free one]",
        ),
        *options.source_flags(
            lambda option: options.is_for_boards(option) and "play" not in option.refused_by
        ),
    ]
)
def play(board: str | None, **given: Any) -> None:
    """Try BOARD by hand in a browser, and keep the take. Ctrl-C ends it.

    With no BOARD, it plays the one that the take in --script was saved for, or else rope.
    """
    verletcli.play(board, **given)
