"""Audits a page, with the preference for reduced motion off and then on."""

from fractions import Fraction
from itertools import takewhile
from typing import TYPE_CHECKING

from verletcli.auditing import verdicts
from verletcli.auditing.area import SCREEN
from verletcli.auditing.endless import LONGEST, watching_time
from verletcli.auditing.verdicts import Judged, Pictured
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION, Scope
from verletcli.pointer.commands import Line, Script, Wait, length, once, played
from verletcli.sources.page.source import PageSource

if TYPE_CHECKING:
    from verletcli.auditing.tour import Tour

# Many pages turn their transitions on some time after loading, and no visitor acts sooner.
_FIRST_INPUT = Fraction(1)


def audit_page(source: PageSource, scope: Scope) -> list[Judged]:
    source.options = source.options.changed(size=source.options.size or SCREEN)
    source.script = _after_start_up(once(source.script))
    untouched_from = source.script_end
    duration = watching_time(scope.duration, untouched_from, source.duration)
    source.check_time(duration)
    with source.browsing() as visit:
        # These need Playwright, which `browsing` has now found.
        from verletcli.auditing.tour import Tour
        from verletcli.auditing.watcher import SCRIPTS, Watcher

        def toured(is_reduced: bool) -> Tour:
            options = source.options.changed(reduced_motion=is_reduced)
            flashes, endless = FLASHES in scope.only, ENDLESS in scope.only and not is_reduced
            run = visit(options, source.script, SCRIPTS)
            tour = Tour(Watcher(run, scope, every_picture=flashes), flashes, endless)
            tour.make(untouched_from, duration)
            return tour

        usual = toured(is_reduced=False)
        source.unmatched = frozenset(usual.unmatched)
        judged = [_endless(usual, duration if duration <= untouched_from + LONGEST else None)]
        if {FLASHES, REDUCED_MOTION} & set(scope.only):
            # A reset that shortens every animation turns a slow pulse into a strobe.
            reduced = toured(is_reduced=True)
            source.unmatched &= reduced.unmatched
            flashes = verdicts.worse(
                _flashes(usual, duration), _flashes(reduced, duration), verdicts.WHEN_REDUCED
            )
            motion = verdicts.reduced_motion(reduced.spells, usual.spells, _doubts(reduced))
            judged = [flashes, *judged, reduced.completed(motion)]
    return judged


def _after_start_up(script: Script) -> Script:
    waits = takewhile(lambda command: isinstance(command, Wait), played(script))
    delay = _FIRST_INPUT - length(tuple(waits))
    return (Wait(Line("", 0, ""), delay), *script) if script and delay > 0 else script


def _doubts(tour: "Tour") -> Pictured:
    """What a timer does has been seen, unless it has yet to run."""
    return {**tour.doubts, **{timer: None for timer, has_run in tour.timers.items() if not has_run}}


def _flashes(tour: "Tour", duration: Fraction) -> Judged:
    findings = {**tour.flashes, **_doubts(tour)}
    return tour.completed(verdicts.flashes(findings, tour.time, duration < 1))


def _endless(tour: "Tour", cut_short_at: Fraction | None) -> Judged:
    # With a repeating timer behind it, one replacement is the first of many.
    spells = [*tour.endless, *(tour.replaced if tour.timers else ())]
    # The timer is likely to be the cause of what was found, and not worth a second mention.
    doubts = _doubts(tour) if spells else {**tour.doubts, **dict.fromkeys(tour.timers)}
    return tour.completed(verdicts.endless(spells, doubts, cut_short_at=cut_short_at))
