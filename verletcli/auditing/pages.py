"""Audits a page, with the preference for reduced motion off and then on."""

from verletcli.auditing import verdicts
from verletcli.auditing.endless import LONGEST, watching_time
from verletcli.auditing.verdicts import Judged
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION, Scope
from verletcli.pointer.commands import once
from verletcli.sources.page.source import PageSource


def audit_page(source: PageSource, scope: Scope) -> list[Judged]:
    duration = watching_time(scope.duration, source.script_end)
    source.check_time(duration)
    untouched_from = source.script_end
    with source.browsing() as visit:
        # These need Playwright, which `browsing` has now found.
        from verletcli.auditing.tour import Tour
        from verletcli.auditing.watcher import SCRIPT, Watcher

        def toured(is_reduced: bool) -> Tour:
            options = source.options.changed(reduced_motion=is_reduced)
            flashes, endless = FLASHES in scope.only, ENDLESS in scope.only and not is_reduced
            run = visit(options, once(source.script), [SCRIPT])
            tour = Tour(Watcher(run, scope, every_picture=flashes), flashes, endless)
            tour.make(untouched_from, duration)
            return tour

        def flashing(tour: Tour) -> Judged:
            findings = [*tour.flashes.values(), *tour.doubts]
            return Judged(verdicts.flashes(findings, tour.time, duration < 1), tour.still_of)

        usual = toured(is_reduced=False)
        cut_short_at = duration if duration <= untouched_from + LONGEST else None
        endless = verdicts.endless(usual.endless, usual.doubts, cut_short_at=cut_short_at)
        judged = [Judged(endless, usual.still_of)]
        if {FLASHES, REDUCED_MOTION} & set(scope.only):
            # A reset that shortens every animation turns a slow pulse into a strobe.
            reduced = toured(is_reduced=True)
            flashes = verdicts.worse(flashing(usual), flashing(reduced), verdicts.WHEN_REDUCED)
            motion = verdicts.reduced_motion(reduced.spells, usual.spells, reduced.doubts)
            judged = [flashes, *judged, Judged(motion, reduced.still_of)]
    return judged
