"""A weld, which holds two bodies as one."""

from verletcli.physics.bodies.solids import Solid
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.joints.base import Joint, has_angle, moved_to, start_angle
from verletcli.physics.kernels.welds import WELD


class Weld(Joint):
    kind, _KERNEL = "weld", WELD

    def __init__(self, a: Spot, b: Spot, colour: object) -> None:
        x, y = _seam(a, b)
        super().__init__(moved_to(a, x, y), moved_to(b, x, y), colour)
        self._declare(locks=int(has_angle(a) and has_angle(b)), locked_angle=start_angle(a, b))


def _seam(a: Spot, b: Spot) -> tuple[float, float]:
    """Where it is drawn: an end that was given as a place, or else where the two solids meet."""
    for end in sorted((a, b), key=has_angle):
        if not isinstance(end.body, Solid) or end.x or end.y:
            return end.place()
    assert isinstance(a.body, Solid)
    assert isinstance(b.body, Solid)
    (x, y), (far_x, far_y) = a.place(), b.place()
    for _ in range(12):
        middle = (x + far_x) / 2, (y + far_y) / 2
        if a.body.distance_to(*middle) < b.body.distance_to(*middle):
            x, y = middle
        else:
            far_x, far_y = middle
    return x, y
