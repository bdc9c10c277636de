"""The overlays that draw arrows, for velocities and for forces."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from verletcli.board.overlay_base import (
    BoardView,
    Overlay,
    Subject,
    checked_subjects,
    place_of,
    velocity_of,
)
from verletcli.board.overlays.subjects import mass_of, scale_of, scene_of
from verletcli.board.solid_renderer import BodyColours
from verletcli.drawing import colours
from verletcli.drawing.chart import quantity
from verletcli.drawing.colours import Colour, fade
from verletcli.drawing.shapes import Arrow, Circle, Label, Line, Shape
from verletcli.drawing.text_layout import text_size
from verletcli.drawing.view import Transform
from verletcli.maths.geometry import lengths, normalised, pairs, unit_circle
from verletcli.maths.portable import Floats, hypot, log, spread, total
from verletcli.physics.free_body import forces_on
from verletcli.physics.mesh import Mesh
from verletcli.physics.queries import Force
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid
from verletcli.physics.validation import BodyColour, number

# In field units. An arrow shorter than the first is left out, and a blow's stops at the second.
_SHORTEST_ARROW, _LONGEST_ARROW = 5.0, 150.0
_WEIGHT_LENGTH, _LAUNCH_LENGTH, _SHAFT, _ARROW_TEXT = 75.0, 60.0, 3.2, 12.0
# Under this gravity, in pixels a second squared, arrows that reach so many seconds ahead look well.
_USUAL_GRAVITY, _USUAL_SECONDS = 900.0, 0.2
# In halves of a label's size: other places for it round a tip, and points that it then covers.
_LABEL_OFFSETS = np.array(
    [(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2.4), (0, 2.4)]
)
_LABEL_POINTS = pairs(spread(-1, 1, 7), np.array([[-0.7], [0.7]])).reshape(-1, 2)
_UNSTEADY_FORCES = {"normal", "friction", "contact", "impact", "hand"}
_FORCE_COLOURS = {
    "weight": colours.CORAL, "attraction": colours.CORAL, "normal": colours.SKY,
    "contact": colours.SKY, "buoyancy": colours.SKY, "friction": colours.AMBER,
    "drag": colours.AMBER, "push": colours.ROSE, "hand": colours.ROSE, "impact": colours.SKY,
}  # fmt: skip


class _Vector(NamedTuple):
    # In the field.
    start: tuple[float, float]
    reach: tuple[float, float]
    text: str
    paint: Colour


class Velocity(Overlay):
    """An arrow for each body's velocity. Pass it to the board's `add`.

    By default the fastest body's arrow starts 60 pixels long. If all start at rest, a fall of 100
    pixels gives an arrow of 85. The scale then holds, unless an arrow would be over 150 long, when
    it shrinks to fit. A mesh or a fluid stands for the mean of its points.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them.
        seconds: The arrow reaches as far as the body would go in this long. By default the arrows
            are scaled to suit the bodies' speeds.
        metre: The pixels in a metre, for labels in m/s in a scene that has no `metre` itself.
        colour: The name of one of the board's colours, or a CSS colour.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        seconds: float | None = None,
        metre: float | None = None,
        colour: BodyColour = None,
    ) -> None:
        self._subjects, self.colour = checked_subjects(bodies, "a Velocity"), colour
        self.seconds = None if seconds is None else number(seconds, "seconds", 0)
        self.metre = _checked_metre(metre)

    def _watch(self, board: BoardView) -> None:
        """Records the greatest speed at the start, and the greatest so far, in the world."""
        speeds = [hypot(*velocity_of(each)) * scale_of(each) for each in self._subjects]
        fastest = max((speed for speed in speeds if math.isfinite(speed)), default=0.0)
        first, most = self._memory if self._memory.size else (fastest, fastest)
        self._memory = np.array((first, max(most, fastest)))

    def _length_for_speed(self, board: BoardView, zoom: float) -> float:
        """An arrow's length in the field, for each pixel a second in the world.

        The usual scale is set at the start, so that arrows can be compared over time. It shrinks
        only if the longest arrow would otherwise be cut.
        """
        if self.seconds is not None:
            return self.seconds * zoom
        first, most = self._memory.tolist()
        # Less than a pixel a second is rest.
        if first * zoom >= 1:
            usual = _LAUNCH_LENGTH / first
        else:
            # The speed of a fall across the picture goes as the root of gravity.
            pull = max(hypot(*each._gravity_vector()) * each._scale for each in board._added_scenes)
            usual = _USUAL_SECONDS * (math.sqrt(_USUAL_GRAVITY * zoom / pull) if pull else zoom)
        return float(min(usual, _LONGEST_ARROW / most) if most else usual)

    def _vectors(self, board: BoardView, view: Transform) -> Iterator[_Vector]:
        paint = BodyColours(board.colour).of(self.colour, colours.TEAL)
        for subject in self._subjects:
            if scene := scene_of(subject, board):
                (vx, vy), text = velocity_of(subject), "velocity"
                if metre := _units_in_a_metre(scene, self.metre):
                    speed = hypot(vx, vy) / metre
                    text = f"{speed:.1f} m/s" if 1 <= speed < 100 else quantity(speed, "m/s")
                scale = self._length_for_speed(board, view.scale) * scene._scale
                yield _Vector(_start_of(subject, view), (vx * scale, vy * scale), text, paint)


class Forces(Overlay):
    """A labelled arrow for each force on each solid. Pass it to the board's `add`.

    The forces are the weight, a `push`, the pointer's hand, the normal force and the friction of
    each solid that it touches, a blow's impact, the contact of a mesh, buoyancy, wind, attraction,
    each joint's force, and the drag of any damping. They are those of the last step, so the first
    frame has only the weight and the push. An arrow under 5 pixels long is left out, and one over
    150 is cut to that.

    Args:
        *solids: Solids, or lists of them.
        scale: An arrow's pixels for each unit of force, which is a newton in a scene of metres. By
            default the greatest weight is 75 long.
        metre: The pixels in a metre, for labels in newtons in a scene that has no `metre` itself.
            Masses are then taken as kilograms.
    """

    _KINDS: ClassVar[tuple[type[Solid | Mesh], ...]] = (Solid,)

    def __init__(
        self,
        *solids: Solid | Sequence[Solid],
        scale: float | None = None,
        metre: float | None = None,
    ) -> None:
        subjects = checked_subjects(solids, "Forces")
        self._subjects = [each for each in subjects if isinstance(each, self._KINDS)]
        if len(self._subjects) < len(subjects):
            raise TypeError("Forces needs solids")
        self.scale = None if scale is None else number(scale, "scale", 0)
        self.metre = _checked_metre(metre)
        self._names: list[str] = []
        self._memory = np.zeros((1, 4))

    def _forces_on(self, scene: Scene, body: Solid | Mesh) -> list[tuple[str, Force]]:
        return forces_on(scene, body) if isinstance(body, Solid) else []

    def _watch(self, board: BoardView) -> None:
        """Records rows of a solid's number, a name's number and a force.

        The first row has the force that is drawn 75 long: the greatest weight, or with none the
        greatest steady pull that it has seen.
        """
        rows, pulls = [], [(False, 0.0)]
        for index, body in enumerate(self._subjects):
            if scene := scene_of(body, board):
                for name, force in self._forces_on(scene, body):
                    self._names += [name] * (name not in self._names)
                    rows.append((index, self._names.index(name), *force))
                    if name not in _UNSTEADY_FORCES:
                        pulls.append((name == "weight", hypot(*force)))
        self._memory = np.array([(max(self._memory[0, 0], max(pulls)[1]), 0, 0, 0), *rows])

    def _vectors(self, board: BoardView, view: Transform) -> Iterator[_Vector]:
        palette, usual = BodyColours(board.colour), float(self._memory[0, 0])
        for solid_number, name_number, x, y in self._memory[1:].tolist():
            solid, name = self._subjects[int(solid_number)], self._names[int(name_number)]
            if scene := scene_of(solid, board):
                weight = usual or mass_of(solid) * _USUAL_GRAVITY / scene._scale
                scale = _WEIGHT_LENGTH / weight if self.scale is None else self.scale
                metre = _units_in_a_metre(scene, self.metre)
                text = f"{name} {quantity(hypot(x, y) / metre, 'N')}" if metre else name
                paint = palette.of(None, _FORCE_COLOURS.get(name, colours.VIOLET))
                yield _Vector(_start_of(solid, view), (x * scale, y * scale), text, paint)


class BodyForces(Forces):
    """The arrows of `--show forces`, which go on a mesh with no pins too.

    A mesh has its weight and its drag. Whatever else changes its momentum is one force of contact.
    """

    _KINDS = (Solid, Mesh)

    def __init__(self, bodies: Sequence[Any]) -> None:
        super().__init__(bodies)
        self._momenta: dict[int, Floats] = {}

    def _forces_on(self, scene: Scene, body: Solid | Mesh) -> list[tuple[str, Force]]:
        if isinstance(body, Solid) or (mass := mass_of(body)) == math.inf:
            return super()._forces_on(scene, body)
        velocities = body.velocities.reshape(-1, 2).T
        momentum = np.array([total(axis / body._masses.inverse) for axis in velocities])
        before, self._momenta[id(body)] = self._momenta.get(id(body)), momentum
        weight = np.multiply(scene._gravity_vector(), mass)
        forces = {"weight": weight, "drag": momentum * 60 * log(max(scene.damping, 1e-9))}
        if before is not None and (readings := scene._stepper.readings):
            forces["contact"] = (momentum - before) / readings._dt - weight - forces["drag"]
        return [(name, (float(x), float(y))) for name, (x, y) in forces.items() if x or y]


def _units_in_a_metre(scene: Scene, asked: float | None) -> float | None:
    """A scene that has a `metre` is in SI already, whatever an overlay has been told."""
    return 1.0 if scene.metre else asked


def _start_of(subject: Subject, view: Transform) -> tuple[float, float]:
    (x, y), scale = place_of(subject), scale_of(subject)
    return view.point(x * scale, y * scale)


def _checked_metre(metre: float | None) -> float | None:
    return None if metre is None else number(metre, "metre", 1e-9)


def _shown(overlays: Sequence[Overlay], board: BoardView, view: Transform) -> list[_Vector]:
    return [
        vector
        for each in overlays
        if isinstance(each, Velocity | Forces)
        for vector in each._vectors(board, view)
        if hypot(*vector.reach) >= _SHORTEST_ARROW
        and 0 <= vector.start[0] <= board.width
        and 0 <= vector.start[1] <= board.height
    ]


def _shafts(vectors: Sequence[_Vector]) -> Floats:
    """Points along each arrow, from its start to its tip."""
    starts = np.reshape([each.start for each in vectors], (-1, 2))
    reaches = np.reshape([each.reach for each in vectors], (-1, 2))
    reaches = reaches * np.minimum(_LONGEST_ARROW / lengths(reaches), 1)[:, None]
    shafts: Floats = starts[:, None] + reaches[:, None] * spread(0, 1, 24)[:, None]
    return shafts


def arrow_points(board: BoardView, view: Transform) -> Floats:
    """Points of the field that a board's arrows pass through."""
    return _shafts(_shown(board._overlays, board, view))[:, 2::3].reshape(-1, 2)


def arrow_shapes(overlays: Sequence[Overlay], board: BoardView, view: Transform) -> Iterator[Shape]:
    """Yields the arrows of all the overlays together, so that no label covers another."""
    if not (vectors := _shown(overlays, board, view)):
        return
    paper, field = board.colour["background"], np.array((board.width, board.height))
    shafts = _shafts(vectors)
    starts, tips = shafts[:, 0], shafts[:, -1]
    # Points that a label should not cover.
    boxes = np.reshape([box for each in overlays for box in each._boxes(board)], (-1, 1, 2, 2))
    within = boxes[:, :, 0] + boxes[:, :, 1] * (_LABEL_POINTS + 1) / 2
    busy = np.vstack((shafts.reshape(-1, 2), within.reshape(-1, 2)))
    for (_, reach, text, paint), shaft in zip(vectors, shafts, strict=True):
        half = np.array((text_size(text, _ARROW_TEXT)[0] / 2, _ARROW_TEXT / 2)) + 4
        tip = shaft[((shaft >= 0) & (shaft <= field)).all(axis=1)][-1]
        at = _label_place(tip, normalised(np.array(reach)), half, field, busy)
        busy = np.vstack((busy, at + half * _LABEL_POINTS))
        ends = at - (half[0] - 7, 0), at + np.array((half[0] - 7, 0))
        yield Line(*ends, _ARROW_TEXT + 4, fade(paper, 0.75))
        yield Label(text, at, _ARROW_TEXT, paint, "centre")
    # The shortest come last, so that none is hidden.
    for index in np.argsort(-lengths(tips - starts), kind="stable").tolist():
        # A rim of the backdrop keeps it clear against a body of its own colour.
        rims = 1.1 * unit_circle(6)
        yield Arrow(starts[index] + rims, tips[index] + rims, _SHAFT, paper)
        yield Arrow(starts[index], tips[index], _SHAFT, vectors[index].paint)
    yield Circle(starts, 2.6, board.colour["ink"])


def _label_place(tip: Floats, way: Floats, half: Floats, field: Floats, busy: Floats) -> Floats:
    """Returns a label's place: beyond its arrow's tip if that is clear, or else beside it."""
    places = np.clip(tip + np.vstack((way, _LABEL_OFFSETS)) * (half + 4), half, field - half)
    covered = (np.abs(places[:, None] - busy) < half).all(axis=2)
    best: Floats = places[np.count_nonzero(covered, axis=1).argmin()]
    return best
