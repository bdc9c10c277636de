"""A take, and the command that renders it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from verletcli.checks import values
from verletcli.options.declaring import as_typed
from verletcli.playing.header import Header, read_header
from verletcli.playing.settings import Settings
from verletcli.pointer.commands import length
from verletcli.pointer.script import ScriptText, parse


@dataclass
class Take:
    text: str
    # As it is typed. None leaves it to the script's length.
    duration: str | None = None
    # None until it is saved.
    file: Path | None = None
    # None unless `play` saved it.
    header: Header | None = None
    # The settings in use when it was last saved or restored.
    settings: Settings | None = None
    # What came back with it, in words for the page.
    restored: str = ""


def opened(script: ScriptText) -> Take:
    header = read_header(script.text, script.name)
    take = Take(script.text, file=script.file, header=header)
    if header and (header.duration or header.is_cut_short):
        end = length(parse(script.text, script.name))
        if not header.duration:
            take.duration = duration_of(end)
        # If lines were added by hand, the saved length would cut them off.
        elif values.seconds(header.duration, f"{script.name}: the saved --duration") >= end:
            take.duration = header.duration
    return take


def duration_of(seconds: Fraction) -> str:
    """Rounded up to a tenth of a second."""
    return f"{max(math.ceil(seconds * 10), 1) / 10:g}"


def render_arguments(board: str, options: Mapping[str, object]) -> list[str]:
    board = os.path.join(os.curdir, board) if board.startswith("-") else board
    typed = (as_typed(name, value) for name, value in options.items())
    return ["render", board, *(word for each in typed for words in each for word in words)]
