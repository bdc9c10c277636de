"""Measuring one source, or several."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from verletcli import values
from verletcli.errors import VerletError, notice
from verletcli.meter.measurement import Measurement
from verletcli.meter.meter import Meter
from verletcli.meter.sampling import measure_frames, measure_source
from verletcli.meter.settings import MeterOptions, Settings, sample_times, split_settings
from verletcli.pixels import Pixels, png_bytes
from verletcli.progress import progress
from verletcli.sources.base import Source
from verletcli.sources.opening import open_source
from verletcli.sources.options import Options, SourceOptions, check_fps, check_jobs, check_options
from verletcli.staging import staged_file
from verletcli.values import PathLike
from verletcli.workers import ordered_map

if TYPE_CHECKING:
    from verletcli.boards.board import Board
    from verletcli.meter.report import Entry


_MOST_FRAMES_TO_RECHECK = 600


class MeasureOptions(SourceOptions, MeterOptions, total=False):
    pass


class _Finding(NamedTuple):
    measurement: Measurement
    heatmap: Pixels | None
    entry: "Entry | None"


def measure(
    source: "PathLike | type[Board] | Iterable[object]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> Measurement:
    """Measures a source, or any iterable of frames: uint8 arrays or Pillow images."""
    (result,) = measure_each([source], heatmap=heatmap, report=report, jobs=jobs, **options)
    if isinstance(result, VerletError):
        raise result
    return result


def measure_each(
    sources: "Sequence[PathLike | type[Board] | Iterable[object]]",
    *,
    heatmap: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> list[Measurement | VerletError]:
    """A result for each source. One that fails gives its error, and the others go on."""
    settings, rest = split_settings(options)
    outer, inner = share_jobs(check_jobs(jobs), sources)
    work = partial(_measure, check_options(rest), settings, inner, bool(heatmap), bool(report))
    files = _files(heatmap, report, sources)
    findings: list[_Finding | VerletError] = []
    with ExitStack() as stack:
        scratch = {role: stack.enter_context(staged_file(path)) for role, path in files.items()}
        tell = stack.enter_context(progress("measuring", len(sources))) if sources[1:] else None
        for finding in stack.enter_context(
            closing(ordered_map(work, sources, len(sources), outer, most=4))
        ):
            findings.append(finding)
            if tell:
                tell(len(findings))
        good = [finding for finding in findings if isinstance(finding, _Finding)]
        if "heatmap" in scratch and good:
            scratch["heatmap"].write_bytes(png_bytes(_heatmaps(good)))
        if "report" in scratch and good:
            from verletcli.meter.report import report as page

            failures = [str(finding) for finding in findings if isinstance(finding, VerletError)]
            html = page([finding.entry for finding in good if finding.entry], failures)
            scratch["report"].write_text(html, "utf-8", "replace")
        for path in () if good else scratch.values():
            path.unlink()
    return [found.measurement if isinstance(found, _Finding) else found for found in findings]


def share_jobs(jobs: int | None, sources: Sequence[object]) -> tuple[int | None, int | None]:
    """The jobs for a list of sources, and for the frames of each. Only names can go to workers."""
    if len(sources) > 1 and all(isinstance(source, str | os.PathLike) for source in sources):
        return jobs, 1
    return 1, jobs


def _measure(
    options: Options, settings: Settings, jobs: int | None, heat: bool, report: bool, source: object
) -> _Finding | VerletError:
    first: list[Pixels] = []
    if report or heat:
        from verletcli.meter.heatmap import heatmap
        from verletcli.meter.report import Reel, entry

        reel = Reel()

    def observe(time: Fraction, pixels: Pixels) -> None:
        if not first:
            first.append(pixels)
        if report:
            reel.add(time, pixels)

    try:
        if isinstance(source, Iterable) and not isinstance(source, str | type):
            # A Clip knows its own rate.
            if not settings.fps and hasattr(source, "fps"):
                settings = settings._replace(fps=check_fps(source.fps))
            meter = measure_frames(source, options, settings, observe)
        else:
            opened = open_source(source, options)
            meter = measure_source(opened, sample_times(opened, settings), settings, jobs, observe)
            _warn_of_skipped_motion(opened, settings, meter)
        found = meter.result()
    except VerletError as error:
        return error
    picture = heatmap(meter.heat, first[0]) if heat else None
    return _Finding(found, picture, entry(found, reel, meter.heat) if report else None)


def _warn_of_skipped_motion(source: Source, settings: Settings, meter: Meter) -> None:
    """A file that blinks in time with the samples, or moves only after the last, reads as still."""
    is_short_file = source.timed and 0 < len(source.starts or ()) <= _MOST_FRAMES_TO_RECHECK
    has_window = settings.given & {"start", "duration", "frames", "every_frame"}
    if has_window or not is_short_file or meter.result().moving_gaps:
        return
    if measure_source(source, source.starts or (), settings, 1).result().moving_gaps:
        notice(f"{source.name} moves, but only between the samples; try --every-frame")


def _files(heatmap: object, report: object, sources: Sequence[object]) -> Mapping[str, Path]:
    files = {}
    if heatmap is not None:
        files["heatmap"] = values.png_path(heatmap, "--heatmap")
    if report is not None:
        files["report"] = values.path(report, "--report")
        if files["report"].suffix.lower() not in (".html", ".htm"):
            raise VerletError(f"--report writes a page, so {report} must end in .html")
    read = {os.path.realpath(source) for source in sources if isinstance(source, str | os.PathLike)}
    for role, path in files.items():
        if os.path.realpath(path) in read:
            raise VerletError(f"cannot write {path}: it is a source; choose another --{role}")
    return files


def _heatmaps(findings: Sequence[_Finding]) -> Pixels:
    """One source's at full size, or several side by side."""
    from verletcli.drawing.tiles import tile
    from verletcli.pixels import fitted, flatten

    maps = [finding.heatmap for finding in findings if finding.heatmap is not None]
    if len(maps) == 1:
        return maps[0]
    tiles = [flatten(fitted(pixels, (480, 300)), (0, 0, 0, 255)) for pixels in maps]
    columns = max(3, int(len(maps) ** 0.5))
    return tile(tiles, [finding.measurement.source for finding in findings], columns, "dark")
