"""Draws joints: rods, ropes, springs, pins, rails, pulleys, and the teeth and belts of gears."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.solid_renderer import HEMP, TO_LIGHT, BodyColours, inset
from verletcli.board.to_pixels import centre_of, length_of, place_of, radius_of
from verletcli.drawing.colours import Colour, mix, shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Stroke
from verletcli.maths.geometry import curve, lengths, normalised, normals, pairs, rounded_box, turned
from verletcli.maths.portable import PI, TAU, Floats, atan2, cos, sin, spread
from verletcli.physics.joints import (
    SHEAVE,
    Gear,
    Hinge,
    Joint,
    Pulley,
    Rod,
    Rope,
    Slider,
    Spring,
    Weld,
    Wheel,
    ZeroLengthRod,
)
from verletcli.physics.solid import Solid, is_immovable

# From one tooth to the next, and how far each stands out from its ball's radius.
_PITCH, _ADDENDUM = 14.0, 3.2
# A tooth's corners, as shares of the pitch along the rim and of the addendum out from it.
_TOOTH = np.array([(-0.3, -1.15), (-0.235, 0), (-0.13, 1), (0.13, 1), (0.235, 0), (0.3, -1.15)])

# How far a rail runs on past its slider where there is no limit.
_RUN_ON = 70.0

# The radius of a full-sized pin, and the most of a solid's area that any pin may hide.
_PIN, _MOST_HIDDEN = 4.5, 0.08

# The kinds of joint that have a stud at each fixed end.
_TIES = ("rod", "rope", "spring", "pulley")


def joint_shapes(joint: Joint, palette: BodyColours) -> Iterable[Shape]:
    """Returns what is drawn between a joint's ends, behind the bodies."""
    if type(joint) not in _PAINTERS:
        raise NotImplementedError(f"a {joint.kind} has no painter")
    start, end = place_of(joint, joint.a), place_of(joint, joint.b)
    return _PAINTERS[type(joint)](joint, start, end, palette)


def snapped_shapes(rope: Rope | Pulley, halves: Floats, palette: BodyColours) -> Iterator[Shape]:
    """Yields what is left of a rope that has snapped, behind the bodies."""
    for half in halves * rope._scale:
        yield Stroke(curve(half, 3 * len(half)), 2.5, palette.of(rope.colour, HEMP))
    if isinstance(rope, Pulley):
        yield from _sheaves(rope, 0.0, palette)


def fastenings(joints: Sequence[Joint], palette: BodyColours) -> Iterator[Shape]:
    """What is drawn in front of the bodies: each pin, each weld, and each fixed end of a tie."""
    shown = [joint for joint in joints if palette.shows(joint.colour)]
    for wheel in (joint for joint in shown if isinstance(joint, Wheel)):
        yield from _strut(wheel, palette)
    pins = [joint for joint in shown if isinstance(joint, Hinge | Wheel)]
    ends = ((joint, end) for joint in joints if joint.kind in _TIES for end in (joint.a, joint.b))
    yield from studs([place_of(pin, pin.a) for pin in pins], palette, list(map(_size, pins)))
    yield from studs([place_of(joint, end) for joint, end in ends if end.body is None], palette)
    for weld in (joint for joint in shown if isinstance(joint, Weld)):
        yield from _plate(weld, palette)


def studs(
    places: Floats | Sequence[Floats], palette: BodyColours, sizes: ArrayLike = 1.0
) -> Iterator[Shape]:
    if len(places):
        fixture = palette.named["fixture"]
        yield Circle(places, np.multiply(sizes, _PIN), shade(fixture, -0.2))
        yield Circle(places, np.multiply(sizes, 2.2), shade(fixture, 0.6))


def _size(joint: Joint) -> float:
    """Returns the share of its full size at which a fastening suits the solids that it joins."""
    bodies = joint.a.body, joint.b.body
    areas = [body.area for body in bodies if isinstance(body, Solid) and not is_immovable(body)]
    radius = math.sqrt(min(areas, default=math.inf) * _MOST_HIDDEN / PI) * joint._scale
    return min(radius / _PIN, 1.0)


class Teeth(NamedTuple):
    number: int
    # The angle of one of them.
    angle: float


def toothed_balls(gears: Sequence[Gear]) -> dict[int, Teeth]:
    """Returns the teeth of geared balls that touch, by their ids.

    Each takes its teeth from the one before, so that a whole train meshes.
    """
    toothed: dict[int, Teeth] = {}
    for gear in gears:
        if (balls := _balls_of(gear)) and gear.ratio > 0 and abs(_gap(*balls)) < 3 * _ADDENDUM:
            (driver, follower), ratio = balls, gear.ratio
            if id(follower) in toothed:
                driver, follower, ratio = follower, driver, 1 / ratio
            number = min(max(round(TAU * radius_of(driver) / _PITCH), 6), 400)
            teeth = toothed.setdefault(id(driver), Teeth(number, driver.angle))
            toothed.setdefault(id(follower), _meshing(driver, teeth, follower, ratio))
    return toothed


def cogwheel(ball: Solid, teeth: Teeth, paint: Colour) -> Iterator[Shape]:
    radius, centre = radius_of(ball), centre_of(ball)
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


def _drive_belt(gear: Gear, paint: Colour) -> Iterator[Shape]:
    """Yields the belt between geared balls that are apart, crossed if they counter-rotate."""
    if not (balls := _balls_of(gear)) or _gap(*balls) < (3 * _ADDENDUM if gear.ratio > 0 else 0):
        return
    centres = np.array([centre_of(ball) for ball in balls])
    radii = np.array([radius_of(ball) for ball in balls]) + 1.25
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
    return (a, b) if a._geometry.is_ball and b._geometry.is_ball else None


def _gap(a: Solid, b: Solid) -> float:
    return float(lengths(centre_of(b) - centre_of(a))) - radius_of(a) - radius_of(b)


def _meshing(driver: Solid, teeth: Teeth, ball: Solid, ratio: float) -> Teeth:
    """Returns teeth that put a gap of the ball's wherever a tooth of the driver's comes."""
    number = min(max(round(teeth.number / ratio), 4), 400)
    line = atan2(ball.y - driver.y, ball.x - driver.x)
    return Teeth(number, line + PI + (PI - (teeth.angle - line) * teeth.number) / number)


def _steel(joint: Joint, palette: BodyColours) -> Colour:
    return palette.of(joint.colour, mix(palette.named["fixture"], palette.named["ink"], 0.45))


def _rail(slider: Slider, start: Floats, end: Floats, palette: BodyColours) -> Iterator[Shape]:
    """Yields a slider's rail, with a stop at each limit, just where the slider's edge meets it."""
    axis, travel, (behind, ahead, beside) = (
        np.array(slider._axis()),
        slider._travel() * slider._scale,
        _reach(slider),
    )
    lower, upper = length_of(slider, "lower"), length_of(slider, "upper")
    low = lower if lower > -math.inf else min(travel, 0) - _RUN_ON
    high = upper if upper < math.inf else max(travel, 0) + _RUN_ON
    ends = end + np.array([[low - behind - 2.5], [high + ahead + 2.5]]) * axis
    paint = palette.of(slider.colour, palette.named["fixture"])
    yield Line(ends[0], ends[1], 6, shade(paint, -0.2))
    yield Line(ends[0], ends[1], 2, shade(paint, 0.25))
    stops, aside = (
        ends[[lower > -math.inf, upper < math.inf]],
        normals(axis) * min(max(beside * 0.6, 5), 12),
    )
    yield Line(stops - aside, stops + aside, 5, _steel(slider, palette))


def _reach(slider: Slider) -> tuple[float, float, float]:
    """How far the sliding body sticks out from its end: backward, forward and sideways."""
    if not isinstance(solid := slider.a.body, Solid):
        return 3.0, 3.0, 3.0
    (x, y), (ux, uy) = (solid.outline() - slider.a.place()).T * solid._scale, slider._axis()
    rim = radius_of(solid) * solid._geometry.is_ball
    along, aside = x * ux + y * uy, np.abs(y * ux - x * uy)
    return rim - float(along.min()), rim + float(along.max()), rim + float(aside.max())


def _pulley(pulley: Pulley, start: Floats, end: Floats, palette: BodyColours) -> Iterator[Shape]:
    """Yields a pulley's rope, and a turning wheel inside each corner that the rope first had."""
    route, (centres, bends) = np.array(pulley._route) * pulley._scale, _axles(pulley)
    span, hemp = float(lengths(route[2] - route[1])), palette.of(pulley.colour, HEMP)
    arrives, leaves = _tangent(start, centres[0], bends[0]), _tangent(end, centres[1], -bends[1])
    over = centres + normals(route[2] - route[1]) * SHEAVE * np.array(bends)[:, None] * (span > 0)
    taut = float(lengths(start - route[1]) + span + lengths(end - route[2]))
    for hanging, held in ((start, arrives), (end, leaves)):
        yield Stroke(_bowed(hanging, held, (length_of(pulley, "length") - taut) / 2), 2.5, hemp)
    yield Line(over[0], over[1], 2.5, hemp)
    run = float(lengths(start - route[1]) - lengths(route[0] - route[1])) / SHEAVE
    yield from _sheaves(pulley, run, palette)


def _axles(pulley: Pulley) -> tuple[Floats, list[float]]:
    """Returns each wheel's centre, and 1 for each that the rope bends clockwise round, or -1."""
    route = np.array(pulley._route) * pulley._scale
    if lengths(route[2] - route[1]) < 2 * SHEAVE:
        centres = np.array([(route[1] + route[2]) / 2] * 2)
        return centres, [_bend(route[0], centres[0], route[3])] * 2
    centres = np.array([_inside_corner(*route[:3]), _inside_corner(*route[1:])])
    return centres, [_bend(*route[:3]), _bend(*route[1:])]


def _sheaves(pulley: Pulley, run: float, palette: BodyColours) -> Iterator[Shape]:
    """Yields a pulley's wheels, turned by `run` radians."""
    if not palette.shows(pulley.colour):
        return
    centres, bends = _axles(pulley)
    paint = mix(palette.named["fixture"], palette.named["ink"], 0.45)
    yield Circle(centres, SHEAVE + 2.5, paint)
    yield Circle(centres, SHEAVE - 1.5, shade(paint, -0.55))
    angles = np.arange(3) * (TAU / 3) - run * np.array(bends)[:, None]
    tips = centres[:, None] + (SHEAVE - 1) * pairs(cos(angles), sin(angles))
    yield Line(centres.repeat(3, axis=0), tips.reshape(-1, 2), 2.4, paint)
    yield Circle(centres, 3.4, shade(paint, 0.3))


def _bend(before: Floats, corner: Floats, after: Floats) -> float:
    (x0, y0), (x1, y1) = corner - before, after - corner
    return 1.0 if x0 * y1 - y0 * x1 >= 0 else -1.0


def _inside_corner(before: Floats, corner: Floats, after: Floats) -> Floats:
    inward = -_bend(before, corner, after)
    first, second = normals(corner - before) * inward, normals(after - corner) * inward
    lean = max(1 + first[0] * second[0] + first[1] * second[1], 0.3)
    centre: Floats = corner + (first + second) * (SHEAVE / lean)
    return centre


def _tangent(start: Floats, centre: Floats, bend: float) -> Floats:
    """Where a rope from `start` meets a wheel that it then bends round."""
    share = min(SHEAVE / max(float(lengths(start - centre)), 1e-9), 1.0)
    back, aside = normalised(start - centre), normals(centre - start) * bend
    meets: Floats = centre + SHEAVE * (back * share + aside * math.sqrt(1 - share * share))
    return meets


def _bowed(start: Floats, end: Floats, slack: float) -> Floats:
    span, along = float(lengths(end - start)), np.arange(13)[:, None] / 12
    bow = min(math.sqrt(max(slack - 0.5, 0) * span * 3 / 8), span / 4)
    points: Floats = (
        start + (end - start) * along + along * (1 - along) * 4 * bow * normals(end - start)
    )
    return points


def _rod(rod: Rod, start: Floats, end: Floats, palette: BodyColours) -> Iterator[Shape]:
    yield Line(start, end, 2.5, _steel(rod, palette))


def _rope(rope: Rope, start: Floats, end: Floats, palette: BodyColours) -> Iterator[Shape]:
    span, length = float(lengths(end - start)), length_of(rope, "length")
    # A parabola with this sag is about as long as the rope.
    sag = min(math.sqrt(max(length - span, 0) * span * 3 / 8), length / 2)
    along = spread(0, 1, 17)[:, None]
    points = start + (end - start) * along + along * (1 - along) * (0, 4 * sag)
    yield Stroke(points, 2.5, palette.of(rope.colour, HEMP))


def _spring(spring: Spring, start: Floats, end: Floats, palette: BodyColours) -> Iterator[Shape]:
    length = length_of(spring, "length")
    turns, radius = int(min(max(length / 11, 4), 24)), min(4 + length / 22, 11)
    yield Stroke(_coil(start, end, turns, radius), 2.2, _steel(spring, palette))


def _coil(start: Floats, end: Floats, turns: int, radius: float) -> Floats:
    phase = spread(0, turns, turns * 12 + 1)
    side = sin(phase * (2 * math.pi))[:, None] * normals(end - start) * radius
    coil = start + (end - start) * (0.1 + 0.8 * phase / turns)[:, None] + side
    return np.vstack((start, coil, end))


def _strut(wheel: Wheel, palette: BodyColours) -> Iterator[Shape]:
    """Yields a wheel's spring, from the hub to a mount beyond the wheel's highest place."""
    size, paint = _size(wheel), _steel(wheel, palette)
    length = min(max(-length_of(wheel, "lower"), 6 * size), 40) * 2 + 4 * size
    mount = place_of(wheel, wheel.b) - np.array(wheel._axis()) * length
    hub = place_of(wheel, wheel.a)
    yield Line(mount, hub, 3 * size, shade(paint, -0.55))
    yield Stroke(_coil(mount, hub, 4, 4.5 * size), 1.8 * size, shade(paint, 0.35))
    yield Circle(mount, 3 * size, shade(paint, -0.55))


def _plate(weld: Weld, palette: BodyColours) -> Iterator[Shape]:
    angle, paint = getattr(weld.a.body, "angle", 0.0), _steel(weld, palette)
    seam, size = place_of(weld, weld.a), _size(weld)
    plate = turned(rounded_box(5, 5, 1.5), cos(angle), sin(angle)) * size
    yield Polygon(plate + seam, shade(paint, -0.45))
    yield Polygon(plate * 0.72 + seam, paint)
    yield Circle(seam, 1.5 * size, shade(paint, -0.45))


def _gear(gear: Gear, start: Floats, end: Floats, palette: BodyColours) -> Iterable[Shape]:
    return _drive_belt(gear, _steel(gear, palette))


def _nothing(joint: Joint, start: Floats, end: Floats, palette: BodyColours) -> Iterable[Shape]:
    """Draws nothing, for a joint that has only a fastening."""
    return ()


_PAINTERS: dict[type[Joint], Callable[[Any, Floats, Floats, BodyColours], Iterable[Shape]]] = {
    Rod: _rod,
    Rope: _rope,
    Spring: _spring,
    Slider: _rail,
    Pulley: _pulley,
    Gear: _gear,
    Hinge: _nothing,
    ZeroLengthRod: _nothing,
    Wheel: _nothing,
    Weld: _nothing,
}
