"""Running a board once for each value of one thing."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from verletcli.api.arguments import output_paths, pair, several
from verletcli.api.batches import share_jobs
from verletcli.api.boards import BoardLike
from verletcli.api.measuring import MeasureOptions
from verletcli.checks import limits, values
from verletcli.checks.values import Number, PathLike
from verletcli.drawing.chart import line_chart
from verletcli.errors import VerletError, unknown
from verletcli.files.staging import refuse_to_replace, staged_file
from verletcli.images.pixels import png_bytes
from verletcli.maths.portable import Floats, mean
from verletcli.meter.measurement import Measurement
from verletcli.meter.sampling import measure_source
from verletcli.meter.window import sample_times
from verletcli.options.meter import Settings, split_settings
from verletcli.options.render import Request
from verletcli.options.source import Options, check_jobs, check_options
from verletcli.rendering.job import Target, files_replaced, run_render, target_for
from verletcli.running.progress import progress
from verletcli.running.workers import ordered_map
from verletcli.sources.opening import open_board
from verletcli.sources.panels import PanelSource, check_panels, columns_for
from verletcli.sources.simulation import Simulation

_WIDEST = 1280


@dataclass(frozen=True, kw_only=True)
class SweepRow:
    """The result of one run in a sweep.

    Attributes:
        name: The name of what was varied: a parameter, "dt" or "seed".
        value: The value that it had in this run.
        measurement: How much the board moved in this run.
        stats: For each of the board's statistics, a dict of its `mean`, `peak` and `last` value
            over the steps of the measured window. A list is summarised item by item.
    """

    name: str
    value: Any
    measurement: Measurement
    stats: dict[str, dict[str, Any]]


class _Run(NamedTuple):
    measurement: Measurement
    times: Floats
    series: dict[str, Floats]
    files: set[Path]


def sweep(
    board: BoardLike,
    name: str,
    choices: Sequence[object],
    *,
    out: PathLike | Sequence[PathLike] | None = None,
    at: Number | None = None,
    plot: tuple[str, PathLike] | None = None,
    where: bool = True,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> list[SweepRow]:
    """Runs a board once for each value of one parameter, and measures each run.

    Args:
        board: The name of a built-in board, the path of a board file, a `Board` class or a `Scene`.
        name: The name of the parameter to vary. It may also be "dt" or "seed".
        choices: The values to try, in order.
        out: A path or a list of paths, as for `render`, in which to show the runs side by side.
        at: The time that a still in `out` shows, in seconds. The default is the end of the measured
            window.
        plot: A pair of a statistic's name and the path of a PNG. The statistic is charted against
            time, with a line for each run.
        where: Whether to look at every step for each measurement's `motion_box` and `still_after`.
            False is faster, but they then describe only the samples.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the source and of the meter, which
            `verletcli.options.source.SourceOptions` and `verletcli.options.meter.MeterOptions`
            describe. Gates are refused, and `fps` is the frame rate of `out`.

    Returns:
        A `SweepRow` for each value, in order.
    """
    name = name.strip().lower().replace("-", "_")
    where = values.truth(where, "--where")
    # Here the frame rate is the animation's; the meter has no use for one.
    settings, rest = split_settings({**options, "fps": None})
    if settings.gates:
        raise VerletError("a sweep has no gates; give them to measure")
    timing = {key: options.get(key) for key in ("start", "duration", "fps")}
    request = Request({**timing, "at": at})
    targets = list(map(target_for, output_paths(out)))
    if not targets and request.given & {"at", "fps"}:
        raise VerletError("--fps and --at are for the side-by-side picture; add --out")
    variants = _variants(name, several(choices, f"the values for {name}", "[3, 8]"), rest)
    if plot is not None:
        plot = pair(plot, "plot", '("stretch", "stretch.png")')
    first = next(iter(variants.values()))
    if targets:
        check_panels(_as_panel(first, len(variants)), len(variants))
    plot_file = plot and values.png_path(plot[1], "--plot")
    replaced = files_replaced(targets, plot_file)
    shown = []
    for variant in variants.values():
        source = open_board(board, variant)
        refuse_to_replace(replaced, source.files())
        run = source.simulation()
        if plot and plot[0] not in run.stats():
            raise unknown("stat", plot[0], run.stats())
        shown.append(_value(name, run, variant))

    outer, inner = share_jobs(check_jobs(jobs), [board] * len(variants))
    results: list[_Run] = []
    with ExitStack() as stack:
        chart = plot_file and stack.enter_context(staged_file(plot_file))
        if targets:
            _show_side_by_side(board, variants, settings, targets, request, check_jobs(jobs))
        tell = stack.enter_context(progress("sweeping", len(variants)))
        work = ordered_map(
            partial(_run, board, settings, where, inner),
            variants.values(),
            len(variants),
            outer,
            most=4,
        )
        for result in stack.enter_context(closing(work)):
            refuse_to_replace(replaced, result.files)
            results.append(result)
            tell(len(results))
        if plot and chart:
            lines = [(run.times, run.series[plot[0]]) for run in results]
            title = f"{results[0].measurement.source}: {plot[0]}"
            drawn = line_chart(title, dict(zip(variants, lines, strict=True)), first.theme)
            chart.write_bytes(png_bytes(drawn))
    return [
        SweepRow(name=name, value=value, measurement=run.measurement, stats=_summaries(run.series))
        for value, run in zip(shown, results, strict=True)
    ]


def _variants(
    name: str, choices: Sequence[object], given: Mapping[str, object]
) -> dict[str, Options]:
    """By their labels."""
    base = check_options(given)
    if not choices:
        raise VerletError(f"give a list of values for {name}, as in --vary passes=3,8")
    limits.refuse_over(len(choices), limits.SWEEP_VALUES, "values", "sweep fewer")
    if name in base.set or name in base.given & {"dt", "seed"}:
        raise VerletError(f"{name} is both set and varied; give only one")
    variants = {}
    for choice in choices:
        if (label := f"{name} = {choice}") in variants:
            raise VerletError(f"{label} is given twice")
        if name in ("dt", "seed"):
            variants[label] = base.changed(**{name: getattr(check_options({name: choice}), name)})
        else:
            variants[label] = base.changed(set={**base.set, name: choice})
    return variants


def _value(name: str, run: Simulation, options: Options) -> object:
    value = getattr(options if name in ("dt", "seed") else run.board, name)
    if isinstance(value, int | float | str):
        return value
    return float(value) if isinstance(value, Fraction) else str(value or "")


def _show_side_by_side(
    board: BoardLike,
    variants: Mapping[str, Options],
    settings: Settings,
    targets: Sequence[Target],
    request: Request,
    jobs: int | None,
) -> None:
    count = len(variants)
    source = PanelSource(
        {label: open_board(board, _as_panel(v, count)) for label, v in variants.items()}
    )
    if request.at is None and not all(target.kind for target in targets):
        # At the start the runs are all alike, so a still shows the end of the window.
        request = request.changed(at=sample_times(source, settings)[-1])
    if not any(target.kind for target in targets):
        request = request.changed(given=request.given - {"duration", "start"})
    run_render(source, targets, request, jobs)


def _as_panel(options: Options, count: int) -> Options:
    width, height = options.field
    scale = 1 if options.crop else min(1, _WIDEST / columns_for(count) / width)
    size = options.size or (int(width * scale), int(height * scale))
    return options.for_pictures().changed(size=size)


def _run(
    board: BoardLike, settings: Settings, where: bool, jobs: int | None, options: Options
) -> _Run:
    source = open_board(board, options)
    first, last = settings.start // options.dt, sample_times(source, settings)[-1] // options.dt
    rows: list[dict[str, Any]] = []
    source.watch = lambda run: rows.append(run.stats()) if first <= run.steps <= last else None
    found = measure_source(source, settings, jobs, where=where).result()
    try:
        series = {stat: np.array([row[stat] for row in rows], dtype=np.float64) for stat in rows[0]}
    except (KeyError, ValueError):
        raise VerletError(f"the stats of {source.name} change shape as it runs") from None
    steps = first + np.arange(len(rows), dtype=np.float64)
    return _Run(found, steps * float(options.dt), series, source.files())


def _summaries(series: Mapping[str, Floats]) -> dict[str, dict[str, Any]]:
    """A stat that is a list is summarised item by item."""
    return {
        stat: {
            "mean": mean(steps) if steps.ndim == 1 else [mean(column) for column in steps.T],
            "peak": steps.max(axis=0).tolist(),
            "last": steps[-1].tolist(),
        }
        for stat, steps in series.items()
    }
