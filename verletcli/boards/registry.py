"""The built-in boards. Each is the class of its name in the module of its name.

Nine follow GODRICH's "Verlet Physics 9 Demos: No Library, Just Canvas", and the curtain follows
Aduok's "A Code-Woven Curtain". Their equations and constants carry over where the articles give
them, while the sizes, the colours and the demos are ours. A board's name in its article, such as
`verlet-rope-chain`, works too.

These figures come from `verletcli measure --all --reference`. The moving gaps match the article's:
11 of 23 for domino, and all 23 for the rest. No board is tuned towards the article's area and
intensity, which depend on how large and bright things are drawn, and on how far the pointer takes
them.

| board | area % | the article's | intensity | the article's |
|---|---|---|---|---|
| rope | 21.644 | 10.067 | 157.2 | 135.4 |
| cloth | 34.059 | 11.325 | 73.3 | 70.5 |
| jelly | 49.961 | 6.381 | 181.0 | 136.5 |
| collide | 48.352 | 6.933 | 170.5 | 157.5 |
| ragdoll | 58.805 | 11.719 | 178.6 | 138.7 |
| buoyancy | 20.852 | 9.128 | 105.6 | 88.1 |
| domino | 37.935 | 12.262 | 87.3 | 93.4 |
| flag | 30.836 | 25.599 | 100.9 | 109.2 |
| droplet | 50.188 | 21.528 | 131.2 | 44.5 |

The boards depart from the articles in these ways:

- All fix the step, and scale damping with it, since scaling forces by dt² does not make a rope
  stretch alike at any rate. Tall, fine or heavy meshes get substeps, since a fixed number of passes
  cannot hold them.
- `cloth` pinches a patch and lets threads go slack, since one held knot tears free and leaves no
  hole. Diagonal links keep it from shearing, and weak threads make a rip ragged.
- `jelly` has a stronger pressure and a weak pull towards round, so that it stands on a floor and
  recovers from any drag.
- `collide` has true inertia and friction. The article mixes two frames, so a turned box spins the
  wrong way and circles never roll. `torque` scales only an impact's spin, with 0.00013 as true, and
  extra spin uses only energy that the hit lost. Gravity is gentler, so that the pieces can be
  followed.
- `collide` and `buoyancy` store velocities, so that removing an overlap adds no speed. In
  `buoyancy`, bodies also collide, tilt and splash.
- `domino` widens its gaps gradually, to `spacing` times by mid-row, since with equal gaps a run
  never stalls part-way. Pieces rest on each other, so only the last reaches the floor.
- `flag` runs its ripple towards the tail and not the pole, in a stronger wind. It flies for a
  moment before the clip starts, so that the clip loops.
- `droplet` floats, with a pull to the middle and a near-pressure, so that it clumps again after any
  stir.
- `curtain` has its constants converted from frames of 16.7 ms, and fades letters that are crowded
  into a fold. As in its article, the correction beside a pin is not doubled.

Reference: The boards and their articles
"""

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
