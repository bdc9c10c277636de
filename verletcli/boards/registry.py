"""The built-in boards. Each is the class of its name in the module of its name."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from verletcli.errors import unknown

if TYPE_CHECKING:
    from verletcli.board.board import Board


class Figures(NamedTuple):
    area_pct: float
    intensity: float
    moving_gaps: int
    gaps: int = 23


class Entry(NamedTuple):
    # The board's name in its article, and what the article measured.
    alias: str | None = None
    article: Figures | None = None


BOARDS = {
    "rope": Entry("verlet-rope-chain", Figures(10.067, 135.4, 23)),
    "cloth": Entry("verlet-cloth-tear", Figures(11.325, 70.5, 23)),
    "jelly": Entry("softbody-pressure-jelly", Figures(6.381, 136.5, 23)),
    "collide": Entry("rigid-body-collide-rotate", Figures(6.933, 157.5, 23)),
    "ragdoll": Entry("ragdoll-joint-chain", Figures(11.719, 138.7, 23)),
    "buoyancy": Entry("buoyancy-float-drag", Figures(9.128, 88.1, 23)),
    "domino": Entry("domino-chain-propagation", Figures(12.262, 93.4, 11)),
    "flag": Entry("flag-wind-grid", Figures(25.599, 109.2, 23)),
    "droplet": Entry("liquid-drop-sph", Figures(21.528, 44.5, 23)),
    "curtain": Entry("code-weave"),
    "title": Entry(),
    "logo": Entry(),
}


STARTERS = (
    *("beads", "cradle", "pendulum", "spring", "wrecker"),
    *("hammock", "galton", "car", "web", "waterwheel"),
    *("projectile", "atwood", "orbits", "machine", "escape"),
)


def source_file(name: str) -> Path:
    """Of a starter or a built-in board."""
    if name.lower() in STARTERS:
        return Path(__file__).with_name("starters") / f"{name.lower()}.py"
    if found := built_in_name(name):
        return Path(__file__).with_name(f"{found}.py")
    raise unknown("starter", name, [*STARTERS, *BOARDS])


def built_in_name(text: str) -> str | None:
    wanted = text.lower()
    return next((name for name, entry in BOARDS.items() if wanted in (name, entry.alias)), None)


def built_in(name: str) -> "type[Board]":
    board: type[Board] = getattr(import_module(f"verletcli.boards.{name}"), name.capitalize())
    return board
