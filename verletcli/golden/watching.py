"""The moments besides its samples at which a case is pictured."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from verletcli.checks import limits
from verletcli.checks.values import show
from verletcli.errors import notice
from verletcli.golden.record import Record
from verletcli.options.declaring import PAGE
from verletcli.options.meter import Settings
from verletcli.pointer.commands import Wait, written
from verletcli.sources.base import Source

if TYPE_CHECKING:
    from verletcli.sources.page.source import PageSource

# The seconds for which a case goes on after its script. A page may answer late, as a toast does
# when it leaves. A board's state shows any change at once.
_PAGE_AFTERMATH, _BOARD_AFTERMATH = 5, 1
_AFTERMATH_GAP = Fraction(1)


def aftermath(source: Source, samples: Sequence[Fraction], settings: Settings) -> list[Fraction]:
    """The times after the last sample. A window that the user gave is never made longer."""
    is_page, last = source.kind == PAGE, samples[-1]
    if settings.duration:
        end = settings.start + settings.duration
        return [end] if is_page and end > last else []
    if settings.frames or not source.script:
        return []
    end = source.script_end + (_PAGE_AFTERMATH if is_page else _BOARD_AFTERMATH)
    count = math.ceil((end - last) / _AFTERMATH_GAP)
    return [min(last + gap * _AFTERMATH_GAP, end) for gap in range(1, count + 1)]


def warn_if_script_is_cut(name: str, source: Source, end: Fraction) -> None:
    commands = [*written(source.script)]
    if commands and not isinstance(commands[-1], Wait) and end <= source.script_end:
        notice(
            f"case '{name}' ends at {show(end)} s and its script at {show(source.script_end)} s, "
            "so what the last input sets off is not checked; leave out --duration and --frames"
        )


def steps_between(
    page: "PageSource", pictured: Sequence[Fraction], baseline: Record | None
) -> tuple[list[Fraction], list[Fraction]]:
    """The times of the steps that still need a picture, and of those that repeat the one before.

    A new baseline has every step. A check needs those in which the page did something else.
    """
    dt, journal = page.options.dt, page.journal
    done = {time // dt for time in pictured}
    window = range(min(done), max(done))
    limits.refuse_over(len(window), limits.FRAMES, "steps to watch", "use a shorter window")
    steps = [step for step in window if step not in done]
    if baseline is None:
        stirred = [step * dt for step in steps if step in journal.stirred]
        return stirred, [step * dt for step in steps if step not in journal.stirred]
    recorded = zip(baseline.journal, journal.entries, strict=False)
    unlike = {step for step, (was, now) in enumerate(recorded) if was != now}
    return [step * dt for step in steps if step in unlike], []
