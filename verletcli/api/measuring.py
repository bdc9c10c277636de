"""Measuring one source, or several."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from verletcli.api.arguments import several
from verletcli.checks import values
from verletcli.checks.values import PathLike
from verletcli.errors import VerletError, notice
from verletcli.files.staging import refuse_to_replace, staged_file
from verletcli.images.pixels import Pixels, png_bytes
from verletcli.meter.measurement import Measurement
from verletcli.meter.meter import Meter
from verletcli.meter.sampling import measure_frames, measure_source
from verletcli.options.meter import MeterOptions, Settings, split_settings
from verletcli.options.source import Options, SourceOptions, check_jobs, check_options
from verletcli.running.progress import progress
from verletcli.running.workers import ordered_map
from verletcli.sources.base import Source
from verletcli.sources.ignoring import refuse_unmatched
from verletcli.sources.naming import files_named
from verletcli.sources.opening import open_source, sources_in

if TYPE_CHECKING:
    from verletcli.framework.board import Board
    from verletcli.meter.report import Entry


_MOST_FRAMES_TO_RECHECK = 600


class MeasureOptions(SourceOptions, MeterOptions, total=False):
    """Every option of a measurement: those of the source, of the meter and of its gates."""


class _Finding(NamedTuple):
    result: Measurement | VerletError
    # What the source read.
    files: set[Path]
    heatmap: Pixels | None = None
    entry: "Entry | None" = None
    # The selectors of --ignore that matched nothing in it.
    unmatched: frozenset[str] = frozenset()


def measure(
    source: "PathLike | type[Board] | Iterable[object]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> Measurement:
    """Measures how much a source moves.

    Args:
        source: A built-in board's name, a `Board` class, a URL, or the path of a board file, a
            page, an animation, a video, or a folder or glob of stills. It may also be any iterable
            of frames, each a Pillow image or a uint8 array of grey, RGB or RGBA.
        heatmap: The path of a PNG to write, which colours each pixel by how often it changed.
        report: The path of an HTML page to write, with the figures, the samples and a chart.
        junit: The path of a JUnit XML file to write, with a test case for each gate.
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
        [source], heatmap=heatmap, report=report, junit=junit, jobs=jobs, **options
    )
    if isinstance(result, VerletError):
        raise result
    return result


def measure_each(
    sources: "Sequence[PathLike | type[Board] | Iterable[object]]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    junit: PathLike | None = None,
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
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the source, of the meter and of its gates, such as `size`,
            `duration` and `max_area`. `verletcli.options.source.SourceOptions` and
            `verletcli.options.meter.MeterOptions` describe each one.

    Returns:
        A result for each source, in order. A source that cannot be measured gives its `VerletError`
        in place of a `Measurement`, and the others are still measured.
    """
    settings, rest = split_settings(options)
    sources = several(sources, "sources", '["rope", "a.gif"]')
    each = [one for source in sources for one in sources_in(source)]
    outer, inner = share_jobs(check_jobs(jobs), each)
    outputs = _outputs(heatmap, report, junit)
    work = partial(
        _measure, check_options(rest), settings, inner, "heatmap" in outputs, "report" in outputs
    )
    if outputs:
        refuse_to_replace(outputs.values(), (file for one in each for file in files_named(one)))
    findings: list[_Finding] = []
    with ExitStack() as stack:
        scratch = {role: stack.enter_context(staged_file(path)) for role, path in outputs.items()}
        tell = stack.enter_context(progress("measuring", len(each))) if each[1:] else None
        found = stack.enter_context(closing(ordered_map(work, each, len(each), outer, most=4)))
        for source, finding in zip(each, found, strict=True):
            refuse_to_replace(outputs.values(), finding.files)
            if isinstance(finding.result, VerletError) and each[1:]:
                finding = finding._replace(result=naming(source, finding.result))
            findings.append(finding)
            if tell:
                tell(len(findings))
        findings = _refusing_unmatched(findings)
        if "junit" in scratch:
            scratch.pop("junit").write_bytes(_junit(each, findings))
        if any(isinstance(finding.result, Measurement) for finding in findings):
            _write(scratch, findings, options)
        else:
            for path in scratch.values():
                path.unlink()
    return [finding.result for finding in findings]


def share_jobs(jobs: int | None, sources: Sequence[object]) -> tuple[int | None, int | None]:
    """The jobs for a list of sources, and for the frames of each. Only names can go to workers."""
    if len(sources) > 1 and all(isinstance(source, str | os.PathLike) for source in sources):
        return jobs, 1
    return 1, jobs


def _measure(
    options: Options, settings: Settings, jobs: int | None, heat: bool, report: bool, source: object
) -> _Finding:
    first: list[Pixels] = []
    opened = None
    if report or heat:
        from verletcli.meter.heatmap import heatmap
        from verletcli.meter.reel import Reel
        from verletcli.meter.report import entry

        reel = Reel()

    def observe(time: Fraction, pixels: Pixels, changed: int) -> None:
        if not first:
            first.append(pixels)
        if report:
            reel.add(time, pixels, changed)

    try:
        if isinstance(source, Iterable) and not isinstance(source, str | type):
            # A Clip knows its own rate.
            if not settings.fps and hasattr(source, "fps"):
                settings = settings.changed(fps=values.frame_rate(source.fps, "--fps"))
            meter = measure_frames(source, options, settings, observe)
        else:
            opened = open_source(source, options)
            opened.tolerates_unmatched = True
            meter = measure_source(opened, settings, jobs, observe)
            _warn_of_skipped_motion(opened, settings, meter)
        found = meter.result()
    except VerletError as error:
        return _Finding(error, opened.files() if opened else set())
    return _Finding(
        found,
        opened.files() if opened else set(),
        heatmap(meter.heat, first[0]) if heat else None,
        entry(found, reel, meter.heat) if report else None,
        opened.unmatched if opened else frozenset(),
    )


def _refusing_unmatched(findings: Sequence[_Finding]) -> list[_Finding]:
    """An ignored selector that matches on none of the pages is an error for each of them."""
    unmatched = [one.unmatched for one in findings if isinstance(one.result, Measurement)]
    checked = []
    for finding in findings:
        try:
            if isinstance(finding.result, Measurement):
                refuse_unmatched(finding.result.source, unmatched)
        except VerletError as error:
            finding = _Finding(error, finding.files)
        checked.append(finding)
    return checked


def naming(source: object, error: VerletError) -> VerletError:
    """Among several sources, an error must say which it is about."""
    is_unnamed = isinstance(source, str) and source not in str(error)
    return VerletError(f"{source}: {error}") if is_unnamed else error


def _warn_of_skipped_motion(source: Source, settings: Settings, meter: Meter) -> None:
    """A file that blinks in time with the samples, or moves only after the last, reads as still."""
    is_short_file = source.timed and 0 < len(source.starts or ()) <= _MOST_FRAMES_TO_RECHECK
    has_window = settings.given & {"start", "duration", "frames", "every_frame"}
    if has_window or not is_short_file or meter.stillness.movement or meter.result().moving_gaps:
        return
    if measure_source(source, settings.changed(every_frame=True), 1).result().moving_gaps:
        notice(f"{source.name} moves, but only between the samples; try --every-frame")


def _outputs(heatmap: object, report: object, junit: object) -> Mapping[str, Path]:
    outputs = {}
    if heatmap is not None:
        outputs["heatmap"] = values.png_path(heatmap, "--heatmap")
    if report is not None:
        outputs["report"] = values.html_path(report, "--report")
    if junit is not None:
        path = values.path(junit, "--junit")
        if values.real_path(path) in map(values.real_path, outputs.values()):
            raise VerletError(f"--junit and another output are both {path}; give each its own name")
        outputs["junit"] = path
    return outputs


def _junit(sources: Sequence[object], findings: Sequence[_Finding]) -> bytes:
    from verletcli.files.junit import junit_xml
    from verletcli.meter.junit import cases_for

    pairs = zip(sources, findings, strict=True)
    return junit_xml([case for source, one in pairs for case in cases_for(source, one.result)])


def _write(
    outputs: Mapping[str, Path], findings: Sequence[_Finding], options: Mapping[str, object]
) -> None:
    if "heatmap" in outputs:
        outputs["heatmap"].write_bytes(png_bytes(_heatmaps(findings)))
    if "report" in outputs:
        from verletcli.meter.report import report

        entries = [finding.entry for finding in findings if finding.entry]
        errors = [str(one.result) for one in findings if isinstance(one.result, VerletError)]
        outputs["report"].write_text(report(entries, errors, options), "utf-8", "replace")


def _heatmaps(findings: Sequence[_Finding]) -> Pixels:
    """One source's at full size, or several side by side."""
    from verletcli.drawing.tiles import tile
    from verletcli.images.pixels import fitted, flatten

    maps = [
        (one.result.source, one.heatmap)
        for one in findings
        if one.heatmap is not None and isinstance(one.result, Measurement)
    ]
    if len(maps) == 1:
        return maps[0][1]
    tiles = [flatten(fitted(pixels, (480, 300)), (0, 0, 0, 255)) for _, pixels in maps]
    return tile(tiles, [name for name, _ in maps], max(3, int(len(maps) ** 0.5)), "dark")
