"""A take, and the command that renders it."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from verletcli.options.declaring import as_typed


@dataclass
class Take:
    text: str
    # As it is typed. None leaves it to the script's length.
    duration: str | None = None
    # None until it is saved.
    file: Path | None = None


def render_arguments(board: str, options: Mapping[str, object]) -> list[str]:
    board = os.path.join(os.curdir, board) if board.startswith("-") else board
    typed = (as_typed(name, value) for name, value in options.items())
    return ["render", board, *(word for each in typed for words in each for word in words)]


def as_command(arguments: list[str]) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["verletcli", *arguments])
