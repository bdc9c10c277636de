"""`play`, which shows a board live in a browser."""

import os
import threading
import webbrowser
from typing import Unpack

from verletcli import values
from verletcli.errors import VerletError, needs_extra, notice, quoted
from verletcli.options.declarations import BOARD
from verletcli.options.source import SourceOptions, check_options
from verletcli.playing.session import Session
from verletcli.values import PathLike


def play(
    board: PathLike | None = None,
    *,
    port: int | str | None = None,
    open: bool = True,
    **options: Unpack[SourceOptions],
) -> None:
    """Shows a board live in a browser, to be tried by hand and recorded, until it is interrupted.

    It prints the page's address first. The page can save files in the working folder.

    It refuses any request that lacks the random token in that address, or whose `Host` or `Origin`
    is not its own, so other sites cannot reach it through the browser. It serves no files, and the
    page can name only those inside the working folder. A board has one pointer, so a second tab
    takes over from the first. With no tab, the board waits and keeps its take.

    A colour that the board mixed as it was built changes late, once a second copy of the board has
    caught up in the new colours. A board that does not repeat exactly keeps such colours until it
    is reset.

    Args:
        board: The name of a built-in board, or the path of a board file. By default it is the one
            that the take in `script` was saved for, or else `rope`.
        port: The port to listen on, on loopback. By default a free one is chosen.
        open: Whether to open the page in a browser.
        **options: The options that the board starts with, such as `set`, `script` and `theme`.
            `verletcli.options.source.SourceOptions` describes each one.

    Raises:
        VerletError: An option is wrong, or there is no such board. A fault in a board's file is
            shown on the page instead.
    """
    if not isinstance(board, str | os.PathLike | None):
        raise VerletError(f"play takes a board's name or its file, not {quoted(board)}")
    checked = check_options(options)
    checked.refuse_unless_for(BOARD, "a board")
    if refused := checked.first_given(lambda option: "play" in option.refused_by):
        raise VerletError(f"{refused} does not apply to play")
    number = values.whole(port or 0, "--port", 0, 65535)
    try:
        from verletcli.playing.loop import PlayLoop
        from verletcli.playing.server import serving
    except ImportError:
        raise needs_extra("play", "aiohttp and watchfiles", "aiohttp watchfiles") from None
    session = Session(None if board is None else os.fspath(board), options)
    # Only what comes from a board's own code has a cause, and that can be mended while it plays.
    if session.error and not (session.error.__cause__ and os.path.isfile(session.board)):
        raise session.error
    with serving(number) as server:
        print(server.address, flush=True)
        if open:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        try:
            PlayLoop(session, server).run()
        finally:
            if session.take and not session.take.file:
                notice("the last take was not saved")
