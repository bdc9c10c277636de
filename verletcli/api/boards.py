"""Listing boards, describing one, tracing one, and starting a new one."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from verletcli.boards.registry import BOARDS, built_in
from verletcli.checks import values
from verletcli.checks.values import Number, PathLike
from verletcli.drawing.colours import paints, to_hex
from verletcli.errors import VerletError
from verletcli.files.staging import write_file
from verletcli.framework.board import Board, parameters_of, summary_of
from verletcli.maths.portable import Floats
from verletcli.options.source import SourceOptions, check_options
from verletcli.rendering.timing import usual_duration
from verletcli.running.progress import progress
from verletcli.sources.board import BoardSource
from verletcli.sources.opening import open_board

BoardLike = PathLike | type[Board]


@dataclass(frozen=True, kw_only=True)
class Step:
    """A board after `step` steps. `points` is (point, 2)."""

    step: int
    t: float
    hash: str
    points: Floats
    stats: dict[str, Any]


def list_boards() -> list[dict[str, Any]]:
    """Each built-in board's `name`, `summary`, `aliases` and article's `reference` figures."""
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
    """All that `verletcli info --json` prints."""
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
                "meaning": parameter.meaning,
                "rebuilds": parameter.rebuilds,
            }
            for name, parameter in parameters_of(source.found.board).items()
        },
        "handles": {name: [round(x, 1), round(y, 1)] for name, (x, y) in run.handles().items()},
        "stats": list(run.stats()),
        "colours": {name: to_hex(colour) for name, colour in run.board.colour.items()},
        "paints": {name: paint.meaning for name, paint in paints(run.board.colours).items()},
        "demo": run.demo,
    }


def trace(
    board: BoardLike,
    *,
    start: Number | None = None,
    duration: Number | None = None,
    **options: Unpack[SourceOptions],
) -> Iterator[Step]:
    """The state at `start`, and after every step until `duration` later."""
    checked = check_options(options)
    if misplaced := checked.first_given(lambda option: option.draws):
        raise VerletError(f"{misplaced} does not apply to a trace, which draws nothing")
    source = open_board(board, checked)
    begin = values.seconds(start or 0, "--start", zero=True)
    span = (
        usual_duration(source, begin)
        if duration is None
        else values.seconds(duration, "--duration", zero=True)
    )
    source.check_time(begin + span)
    return _steps(source, math.floor(begin / checked.dt), math.floor((begin + span) / checked.dt))


def new_board(name: PathLike) -> Path:
    """Writes a working board to NAME.py, which must not exist yet."""
    path = values.path(name, "the board's name")
    path = path if path.suffix.lower() == ".py" else Path(f"{path}.py")
    if not re.fullmatch(r"\w[\w .-]*", path.stem):
        raise VerletError(f"{path.stem!r} cannot name a board; use letters, digits, - and _")
    if path.exists():
        raise VerletError(f"{path} already exists; choose another name")
    title = "".join(word.capitalize() for word in re.findall(r"[^\W_]+", path.stem))
    template = (Path(__file__).parents[1] / "boards" / "template.py").read_text("utf-8")
    # The ending keeps the class from hiding a name that the template imports.
    title = f"{title}Board" if title.isidentifier() else "MyBoard"
    write_file(path, template.replace("Template", title).replace("template.py", path.name))
    return path


def _steps(source: BoardSource, first: int, last: int) -> Iterator[Step]:
    run = source.simulation()
    with progress(source.name, last) as report:
        for step in range(last + 1):
            run.run_to(step)
            report(step)
            if step >= first:
                time, points = float(step * source.options.dt), run.points().copy()
                yield Step(
                    step=step, t=time, hash=run.state_hash(), points=points, stats=run.stats()
                )
