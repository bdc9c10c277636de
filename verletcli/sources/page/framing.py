"""The box that holds `--selector`'s element throughout a run, in the pixels of its frames."""

import math

from verletcli.checks.values import Box
from verletcli.errors import VerletError
from verletcli.sources.page.tab import Tab

# Layout works in 64ths of a pixel, and a hair over an edge is not worth another row.
_HAIR = 0.05


def follow(tab: Tab, may_scroll: bool) -> None:
    tab.ask("follow", tab.options.selector, tab.options.padding if may_scroll else None)


def followed_box(tab: Tab) -> Box:
    seen, selector, padding = tab.ask("followed"), tab.options.selector, tab.options.padding
    if not (edges := seen["edges"]):
        problem = "is not shown" if seen["hasMatched"] else "matches nothing"
        raise VerletError(f"'{selector}' {problem} in {tab.name} at any time in the run")
    width, height = (math.ceil(side - _HAIR) for side in seen["size"])
    if width > tab.size[0] or height > tab.size[1]:
        raise VerletError(
            f"'{selector}' is {width}x{height} and does not fit in the "
            f"{tab.size[0]}x{tab.size[1]} viewport; use a larger --size"
        )
    scale = float(tab.options.scale)
    x, y = (max(math.floor((edge - padding) * scale + _HAIR), 0) for edge in edges[:2])
    right, bottom = (
        math.ceil(min(edge + padding, side) * scale - _HAIR)
        for edge, side in zip(edges[2:], tab.size, strict=True)
    )
    return Box(x, y, max(right - x, 1), max(bottom - y, 1))
