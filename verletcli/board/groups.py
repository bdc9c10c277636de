"""Places, turns and scales any shapes as a group, or pins them to the picture."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from verletcli.drawing.fonts import fonts_in
from verletcli.drawing.shapes import KINDS, Label, Shape, kind_of
from verletcli.errors import quoted
from verletcli.maths.geometry import turned
from verletcli.maths.portable import cos, sin
from verletcli.physics.body import Spot
from verletcli.physics.solid import Solid
from verletcli.physics.validation import number, place

# Every shape names the fields of its geometry alike.
_PLACES = {"at", "centre", "centres", "corners", "end", "grid", "points", "start"}
_PLACES |= {"clear", "opaque"}
_LENGTHS = {"radius", "size", "spacing", "width"}
_ANGLES = {"angle", "angles"}


class Pinned(NamedTuple):
    """A shape that is drawn in the field, wherever the camera looks."""

    shape: Shape


def placed(
    shapes: Iterable[Shape] | Shape,
    at: Solid | Spot | ArrayLike = (0, 0),
    *,
    angle: float = 0.0,
    scale: float = 1.0,
) -> Iterator[Shape]:
    """Yields shapes that were drawn about (0, 0), scaled and turned about it, and then moved.

    A solid's origin is its centre of mass, so for a polygon give the spot `solid.at(x, y)` of the
    place that its corners were measured from.

    Args:
        shapes: One shape, or any number of them.
        at: Where (0, 0) goes. Given a solid or a spot on one, they ride on it and turn with it.
            They are in pixels, even if its scene is in metres.
        angle: How far to turn them clockwise, in radians, besides any solid's own angle.
        scale: How many times as large to draw them.
    """
    spot = Spot(at) if isinstance(at, Solid) else at
    if isinstance(spot, Spot):
        (x, y), metre = spot.place(), spot._scale
        origin, angle = (x * metre, y * metre), angle + getattr(spot.body, "angle", 0.0)
    else:
        origin = place(spot, "at")
    angle, scale = number(angle, "angle"), number(scale, "scale", 0)
    c, s = (cos(angle) * scale, sin(angle) * scale) if angle else (scale, 0.0)
    for shape in _each(shapes) if scale else ():
        if isinstance(shape, Pinned):
            raise ValueError("place shapes before you pin them, as in pinned(placed(shapes))")
        if isinstance(shape, Label) and angle:
            shape = _as_glyphs(shape)
        moved: dict[str, Any] = {}
        for name in kind_of(shape).geometry:
            if name in _PLACES | _LENGTHS | _ANGLES:
                value = np.asarray(getattr(shape, name), dtype=np.float64)
                if name in _PLACES:
                    moved[name] = turned(value, c, s) + origin if value.size else value
                else:
                    value = value * scale if name in _LENGTHS else value + angle
                    moved[name] = value if value.ndim else float(value)
        yield shape._replace(**moved)


def pinned(shapes: Iterable[Shape] | Shape) -> Iterator[Shape]:
    """Yields `shapes` so that they stay put when the camera moves, over all else."""
    for shape in _each(shapes):
        yield cast("Shape", shape if isinstance(shape, Pinned) else Pinned(shape))


def _each(shapes: Any) -> Iterable[Shape]:
    if isinstance(shapes, tuple(KINDS)):
        return [cast("Shape", shapes)]
    if not isinstance(shapes, Iterable):
        raise ValueError(f"give a shape or a list of them, not {quoted(shapes)}")
    return shapes


def _as_glyphs(label: Label) -> Shape:
    from verletcli.drawing.text_layout import label_glyphs
    from verletcli.drawing.validation import checked

    if any(isinstance(file, str) for file, _ in fonts_in(label.font)):
        raise ValueError(
            "to turn a Label, give its font as a Path, such as Path(__file__).parent / name"
        )
    return label_glyphs(cast("Label", checked(label, Path())))
