"""Stable names for the bodies of a run, and their rows in `trace --bodies`."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from verletcli.board.board import Board
from verletcli.board.simulation import Simulation
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import MOTION, Solid

Row = dict[str, Any]
Traced = Solid | Mesh | Fluid


class BodyNames:
    """Names the bodies of a run in the order that they come. Call it after every step."""

    def __init__(self, run: Simulation) -> None:
        self._board = run.board
        self._start_again()
        run.after_build = self._start_again

    def call(self) -> list[tuple[str, Traced]]:
        """The bodies that are there now, each with its name."""
        bodies = _bodies_of(self._board)
        # Those with no name come last, so that none takes a name that the user gave.
        new = [body for body in bodies if id(body) not in self._known]
        usual = {id(body): self._next_of_kind(body) for body in new}
        for body in sorted(new, key=lambda body: not _own_name(body)):
            self._known[id(body)] = body
            self._names[id(body)] = self._unused(_own_name(body) or usual[id(body)])
        return [(self._names[id(body)], body) for body in bodies]

    def _start_again(self) -> None:
        # Weak, so that a board that keeps making bodies does not fill the memory with them.
        self._known: WeakValueDictionary[int, Traced] = WeakValueDictionary()
        self._names: dict[int, str] = {}
        self._kinds: Counter[str] = Counter()
        self._uses: Counter[str] = Counter()
        # At once, since the first step may take a body out before it has been counted.
        self.call()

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


def _bodies_of(board: Board) -> list[Traced]:
    return [
        body for scene in board._added_scenes for body in scene.bodies if isinstance(body, Traced)
    ]


def _own_name(body: Traced) -> str:
    name = getattr(body, "name", None)
    return "" if name is None else str(name)


def _finite(mass: float) -> float | None:
    return mass if math.isfinite(mass) else None
