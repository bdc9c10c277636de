"""A golden case is run over its window of time, and a record is made of the run.

The window is all that `render` would show: the whole of a file, 4 s of a page, or a board's own
length. After a longer script it goes on to cover what the last input sets off, a board for 1 s and
a page for 5 s. A case with `duration` or `frames` ends where they say, and recording a page warns
if that is no later than its last input. A check keeps to its baseline's window. It says if the
clip's length has changed since, and `update` then records the new length.

- A **board** is recorded by its state at every step, and the pixels of the 30 frames a second that
  a render shows. It has a picture at each sample and every second after the last. Its other frames
  are only hashes, which keeps the baseline small, unless the case has a tolerance.
- A **file** is recorded by every stored frame in the window. Unless the case gives `duration` or
  `frames`, its length is compared too, to the millisecond. A baseline from before 0.6.0 only counts
  the samples, until it is updated.
- A **page** is recorded by a picture of every step.

The samples are the frames that `measure` would take with the case's options, and the figures and
the gates cover only their span. Transparency is compared if `background` is `transparent`.

A browser may draw one run differently by chance, so `add` and `update` run a page twice. If the two
differ, a third run decides each pixel. A pixel on which no two agree is left out of the comparison,
with a warning that says where it is. A check that finds a difference runs the page again, and fails
if one of the same frames differs again. If only other frames do, a third run decides. It passes,
with a warning, only if one of these runs matches the whole baseline.

Reference: What a golden records
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from verletcli import limits
from verletcli.board.simulation import Simulation
from verletcli.browser.journal import Journal
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError, notice
from verletcli.golden.cases import Case
from verletcli.golden.record import (
    FrameHash,
    PictureStore,
    Record,
    as_seen,
    packed_mask,
    pixel_hash,
    without_unsteady,
)
from verletcli.golden.trajectories import TrajectoryRecorder
from verletcli.images.pixels import Mask, Pixels, bounds, packed
from verletcli.meter.meter import Meter
from verletcli.meter.sampling import every_time, sample_times
from verletcli.options.declarations import PAGE
from verletcli.options.meter import MeterSettings, split_settings
from verletcli.options.render import RenderRequest
from verletcli.options.source import check_options
from verletcli.pointer.commands import Wait, written
from verletcli.sources.board import CHOSEN_THEME, BoardSource
from verletcli.sources.opening import open_source
from verletcli.sources.source import Source
from verletcli.support.text import composed
from verletcli.values import show
from verletcli.version import VERSION

if TYPE_CHECKING:
    from verletcli.sources.page import PageSource

_NOT_FIGURES = ("source", "per_gap", "gates")
_WINDOW_INPUTS = ("start", "duration", "frames", "gap", "script")
# The seconds for which a page is watched after its script. It may answer late, as a toast leaves.
_SECONDS_AFTER_SCRIPT = 5
# The seconds between the stored pictures that follow the last sample.
_LATE_GAP = Fraction(1)


class CapturedRun(NamedTuple):
    """A run's record, with what a failure's report needs besides."""

    record: Record
    # The message of each gate that it failed.
    failed_gates: list[str]
    # The first frame that differs from the first one, if an upper gate made it look for one.
    moved: FrameHash | None
    # For a board, the step of each frame, and the map from the world to that frame's pixels.
    views: dict[float, tuple[int, Transform]]


class _Schedule(NamedTuple):
    """The times at which a run draws frames, and what it does with each frame."""

    drawn: list[Fraction]
    # The meter's figures come from the samples. It watches every drawn frame up to this time.
    samples: set[Fraction]
    measured_until: Fraction
    # The record has the hashes of these frames, and a baseline stores the pixels of the pictured.
    recorded: set[Fraction]
    pictured: set[Fraction]


@contextmanager
def capturing(
    case: Case, jobs: int | None, store: PictureStore, baseline: Record | None = None
) -> Iterator["Capture"]:
    """Opens a case. Given a `baseline`, runs keep to its window and capture what a check needs."""
    settings, rest = split_settings(case.options)
    options = check_options(rest, case.folder)
    if baseline:
        options = options.settled_on("light" if CHOSEN_THEME in baseline.inputs else "dark")
    source = open_source(case.source, options)
    source.is_golden = True
    if selectors := settings.ignored_selectors:
        source.ignore(selectors)
    with source.kept_open():
        yield Capture(case, source, settings, jobs, store, baseline)


class Capture:
    """An open case, which can be run any number of times. Its pictures go in `store`."""

    def __init__(
        self,
        case: Case,
        source: Source,
        settings: MeterSettings,
        jobs: int | None,
        store: PictureStore,
        baseline: Record | None,
    ) -> None:
        self.source, self.store = source, store
        self.page = page = cast("PageSource", source) if source.kind == PAGE else None
        self._case, self._settings, self._jobs, self._baseline = case, settings, jobs, baseline
        self._inputs = _inputs(source, settings)
        # Where the pictures' top left corner is in the uncropped frame.
        self.origin: tuple[int, int] = source.options.crop[:2] if source.options.crop else (0, 0)
        self._samples = sample_times(source, settings)
        # The window, and where a new baseline's would end.
        self.start = self._samples[0]
        self.end = self.full_end = _default_end(source, settings, self._samples)
        if source.length is None:
            self._fit_window()
        # Gates are judged as `measure` judges them, which by default is over 24 samples.
        is_partial = settings.gates and source.length is None and not settings.duration
        self.gated_end = self._samples[-1] if is_partial else self.end
        self._expected = dict(baseline.frames) if baseline else {}
        self._stored = baseline.stored_hashes if baseline else set()
        if page and not baseline:
            self._warn_if_script_is_cut()

    def files(self) -> set[Path]:
        return self.source.files()

    def run(self) -> CapturedRun:
        """Runs the source over the window, and records what it gave."""
        source = self.source
        meter = Meter(source.name, self._settings, source.options, source.timed)
        schedule = self._schedule()
        watcher = _BoardWatcher(source, self.end) if isinstance(source, BoardSource) else None
        journal = Journal([], set())
        if self.page:
            with self.page.keeping_journal():
                hashes, moved = self._hash_frames(schedule, meter)
            journal = self.page.journal
            hashes = self._with_steps_between(self.page, meter, hashes)
        else:
            hashes, moved = self._hash_frames(schedule, meter)
        if source.length is not None:
            hashes = _without_repeats(hashes, schedule.samples)
        found = meter.result()
        _warn_if_nothing_can_fail(self._case, meter)
        measurement = {k: v for k, v in found.to_dict().items() if k not in _NOT_FIGURES}
        # Neither the frames' times nor the samples tell how long a file's last frame is held.
        is_whole = not (self._settings.duration or self._settings.frames)
        if source.length is not None and source.timed and is_whole:
            measurement["length"] = float(source.length)
        record = Record(
            version=VERSION,
            tools=source.tools(),
            inputs=self._inputs,
            states=watcher.states if watcher else [],
            frames=[(float(time), hashed) for time, hashed in hashes.items()],
            # A page has a picture of every step.
            pictures=[n for n, time in enumerate(hashes) if self.page or time in schedule.pictured],
            measurement=measurement,
            journal=journal.entries,
            files=journal.files,
            bodies=watcher.recorder.packed() if watcher else "",
        )
        failed_gates = [gate.message for gate in found.gates if not gate.passed]
        views = watcher.views(schedule.drawn, self.origin) if watcher else {}
        return CapturedRun(record, failed_gates, moved, views)

    def _fit_window(self) -> None:
        """Ends an endless source's window where its baseline's did, and fits the samples in it."""
        old, samples = self._baseline, self._samples
        if old and all(old.inputs.get(name) == self._inputs.get(name) for name in _WINDOW_INPUTS):
            self.end = _exact(old.frames[-1][0])
        # A board may declare a length that is shorter than the usual samples.
        self._samples = [*samples[:2], *(time for time in samples[2:] if time <= self.end)]
        self.end = max(self.end, self._samples[-1])
        self.full_end = max(self.full_end, samples[1])
        self.source.check_time(self.end)

    def _schedule(self) -> _Schedule:
        is_file = self.source.length is not None
        measured = self._samples
        if is_file or self._settings.has_upper_gate:
            measured = every_time(self.source, self._samples, self._settings)
        pictured = {*self._samples, *self._late_times()}
        if is_file or self.page:
            pictured.update(measured)
        recorded = pictured | self._frames_of_a_render()
        return _Schedule(
            drawn=sorted({*recorded, *measured}),
            samples=set(self._samples),
            measured_until=measured[-1],
            recorded=recorded,
            # A tolerance needs the pixels of every frame that it judges.
            pictured=recorded if self._case.tolerance else pictured,
        )

    def _hash_frames(
        self, schedule: _Schedule, meter: Meter
    ) -> tuple[dict[Fraction, str], FrameHash | None]:
        """Feeds the meter. Returns the recorded frames' hashes, and the first frame that moved."""
        hashes: dict[Fraction, str] = {}
        moved: FrameHash | None = None
        with closing(self.source.frames(schedule.drawn, self._jobs)) as frames:
            for time, pixels in zip(schedule.drawn, frames, strict=True):
                if time <= schedule.measured_until:
                    pixels = meter.add(time, pixels, time in schedule.samples)
                else:
                    pixels = meter.blanked(pixels)
                if time in schedule.recorded:
                    hashes[time] = self._hashed(time, pixels, time in schedule.pictured)
                if meter.detector.movement and not moved:
                    moved = float(time), self._hashed(time, pixels, is_pictured=True)
        return hashes, moved

    def _late_times(self) -> list[Fraction]:
        """The times of the pictures after the last sample, which count for no figure or gate."""
        last = self._samples[-1]
        count = math.ceil((self.end - last) / _LATE_GAP) if self.source.length is None else 0
        return [min(last + gap * _LATE_GAP, self.end) for gap in range(1, count + 1)]

    def _frames_of_a_render(self) -> set[Fraction]:
        """The times of a board's rendered frames, since its state does not show what it draws."""
        if not isinstance(self.source, BoardSource):
            return set()
        if self._baseline:
            return {time for time in map(_exact, self._expected) if self.start <= time <= self.end}
        fps = RenderRequest({}).fps
        count = math.floor((self.end - self.start) * fps) + 1
        limits.refuse_over(count, limits.FRAMES, "frames to watch", "use a shorter window")
        return {self.start + frame / fps for frame in range(count)}

    def _with_steps_between(
        self, page: "PageSource", meter: Meter, hashes: dict[Fraction, str]
    ) -> dict[Fraction, str]:
        """Runs a page again, for the steps that its journal shows to need a picture.

        A new baseline needs every step in which anything ran, and the others repeat the step
        before. A check of an unedited page needs only the steps that differ from the baseline's.
        """
        dt, journal = page.options.dt, page.journal
        done = {time // dt for time in hashes}
        window = range(min(done), max(done))
        limits.refuse_over(len(window), limits.FRAMES, "steps to watch", "use a shorter window")
        steps = [step for step in window if step not in done]
        needed = journal.dirty_steps
        if self._baseline:
            entries = enumerate(zip(self._baseline.journal, journal.entries, strict=False))
            needed = {step for step, (was, now) in entries if was != now}
            # After any edit, the same motion can uncover other pixels, as a ticker does its text.
            # The first entry holds the markup and the styles, which covers a page from a URL.
            if 0 in needed or self._baseline.files not in ("", journal.files):
                needed |= journal.dirty_steps
        known = dict(hashes)
        if times := [step * dt for step in steps if step in needed]:
            # It runs to the end, since an ignored element may appear only then.
            with closing(page.frames([*times, max(hashes)])) as frames:
                for time, pixels in zip([*times, None], frames, strict=True):
                    if time is not None:
                        known[time] = self._hashed(time, meter.blanked(pixels), is_pictured=True)
        held = [] if self._baseline else [step * dt for step in steps if step not in needed]
        filled, latest = {}, ""
        for time in sorted({*known, *held}):
            latest = filled[time] = known.get(time, latest)
        return filled

    def _hashed(self, time: Fraction, pixels: Pixels, is_pictured: bool) -> str:
        """Hashes a frame, and keeps its pixels if it is pictured or differs from the baseline."""
        pixels = as_seen(pixels)
        if self._baseline:
            pixels = without_unsteady(pixels, self._baseline.unsteady)
        hashed = pixel_hash(pixels)
        differs = hashed != self._expected.get(float(time), hashed)
        if (is_pictured or differs) and hashed not in self._stored:
            self.store.add(hashed, pixels)
        return hashed

    def _warn_if_script_is_cut(self) -> None:
        source, commands = self.source, [*written(self.source.script)]
        if commands and not isinstance(commands[-1], Wait) and self.end <= source.script_end:
            notice(
                f"case '{self._case.name}' ends at {show(self.end)} s and its script at "
                f"{show(source.script_end)} s, so what the last input sets off is not checked; "
                "leave out --duration and --frames"
            )


def agreed_run(name: str, capture: Capture) -> CapturedRun:
    """Runs a page twice, and a third time if those differ. It keeps what two runs agree on."""
    runs = [capture.run(), capture.run()]
    if runs[0].record.frames == runs[1].record.frames:
        return runs[0]
    runs.append(capture.run())
    if len(sizes := {run.record.size for run in runs}) > 1:
        raise VerletError(
            f"its size differs from run to run ({', '.join(sorted(sizes))}); use --crop in place "
            "of --selector"
        )
    store, frames = capture.store, runs[0].record.frames
    unsteady = np.zeros(store[frames[0][1]].shape[:2], dtype=np.bool_)
    disputed = unsteady.copy()
    ballots = list(zip(*([hashed for _, hashed in run.record.frames] for run in runs), strict=True))
    votes = {ballot: _vote(ballot, store, disputed, unsteady) for ballot in set(ballots)}
    # The journal and the figures come from the run that was outvoted least.
    wins = Counter(n for ballot in ballots for n in range(3) if ballot[n] == votes[ballot])
    run = runs[max(range(3), key=wins.__getitem__)]
    mask = packed_mask(unsteady) if unsteady.any() else ""
    for ballot, hashed in votes.items() if mask else ():
        pixels = without_unsteady(store[hashed], mask)
        votes[ballot] = pixel_hash(pixels)
        store.add(votes[ballot], pixels)
    if box := bounds(disputed):
        left_out = f"the {np.count_nonzero(unsteady):,} pixels on which no two agree are left out"
        notice(
            f"three runs of case '{name}' differ in the box {box.moved(*capture.origin)}, so "
            f"{left_out if mask else 'each pixel is as two of them drew it'}; --ignore what varies"
        )
    agreed = [(time, votes[ballot]) for (time, _), ballot in zip(frames, ballots, strict=True)]
    return run._replace(record=run.record._replace(frames=agreed, unsteady=mask))


def _vote(hashes: Sequence[str], store: PictureStore, disputed: Mask, unsteady: Mask) -> str:
    """Adds the picture that the majority drew to the store, and returns its hash.

    If no two pictures are alike, it marks the pixels that differ in any as `disputed`, and those
    that differ in all three as `unsteady`.
    """
    hashed, count = Counter(hashes).most_common(1)[0]
    if count > 1:
        return hashed
    pixels = store[hashes[0]].copy()
    first, second, third = packed(pixels), packed(store[hashes[1]]), packed(store[hashes[2]])
    disputed |= (first != second) | (first != third)
    unsteady |= (first != second) & (first != third) & (second != third)
    np.copyto(first, second, where=second == third)
    store.add(hashed := pixel_hash(pixels), pixels)
    return hashed


class _BoardWatcher:
    """Notes a board's state, bodies and camera at every step of its next run."""

    def __init__(self, source: BoardSource, end: Fraction) -> None:
        self.states: list[str] = []
        self._cameras: list[Transform] = []
        self._end = end
        source.watch = self._note

    def views(
        self, times: Sequence[Fraction], origin: tuple[int, int]
    ) -> dict[float, tuple[int, Transform]]:
        canvas, views = self._run.canvas(), {}
        corner = [
            (pixels - units * canvas.scale) / 2 - cropped
            for pixels, units, cropped in zip(canvas.size, canvas.field, origin, strict=True)
        ]
        for time in times:
            step = self._run.steps_by(time)
            scale, (x, y) = self._cameras[step].scaled(canvas.scale)
            views[float(time)] = step, Transform(scale, (x + corner[0], y + corner[1]))
        return views

    def _note(self, run: Simulation) -> None:
        if not self.states:
            self._run, self.recorder = run, TrajectoryRecorder(run, run.steps_by(self._end))
        self.states.append(run.state_hash())
        self._cameras.append(run.transform)
        self.recorder.add(run)


def _without_repeats(hashes: dict[Fraction, str], samples: set[Fraction]) -> dict[Fraction, str]:
    """Drops each frame that repeats the one before it, unless it is a sample.

    A file may store one picture once or several times, and be the same clip.
    """
    repeats = {time for before, time in pairwise(hashes) if hashes[time] == hashes[before]}
    dropped = repeats - samples
    return {time: hashed for time, hashed in hashes.items() if time not in dropped}


def _default_end(source: Source, settings: MeterSettings, samples: Sequence[Fraction]) -> Fraction:
    """The end of a window that the user gave, or else the end of what a render would show."""
    start: Fraction = settings.start
    if settings.duration:
        return Fraction(start + settings.duration)
    if settings.frames:
        return samples[-1]
    end = start + source.default_duration(start)
    if source.kind == PAGE and source.script:
        end = max(end, source.script_end + _SECONDS_AFTER_SCRIPT)
    return max(end, samples[-1]) if "gap" in settings.given else end


def _exact(time: float) -> Fraction:
    """The exact time that was stored as this float, which decides the step that a frame shows."""
    simple = Fraction(time).limit_denominator(10**6)
    return simple if float(simple) == time else Fraction(repr(time))


def _inputs(source: Source, settings: MeterSettings) -> dict[str, Any]:
    """All that the user chose about a run, as the JSON values that a baseline stores."""
    given = source.options.recorded() | settings.recorded()
    name = composed(source.name) if isinstance(source, BoardSource) else source.kind
    given |= {"source": name, **source.inputs()}
    as_stored: dict[str, Any] = json.loads(json.dumps(given, default=str, sort_keys=True))
    return as_stored


def _warn_if_nothing_can_fail(case: Case, meter: Meter) -> None:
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
