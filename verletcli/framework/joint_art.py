"""How each kind of joint draws itself."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from verletcli.drawing.colours import Colour, mix, shade
from verletcli.drawing.shapes import Circle, Line, Shape, Stroke
from verletcli.framework.body_colours import HEMP, Palette
from verletcli.maths.geometry import lengths, normals
from verletcli.maths.portable import Floats, sin, spread
from verletcli.physics.joints import Hinge, Joint, Rod, Rope, Spring

Place = tuple[float, float]


def joint_shapes(joint: Joint, palette: Palette) -> Iterable[Shape]:
    """What is drawn between its ends, behind the bodies."""
    if type(joint) not in _PAINTERS:
        raise NotImplementedError(f"a {joint.kind} has no painter")
    start, end = np.array(joint.a.place()), np.array(joint.b.place())
    return _PAINTERS[type(joint)](joint, start, end, palette)


def stud_places(joints: Sequence[Joint], palette: Palette) -> list[Place]:
    """Each hinge's pin, and each place where another joint is fixed."""
    pins = [j.a.place() for j in joints if isinstance(j, Hinge) and palette.shows(j.colour)]
    ends = (end for j in joints if not isinstance(j, Hinge) for end in (j.a, j.b))
    return pins + [end.place() for end in ends if end.body is None]


def studs(places: Floats | Sequence[Place], palette: Palette) -> Iterator[Shape]:
    if len(places):
        fixture = palette.named["fixture"]
        yield Circle(places, 4.5, shade(fixture, -0.2))
        yield Circle(places, 2.2, shade(fixture, 0.6))


def _steel(joint: Joint, palette: Palette) -> Colour:
    return palette.of(joint.colour, mix(palette.named["fixture"], palette.named["ink"], 0.45))


def _rod(rod: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    yield Line(start, end, 2.5, _steel(rod, palette))


def _rope(rope: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    span = float(lengths(end - start))
    # A parabola with this sag is about as long as the rope.
    sag = min(math.sqrt(max(rope.length - span, 0) * span * 3 / 8), rope.length / 2)
    along = spread(0, 1, 17)[:, None]
    points = start + (end - start) * along + along * (1 - along) * (0, 4 * sag)
    yield Stroke(points, 2.5, palette.of(rope.colour, HEMP))


def _spring(spring: Joint, start: Floats, end: Floats, palette: Palette) -> Iterator[Shape]:
    turns, radius = int(min(max(spring.length / 11, 4), 24)), min(4 + spring.length / 22, 11)
    phase = spread(0, turns, turns * 12 + 1)
    side = sin(phase * (2 * math.pi))[:, None] * normals(end - start) * radius
    coil = start + (end - start) * (0.1 + 0.8 * phase / turns)[:, None] + side
    yield Stroke(np.vstack((start, coil, end)), 2.2, _steel(spring, palette))


def _hinge(hinge: Joint, start: Floats, end: Floats, palette: Palette) -> Iterable[Shape]:
    """It has only its stud, which lies in front of the bodies."""
    return ()


_PAINTERS: dict[type[Joint], Callable[[Joint, Floats, Floats, Palette], Iterable[Shape]]] = {
    Rod: _rod,
    Rope: _rope,
    Spring: _spring,
    Hinge: _hinge,
}
