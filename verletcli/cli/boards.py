"""The commands about boards alone: `list`, `info`, `trace` and `new`."""

from collections.abc import Iterable, Mapping
from textwrap import indent
from typing import Any

import click

import verletcli
from verletcli.cli import options
from verletcli.cli.printing import flattened, one_format, print_csv, print_json, print_table


@options.command(lambda: [options.as_json()], name="list")
def list_boards(as_json: bool) -> None:
    """List the built-in boards."""
    boards = verletcli.list_boards()
    if as_json:
        for board in boards:
            print_json(board)
    else:
        print_table([(board["name"], board["summary"]) for board in boards])


@options.command(
    lambda: [
        options.source("board"),
        *options.only(options.source_flags(), "field", "theme"),
        options.as_json(),
    ]
)
def info(board: str, as_json: bool, **given: Any) -> None:
    """Show a board's parameters, handles, colours and demo."""
    about = verletcli.info(board, **given)
    if as_json:
        print_json(about)
        return
    click.echo(f"{about['name']}: {about['summary']}\n\nParameters (--set NAME=VALUE)")
    rows = [
        (name, _default(p["default"]), _allowed(p), p["meaning"])
        for name, p in about["parameters"].items()
    ]
    print_table([("name", "default", "range", "meaning"), *rows], "  ")
    click.echo("\nHandles (move @NAME), as they start")
    print_table([(f"@{name}", f"{x:g} {y:g}") for name, (x, y) in about["handles"].items()], "  ")
    click.echo("\nColours (--colour NAME=COLOUR)")
    print_table([(*item, about["paints"][item[0]]) for item in about["colours"].items()], "  ")
    click.echo(f"\nStats: {', '.join(about['stats']) or 'none'}")
    click.echo(f"\nDemo\n{indent(about['demo'] or 'none', '  ')}")


@options.command(
    lambda: [
        options.source("board"),
        *options.only(options.render_flags(), "start"),
        options.value("--duration", metavar="S", help="How long. [default: the board's]"),
        options.switch("--bodies", help="Print a row for each solid at each step."),
        options.switch("--points", help="With --bodies, add the points of meshes and fluids."),
        options.as_csv("Print CSV: only the stats, or the bodies."),
        options.as_json("Print JSON, as it does by default."),
        *options.source_flags(lambda option: options.is_for_boards(option) and not option.draws),
    ]
)
def trace(
    board: str, as_json: bool, as_csv: bool, bodies: bool, points: bool, **given: Any
) -> None:
    """Print a board's state, a JSON line a step.

    Each line has step, t, hash (of the whole state), points and stats. No number is rounded.

    With --csv there is a column for each stat, and for each item of a list, that appears at any
    step. Those rows are printed when the run ends; all others are printed as it goes. In CSV, a '
    is put before text that a spreadsheet would run as a formula.
    """
    one_format(as_json, as_csv)
    if bodies:
        _print_bodies(verletcli.trace(board, bodies=True, points=points, **given), as_csv, points)
        return
    # The library refuses --points on its own.
    given["points"] = points
    steps = verletcli.trace(board, **given)
    if as_csv:
        print_csv({"step": step.step, "t": step.t, **flattened(step.stats)} for step in steps)
        return
    for step in steps:
        print_json(vars(step) | {"points": step.points.tolist()})


@options.command(
    lambda: [
        click.Argument(["name"]),
        options.value(
            "--from",
            "starter",
            metavar="STARTER",
            default="beads",
            help="What to copy: beads, cradle, pendulum, spring, wrecker, hammock, galton, car, "
            "web, waterwheel, projectile, atwood, orbits, machine, escape, or any built-in board. "
            "[default: beads]",
        ),
    ]
)
def new(name: str, starter: str) -> None:
    """Write NAME.py, a working board to start from."""
    path = verletcli.new_board(name, starter=starter)
    command = verletcli.quote_command(["verletcli", "render", str(path)])
    click.echo(f"wrote {path}; try: {command}")


def _print_bodies(rows: Iterable[Mapping[str, object]], as_csv: bool, points: bool) -> None:
    if as_csv:
        which = ["name", "point"] if points else ["name"]
        print_csv(rows, ["step", "t", *which, "x", "y", "angle", "vx", "vy", "spin", "mass"])
    else:
        for row in rows:
            print_json(row)


def _allowed(parameter: Mapping[str, Any]) -> str:
    if parameter["range"]:
        return "{:g} to {:g}".format(*parameter["range"])
    return ", ".join(parameter["choices"] or [parameter["type"]])


def _default(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else "-" if value in (None, "") else str(value)
