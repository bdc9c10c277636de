"""One rope, from end a over two fixed places to end b."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from verletcli.errors import quoted
from verletcli.maths.portable import hypot
from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.solids import Solid, geometry_of
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import place
from verletcli.physics.joints.base import Joint, collide_unless_overlapping
from verletcli.physics.kernels.pulleys import PULLEY

Place = tuple[float, float]

# The radius of each wheel, which is drawn just inside the rope's corner.
SHEAVE = 11.0


class Pulley(Joint):
    kind, _KERNEL = "pulley", PULLEY

    length = Cell("The length of its whole rope.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        **Joint._CANNOT_BE_SET,
        "over": "remove it and make another",
    }

    def __init__(self, a: Spot, b: Spot, colour: object, over: Any) -> None:
        super().__init__(a, b, colour)
        if not hasattr(over, "__len__") or len(over) != 2 or np.ndim(over[0]) != 1:
            raise ValueError(f"over must be two (x, y) places, not {quoted(over)}")
        first, second = (place(each, "a pulley's place") for each in over)
        self._route = a.place(), first, second, b.place()
        side_a, side_b = _apart(a.place(), first), _apart(b.place(), second)
        self.length = side_a + _apart(first, second) + side_b
        self._declare(over_ax=first[0], over_ay=first[1], over_bx=second[0], over_by=second[1])
        self._declare(
            clearance_a=min(_clearance(a), side_a), clearance_b=min(_clearance(b), side_b)
        )
        collide_unless_overlapping(self)


def first_route_of(pulley: Pulley) -> tuple[Place, Place, Place, Place]:
    """Its rope's ends and corners, as they were when it was made."""
    return pulley._route


def _apart(start: Place, end: Place) -> float:
    return hypot(end[0] - start[0], end[1] - start[1])


def _clearance(end: Spot) -> float:
    if isinstance(end.body, Solid) and not (end.x or end.y):
        return 2 * SHEAVE + geometry_of(end.body).half_thickness
    return 2 * SHEAVE
