"""A wheel on a suspension."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from verletcli.maths.portable import TAU
from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.solids import Solid, geometry_of, is_immovable
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.joints.motors import Drive
from verletcli.physics.joints.sliders import Track
from verletcli.physics.kernels.wheels import WHEEL

# The usual suspension bounces half of the chassis this often a second, with this damping ratio.
_BOUNCES, _DAMPING_RATIO = 2.5, 0.5
# In radii of the wheel, each way.
_USUAL_TRAVEL = 0.75


class Wheel(Track):
    """Its limits are on its travel, and its motor is on its turn."""

    kind, _KERNEL, _USUAL_SPEED = "wheel", WHEEL, 0.0

    stiffness = Cell("Its spring's force for each pixel of travel.", 0)
    damping = Cell("Its spring's force for each pixel a second of travel.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "axis": "remove it and make another",
        "seek": "only a hinge or a slider can seek",
    }

    def __init__(
        self, wheel: Spot, chassis: Spot, colour: object, drive: Drive, axis: ArrayLike
    ) -> None:
        if not isinstance(wheel.body, Solid) or is_immovable(wheel.body):
            raise ValueError("a wheel must be a solid that is not fixed")
        if drive.limits is None:
            travel = _USUAL_TRAVEL * geometry_of(wheel.body).bounding_radius
            drive = drive._replace(limits=(-travel, travel))
        super().__init__(wheel, chassis, colour, drive, axis)
        body = chassis.body
        is_carried = isinstance(body, Solid) and not is_immovable(body)
        self._load = body.mass / 2 if isinstance(body, Solid) and is_carried else wheel.body.mass

    def _goal_for(self, goal: Any) -> float:
        return super()._goal_for(None)


def set_suspension(wheel: Wheel, stiffness: float | None, damping: float | None) -> None:
    rate = TAU * _BOUNCES
    wheel.stiffness = wheel._load * rate * rate if stiffness is None else stiffness
    usual_damping = 2 * _DAMPING_RATIO * math.sqrt(wheel.stiffness * wheel._load)
    wheel.damping = usual_damping if damping is None else damping
