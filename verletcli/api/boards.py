"""Listing boards, describing one, and starting a new one."""

import re
from pathlib import Path
from typing import Any, Unpack

from verletcli import values
from verletcli.api import BoardLike
from verletcli.board.board import summary_of
from verletcli.boards.registry import BOARDS, built_in, source_file
from verletcli.drawing.colours import paints, to_hex
from verletcli.errors import VerletError
from verletcli.options.source import SourceOptions, check_options
from verletcli.sources.opening import open_board
from verletcli.support.files import write_file
from verletcli.values import PathLike


def list_boards() -> list[dict[str, Any]]:
    """Lists the built-in boards.

    Returns:
        A dict for each board, with its `name`, `summary` and `aliases`. Its `reference` holds the
        figures that the board's article gives, or None if it gives none.
    """
    return [
        {
            "name": name,
            "summary": summary_of(built_in(name)),
            "aliases": [alias] if alias else [],
            "reference": article._asdict() if article else None,
        }
        for name, (alias, article) in BOARDS.items()
    ]


def info(board: BoardLike, **options: Unpack[SourceOptions]) -> dict[str, Any]:
    """Describes a board, as `verletcli info --json` does.

    Args:
        board: The name of a built-in board, the path of a board file, a `Board` class or a `Scene`.
        **options: The options that shape the source, such as `set`, `script` and `size`.
            `verletcli.options.source.SourceOptions` describes each one. `field` changes the handles
            and some defaults, and `theme` changes the colours.

    Returns:
        A dict with the board's `name`, `summary`, `parameters`, `handles`, `stats` and `demo`. Its
        `colours` gives the value of each named colour, and `paints` says what each one paints.
    """
    source = open_board(board, check_options(options))
    run = source.simulation()
    return {
        "name": source.found.name,
        "summary": summary_of(source.found.board),
        "parameters": {
            name: {
                "type": parameter.kind,
                "default": run.defaults[name],
                "range": parameter.range and list(parameter.range),
                "choices": parameter.choices and list(parameter.choices),
                "meaning": parameter.meaning,
                "rebuilds": parameter.rebuilds,
            }
            for name, parameter in run.parameters.items()
        },
        "handles": {name: [round(x, 1), round(y, 1)] for name, (x, y) in run.handles().items()},
        "stats": list(run.stats()),
        "colours": {name: to_hex(colour) for name, colour in run.board.colour.items()},
        "paints": {name: paint.meaning for name, paint in paints(run.board.colours).items()},
        "demo": run.demo,
    }


def new_board(name: PathLike, *, starter: str = "beads") -> Path:
    """Writes a small working board, for you to edit into your own.

    Args:
        name: The path of the file to write. ".py" is added if it is missing.
        starter: What to copy: "beads", "cradle", "pendulum", "spring", "wrecker", "hammock",
            "galton", "car", "web", "waterwheel", "projectile", "atwood", "orbits", "machine" or
            "escape", or any built-in board.

    Returns:
        The path of the new file.

    Raises:
        VerletError: The file already exists, or the name cannot be a board's.
    """
    path = values.path(name, "the board's name")
    path = path if path.suffix.lower() == ".py" else Path(f"{path}.py")
    if not re.fullmatch(r"\w[\w .-]*", path.stem):
        raise VerletError(f"{path.stem!r} cannot name a board; use letters, digits, - and _")
    if path.exists():
        raise VerletError(f"{path} already exists; choose another name")
    title = "".join(word.capitalize() for word in re.findall(r"[^\W_]+", path.stem))
    # The ending keeps the class from hiding a name that the file imports.
    title = f"{title}Board" if title.isidentifier() else "MyBoard"
    source = source_file(str(starter)).read_text("utf-8")
    write_file(path, re.sub(r"(?m)^class \w+\(Board\b", f"class {title}(Board", source))
    return path
