"""A page's journal has a hash of what changed in each step, as scripts/journal.js saw it.

It notes changes to the document and its style sheets, animated values, SVG animations, canvas and
WebGL calls, media times, scrolling, form values, hover and focus.

A picture costs tens of milliseconds, and a journal's entry very little. So a golden check pictures
the samples, and keeps a journal. Where that differs from the baseline's, it runs the page again and
pictures those steps too. After any edit to the page or to a local file that it loads, it pictures
every step in which anything ran. `update` makes it quick again, even if no pixel has changed.

Only the pictures decide. A change that paints nothing passes, and a tolerance, `ignore`, `selector`
and `crop` apply to these steps as they do to the samples. A change in what another host serves is
seen only if the journal notes it, or if it shows at a sample.

Baselines store these hashes, so any change to how they are made slows the checks of stored pages.

Reference: The journal of a page
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from verletcli.support.hashing import digest

if TYPE_CHECKING:
    from verletcli.browser.tab import Tab

JOURNAL_SCRIPTS = [
    Path(__file__).with_name("scripts") / name for name in ("journal.js", "journal_canvases.js")
]


class Journal(NamedTuple):
    # A hash for each step from 0, which is empty if nothing is known to have changed.
    entries: list[str]
    # The steps in which anything ran. In the others, the page looks as it did a step before.
    dirty_steps: set[int]
    # A hash of the local files that the page read.
    files: str = ""


def read_journal(tab: "Tab", pictured: Collection[int], served: Iterable[Path]) -> Journal:
    """Reads a run's journal, given the steps that were captured and the files that were served."""
    history = _hash_of_files(list(served))
    journal = Journal([""] * (tab.steps + 1), set(), history)
    reported = tab.ask("readJournal", sorted(pictured), float(tab.options.dt * 1000))
    for step, was_dirty, changes, is_unpictured in reported:
        history = digest(f"{history} {changes}".encode())
        if was_dirty:
            journal.dirty_steps.add(step)
        # The same change can look different, as when the rule for a class has been edited. That
        # shows in any picture of it. If there is none, every edit to the page must count.
        if is_unpictured:
            journal.entries[step] = history[:8]
        elif changes:
            journal.entries[step] = f"{changes:08x}"
    return journal


def _hash_of_files(files: Iterable[Path]) -> str:
    hashes = []
    for file in files:
        with suppress(OSError):
            hashes.append(digest(file.read_bytes()))
    return digest(*(hashed.encode() for hashed in sorted(hashes)))
