"""Ties two solids' turns together."""

from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.solids import Solid, geometry_of
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import number
from verletcli.physics.joints.base import Joint
from verletcli.physics.kernels.gears import GEAR


class Gear(Joint):
    kind, _KERNEL = "gear", GEAR

    ratio = Cell("How many times as fast as a its end b turns, the other way.")

    def __init__(self, a: Spot, b: Spot, colour: object, ratio: float | None) -> None:
        if not (isinstance(a.body, Solid) and isinstance(b.body, Solid)):
            raise ValueError("a gear joins two solids")
        super().__init__(Spot(a.body), Spot(b.body), colour)
        if ratio is None:
            ratio = geometry_of(a.body).bounding_radius / geometry_of(b.body).bounding_radius
        if not number(ratio, "ratio", -1e6, 1e6):
            raise ValueError("a gear's ratio must not be 0")
        self.ratio = ratio
        self._declare(slip=0.0)
