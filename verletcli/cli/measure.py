"""The `measure` command, and its results as text, JSON and CSV."""

from typing import Any

import click

import verletcli
from verletcli.cli import options
from verletcli.cli.printing import complain, one_format, print_csv, print_json

_BOX_COLUMNS = ("motion_x", "motion_y", "motion_width", "motion_height")
_REFERENCE_KEYS = ("area_pct", "intensity", "moving_gaps", "gaps")


@options.command(
    lambda: [
        options.source("sources", metavar="SOURCE...", nargs=-1),
        options.switch("--all", "every_board", help="Measure every built-in board."),
        options.switch("--reference", help="Show the article's figures beside ours."),
        options.switch("--where", help="Also say where it moves, and when it stops."),
        options.as_json(),
        options.as_csv(),
        options.junit(),
        options.path(
            "--report",
            metavar="PATH.html",
            help="Write a page with a scrubber, a heat map and a chart.",
        ),
        options.path("--heatmap", metavar="PATH.png", help="Write a picture of where it moves."),
        *options.meter_flags(),
        *options.source_flags(),
        options.jobs(),
    ]
)
def measure(
    sources: tuple[str, ...],
    every_board: bool,
    reference: bool,
    where: bool,
    as_json: bool,
    as_csv: bool,
    **given: Any,
) -> int:
    """Say how much each SOURCE moves: area, intensity and moving gaps.

    The exit code is 1 if a gate fails. It is 2 if a source cannot be read, and the others are still
    measured. With several pages, a selector in --ignore need match on only one.
    """
    one_format(as_json, as_csv)
    boards = verletcli.list_boards() if every_board or reference else []
    names = [board["name"] for board in boards if every_board] + list(sources)
    if not names:
        raise click.UsageError("Name a SOURCE, or give --all.", click.get_current_context())
    references = {board["name"]: board["reference"] for board in boards}

    results = verletcli.measure_each(names, where=where or as_json or as_csv, **given)
    measured = [result for result in results if isinstance(result, verletcli.Measurement)]
    rows = [
        found.to_dict() | ({"reference": references.get(found.source)} if reference else {})
        for found in (measured if as_json or as_csv else ())
    ]
    if as_csv:
        print_csv(map(_csv_row, rows))
    for row in rows if as_json else ():
        print_json(row)
    for found in () if as_json or as_csv else measured:
        click.echo(found)
        if where:
            click.echo(f"  {found.whereabouts()}")
        if reference:
            click.echo(f"  {_compared_with_article(found, references.get(found.source))}")

    failed = [
        f"{found.source}: {gate.message}"
        for found in measured
        for gate in found.gates
        if not gate.passed
    ]
    errors = [result for result in results if isinstance(result, verletcli.VerletError)]
    for problem in (*failed, *errors):
        complain(problem)
    return 2 if errors else 1 if failed else 0


def _compared_with_article(found: "verletcli.Measurement", article: dict[str, Any] | None) -> str:
    if article is None:
        return "article: no figures"
    area, intensity, moving, gaps = (article[key] for key in _REFERENCE_KEYS)
    return (
        f"article: area {area:.3f}% (ours {found.area_pct / area - 1:+.0%}), intensity "
        f"{intensity:.1f} (ours {found.intensity / intensity - 1:+.0%}), "
        f"moving gaps {moving}/{gaps}"
    )


def _csv_row(row: dict[str, Any]) -> dict[str, object]:
    del row["per_gap"], row["gates"]
    row |= dict(zip(_BOX_COLUMNS, row.pop("motion_box") or [None] * 4, strict=True))
    if "reference" in row:
        article = row.pop("reference") or {}
        row |= {f"reference_{key}": article.get(key) for key in _REFERENCE_KEYS}
    return row
