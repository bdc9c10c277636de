"""A prismatic joint, with a motor and limits."""

from numpy.typing import ArrayLike

from verletcli.maths.portable import cos, hypot, sin
from verletcli.physics.bodies.rows import value_in
from verletcli.physics.bodies.solids import Solid, is_immovable
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import place
from verletcli.physics.joints.base import has_angle, moved_to, start_angle
from verletcli.physics.joints.motors import Drive, Motorised
from verletcli.physics.kernels.sliders import SLIDER


class Track(Motorised):
    """Its end a runs along an axis, which passes through where a starts and turns with b."""

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, axis: ArrayLike) -> None:
        if _is_still(a) and not _is_still(b):
            a, b = b, a
        if not has_angle(b):
            raise ValueError(f"a {self.kind}'s track must be on a solid or at a fixed place")
        x, y = place(axis, "axis")
        if (length := hypot(x, y)) < 1e-12:
            raise ValueError(f"a {self.kind}'s axis must have some length, as (1, 0) does")
        super().__init__(a, moved_to(b, *a.place()), colour, drive)
        x, y = _turned(x / length, y / length, -_angle_of(b))
        self._declare(local_axis_x=x, local_axis_y=y)


class Slider(Track):
    kind, _KERNEL, _USUAL_SPEED = "slider", SLIDER, 300.0

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, axis: ArrayLike) -> None:
        super().__init__(a, b, colour, drive, axis)
        self._declare(locks=int(has_angle(self.a)), locked_angle=start_angle(self.a, self.b))


def axis_of(track: Track) -> tuple[float, float]:
    """As it now lies in the field."""
    x, y = value_in(track, "local_axis_x"), value_in(track, "local_axis_y")
    return _turned(x, y, _angle_of(track.b))


def travel_of(track: Track) -> float:
    (ax, ay), (bx, by), (x, y) = track.a.place(), track.b.place(), axis_of(track)
    return (ax - bx) * x + (ay - by) * y


def _is_still(end: Spot) -> bool:
    return end.body is None or (isinstance(end.body, Solid) and is_immovable(end.body))


def _angle_of(end: Spot) -> float:
    return end.body.angle if isinstance(end.body, Solid) else 0.0


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    c, s = (cos(angle), sin(angle)) if angle else (1.0, 0.0)
    return x * c - y * s, x * s + y * c
