"""Measuring one source, or several."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from verletcli import values
from verletcli.api.batch import (
    SourceResult,
    junit_of,
    output_paths,
    run_each,
    staged_outputs,
    warnings_of,
)
from verletcli.errors import VerletError, notice, noting
from verletcli.images.pixels import Pixels, png_bytes
from verletcli.meter.measurement import Measurement
from verletcli.meter.sampling import measure_frames, measure_source
from verletcli.options.meter import MeterOptions, MeterSettings, split_settings
from verletcli.options.source import Options, SourceOptions, check_jobs, check_options
from verletcli.sources.opening import open_source, sources_in
from verletcli.values import PathLike, several

if TYPE_CHECKING:
    from verletcli.board.board import Board
    from verletcli.meter.report import ReportSection
    from verletcli.physics.scene import Scene


class MeasureOptions(SourceOptions, MeterOptions, total=False):
    """Every option of a measurement: those of the source, of the meter and of its gates."""


class _Measured(NamedTuple):
    result: Measurement
    heatmap: Pixels | None
    entry: "ReportSection | None"


def measure(
    source: "PathLike | type[Board] | Scene | Iterable[object]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    where: bool = True,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> Measurement:
    """Measures how much a source moves.

    Args:
        source: A built-in board's name, a `Board` class, a `Scene`, a URL, or the path of a board
            file, a page, an animation, a video, or a folder or glob of stills. It may also be any
            iterable of frames, each a Pillow image or a uint8 array of grey, RGB or RGBA.
        heatmap: The path of a PNG to write, which colours each pixel by how often it changed.
        report: The path of an HTML page to write, with the figures, the samples and a chart.
        junit: The path of a JUnit XML file to write, with a test case for each gate.
        where: Whether to look at every frame for `motion_box` and `still_after`. False is faster,
            but they may then describe only the samples.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the source, of the meter and of its gates, such as `size`,
            `duration` and `max_area`. `verletcli.options.source.SourceOptions` and
            `verletcli.options.meter.MeterOptions` describe each one.

    Returns:
        A `Measurement`. A failed gate does not raise, so look at its `ok`.

    Raises:
        VerletError: An option is wrong, or the source cannot be read or run.
    """
    if len(named := sources_in(source)) > 1:
        raise VerletError(f"{source} names {len(named)} sources; measure_each takes several")
    (result,) = measure_each(
        [source], heatmap=heatmap, report=report, junit=junit, where=where, jobs=jobs, **options
    )
    if isinstance(result, VerletError):
        raise result
    return result


def measure_each(
    sources: "Sequence[PathLike | type[Board] | Scene | Iterable[object]]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    where: bool = True,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> list[Measurement | VerletError]:
    """Measures several sources with the same options.

    Args:
        sources: A list of anything that `measure` takes. A glob that matches animations, pages or
            boards counts as one source for each match, and a folder of pages as one for each page.
        heatmap: The path of a PNG to write, which colours each pixel by how often it changed. The
            sources are shown side by side.
        report: The path of an HTML page to write, with the figures, the samples and a chart. It
            covers all the sources.
        junit: The path of a JUnit XML file to write, with a test case for each gate of each source,
            and an error for each source that could not be measured.
        where: Whether to look at every frame for `motion_box` and `still_after`. False is faster,
            but they may then describe only the samples.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the source, of the meter and of its gates, such as `size`,
            `duration` and `max_area`. `verletcli.options.source.SourceOptions` and
            `verletcli.options.meter.MeterOptions` describe each one.

    Returns:
        A result for each source, in order. A source that cannot be measured gives its `VerletError`
        in place of a `Measurement`, and the others are still measured. If a selector in `ignore`
        matches in none of several sources, one more `VerletError` follows their results.
    """
    with noting() as noted:
        settings, rest = split_settings(options)
        checked = check_options(rest)
        sources = several(sources, "sources", '["rope", "a.gif"]')
        each = [one for source in sources for one in sources_in(source)]
    outputs = output_paths(
        junit,
        heatmap=None if heatmap is None else values.png_path(heatmap, "--heatmap"),
        report=None if report is None else values.html_path(report, "--report"),
    )
    where = values.truth(where, "--where") or "report" in outputs
    work = partial(_measure, checked, settings, where, "heatmap" in outputs, "report" in outputs)
    with staged_outputs(outputs, each) as scratch:
        outcomes = run_each(work, each, check_jobs(jobs), outputs, "measuring")
        found = [outcome.found for outcome in outcomes]
        if "junit" in scratch:
            from verletcli.meter.report import cases_for

            cases = junit_of(outcomes, lambda name, one: cases_for(name, _result(one)))
            scratch["junit"].write_bytes(cases)
        _write(scratch, found, options, warnings_of(noted, outcomes))
    return list(map(_result, found))


def _measure(
    options: Options,
    settings: MeterSettings,
    where: bool,
    heat: bool,
    report: bool,
    jobs: int | None,
    source: object,
) -> SourceResult[_Measured]:
    first: list[Pixels] = []
    opened = None
    if report or heat:
        from verletcli.meter.heatmap import heatmap
        from verletcli.meter.report import Thumbnails, entry

        thumbnails = Thumbnails()

    def observe(time: Fraction, pixels: Pixels, changed: int) -> None:
        if not first:
            first.append(pixels)
        if report:
            thumbnails.add(time, pixels, changed)

    try:
        if isinstance(source, Iterable) and not isinstance(source, str | type):
            # A Clip knows its own rate.
            if not settings.fps and hasattr(source, "fps"):
                settings = settings.changed(fps=values.frame_rate(source.fps, "--fps"))
            meter = measure_frames(source, options, settings, observe)
        else:
            opened = open_source(source, options)
            opened.tolerates_unmatched = True
            with opened.kept_open():
                meter = measure_source(opened, settings, jobs, observe, where=where)
                # Figures of 0 read as "nothing moves", which the samples alone cannot show.
                if not meter.is_watching and not meter.result().moving_gaps:
                    meter = measure_source(opened, settings, jobs, where=True)
        found = meter.result()
        if not (found.moving_gaps or settings.has_upper_gate) and any(meter.detector.moving()):
            notice(f"{found.source} moves, but only between the samples or too slowly for any gap")
    except VerletError as error:
        return SourceResult(error, opened.files() if opened else set())
    measured = _Measured(
        found,
        heatmap(meter.heat, first[0]) if heat else None,
        entry(found, thumbnails, meter.heat, meter.detector.moving()) if report else None,
    )
    return (
        SourceResult(measured, opened.files(), opened.unmatched)
        if opened
        else SourceResult(measured)
    )


def _result(found: _Measured | VerletError) -> Measurement | VerletError:
    return found if isinstance(found, VerletError) else found.result


def _write(
    outputs: Mapping[str, Path],
    found: Sequence[_Measured | VerletError],
    options: Mapping[str, object],
    warnings: Sequence[str],
) -> None:
    measured = [one for one in found if isinstance(one, _Measured)]
    if measured and "heatmap" in outputs:
        outputs["heatmap"].write_bytes(png_bytes(_heatmaps(measured)))
    if measured and "report" in outputs:
        from verletcli.meter.report import report

        entries = [one.entry for one in measured if one.entry]
        errors = [one for one in found if isinstance(one, VerletError)]
        page = report(entries, errors, options, warnings)
        outputs["report"].write_text(page, "utf-8", "replace")


def _heatmaps(measured: Sequence[_Measured]) -> Pixels:
    """One source's at full size, or several side by side."""
    from verletcli.drawing.tiles import tile
    from verletcli.images.pixels import fitted, flatten

    maps = [(one.result.source, one.heatmap) for one in measured if one.heatmap is not None]
    if len(maps) == 1:
        return maps[0][1]
    tiles = [flatten(fitted(pixels, (480, 300)), (0, 0, 0, 255)) for _, pixels in maps]
    return tile(tiles, [name for name, _ in maps], max(3, int(len(maps) ** 0.5)), "dark")
