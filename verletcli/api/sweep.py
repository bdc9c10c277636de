"""`sweep`, which runs a board once for each value of one thing, and compares the runs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from verletcli import limits, values
from verletcli.api import BoardLike
from verletcli.api.batch import map_with_progress, share_jobs
from verletcli.api.measure import MeasureOptions
from verletcli.board.simulation import Simulation
from verletcli.drawing.chart import line_chart
from verletcli.drawing.tiles import lay_out, tile
from verletcli.errors import VerletError, unknown
from verletcli.images.pixels import png_bytes
from verletcli.maths.portable import Floats, mean
from verletcli.meter.measurement import Measurement
from verletcli.meter.sampling import measure_source, sample_times
from verletcli.options.meter import MeterSettings, split_settings
from verletcli.options.render import RenderRequest
from verletcli.options.source import Options, check_jobs, check_options
from verletcli.rendering.job import Target, files_replaced, run_render, target_for
from verletcli.sources.opening import open_board
from verletcli.sources.source import Frames, Source
from verletcli.support.files import refuse_to_replace, staged_file
from verletcli.values import Number, ParameterValue, PathLike, output_paths, pair, several

# In pixels, of the runs side by side, unless --size says otherwise.
_WIDEST = 1280


@dataclass(frozen=True, kw_only=True)
class SweepRow:
    """The result of one run in a sweep.

    Attributes:
        name: The name of what was varied: a parameter, "dt" or "seed".
        value: The value that it had in this run.
        measurement: How much the board moved in this run.
        stats: For each of the board's statistics, a dict of its `mean`, `peak` and `last` value
            over the steps of the measured window that have it. A list is summarised item by item.
    """

    name: str
    value: Any
    measurement: Measurement
    stats: dict[str, dict[str, Any]]


class _SweepRun(NamedTuple):
    """One run's measurement, its stats at every step, and the files that it read."""

    measurement: Measurement
    times: Floats
    series: dict[str, Floats]
    files: set[Path]


def sweep(
    board: BoardLike,
    name: str,
    choices: Iterable[ParameterValue],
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
    name = values.identifier(name)
    where = values.truth(where, "--where")
    # Here the frame rate is the animation's; the meter has no use for one.
    settings, rest = split_settings({**options, "fps": None})
    if settings.gates:
        raise VerletError("a sweep has no gates; give them to measure")
    timing = {key: options.get(key) for key in ("start", "duration", "fps")}
    request = RenderRequest({**timing, "at": at})
    targets = list(map(target_for, output_paths(out)))
    if not targets and request.given & {"at", "fps"}:
        raise VerletError("--fps and --at are for the side-by-side picture; add --out")
    variants = _variants(name, several(choices, f"the values for {name}", "[3, 8]"), rest)
    if plot is not None:
        plot = pair(plot, "plot", '("stretch", "stretch.png")')
    first = next(iter(variants.values()))
    if targets:
        _check_panels(_as_panel(first, len(variants)), len(variants))
    plot_file = plot and values.png_path(plot[1], "--plot")
    replaced = files_replaced(targets, plot_file)
    used, themes = [], []
    for variant in variants.values():
        source = open_board(board, variant)
        refuse_to_replace(replaced, source.files())
        used.append(_value(name, source.simulation(), variant))
        themes.append(source.options.theme)

    outer, inner = share_jobs(check_jobs(jobs), [board] * len(variants))
    with ExitStack() as stack:
        chart = plot_file and stack.enter_context(staged_file(plot_file))
        results = map_with_progress(
            "sweeping",
            partial(_run, board, settings, where, inner),
            list(variants.values()),
            outer,
            lambda run: refuse_to_replace(replaced, run.files),
        )
        if plot and chart:
            runs = dict(zip(variants, results, strict=True))
            chart.write_bytes(_chart(plot[0], runs, themes[0]))
        # This comes last, since only the runs can show that the stat to plot does not exist.
        if targets:
            _show_side_by_side(board, variants, settings, targets, request, check_jobs(jobs))
    return [
        SweepRow(
            name=name,
            value=value,
            measurement=run.measurement,
            stats={stat: _summary(steps) for stat, steps in run.series.items()},
        )
        for value, run in zip(used, results, strict=True)
    ]


def _columns_for(count: int) -> int:
    return count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4


def _check_panels(options: Options, count: int) -> None:
    """Refuses panels that would be too large together, before any is drawn."""
    size = options.crop[2:] if options.crop else options.size or options.field
    lay_out(size, count, _columns_for(count))


class _PanelSource(Source):
    """Several sources side by side, as one."""

    kind = "a sweep"

    def __init__(self, panels: Mapping[str, Source]) -> None:
        first = next(iter(panels.values()))
        background = first.options.background if first.transparent else None
        super().__init__(
            first.name,
            Options({}).changed(
                theme=first.options.theme, dt=first.options.dt, background=background
            ),
        )
        self.script = first.script
        self._panels = panels

    def files(self) -> set[Path]:
        return {file for panel in self._panels.values() for file in panel.files()}

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        labels = list(self._panels)
        # Each panel would start workers of its own, so they share out what was asked for.
        share = max((jobs or 1) // len(labels), 1)
        with ExitStack() as stack:
            runs = [
                stack.enter_context(closing(p.frames(times, share))) for p in self._panels.values()
            ]
            for pictures in zip(*runs, strict=True):
                yield tile(pictures, labels, _columns_for(len(labels)), self.options.theme)


def _variants(
    name: str, choices: Sequence[object], given: Mapping[str, object]
) -> dict[str, Options]:
    """The options of each run, by a label such as "passes = 8"."""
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
    """The value that a run really has for `name`, in a form that JSON can hold."""
    value = getattr(options if name in ("dt", "seed") else run.board, name)
    if isinstance(value, int | float | str):
        return value
    return float(value) if isinstance(value, Fraction) else str(value or "")


def _show_side_by_side(
    board: BoardLike,
    variants: Mapping[str, Options],
    settings: MeterSettings,
    targets: Sequence[Target],
    request: RenderRequest,
    jobs: int | None,
) -> None:
    count = len(variants)
    source = _PanelSource(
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
    scale = 1 if options.crop else min(1, _WIDEST / _columns_for(count) / width)
    size = options.size or (int(width * scale), int(height * scale))
    return options.for_pictures().changed(size=size)


def _run(
    board: BoardLike, settings: MeterSettings, where: bool, jobs: int | None, options: Options
) -> _SweepRun:
    source = open_board(board, options)
    first, last = settings.start // options.dt, sample_times(source, settings)[-1] // options.dt
    rows: list[dict[str, Any]] = []
    source.watch = lambda run: rows.append(run.stats()) if first <= run.steps <= last else None
    found = measure_source(source, settings, jobs, where=where).result()
    names = dict.fromkeys(stat for row in rows for stat in row)
    series = {stat: _series([row.get(stat) for row in rows]) for stat in names}
    steps = first + np.arange(len(rows), dtype=np.float64)
    return _SweepRun(found, steps * float(options.dt), series, source.files())


def _series(steps: Sequence[float | list[float] | None]) -> Floats:
    """A stat at each step, with a column for each item of a list, and NaN where it is missing."""
    items = [step if isinstance(step, list) else [] if step is None else [step] for step in steps]
    table = np.full((len(items), max(map(len, items))), np.nan)
    for row, given in zip(table, items, strict=True):
        row[: len(given)] = given
    return table if any(isinstance(step, list) for step in steps) else table[:, 0]


def _summary(steps: Floats) -> dict[str, Any]:
    """The mean, peak and last value of a stat, item by item if it is a list."""
    if steps.ndim > 1:
        items = [_summary(column) for column in steps.T]
        return {part: [item[part] for item in items] for part in ("mean", "peak", "last")}
    given = steps[~np.isnan(steps)]
    return {"mean": mean(given), "peak": float(given.max()), "last": float(given[-1])}


def _chart(stat: str, runs: Mapping[str, _SweepRun], theme: str) -> bytes:
    known = dict.fromkeys(name for run in runs.values() for name in run.series)
    if stat not in known:
        raise unknown("stat", stat, known)
    lines = {
        label: (run.times, run.series.get(stat, np.full_like(run.times, np.nan)))
        for label, run in runs.items()
    }
    title = f"{next(iter(runs.values())).measurement.source}: {stat}"
    return png_bytes(line_chart(title, lines, theme))
