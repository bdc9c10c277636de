"""`trace`, which gives a board's state or its bodies at every step, without drawing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Unpack, overload

from verletcli import values
from verletcli.api import BoardLike
from verletcli.board.body_names import BodyNames, rows_of
from verletcli.board.simulation import Simulation
from verletcli.errors import VerletError, notice
from verletcli.maths.portable import Floats
from verletcli.options.source import SourceOptions, check_options
from verletcli.sources.opening import open_board
from verletcli.support.terminal import progress
from verletcli.values import Number


@dataclass(frozen=True, kw_only=True)
class Step:
    """The state of a board at one step of a trace.

    Attributes:
        step: The number of steps taken. Step 0 is the scene as it was built.
        t: The time in seconds.
        hash: A hash of the whole state, as 16 hex digits. Goldens store the same hashes.
        points: The position of every point, in its scene's units, as an array of shape (points, 2).
        stats: The board's own statistics by name. Each is a number or a list of numbers.
    """

    step: int
    t: float
    hash: str
    points: Floats
    stats: dict[str, Any]


@overload
def trace(
    board: BoardLike,
    *,
    start: Number | None = None,
    duration: Number | None = None,
    bodies: Literal[False] = False,
    points: Literal[False] = False,
    **options: Unpack[SourceOptions],
) -> Iterator[Step]: ...
@overload
def trace(
    board: BoardLike,
    *,
    start: Number | None = None,
    duration: Number | None = None,
    bodies: Literal[True],
    points: bool = False,
    **options: Unpack[SourceOptions],
) -> Iterator[dict[str, Any]]: ...
def trace(
    board: BoardLike,
    *,
    start: Number | None = None,
    duration: Number | None = None,
    bodies: bool = False,
    points: bool = False,
    **options: Unpack[SourceOptions],
) -> Iterator[Step] | Iterator[dict[str, Any]]:
    """Runs a board without drawing it, and gives its state at every step.

    Args:
        board: The name of a built-in board, the path of a board file, a `Board` class, or a
            `Scene`, of which a copy is run.
        start: The time of the first state to give, in seconds. The default is 0.
        duration: How many seconds to go on for after `start`. The default is the board's own
            length, or until 1 s after a longer script ends.
        bodies: Whether to give a row for each solid at each step, in place of a `Step`. A row is a
            dict of `step`, `t`, `name`, `x`, `y`, `angle`, `vx`, `vy`, `spin` and `mass`, so
            `pandas.DataFrame` takes the rows as they are.
        points: With `bodies`, whether each point of a mesh or a fluid has a row too. Every row then
            has `point`, which is the point's number, or None for a solid.
        **options: The options that shape the source, such as `set`, `script` and `size`.
            `verletcli.options.source.SourceOptions` describes each one. Those that only change the
            picture are refused.

    Returns:
        An iterator of `Step` or of rows, which runs the board as it is read. Both ends of the span
        are included.

    Raises:
        VerletError: An option is wrong, or `bodies` is asked of a board that has no scene.
    """
    bodies, points = values.truth(bodies, "--bodies"), values.truth(points, "--points")
    if points and not bodies:
        raise VerletError("--points needs --bodies, to whose table it adds rows")
    checked = check_options(options)
    if misplaced := checked.first_given(lambda option: option.draws):
        raise VerletError(f"{misplaced} does not apply to a trace, which draws nothing")
    source = open_board(board, checked)
    begin = values.seconds(start or 0, "--start", zero=True)
    span = (
        source.default_duration(begin)
        if duration is None
        else values.seconds(duration, "--duration", zero=True)
    )
    source.check_time(begin + span)
    first, last = math.floor(begin / checked.dt), math.floor((begin + span) / checked.dt)
    run = source.simulation()
    if not bodies:
        return _steps(source.name, run, first, last)
    if not run.board._added_scenes:
        raise VerletError(
            f"--bodies needs a board with a Scene, and {source.name} has none; "
            "without --bodies, a trace gives its points"
        )
    return _rows(source.name, run, first, last, points)


def _stepped(name: str, run: Simulation, last: int) -> Iterator[tuple[int, float]]:
    with progress(name, last) as report:
        for step in range(last + 1):
            run.run_to(step)
            report(step)
            yield step, float(step * run.options.dt)


def _steps(name: str, run: Simulation, first: int, last: int) -> Iterator[Step]:
    for step, time in _stepped(name, run, last):
        if step >= first:
            points = run.points().copy()
            yield Step(step=step, t=time, hash=run.state_hash(), points=points, stats=run.stats())


def _rows(
    name: str, run: Simulation, first: int, last: int, points: bool
) -> Iterator[dict[str, Any]]:
    names, is_empty = BodyNames(run), True
    for step, time in _stepped(name, run, last):
        # Called before `first` too, so that no name depends on where the trace starts.
        names.update()
        for body in names.present() if step >= first else ():
            for row in rows_of(names[body].name, body, points):
                is_empty = False
                yield {"step": step, "t": time, **row}
    if is_empty:
        hint = "; --points adds its meshes and fluids" if names.present() and not points else ""
        notice(f"{name} has no {'bodies' if points else 'solids'} in that time{hint}")
