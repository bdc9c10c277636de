"""How gears draw themselves. Balls that touch get teeth, and any others get a belt."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verletcli.drawing.colours import Colour, shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape
from verletcli.framework.solid_art import TO_LIGHT, inset
from verletcli.maths.geometry import lengths, normalised, normals, pairs
from verletcli.maths.portable import PI, TAU, atan2, cos, sin
from verletcli.physics.bodies.solids import Solid, geometry_of
from verletcli.physics.joints import Gear

# From one tooth to the next, and how far each stands out from its ball's radius.
_PITCH, _ADDENDUM = 14.0, 3.2
# A tooth's corners, as shares of the pitch along the rim and of the addendum out from it.
_TOOTH = np.array([(-0.3, -1.15), (-0.235, 0), (-0.13, 1), (0.13, 1), (0.235, 0), (0.3, -1.15)])


class Teeth(NamedTuple):
    number: int
    # The angle of one of them.
    angle: float


def toothed_balls(gears: Sequence[Gear]) -> dict[int, Teeth]:
    """By their ids. Each takes its teeth from the one before, so that a whole train meshes."""
    toothed: dict[int, Teeth] = {}
    for gear in gears:
        if (balls := _balls_of(gear)) and gear.ratio > 0 and abs(_gap(*balls)) < 3 * _ADDENDUM:
            (driver, follower), ratio = balls, gear.ratio
            if id(follower) in toothed:
                driver, follower, ratio = follower, driver, 1 / ratio
            number = min(max(round(TAU * _radius(driver) / _PITCH), 6), 400)
            teeth = toothed.setdefault(id(driver), Teeth(number, driver.angle))
            toothed.setdefault(id(follower), _meshing(driver, teeth, follower, ratio))
    return toothed


def cogwheel(ball: Solid, teeth: Teeth, paint: Colour) -> Iterator[Shape]:
    radius, centre = _radius(ball), np.array((ball.x, ball.y))
    angles = teeth.angle + (np.arange(teeth.number)[:, None] + _TOOTH[:, 0]) * (TAU / teeth.number)
    out = radius + _TOOTH[:, 1] * min(_ADDENDUM, radius / 4)
    outline = centre + pairs(out * cos(angles), out * sin(angles)).reshape(-1, 2)
    yield Polygon(outline, shade(paint, -0.28))
    yield Polygon(inset(outline, 0.5) + TO_LIGHT * 0.5, shade(paint, 0.35))
    yield Polygon(inset(outline, 1.0), paint)
    if radius >= 14:
        web, turns = radius - 2 * _ADDENDUM - radius / 16, ball.angle + np.arange(5) * (TAU / 5)
        yield Circle(centre, web, shade(paint, -0.16))
        holes = centre + 0.62 * web * pairs(cos(turns), sin(turns))
        yield Circle(holes, 0.22 * web, shade(paint, -0.55))


def drive_belt(gear: Gear, paint: Colour) -> Iterator[Shape]:
    """It is crossed if the two turn opposite ways."""
    if not (balls := _balls_of(gear)) or _gap(*balls) < (3 * _ADDENDUM if gear.ratio > 0 else 0):
        return
    centres = np.array([(ball.x, ball.y) for ball in balls])
    radii = np.array([_radius(ball) for ball in balls]) + 1.25
    signed, way = radii * (1, -1 if gear.ratio > 0 else 1), centres[1] - centres[0]
    lean = (signed[0] - signed[1]) / max(float(lengths(way)), 1e-9)
    if abs(lean) < 1:
        yield Circle(centres, radii + 1.25, paint)
        for side in (1, -1):
            out = normalised(way) * lean + normals(way) * side * math.sqrt(1 - lean * lean)
            yield Line(centres[0] + out * signed[0], centres[1] + out * signed[1], 2.5, paint)


def _balls_of(gear: Gear) -> tuple[Solid, Solid] | None:
    a, b = gear.a.body, gear.b.body
    assert isinstance(a, Solid)
    assert isinstance(b, Solid)
    return (a, b) if geometry_of(a).is_ball and geometry_of(b).is_ball else None


def _radius(ball: Solid) -> float:
    return geometry_of(ball).bounding_radius


def _gap(a: Solid, b: Solid) -> float:
    return a.distance_to(b.x, b.y) - _radius(b)


def _meshing(driver: Solid, teeth: Teeth, ball: Solid, ratio: float) -> Teeth:
    """Those that put a gap of the ball's wherever a tooth of the driver's comes."""
    number = min(max(round(teeth.number / ratio), 4), 400)
    line = atan2(ball.y - driver.y, ball.x - driver.x)
    return Teeth(number, line + PI + (PI - (teeth.angle - line) * teeth.number) / number)
