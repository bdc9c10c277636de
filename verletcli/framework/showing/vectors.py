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
from verletcli.maths.geometry import lengths, normalised, pairs, unit_circle
from verletcli.maths.portable import Floats, hypot, spread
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
# In halves of a label's size: other places for it round a tip, and points that it then covers.
_BESIDE = np.array(
    [(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2.4), (0, 2.4)]
)
_LABEL_POINTS = pairs(spread(-1, 1, 7), np.array([[-0.7], [0.7]])).reshape(-1, 2)
_UNSTEADY = {"normal", "friction", "contact", "impact", "hand"}
_PAINTS = {
    "weight": colours.CORAL, "attraction": colours.CORAL, "normal": colours.SKY,
    "contact": colours.SKY, "buoyancy": colours.SKY, "friction": colours.AMBER,
    "drag": colours.AMBER, "push": colours.ROSE, "hand": colours.ROSE, "impact": colours.SKY,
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
        *bodies: Subject | Sequence[Subject],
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
        self,
        *solids: Solid | Sequence[Solid],
        scale: float | None = None,
        metre: float | None = None,
    ) -> None:
        subjects = checked_subjects(solids, "Forces")
        self._solids = [each for each in subjects if isinstance(each, Solid)]
        if len(self._solids) < len(subjects):
            raise TypeError("Forces needs solids")
        self.scale = None if scale is None else number(scale, "scale", 0)
        self.metre = _checked_metre(metre)
        self._names: list[str] = []
        self._memory = np.zeros((1, 4))

    def _watch(self, board: "Board") -> None:
        """It remembers rows of a solid's number, a name's number and a force.

        The first row has the force that is drawn 75 long: the greatest weight, or with none the
        greatest steady pull that it has seen.
        """
        rows, pulls = [], [(False, 0.0)]
        for scene in (body for body in board._bodies if isinstance(body, Scene)):
            present = {id(solid) for solid in scene.solids}
            for index, solid in enumerate(self._solids):
                for name, force in forces_on(scene, solid) if id(solid) in present else ():
                    self._names += [name] * (name not in self._names)
                    rows.append((index, self._names.index(name), *force))
                    if name not in _UNSTEADY:
                        pulls.append((name == "weight", hypot(*force)))
        self._memory = np.array([(max(self._memory[0, 0], max(pulls)[1]), 0, 0, 0), *rows])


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
    if not vectors:
        return
    paper, field = board.colour["background"], np.array((board.width, board.height))
    starts, reaches = (
        np.array([each.start for each in vectors]),
        np.array([each.reach for each in vectors]),
    )
    tips = starts + reaches * np.minimum(_LONGEST / lengths(reaches), 1)[:, None]
    shafts = starts[:, None] + (tips - starts)[:, None] * spread(0, 1, 24)[:, None]
    # Points that a label should not cover.
    busy = shafts.reshape(-1, 2)
    for (_, reach, text, paint), shaft in zip(vectors, shafts, strict=True):
        half = np.array((text_size(text, _TEXT)[0] / 2, _TEXT / 2)) + 4
        tip = shaft[((shaft >= 0) & (shaft <= field)).all(axis=1)][-1]
        at = _label_place(tip, normalised(np.array(reach)), half, field, busy)
        busy = np.vstack((busy, at + half * _LABEL_POINTS))
        ends = at - (half[0] - 7, 0), at + np.array((half[0] - 7, 0))
        yield Line(*ends, _TEXT + 4, fade(paper, 0.75))
        yield Label(text, at, _TEXT, paint, "centre")
    # The shortest come last, so that none is hidden.
    for index in np.argsort(-lengths(reaches), kind="stable").tolist():
        # A rim of the backdrop keeps it clear against a body of its own colour.
        rims = 1.1 * unit_circle(6)
        yield Arrow(starts[index] + rims, tips[index] + rims, _SHAFT, paper)
        yield Arrow(starts[index], tips[index], _SHAFT, vectors[index].paint)
    yield Circle(starts, 2.6, board.colour["ink"])


def _label_place(tip: Floats, way: Floats, half: Floats, field: Floats, busy: Floats) -> Floats:
    """Beyond the tip if that is clear and in the picture, or else as near it as is."""
    places = np.clip(tip + np.vstack((way, _BESIDE)) * (half + 4), half, field - half)
    covered = (np.abs(places[:, None] - busy) < half).all(axis=2)
    best: Floats = places[np.count_nonzero(covered, axis=1).argmin()]
    return best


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
    palette, (usual, *_), rows = Palette(board.colour), overlay._memory[0], overlay._memory[1:]
    for solid_number, name_number, x, y in rows.tolist():
        solid, name = overlay._solids[int(solid_number)], overlay._names[int(name_number)]
        scale = (
            _WEIGHT_LENGTH / (usual or solid.mass * 900) if overlay.scale is None else overlay.scale
        )
        text = f"{name} {brief(hypot(x, y) / overlay.metre)} N" if overlay.metre else name
        paint = palette.of(None, _PAINTS.get(name, colours.VIOLET))
        yield Vector(view.point(solid.x, solid.y), (x * scale, y * scale), text, paint)
