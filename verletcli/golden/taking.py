"""Runs a case, and records what it gave."""

import json
from collections.abc import Container
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from verletcli.drawing.colours import WHITE
from verletcli.errors import notice
from verletcli.files.text import composed
from verletcli.golden.cases import Case
from verletcli.golden.pictures import Album, as_seen, pixel_hash
from verletcli.golden.record import FORMAT, Record
from verletcli.images.pixels import Pixels, flatten
from verletcli.meter.meter import Meter
from verletcli.meter.sampling import feed
from verletcli.meter.window import sample_times
from verletcli.options.meter import Settings, split_settings
from verletcli.options.source import check_options
from verletcli.sources.base import Source
from verletcli.sources.board import BoardSource
from verletcli.sources.opening import open_source
from verletcli.version import VERSION

_NOT_FIGURES = ("source", "per_gap", "gates")


class Take(NamedTuple):
    record: Record
    # The message of each gate that it failed.
    failed_gates: list[str]
    # The time and hash of the frame that broke a demand for stillness.
    moved: tuple[float, str] | None
    # What the source read.
    files: set[Path]


def take(
    case: Case, jobs: int | None, album: Album, known: Container[str] = (), format: int = FORMAT
) -> Take:
    """Each picture goes in `album`, unless its hash is `known`."""
    settings, rest = split_settings(case.options)
    source = open_source(case.source, check_options(rest, case.folder))
    inputs = _inputs(source, settings)
    states: list[str] = []
    if isinstance(source, BoardSource):
        source.watch = lambda run: states.append(run.state_hash())
    samples = sample_times(source, settings)
    is_file = source.starts is not None
    frames: list[tuple[float, str]] = []
    moved: list[tuple[float, str]] = []
    meter = Meter(source.name, settings, source.options, source.timed)
    # Format 1 saw a transparent source as it looks on white.
    on_white = Meter(source.name, settings, source.options, source.timed)
    is_flattened = format == 1 and source.transparent

    def observe(time: Fraction, pixels: Pixels, is_sample: bool) -> None:
        has_moved = meter.stillness.movement is not None and not moved
        is_recorded = is_sample or (is_file and format > 1)
        if not (is_recorded or has_moved):
            return
        if is_flattened:
            pixels = on_white.add(time, flatten(pixels, WHITE), is_sample)
        pixels = as_seen(pixels)
        frame = (float(time), hashed := pixel_hash(pixels))
        # A file may store one picture once or several times over, and still be the same clip.
        if is_sample or (is_recorded and hashed != frames[-1][1]):
            frames.append(frame)
        if has_moved:
            moved.append(frame)
        if hashed not in known:
            album.add(hashed, pixels)

    feed(meter, source, samples, jobs, observe, every_frame=is_file)
    found = meter.result()
    figures = (on_white.result() if is_flattened else found).to_dict()
    figures = {name: value for name, value in figures.items() if name not in _NOT_FIGURES}
    _warn_if_toothless(case, meter)
    record = Record(format, VERSION, source.tools(), inputs, states, frames, figures)
    failed = [gate.message for gate in found.gates if not gate.passed]
    return Take(record, failed, moved[0] if moved else None, source.files())


def _inputs(source: Source, settings: Settings) -> dict[str, Any]:
    given = source.options.recorded() | settings.recorded()
    name = composed(source.name) if isinstance(source, BoardSource) else source.kind
    given |= {"source": name, **source.inputs()}
    as_stored: dict[str, Any] = json.loads(json.dumps(given, default=str, sort_keys=True))
    return as_stored


def _warn_if_toothless(case: Case, meter: Meter) -> None:
    watched, tolerance = meter.watched_pixels(), case.tolerance
    if not watched:
        reason = "all of its pixels are ignored"
    elif tolerance and tolerance.difference == 255:
        reason = "no pixel can differ by more than its tolerance of 255"
    elif tolerance and 100 * watched <= tolerance.percent * meter.heat.size:
        reason = "its tolerance lets every pixel differ"
    else:
        return
    notice(f"the pictures of case '{case.name}' can never fail, since {reason}")
