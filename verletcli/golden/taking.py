"""Runs a case, and records what it gave."""

import json
from collections.abc import Container, Sequence
from contextlib import closing, nullcontext
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from verletcli.drawing.colours import WHITE
from verletcli.errors import notice
from verletcli.files.text import composed
from verletcli.golden.cases import Case
from verletcli.golden.pictures import Album, as_seen, pixel_hash
from verletcli.golden.record import FORMAT, Frame, Record
from verletcli.golden.watching import aftermath, steps_between, warn_if_script_is_cut
from verletcli.images.pixels import Pixels, flatten
from verletcli.meter.meter import Meter
from verletcli.meter.window import every_time, sample_times
from verletcli.options.declaring import PAGE
from verletcli.options.meter import Settings, split_settings
from verletcli.options.source import check_options
from verletcli.sources.base import Source
from verletcli.sources.board import BoardSource
from verletcli.sources.opening import open_source
from verletcli.version import VERSION

if TYPE_CHECKING:
    from verletcli.sources.page.source import PageSource

_NOT_FIGURES = ("source", "per_gap", "gates")


class Take(NamedTuple):
    record: Record
    # The message of each gate that it failed.
    failed_gates: list[str]
    # The time and hash of the frame that broke a demand for stillness.
    moved: Frame | None
    # What the source read.
    files: set[Path]
    # Where its pictures' top left corner is in the uncropped frame.
    origin: tuple[int, int]
    # Whether it looked at more than format 2 would have.
    sees_more: bool


def take(case: Case, jobs: int | None, album: Album, baseline: Record | None = None) -> Take:
    """With a `baseline`, it follows that one's rules, and takes only what a check of it needs.

    Each picture goes in `album`, unless the baseline has it.
    """
    format = baseline.format if baseline else FORMAT
    settings, rest = split_settings(case.options)
    source = open_source(case.source, check_options(rest, case.folder))
    source.old_rules, source.is_golden = format < 3, True
    if selectors := settings.ignored_selectors:
        source.ignore(selectors)
    inputs = _inputs(source, settings)
    states: list[str] = []
    if isinstance(source, BoardSource):
        source.watch = lambda run: states.append(run.state_hash())
    page = cast("PageSource", source) if source.kind == PAGE and format >= 3 else None
    film = _Film(source, settings, format, album, baseline.stored if baseline else ())
    entries: list[str] = []
    with page.browsing() if page else nullcontext():
        samples = sample_times(source, settings)
        later = aftermath(source, samples, settings) if format >= 3 else []
        if page:
            page.keeps_journal = True
        film.shoot(samples, later, jobs)
        if page:
            page.keeps_journal, entries = False, page.journal.entries
            film.fill_in(*steps_between(page, film.times, baseline))
    found = film.meter.result()
    figures = (film.on_white.result() if film.is_flattened else found).to_dict()
    figures = {name: value for name, value in figures.items() if name not in _NOT_FIGURES}
    _warn_if_toothless(case, film.meter)
    if page and not baseline:
        warn_if_script_is_cut(case.name, page, film.times[-1])
    record = Record(format, VERSION, source.tools(), inputs, states, film.frames, figures, entries)
    failed = [gate.message for gate in found.gates if not gate.passed]
    origin = source.options.crop[:2] if source.options.crop else (0, 0)
    return Take(record, failed, film.moved, source.files(), origin, bool(page or later))


class _Film:
    """Collects the frames of a record, and feeds the meter with those in its window."""

    def __init__(
        self, source: Source, settings: Settings, format: int, album: Album, known: Container[str]
    ) -> None:
        self._source, self._settings, self._format = source, settings, format
        self._album, self._known = album, known
        self.meter, self.on_white, self._unmeasured = (
            Meter(source.name, settings, source.options, source.timed) for _ in range(3)
        )
        # Format 1 saw a transparent source as it looks on white.
        self.is_flattened = format == 1 and source.transparent
        self.frames: list[Frame] = []
        self.moved: Frame | None = None
        # Those at which the source has been pictured.
        self.times: list[Fraction] = []

    def shoot(
        self, samples: Sequence[Fraction], later: Sequence[Fraction], jobs: int | None
    ) -> None:
        """The `later` frames are compared, but they count for no figure and no gate."""
        source, sampled = self._source, set(samples)
        is_watched = source.starts is not None or self._settings.asks_for_stillness
        window = every_time(source, samples, self._settings) if is_watched else samples
        self.times = [*window, *(time for time in later if time > window[-1])]
        with closing(source.frames(self.times, jobs)) as frames:
            for time, pixels in zip(self.times, frames, strict=True):
                if time <= window[-1]:
                    self._measure(time, pixels, time in sampled)
                else:
                    self.frames.append(self._unmeasured_frame(time, pixels))

    def fill_in(self, pictured: Sequence[Fraction], held: Sequence[Fraction]) -> None:
        """Runs the source again for the `pictured` times. A `held` one repeats the frame before."""
        hashes: dict[float, str | None] = {float(time): None for time in held}
        hashes |= dict(self.frames)
        if pictured:
            # It runs to the end, since an ignored element may appear only then.
            times = [*pictured, self.times[-1]]
            with closing(self._source.frames(times)) as frames:
                *between, _ = map(self._unmeasured_frame, times, frames)
            hashes |= dict(between)
        self.frames = []
        for time in sorted(hashes):
            self.frames.append((time, hashes[time] or self.frames[-1][1]))

    def _measure(self, time: Fraction, pixels: Pixels, is_sample: bool) -> None:
        pixels = self.meter.add(time, pixels, is_sample)
        has_moved = self.meter.stillness.movement is not None and not self.moved
        is_stored = self._source.starts is not None and self._format > 1
        is_recorded = is_sample or (self._source.kind == PAGE and self._format >= 3)
        if not (is_recorded or is_stored or has_moved):
            return
        if self.is_flattened:
            pixels = self.on_white.add(time, flatten(pixels, WHITE), is_sample)
        frame = self._frame(time, pixels)
        # A file may store one picture once or several times over, and still be the same clip.
        if is_recorded or (is_stored and frame[1] != self.frames[-1][1]):
            self.frames.append(frame)
        if has_moved:
            self.moved = frame

    def _unmeasured_frame(self, time: Fraction, pixels: Pixels) -> Frame:
        # The spare meter only blanks the ignored boxes.
        return self._frame(time, self._unmeasured.add(time, pixels, is_sample=False))

    def _frame(self, time: Fraction, pixels: Pixels) -> Frame:
        pixels = as_seen(pixels)
        hashed = pixel_hash(pixels)
        if hashed not in self._known:
            self._album.add(hashed, pixels)
        return float(time), hashed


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
