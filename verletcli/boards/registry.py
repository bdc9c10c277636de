"""The built-in boards. Each is the class of its name in the module of its name."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from verletcli.errors import unknown

if TYPE_CHECKING:
    from verletcli.board.board import Board


class ArticleFigures(NamedTuple):
    area_pct: float
    intensity: float
    moving_gaps: int
    gaps: int = 23


class BuiltIn(NamedTuple):
    # The board's name in its article, and what the article measured.
    alias: str | None = None
    article: ArticleFigures | None = None


BOARDS = {
    "rope": BuiltIn("verlet-rope-chain", ArticleFigures(10.067, 135.4, 23)),
    "cloth": BuiltIn("verlet-cloth-tear", ArticleFigures(11.325, 70.5, 23)),
    "jelly": BuiltIn("softbody-pressure-jelly", ArticleFigures(6.381, 136.5, 23)),
    "collide": BuiltIn("rigid-body-collide-rotate", ArticleFigures(6.933, 157.5, 23)),
    "ragdoll": BuiltIn("ragdoll-joint-chain", ArticleFigures(11.719, 138.7, 23)),
    "buoyancy": BuiltIn("buoyancy-float-drag", ArticleFigures(9.128, 88.1, 23)),
    "domino": BuiltIn("domino-chain-propagation", ArticleFigures(12.262, 93.4, 11)),
    "flag": BuiltIn("flag-wind-grid", ArticleFigures(25.599, 109.2, 23)),
    "droplet": BuiltIn("liquid-drop-sph", ArticleFigures(21.528, 44.5, 23)),
    "curtain": BuiltIn("code-weave"),
    "title": BuiltIn(),
    "logo": BuiltIn(),
    "mosaic": BuiltIn(),
}


STARTERS = (
    *("beads", "cradle", "pendulum", "spring", "wrecker"),
    *("hammock", "galton", "car", "web", "waterwheel"),
    *("projectile", "atwood", "orbits", "machine", "escape"),
)


def source_file(name: str) -> Path:
    """Returns the file of a starter or a built-in board."""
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
