"""`measure` and `measure_each`, which say how much sources move."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from verletcli import values
from verletcli.api import SourceOrFrames
from verletcli.api.batch import BatchResults, Opened, expanded, output_paths, run_batch, run_one
from verletcli.errors import VerletError, notice, noting
from verletcli.images.pixels import Pixels, png_bytes
from verletcli.meter.measurement import Measurement
from verletcli.meter.sampling import measure_frames, measure_source
from verletcli.options.meter import MeterOptions, MeterSettings, split_settings
from verletcli.options.source import Options, SourceOptions, check_options
from verletcli.sources.source import Source
from verletcli.values import PathLike

if TYPE_CHECKING:
    from verletcli.meter.report import ReportSection
    from verletcli.support.reports import JUnitCase


class MeasureOptions(SourceOptions, MeterOptions, total=False):
    """Every option of a measurement: those of the source, of the meter and of its gates."""


class _Extras(NamedTuple):
    """What `heatmap` and `report` show of one source, if they were asked for."""

    heatmap: Pixels | None
    entry: "ReportSection | None"


def measure(
    source: SourceOrFrames,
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
    each = partial(
        measure_each, heatmap=heatmap, report=report, junit=junit, where=where, jobs=jobs, **options
    )
    return run_one(each, source, "measure_each")


def measure_each(
    sources: Sequence[SourceOrFrames],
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
        each = expanded(sources, '["rope", "a.gif"]')
    outputs = output_paths(junit=junit, report=report, heatmap=heatmap)
    where = values.truth(where, "--where") or "report" in outputs
    work = partial(_measure, checked, settings, where, "heatmap" in outputs, "report" in outputs)
    write = partial(_write, options)
    return run_batch(
        "measuring", work, each, checked,
        jobs=jobs, outputs=outputs, junit_cases=_junit_cases, write=write, warnings=noted,
    )  # fmt: skip


def _measure(
    options: Options,
    settings: MeterSettings,
    where: bool,
    heat: bool,
    report: bool,
    source: Opened,
    jobs: int | None,
) -> tuple[Measurement, _Extras]:
    first: list[Pixels] = []
    if report or heat:
        from verletcli.meter.heatmap import heatmap
        from verletcli.meter.report import Thumbnails, entry

        thumbnails = Thumbnails()

    def observe(time: Fraction, pixels: Pixels, changed: int) -> None:
        if not first:
            first.append(pixels)
        if report:
            thumbnails.add(time, pixels, changed)

    if isinstance(source, Source):
        source.tolerates_unmatched = True
        with source.kept_open():
            meter = measure_source(source, settings, jobs, observe, where=where)
            # Figures of 0 read as "nothing moves", which the samples alone cannot show.
            if not meter.is_watching and not meter.result().moving_gaps:
                meter = measure_source(source, settings, jobs, where=True)
    else:
        meter = measure_frames(source, options, settings.at_rate_of(source), observe)
    found = meter.result()
    if not (found.moving_gaps or settings.has_upper_gate) and any(meter.detector.moving()):
        notice(f"{found.source} moves, but only between the samples or too slowly for any gap")
    return found, _Extras(
        heatmap(meter.heat, first[0]) if heat else None,
        entry(found, thumbnails, meter.heat, meter.detector.moving()) if report else None,
    )


def _junit_cases(name: str, result: Measurement | VerletError) -> "list[JUnitCase]":
    from verletcli.meter.report import cases_for

    return cases_for(name, result)


def _write(
    options: Mapping[str, object],
    outputs: Mapping[str, Path],
    found: BatchResults[Measurement, _Extras],
) -> None:
    if found.results and "heatmap" in outputs:
        outputs["heatmap"].write_bytes(png_bytes(_heatmaps(found.results)))
    if found.results and "report" in outputs:
        from verletcli.meter.report import report

        entries = [extras.entry for _, extras in found.results if extras.entry]
        page = report(entries, found.errors, options, found.warnings)
        outputs["report"].write_text(page, "utf-8", "replace")


def _heatmaps(measured: Sequence[tuple[Measurement, _Extras]]) -> Pixels:
    """One source's heat map at full size, or those of several side by side."""
    from verletcli.drawing.tiles import tile
    from verletcli.images.pixels import fitted, flatten

    maps = [(result.source, heat) for result, (heat, _) in measured if heat is not None]
    if len(maps) == 1:
        return maps[0][1]
    tiles = [flatten(fitted(pixels, (480, 300)), (0, 0, 0, 255)) for _, pixels in maps]
    return tile(tiles, [name for name, _ in maps], max(3, int(len(maps) ** 0.5)), "dark")
