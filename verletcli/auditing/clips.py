"""Audits what can only be seen as pixels: a file, a program's frames, or a board as it plays."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from copy import deepcopy
from fractions import Fraction
from itertools import count, takewhile

from verletcli import limits
from verletcli.auditing import findings
from verletcli.auditing.findings import MOST_FINDINGS, CheckResult
from verletcli.auditing.flashes import FlashDetector, FlashEpisode
from verletcli.auditing.motion import GRACE_PERIOD, Activity, Change, IdlePeriod, visibly_changed
from verletcli.auditing.pictures import BestStill, Frame, Still, clearest
from verletcli.drawing.colours import BLACK
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, bounds, flatten, keep_freed_frames
from verletcli.options.audit import ENDLESS, FLASHES, AuditScope
from verletcli.options.source import Options
from verletcli.sources.file import FileSource
from verletcli.sources.frames import frame_pixels
from verletcli.sources.source import on_background

_TimedFrames = Generator[tuple[Fraction, Pixels], None, None]

# A second that spans a loop's seam ends no later than this after it.
_PAST_THE_SEAM = Fraction(11, 10)


class ClipAuditor:
    """Checks a stream of frames for flashes and endless motion.

    `untouched_from` is when a script's input ends. `length` is that of a file, whose later plays
    are fed to it too.
    """

    def __init__(
        self,
        scope: AuditScope,
        untouched_from: Fraction = Fraction(0),
        length: Fraction | None = None,
    ) -> None:
        self._scope, self._flashes, self._idle = scope, FlashDetector(), IdlePeriod(untouched_from)
        self._length = length
        self._latest: Frame | None = None
        # The frame of the last change. Slow changes add up against it.
        self._settled: Frame | None = None
        self._flash_stills: defaultdict[int, BestStill] = defaultdict(BestStill)
        self.end = Fraction(0)

    def add(self, time: Fraction, pixels: Pixels) -> None:
        self.end = time
        frame = Frame(pixels, time % self._length if self._length else time)
        before, self._latest = self._latest or frame, frame
        if FLASHES in self._scope.only:
            for index, flashing in self._flashes.add(time, pixels).items():
                if self._scope.is_pictured and self._may_be_listed(index):
                    self._flash_stills[index].offer(clearest((frame, before), flashing))
        if self._settled is None:
            self._settled = frame
        # After its seam, a loop only repeats its changes.
        elif ENDLESS in self._scope.only and time <= (self._length or time):
            changed = visibly_changed(self._settled.pixels, pixels, self._scope.ignored_boxes)
            if box := bounds(changed):
                sides = frame, self._settled
                best = clearest(sides, changed) if self._scope.is_pictured else None
                self._idle.add(Change(time, "redrawn", box, candidate=best))
                self._settled = frame

    def flashes(self, watched: Fraction, is_cut_off: bool) -> CheckResult:
        """The flashes check. `is_cut_off` is true if the source goes on past what was watched."""
        episodes: dict[FlashEpisode, Still | None] = {}
        for index, episode in enumerate(self._flashes.episodes):
            if self._length and episode.end > self._length:
                episode = _in_first_play(episode, self._length)
                if any(_is_within(episode, known) for known in episodes):
                    continue
            episodes[episode] = self._flash_stills[index].still
        pictured = {findings.flash_finding(episode): still for episode, still in episodes.items()}
        return self._with_stills(findings.flashes(pictured, watched, is_cut_off and watched < 1))

    def endless(
        self, watched: Fraction, is_cut_off: bool, repeats_until: Fraction | None = Fraction(0)
    ) -> CheckResult:
        """The endless check. `repeats_until` is when a loop's last play ends, or None if never."""
        activities: Iterable[Activity] = self._idle.endless(self.end if is_cut_off else None)
        if loops := repeats_until is None or repeats_until > GRACE_PERIOD:
            activities = self._idle.activities
        is_short = is_cut_off and watched <= self._idle.start + GRACE_PERIOD
        cut_short_at = watched if is_short else None
        return self._with_stills(
            findings.endless(activities, {}, loops=loops, cut_short_at=cut_short_at)
        )

    def _with_stills(self, result: CheckResult) -> CheckResult:
        if self._scope.is_pictured and self._latest and None in result.stills.values():
            return findings.with_stills(result, self._latest.still)
        return result

    def _may_be_listed(self, index: int) -> bool:
        """Whether an episode may be among the listed findings, where failures come first."""
        *earlier, episode = self._flashes.episodes[: index + 1]
        return sum(one.is_scaled <= episode.is_scaled for one in earlier) < MOST_FINDINGS


def audit_file(source: FileSource, scope: AuditScope, jobs: int | None) -> list[CheckResult]:
    if scope.fps:
        source.play_at(scope.fps)
    if not source.timed and len(source.starts) > 1:
        raise VerletError(f"{source.name} has no timing, so give its rate with --fps")
    length, plays = source.length, source.plays
    is_cut_off = bool(scope.duration and scope.duration < length)
    end = scope.duration if is_cut_off else length + _PAST_THE_SEAM

    def timed() -> _TimedFrames:
        for play in takewhile(lambda play: play * length < end, range(plays) or count()):
            starts = [start for start in source.starts if play * length + start < end]
            with closing(source.raw_frames(starts, jobs)) as frames:
                yield from zip((play * length + start for start in starts), frames, strict=True)

    def judge(auditor: ClipAuditor) -> list[CheckResult]:
        repeats_until = None if plays == 0 else length * plays * (plays > 1)
        seen = min(end, length)
        return [auditor.flashes(seen, is_cut_off), auditor.endless(seen, is_cut_off, repeats_until)]

    return _on_each_background(timed(), source.options, ClipAuditor(scope, length=length), judge)


def audit_frames(
    frames: Iterable[object], options: Options, scope: AuditScope
) -> list[CheckResult]:
    if not scope.fps:
        raise VerletError("frames have no timing, so give their rate as fps")

    def judge(auditor: ClipAuditor) -> list[CheckResult]:
        length = auditor.end + 1 / scope.fps
        is_cut_off = bool(scope.duration and length >= scope.duration)
        return [auditor.flashes(length, is_cut_off), auditor.endless(length, is_cut_off)]

    return _on_each_background(_timed(frames, scope), options, ClipAuditor(scope), judge)


def _on_each_background(
    frames: _TimedFrames,
    options: Options,
    auditor: ClipAuditor,
    judge: Callable[[ClipAuditor], list[CheckResult]],
) -> list[CheckResult]:
    """Audits transparent frames on both white and black, unless a background is given."""
    keep_freed_frames()
    on_black = None
    with closing(frames):
        for time, pixels in frames:
            flat = on_background(pixels, options)
            if flat is not pixels and not options.background and not on_black:
                on_black = deepcopy(auditor)
            auditor.add(time, flat)
            if on_black:
                on_black.add(time, flatten(pixels, BLACK))
    if not on_black:
        return judge(auditor)
    pairs = zip(judge(auditor), judge(on_black), strict=True)
    return [findings.worse(*pair, "on a black background") for pair in pairs]


def _timed(frames: Iterable[object], scope: AuditScope) -> _TimedFrames:
    shape = None
    for number, frame in enumerate(frames):
        limits.refuse_over(number + 1, limits.FRAMES, "frames", "give a duration")
        pixels = frame_pixels(frame, "audit takes one source, or frames; audit_each takes several")
        if pixels.shape != (shape := shape or pixels.shape):
            raise VerletError(f"frame {number} is not the size of the first")
        yield number / scope.fps, pixels
        if scope.duration and (number + 1) / scope.fps >= scope.duration:
            break
    if shape is None:
        raise VerletError("there are no frames to audit; a generator can be used only once")


def _in_first_play(episode: FlashEpisode, length: Fraction) -> FlashEpisode:
    """Moves an episode from a later play of a loop to the first, and cuts it at the seam."""
    start = episode.start % length
    return episode._replace(start=start, end=min(start + episode.end - episode.start, length))


def _is_within(episode: FlashEpisode, known: FlashEpisode) -> bool:
    is_as_bad = known.kind == episode.kind and known.is_scaled <= episode.is_scaled
    return is_as_bad and known.start <= episode.start and episode.end <= known.end
