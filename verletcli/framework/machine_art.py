"""How sliders and pulleys draw themselves."""

import math
from collections.abc import Iterator

import numpy as np

from verletcli.drawing.colours import Colour, mix, shade
from verletcli.drawing.shapes import Circle, Line, Shape, Stroke
from verletcli.framework.body_colours import HEMP, Palette
from verletcli.maths.geometry import lengths, normalised, normals, pairs
from verletcli.maths.portable import TAU, Floats, cos, sin
from verletcli.physics.bodies.rows import value_in
from verletcli.physics.bodies.solids import Solid, geometry_of
from verletcli.physics.joints import Joint, Pulley, Slider
from verletcli.physics.joints.pulleys import SHEAVE, first_route_of
from verletcli.physics.joints.sliders import axis_of, travel_of
from verletcli.physics.kernels.tables import HUGE

# How far a rail runs on past its slider where there is no limit.
_RUN_ON = 70.0


def steel(joint: Joint, palette: Palette) -> Colour:
    return palette.of(joint.colour, mix(palette.named["fixture"], palette.named["ink"], 0.45))


def rail(slider: Slider, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    """With a stop at each limit, just where the slider's edge meets it."""
    axis, travel, (behind, ahead, beside) = (
        np.array(axis_of(slider)),
        travel_of(slider),
        _reach(slider),
    )
    lower, upper = value_in(slider, "lower"), value_in(slider, "upper")
    low = lower if lower > -HUGE else min(travel, 0) - _RUN_ON
    high = upper if upper < HUGE else max(travel, 0) + _RUN_ON
    ends = end + np.array([[low - behind - 2.5], [high + ahead + 2.5]]) * axis
    paint = palette.of(slider.colour, palette.named["fixture"])
    yield Line(ends[0], ends[1], 6, shade(paint, -0.2))
    yield Line(ends[0], ends[1], 2, shade(paint, 0.25))
    stops, aside = (
        ends[[lower > -HUGE, upper < HUGE]],
        normals(axis) * min(max(beside * 0.6, 5), 12),
    )
    yield Line(stops - aside, stops + aside, 5, steel(slider, palette))


def _reach(slider: Slider) -> tuple[float, float, float]:
    """How far the sliding body sticks out from its end: backward, forward and sideways."""
    if not isinstance(solid := slider.a.body, Solid):
        return 3.0, 3.0, 3.0
    (x, y), (ux, uy) = (solid.outline() - slider.a.place()).T, axis_of(slider)
    rim = geometry_of(solid).bounding_radius * geometry_of(solid).is_ball
    along, aside = x * ux + y * uy, np.abs(y * ux - x * uy)
    return rim - float(along.min()), rim + float(along.max()), rim + float(aside.max())


def tackle(pulley: Pulley, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    """Each wheel lies inside a corner of the rope as it first was, and turns as the rope runs."""
    route = np.array(first_route_of(pulley))
    span = float(lengths(route[2] - route[1]))
    # 1 if the rope bends clockwise round a wheel, on its way from the start to the end.
    if span < 2 * SHEAVE:
        centres = np.array([(route[1] + route[2]) / 2] * 2)
        bends = [_bend(route[0], centres[0], route[3])] * 2
    else:
        centres = np.array([_inside_corner(*route[:3]), _inside_corner(*route[1:])])
        bends = [_bend(*route[:3]), _bend(*route[1:])]
    arrives, leaves = _tangent(start, centres[0], bends[0]), _tangent(end, centres[1], -bends[1])
    over = centres + normals(route[2] - route[1]) * SHEAVE * np.array(bends)[:, None] * (span > 0)
    hemp, paint = palette.of(pulley.colour, HEMP), steel(pulley, palette)
    taut = float(lengths(start - route[1]) + span + lengths(end - route[2]))
    for hanging, held in ((start, arrives), (end, leaves)):
        yield Stroke(_bowed(hanging, held, (pulley.length - taut) / 2), 2.5, hemp)
    yield Line(over[0], over[1], 2.5, hemp)
    if pulley.colour is not None:
        paint = mix(palette.named["fixture"], palette.named["ink"], 0.45) if hemp[3] else hemp
    run = float(lengths(start - route[1]) - lengths(route[0] - route[1])) / SHEAVE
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
