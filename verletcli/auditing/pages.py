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
            flashes, endless = (
                not is_reduced and name in scope.only for name in (FLASHES, ENDLESS)
            )
            run = visit(options, once(source.script), [SCRIPT])
            tour = Tour(Watcher(run, scope, every_picture=flashes), flashes, endless)
            tour.make(untouched_from, duration)
            return tour

        usual = toured(is_reduced=False)
        is_short = duration <= untouched_from + LONGEST
        how = "outlasts this short run" if is_short else "goes on past 5 s"
        flashing = verdicts.flashes(usual.flashes + usual.doubts, usual.time_at_rest, duration < 1)
        judged = [
            Judged(flashing, usual.still_of),
            Judged(verdicts.endless(usual.endless, usual.doubts, how), usual.still_of),
        ]
        if REDUCED_MOTION in scope.only:
            reduced = toured(is_reduced=True)
            check = verdicts.reduced_motion(reduced.spells, usual.spells, reduced.doubts)
            judged.append(Judged(check, reduced.still_of))
    return judged
