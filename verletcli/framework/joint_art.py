"""How each kind of joint draws itself."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from verletcli.drawing.colours import shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Stroke
from verletcli.framework.body_colours import HEMP, Palette
from verletcli.framework.gear_art import drive_belt
from verletcli.framework.machine_art import rail, steel, tackle
from verletcli.maths.geometry import lengths, normals, rounded_box, turned
from verletcli.maths.portable import Floats, cos, sin, spread
from verletcli.physics.bodies.rows import value_in
from verletcli.physics.joints import (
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
)
from verletcli.physics.joints.sliders import axis_of

Place = tuple[float, float]
_TIES = (Rod, Rope, Spring, Pulley)


def joint_shapes(joint: Joint, palette: Palette) -> Iterable[Shape]:
    """What is drawn between its ends, behind the bodies."""
    if type(joint) not in _PAINTERS:
        raise NotImplementedError(f"a {joint.kind} has no painter")
    start, end = np.array(joint.a.place()), np.array(joint.b.place())
    return _PAINTERS[type(joint)](joint, start, end, palette)


def fastenings(joints: Sequence[Joint], palette: Palette) -> Iterator[Shape]:
    """What is drawn in front of the bodies: each pin, each weld, and each fixed end of a tie."""
    shown = [joint for joint in joints if palette.shows(joint.colour)]
    for wheel in (joint for joint in shown if isinstance(joint, Wheel)):
        yield from _strut(wheel, palette)
    pins = [joint.a.place() for joint in shown if isinstance(joint, Hinge | Wheel)]
    ends = (end for joint in joints if isinstance(joint, _TIES) for end in (joint.a, joint.b))
    yield from studs(pins + [end.place() for end in ends if end.body is None], palette)
    for weld in (joint for joint in shown if isinstance(joint, Weld)):
        yield from _plate(weld, palette)


def studs(places: Floats | Sequence[Place], palette: Palette) -> Iterator[Shape]:
    if len(places):
        fixture = palette.named["fixture"]
        yield Circle(places, 4.5, shade(fixture, -0.2))
        yield Circle(places, 2.2, shade(fixture, 0.6))


def _rod(rod: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    yield Line(start, end, 2.5, steel(rod, palette))


def _rope(rope: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    span = float(lengths(end - start))
    # A parabola with this sag is about as long as the rope.
    sag = min(math.sqrt(max(rope.length - span, 0) * span * 3 / 8), rope.length / 2)
    along = spread(0, 1, 17)[:, None]
    points = start + (end - start) * along + along * (1 - along) * (0, 4 * sag)
    yield Stroke(points, 2.5, palette.of(rope.colour, HEMP))


def _spring(spring: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    turns, radius = int(min(max(spring.length / 11, 4), 24)), min(4 + spring.length / 22, 11)
    yield Stroke(_coil(start, end, turns, radius), 2.2, steel(spring, palette))


def _coil(start: Floats, end: Floats, turns: int, radius: float) -> Floats:
    phase = spread(0, turns, turns * 12 + 1)
    side = sin(phase * (2 * math.pi))[:, None] * normals(end - start) * radius
    coil = start + (end - start) * (0.1 + 0.8 * phase / turns)[:, None] + side
    return np.vstack((start, coil, end))


def _strut(wheel: Wheel, palette: Palette) -> Iterator[Shape]:
    """From the hub to a mount on the chassis, beyond the wheel's highest place."""
    length = min(max(-value_in(wheel, "lower"), 6), 40) * 2 + 4
    mount, hub = (
        np.array(wheel.b.place()) - np.array(axis_of(wheel)) * length,
        np.array(wheel.a.place()),
    )
    paint = steel(wheel, palette)
    yield Line(mount, hub, 3, shade(paint, -0.55))
    yield Stroke(_coil(mount, hub, 4, 4.5), 1.8, shade(paint, 0.35))
    yield Circle(mount, 3, shade(paint, -0.55))


def _plate(weld: Weld, palette: Palette) -> Iterator[Shape]:
    angle, paint = getattr(weld.a.body, "angle", 0.0), steel(weld, palette)
    plate = turned(rounded_box(5, 5, 1.5), cos(angle), sin(angle))
    yield Polygon(plate + weld.a.place(), shade(paint, -0.45))
    yield Polygon(plate * 0.72 + weld.a.place(), paint)
    yield Circle(weld.a.place(), 1.5, shade(paint, -0.45))


def _gear(gear: Gear, start: Floats, end: Floats, palette: Palette) -> Iterable[Shape]:
    return drive_belt(gear, steel(gear, palette))


def _nothing(joint: Joint, start: Floats, end: Floats, palette: Palette) -> Iterable[Shape]:
    """For one that has only a fastening."""
    return ()


_PAINTERS: dict[type[Joint], Callable[[Any, Floats, Floats, Palette], Iterable[Shape]]] = {
    Rod: _rod,
    Rope: _rope,
    Spring: _spring,
    Slider: rail,
    Pulley: tackle,
    Gear: _gear,
    Hinge: _nothing,
    Wheel: _nothing,
    Weld: _nothing,
}
