"""A revolute joint, with a motor and limits."""

import math

from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.solids import Solid, is_immovable
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import number
from verletcli.physics.joints.base import Joint, collide_unless_overlapping
from verletcli.physics.kernels.hinges import HINGE
from verletcli.physics.kernels.tables import HUGE


class Hinge(Joint):
    kind, _KERNEL = "hinge", HINGE

    motor = Cell("The speed of its motor, in radians a second.")
    strength = Cell("The most torque of its motor. With 0, it turns freely.", 0)

    def __init__(
        self, a: Spot, b: Spot, colour: object = None, limits: tuple[float, float] | None = None
    ) -> None:
        super().__init__(a, b, colour)
        low, high = -math.inf, math.inf
        if limits is not None:
            low = number(limits[0], "the lower limit", low, high)
            high = number(limits[1], "the upper limit", low, high)
        # The table has the least and the most of a's angle less b's.
        start = getattr(a.body, "angle", 0.0) - getattr(b.body, "angle", 0.0)
        for name, limit in (("lower", low), ("upper", high)):
            self._columns[name] = [min(max(start + limit, -HUGE), HUGE)]


def pinned_at(ends: list[Spot], x: float, y: float) -> list[Spot]:
    """The ends moved to the pin. One that can turn comes first, since the motor means that one."""

    def moved(end: Spot) -> Spot:
        if isinstance(end.body, Solid):
            return end.body.at(x, y)
        return end if end.body else Spot(None, 0, x, y)

    def can_turn(end: Spot) -> bool:
        return isinstance(end.body, Solid) and not is_immovable(end.body)

    return sorted(map(moved, ends), key=lambda end: not can_turn(end))


def zero_length_rod(a: Spot, b: Spot, colour: object) -> Hinge:
    """A rod of no length has no direction, and so is a hinge."""
    hinge = Hinge(a, b, colour)
    collide_unless_overlapping(hinge)
    return hinge
