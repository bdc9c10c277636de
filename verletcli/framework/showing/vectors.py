"""Overlays that draw labelled arrows from a body."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, fade
from verletcli.drawing.shapes import Arrow, Circle, Label, Line, Shape
from verletcli.drawing.ticks import brief
from verletcli.drawing.transform import Transform
from verletcli.drawing.typesetting import text_size
from verletcli.framework.body_colours import Palette
from verletcli.framework.showing.base import Onlooker
from verletcli.framework.showing.subjects import Subject, checked_subjects, place_of, velocity_of
from verletcli.maths.geometry import unit_circle
from verletcli.maths.portable import hypot
from verletcli.physics.bodies.parts import host_of
from verletcli.physics.bodies.solids import Solid
from verletcli.physics.checking import number
from verletcli.physics.free_body import forces_on
from verletcli.physics.scene import Scene

if TYPE_CHECKING:
    from verletcli.framework.board import Board

# In field units. An arrow shorter than the first is left out, and a blow's stops at the second.
_SHORTEST, _LONGEST = 5.0, 150.0
_WEIGHT_LENGTH, _SHAFT, _TEXT = 75.0, 3.2, 12.0
_PAINTS = {
    "weight": colours.CORAL, "attraction": colours.CORAL, "normal": colours.SKY,
    "contact": colours.SKY, "buoyancy": colours.SKY, "friction": colours.AMBER,
    "drag": colours.AMBER, "push": colours.ROSE,
}  # fmt: skip


class Vector(NamedTuple):
    # In the field.
    start: tuple[float, float]
    reach: tuple[float, float]
    text: str
    paint: Colour


class Velocity(Onlooker):
    """An arrow for each body's velocity. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them.
        seconds: The arrow reaches as far as the body would go in this long.
        metre: The pixels in a metre. With it, the label gives the speed in m/s.
        colour: The name of one of the board's colours, or a CSS colour.
    """

    def __init__(
        self,
        *bodies: Subject | list[Subject],
        seconds: float = 0.2,
        metre: float | None = None,
        colour: object = None,
    ) -> None:
        self._subjects, self.colour = checked_subjects(bodies, "a Velocity"), colour
        self.seconds, self.metre = number(seconds, "seconds", 0), _checked_metre(metre)


class Forces(Onlooker):
    """A labelled arrow for each force on each solid. Pass it to the board's `add`.

    Args:
        *solids: Solids, or lists of them.
        scale: An arrow's length for each unit of force. By default the greatest weight is 75 long.
        metre: The pixels in a metre. With it, labels give newtons, taking masses as kilograms.
    """

    def __init__(
        self, *solids: Solid | list[Solid], scale: float | None = None, metre: float | None = None
    ) -> None:
        subjects = checked_subjects(solids, "Forces")
        self._solids = [each for each in subjects if isinstance(each, Solid)]
        if len(self._solids) < len(subjects):
            raise TypeError("Forces needs solids")
        self.scale = None if scale is None else number(scale, "scale", 0)
        self.metre = _checked_metre(metre)
        # The force that is drawn 75 long.
        self._memory = np.zeros(1)

    def _watch(self, board: "Board") -> None:
        """With no weight to go by, it takes the greatest steady pull that it has seen."""
        pulls = [
            (name == "weight", hypot(*force))
            for _, forces in self._forces(board)
            for name, force in forces
            if name not in ("normal", "friction", "contact")
        ]
        self._memory = np.maximum(self._memory, max(pulls, default=(False, 0.0))[1])

    def _forces(
        self, board: "Board"
    ) -> Iterator[tuple[Solid, list[tuple[str, tuple[float, float]]]]]:
        for scene in (body for body in board._bodies if isinstance(body, Scene)):
            present = {id(solid) for solid in scene.solids}
            for solid in self._solids:
                if id(solid) in present:
                    yield solid, forces_on(scene, solid)


def _checked_metre(metre: float | None) -> float | None:
    return None if metre is None else number(metre, "metre", 1e-9)


def vector_shapes(
    onlookers: Sequence[Onlooker], board: "Board", view: Transform
) -> Iterator[Shape]:
    """Those of all the overlays together, so that no label covers another."""
    vectors = [
        vector
        for each in onlookers
        if isinstance(each, Velocity | Forces)
        for vector in (
            _velocities(each, board, view)
            if isinstance(each, Velocity)
            else _forces(each, board, view)
        )
        if hypot(*vector.reach) >= _SHORTEST
        and 0 <= vector.start[0] <= board.width
        and 0 <= vector.start[1] <= board.height
    ]
    paper = board.colour["background"]
    taken: list[tuple[float, float, float]] = []
    tips = [
        np.add(start, np.multiply(reach, min(_LONGEST / hypot(*reach), 1)))
        for start, reach, *_ in vectors
    ]
    for (_, reach, text, paint), tip in zip(vectors, tips, strict=True):
        half = text_size(text, _TEXT)[0] / 2
        x, y = _label_place(tip.tolist(), reach, half, board, taken)
        taken.append((x, y, half))
        yield Line((x - half + 3, y), (x + half - 3, y), _TEXT + 4, fade(paper, 0.75))
        yield Label(text, (x, y), _TEXT, paint, "centre")
    # After the labels, so that none hides a short arrow.
    for (start, _, _, paint), tip in zip(vectors, tips, strict=True):
        # A rim of the backdrop keeps it clear against a body of its own colour.
        rims = 1.1 * unit_circle(6)
        yield Arrow(start + rims, tip + rims, _SHAFT, paper)
        yield Arrow(start, tip, _SHAFT, paint)
    if vectors:
        yield Circle([vector.start for vector in vectors], 2.6, board.colour["ink"])


def _label_place(
    tip: list[float],
    reach: tuple[float, float],
    half: float,
    board: "Board",
    taken: list[tuple[float, float, float]],
) -> tuple[float, float]:
    """Beyond the tip, inside the field, and clear of the other labels."""
    dx, dy = (part / hypot(*reach) for part in reach)
    x = min(max(tip[0] + dx * (half + 8), half + 6), board.width - half - 6)
    y = min(max(tip[1] + dy * (_TEXT + 1), _TEXT), board.height - _TEXT)
    way = 1 if (dy > 0 and y < board.height - 4 * _TEXT) or y < 4 * _TEXT else -1
    for other_x, other_y, other_half in sorted(taken, key=lambda other: way * other[1]):
        if abs(x - other_x) < half + other_half + 8 and abs(y - other_y) < _TEXT + 4:
            y = other_y + way * (_TEXT + 4)
    return x, y


def _velocities(overlay: Velocity, board: "Board", view: Transform) -> Iterator[Vector]:
    paint, scale = (
        Palette(board.colour).of(overlay.colour, colours.TEAL),
        overlay.seconds * view.scale,
    )
    for subject in overlay._subjects:
        if not isinstance(subject, Solid) or host_of(subject):
            vx, vy = velocity_of(subject)
            text = f"{hypot(vx, vy) / overlay.metre:.1f} m/s" if overlay.metre else "velocity"
            yield Vector(view.point(*place_of(subject)), (vx * scale, vy * scale), text, paint)


def _forces(overlay: Forces, board: "Board", view: Transform) -> Iterator[Vector]:
    palette = Palette(board.colour)
    for solid, forces in overlay._forces(board):
        usual = float(overlay._memory[0]) or solid.mass * 900
        scale = _WEIGHT_LENGTH / usual if overlay.scale is None else overlay.scale
        for name, (x, y) in forces:
            text = f"{name} {brief(hypot(x, y) / overlay.metre)} N" if overlay.metre else name
            paint = palette.of(None, _PAINTS.get(name, colours.VIOLET))
            yield Vector(view.point(solid.x, solid.y), (x * scale, y * scale), text, paint)
