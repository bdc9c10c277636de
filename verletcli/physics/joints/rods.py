"""Distance joints: a rod, and a rope, which only pulls."""

from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.spots import Spot, distance_between
from verletcli.physics.joints.base import Joint, collide_unless_overlapping
from verletcli.physics.kernels.rods import ROD, ROPE


class Tie(Joint):
    """A joint with a length, which starts as the distance between its ends."""

    length = Cell("The length of a rod, a rope, or a spring at rest.", 0)

    def __init__(self, a: Spot, b: Spot, colour: object = None) -> None:
        super().__init__(a, b, colour)
        self.length = distance_between(a, b)
        collide_unless_overlapping(self)


class Rod(Tie):
    kind, _KERNEL = "rod", ROD


class Rope(Tie):
    kind, _KERNEL = "rope", ROPE
