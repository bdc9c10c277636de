"""The boxes that hold a page's elements throughout a run, in the pixels of its frames."""

import math
from collections.abc import Sequence

from verletcli.checks.values import Box
from verletcli.errors import VerletError
from verletcli.sources.page.tab import Tab

# Layout works in 64ths of a pixel, and a hair over an edge is not worth another row.
_HAIR = 0.05


class Framing:
    """Follows `--selector`, and the elements that are `ignored`, from now on."""

    def __init__(self, tab: Tab, ignored: Sequence[str], may_scroll: bool) -> None:
        self._tab, self._subject, self._ignored = tab, tab.options.selector, ignored
        if self._subject:
            tab.ask("follow", self._subject, True, tab.options.padding if may_scroll else None)
        for selector in ignored:
            tab.ask("follow", selector, False, None)

    def boxes(self) -> tuple[Box | None, list[Box]]:
        """What to capture, and what to ignore, measured from the corner of that."""
        tab, subject, ignored = self._tab, None, []
        found = tab.ask("followedBoxes")
        if self._subject:
            subject = self._subject_box(*found.pop(0))
        for selector, (has_matched, _, boxes) in zip(self._ignored, found, strict=True):
            if not has_matched:
                raise VerletError(f"--ignore '@{selector}' matches nothing in {tab.name}")
            ignored += [self._in_pixels(edges, 0) for edges in boxes]
        return subject, [box.moved(-subject.x, -subject.y) if subject else box for box in ignored]

    def _subject_box(
        self, has_matched: bool, size: list[float] | None, boxes: list[list[float]]
    ) -> Box:
        tab = self._tab
        if not boxes:
            problem = "is not shown" if has_matched else "matches nothing"
            raise VerletError(f"'{self._subject}' {problem} in {tab.name} at any time in the run")
        width, height = (math.ceil(side - _HAIR) for side in size or ())
        if width > tab.size[0] or height > tab.size[1]:
            raise VerletError(
                f"'{self._subject}' is {width}x{height} and does not fit in the "
                f"{tab.size[0]}x{tab.size[1]} viewport; use a larger --size"
            )
        return self._in_pixels(boxes[0], tab.options.padding)

    def _in_pixels(self, edges: Sequence[float], padding: int) -> Box:
        scale = float(self._tab.options.scale)
        x, y = (max(math.floor((edge - padding) * scale + _HAIR), 0) for edge in edges[:2])
        right, bottom = (
            math.ceil(min(edge + padding, side) * scale - _HAIR)
            for edge, side in zip(edges[2:], self._tab.size, strict=True)
        )
        return Box(x, y, max(right - x, 1), max(bottom - y, 1))
