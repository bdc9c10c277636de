"""The `sweep` command, and its table of results."""

from typing import Any

import click

import verletcli
from verletcli.cli import completion, options
from verletcli.cli.printing import flattened, one_format, print_csv, print_json, print_table

_FIGURES = ("area_pct", "intensity", "moving_gaps", "gaps", "start", "end")


@options.command(
    lambda: [
        options.source("board"),
        options.value(
            "--vary",
            metavar="NAME=A,B,C",
            help="A parameter, dt or seed, and its values.",
            required=True,
            multiple=True,
            shell_complete=completion.parameters,
        ),
        options.out("Show the runs side by side, in any format; repeats."),
        options.value("--plot", metavar="STAT PATH.png", help="Chart a stat over time.", nargs=2),
        options.value("--fps", metavar="N", help="The rate of --out. [default: 30]"),
        options.value("--at", metavar="S", help="The time of a .png --out."),
        options.as_json(),
        options.as_csv(),
        # The gates are the meter's only settings, and a sweep has none.
        *options.meter_flags(
            lambda option: options.is_for_boards(option) and option.golden != "setting"
        ),
        *options.source_flags(options.is_for_boards),
        options.jobs(),
    ]
)
def sweep(board: str, vary: tuple[str, ...], as_json: bool, as_csv: bool, **given: Any) -> None:
    """Run BOARD once for each value of one thing, and compare.

    A row has the meter's figures, and each stat's mean, peak and last value over the measured
    window. --out lasts as long as a render would, and --size is that of each panel. --start and
    --duration set both the window and the clip.
    """
    one_format(as_json, as_csv)
    if len(vary) > 1:
        raise click.UsageError("A sweep varies one thing; fix the others with --set.")
    name, listed = options.split_pair(vary[0], "NAME=A,B,C")
    choices = [choice.strip() for choice in listed.split(",")]
    rows = verletcli.sweep(board, name, choices, where=as_json, **given)
    if as_json:
        for row in rows:
            print_json(
                {
                    "name": row.name,
                    "value": row.value,
                    **row.measurement.to_dict(),
                    "stats": row.stats,
                }
            )
    elif as_csv:
        print_csv(
            {row.name: row.value}
            | {figure: getattr(row.measurement, figure) for figure in _FIGURES}
            | flattened(row.stats)
            for row in rows
        )
    else:
        _print_summary(rows)


def _print_summary(rows: "list[verletcli.SweepRow]") -> None:
    stats = dict.fromkeys(
        (stat, part) for row in rows for stat, parts in row.stats.items() for part in parts
    )
    table: list[list[object]] = [
        [rows[0].name, "area", "intensity", "moving gaps", *map(" ".join, stats)]
    ]
    for row in rows:
        found = row.measurement
        figures = (
            f"{found.area_pct:.3f}%",
            f"{found.intensity:.1f}",
            f"{found.moving_gaps}/{found.gaps}",
        )
        cells = (row.stats.get(stat, {}).get(part, "-") for stat, part in stats)
        table.append([row.value, *figures, *cells])
    click.echo(f"{rows[0].measurement.source} ({rows[0].measurement.window()})")
    print_table(table)
