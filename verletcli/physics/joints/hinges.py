"""A revolute joint, with a motor and limits."""

from verletcli.physics.bodies.spots import Spot
from verletcli.physics.joints.base import (
    can_turn,
    collide_unless_overlapping,
    moved_to,
    start_angle,
)
from verletcli.physics.joints.motors import Drive, Motorised
from verletcli.physics.kernels.hinges import HINGE


class Hinge(Motorised):
    kind, _KERNEL, _USUAL_SPEED = "hinge", HINGE, 5.0

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive) -> None:
        super().__init__(a, b, colour, drive, start_angle(a, b))


def pinned_at(ends: list[Spot], x: float, y: float) -> list[Spot]:
    """The ends moved to the pin. One that can turn comes first, since the motor means that one."""
    return sorted((moved_to(end, x, y) for end in ends), key=lambda end: not can_turn(end))


def zero_length_rod(a: Spot, b: Spot, colour: object) -> Hinge:
    """A rod of no length has no direction, and so is a hinge."""
    hinge = Hinge(a, b, colour, Drive())
    collide_unless_overlapping(hinge)
    return hinge
