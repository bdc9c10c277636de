"""The reasons why a visit to a page may not have shown all that a visitor would see."""

from collections.abc import Iterable, Iterator

from verletcli.sources.page.tab import Tab

# Past this many of one kind, the rest are only counted, so that they cannot crowd findings out.
_MOST_OF_A_KIND = 3
_LONGEST_ITEM = 200


def doubts_about(tab: Tab, is_flat: bool) -> Iterator[str]:
    """`is_flat` is true if every picture was of one colour."""
    for name, is_locked in tab.ask("unscrolled"):
        why = "is locked; close what covers it with --script" if is_locked else "was not tried"
        yield f"there is more in {name}, but its scrolling {why}"
    for stray in sorted(tab.strays):
        yield f"the clock cannot step {tab.redacted(stray)}"
    if missing := _listed(tab, tab.missing):
        yield f"it ran without {missing}, which did not load; is a --root needed?"
    if blocked := _listed(tab, tab.blocked):
        yield f"it ran without {blocked}, which only --allow-network lets through"
    if errors := _listed(tab, tab.errors):
        yield f"its scripts may have stopped early, with {errors}"
    if is_flat and tab.ask("isBlank"):
        yield "it showed nothing at all"


def _listed(tab: Tab, items: Iterable[str]) -> str:
    distinct = sorted({tab.redacted(item)[:_LONGEST_ITEM] for item in items})
    others = len(distinct) - _MOST_OF_A_KIND
    return ", ".join(distinct[:_MOST_OF_A_KIND]) + (f" and {others} more" if others > 0 else "")
