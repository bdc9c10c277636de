"""Stable names for the bodies of a run, and their rows in `trace --bodies`.

`trace --bodies` has a row for each solid at each step. Its numbers are in the scene's units, which
are SI if the scene has a `metre`. An empty cell is `null` in JSON.

| column | meaning |
|---|---|
| `step`, `t` | The steps taken, and the time in seconds. Both go on counting through a `reset`. |
| `name` | The body's name, which no other body has. |
| `point` | With `--points`, the number of a point in its mesh or fluid. A solid has none. |
| `x`, `y`, `vx`, `vy` | Its place and velocity. `y` grows downward. |
| `angle`, `spin` | In radians, clockwise. The angle grows past a full turn. A point has neither. |
| `mass` | Its mass. An infinite one, such as a pinned point's, is left empty. |

A body with no name is called after its kind and place, as `solid3`, `mesh1` or `fluid1`. The second
of two with one name is `ball#2`. A body keeps its name whatever is added or removed, and no later
body takes it, until a `reset` starts the count again. A particle keeps its number too, but a tap
may reuse the number of one that was drained.

Reference: The table of bodies
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple
from weakref import ref

import numpy as np

from verletcli.board.simulation import Simulation
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import MOTION, Solid

Row = dict[str, Any]
Traced = Solid | Mesh | Fluid

_USUAL_NAME = re.compile(r"(solid|mesh|fluid)([1-9][0-9]{0,17})")


class Naming(NamedTuple):
    name: str
    # It rises in the order that bodies come, even over a reset.
    arrival: int
    # Weak, so that a board that keeps making bodies does not fill the memory with them.
    body: ref[Traced]


class BodyNames:
    """Names the bodies of a run in the order that they come. Call `update` after every step."""

    def __init__(self, run: Simulation) -> None:
        self._board, self.arrivals = run.board, count()
        self._start_again()
        run.after_build = self._start_again

    def __getitem__(self, body: Traced) -> Naming:
        return self._namings[id(body)]

    def update(self) -> None:
        """Names the bodies that have come, and looks at no others."""
        namings, earlier = self._namings, self._kinds.copy()
        added = (body for scene in self._board._added_scenes for body in self._added_to(scene))
        new = [
            (body, self._next_of_kind(body), next(self.arrivals))
            for body in added
            if id(body) not in namings
        ]
        # Those with no name come last, so that none takes a name that the user gave.
        for body, usual, arrival in sorted(new, key=lambda each: not _own_name(each[0])):
            own = _own_name(body)
            # Only the user's names are remembered. The usual ones are known by their count.
            if (like := _USUAL_NAME.fullmatch(own)) and int(like[2]) <= earlier[like[1]]:
                self._uses.setdefault(own, 1)
            name = self._unused(own or usual) if own or usual in self._uses else usual
            namings[id(body)] = Naming(name, arrival, ref(body, partial(namings.pop, id(body))))

    def present(self, named_only: bool = False) -> list[Traced]:
        """The bodies that are there now, or only those that the user has named."""
        return [
            body
            for scene in self._board._added_scenes
            for body in scene.bodies
            if (not named_only or getattr(body, "name", None)) and isinstance(body, Traced)
        ]

    def _start_again(self) -> None:
        self._namings: dict[int, Naming] = {}
        # By each scene's id, how many parts it had made at the last update.
        self._parts_seen: Counter[int] = Counter()
        self._kinds: Counter[str] = Counter()
        self._uses: Counter[str] = Counter()
        # At once, since the first step may take a body out before it has been counted.
        self.update()

    def _added_to(self, scene: Scene) -> list[Traced]:
        seen, self._parts_seen[id(scene)] = self._parts_seen[id(scene)], scene._roster.parts_made
        newest_first = reversed(scene._roster.members.values())
        added = takewhile(lambda body: scene._roster.serials[id(body)] >= seen, newest_first)
        return [body for body in added if isinstance(body, Traced)][::-1]

    def _next_of_kind(self, body: Traced) -> str:
        kind = "solid" if isinstance(body, Solid) else "mesh" if isinstance(body, Mesh) else "fluid"
        self._kinds[kind] += 1
        return f"{kind}{self._kinds[kind]}"

    def _unused(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else self._unused(f"{name}#{self._uses[name]}")


def rows_of(name: str, body: Traced, has_points: bool) -> Iterator[Row]:
    """Yields a body's rows. They have only plain values and None, so JSON can hold them."""
    if isinstance(body, Solid):
        which = {"name": name, "point": None} if has_points else {"name": name}
        motion = {column: float(getattr(body, column)) for column in MOTION}
        yield {**which, **motion, "mass": _finite(float(body.mass))}
    elif has_points:
        places, velocities = body.positions(), np.reshape(body.velocities, (-1, 2))
        if isinstance(body, Fluid):
            numbers, masses = body._serials, np.full(len(places), body.particle_mass)
        else:
            with np.errstate(divide="ignore"):
                numbers, masses = np.arange(float(len(places))), 1 / body._masses.inverse
        table = np.column_stack((numbers, places, velocities, masses))
        for number, x, y, vx, vy, mass in table.tolist():
            motion_of_point = dict(zip(MOTION, (x, y, None, vx, vy, None), strict=True))
            yield {"name": name, "point": int(number), **motion_of_point, "mass": _finite(mass)}


def _own_name(body: Traced) -> str:
    name = getattr(body, "name", None)
    return "" if name is None else str(name)


def _finite(mass: float) -> float | None:
    return mass if math.isfinite(mass) else None
