"""Chooses the theme on which the user's pictures can best be seen.

A board mixes its colours as it is built, so a theme is judged by building the board in it. The
light theme is built only if the dark one hides something.

This applies, with no `--theme` and no `--background`, to a board that makes a `Cutout` in `build`,
or has one, a `Sprite` or a `Picture` in its first frame. The ink along the picture's outline is
compared with what lies behind it, by WCAG's contrast ratio. The theme is dark if that ink has about
3:1 there. Otherwise it is light, if light is clearly better. A small part that would be lost counts
for more than a large one that would only be pale.

The choice is made once, so a script that sets another picture keeps it. Each panel of a sweep has
its own. A golden keeps the theme that it was recorded in until `golden update`, and a take keeps
the one that it was saved in.

Reference: Choosing a theme
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from verletcli.board.groups import Pinned
from verletcli.board.loader import blaming, board_folder
from verletcli.board.simulation import Simulation
from verletcli.drawing.shapes import ImageFragment, Picture, Sprite
from verletcli.errors import VerletError
from verletcli.options.source import Options

_Run = TypeVar("_Run", bound=Simulation)

# The dark theme is good enough with a shortfall of this, which is that of a contrast of 2.9 to 1.
_SLIGHT = 0.05
# The light theme must leave less than this share of the dark one's shortfall.
_CLEARLY_LESS = 0.75


def in_best_theme(run: _Run, start_again: Callable[[Options], _Run]) -> _Run:
    """Returns a new `run`, or its like in the light theme if that shows its pictures better."""
    is_ours = type(run.board).shapes.__module__.startswith("verletcli.")
    if not (run.options.is_theme_open and (is_ours or run.artworks or _may_draw_a_picture(run))):
        return run
    if (on_dark := _shortfall(run)) > _SLIGHT:
        light = start_again(run.options.changed(theme="light"))
        run = light if _shortfall(light) < _CLEARLY_LESS * on_dark else run
    # A user's `shapes` may have changed something, such as the state of its random numbers.
    return run if is_ours else start_again(run.options)


def _may_draw_a_picture(run: Simulation) -> bool:
    """False if its files name no shape that draws one, which saves building it twice."""
    texts = [file.read_bytes() for file in run._found.files()] if run._found.importer else []
    return not texts or any(b"Sprite" in text or b"Picture" in text for text in texts)


def _shortfall(run: Simulation) -> float:
    """How badly its cutouts and the pictures of its first frame lack contrast, on average."""
    # A fault in the board's shapes is reported when they are drawn, if they ever are.
    with suppress(VerletError), blaming(run.file), warnings.catch_warnings(action="ignore"):
        shapes = (each.shape if isinstance(each, Pinned) else each for each in run.board.shapes())
        shown = [shape for shape in shapes if isinstance(shape, ImageFragment | Picture | Sprite)]
        if shown or run.artworks:
            from verletcli.drawing.contrast import shortfall_of
            from verletcli.drawing.validation import checked

            pictures = [checked(shape, board_folder()) for shape in shown]
            background = run.board.colour["background"]
            return shortfall_of(run.artworks, pictures, background, run.options.field)
    return 0.0
