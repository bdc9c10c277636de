"""A scene with no board as a source, and the camera that brings it into view.

Each call runs a copy of the scene, on a board that is made for it. A script's `reset` goes back to
the moment of the call, and each named solid is a handle. The scene keeps its own gravity and
damping unless they are `set`.

A scene that lies in the field of 640x400 is drawn where it is. Any other is centred, and shrunk if
need be, so that its bodies, walls, taps and the fixed ends of its joints are in view. A trial run
of up to 4 s makes room for what swings or rolls nearby, but not for what flies off. Of a floor or a
wall that is more than 5000 pixels long, only the nearest part is shown. With `field`, the picture
shows the scene from (0, 0) to that corner.

The framing is in pixels, whatever the scene counts in, and so are a script's places in the picture.
A trace has the scene's own coordinates.

Reference: A scene as a source
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verletcli.board import parameters
from verletcli.board.board import Board
from verletcli.board.camera import Camera
from verletcli.board.loader import LoadedBoard
from verletcli.drawing.view import IDENTITY, Transform
from verletcli.errors import VerletError, notice
from verletcli.maths.portable import Floats
from verletcli.options.source import Options
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Pulley
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.validation import number
from verletcli.physics.water import Water
from verletcli.sources.board import BoardSource
from verletcli.sources.source import Frames
from verletcli.values import Size

# How far outside the field a body may reach, and the middle of a floor or a wall may lie.
_OVERHANG, _FIXTURE_OVERHANG = 2.0, 60.0
# A floor longer than this stands for an endless one, and is not shown whole.
_ENDLESS = 5000.0
# The share of the field that a framed scene fills.
_FILLED = 0.9
# The trial lasts as long as the usual clip, unless the scene has so many points that it would lag.
_TRIAL_STEPS, _TRIAL_POINT_STEPS, _STEPS_A_SAMPLE = 240, 50_000, 4


class SceneSource(BoardSource):
    def __init__(self, scene: Scene, options: Options) -> None:
        with _blaming_the_scene(), np.errstate(all="ignore"):
            # Copied now, so that a clip is not changed by what the user does to the scene later.
            self._scene = deepcopy(scene)
            self._scene._make_ready()
            is_chosen = "field" in options.given
            self._view = IDENTITY if is_chosen else _view_of(self._scene, options.field)
            board = _board_for(self._scene, self._view)
        super().__init__("scene", LoadedBoard("scene", board), options)

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        if self._view == IDENTITY and _shows_nothing(self._scene, self.options.field):
            notice("the scene's bodies start outside the field; leave out `field` to frame them")
        return super().raw_frames(times, jobs)


def _board_for(scene: Scene, view: Transform) -> type[Board]:
    """Makes a board whose gravity and damping default to the scene's, so that `set` works."""
    pull_is_a_pair = np.ndim(scene.gravity) > 0
    pull = parameters.gravity(scene._gravity_vector()[1])
    if scene.metre:
        pull = parameters.Real(pull.default, *pull.range, "downward pull, in m/s²")

    class SceneBoard(Board):
        """A scene with no board of its own."""

        gravity = pull
        damping = parameters.damping(number(scene.damping, "damping", 0, 1))

        def build(self) -> None:
            copy = self.add(deepcopy(scene))
            copy.damping = None
            if not pull_is_a_pair:
                copy.gravity = None
            if view != IDENTITY:
                middle = view.inverse().point(self.width / 2, self.height / 2)
                self.add(Camera(np.divide(middle, scene._scale), zoom=view.scale))

        def step(self) -> None:
            with _blaming_the_scene():
                super().step()

    if pull_is_a_pair:
        # One number cannot stand for it, so it is no parameter.
        SceneBoard.gravity = None  # type: ignore[assignment]
    return SceneBoard


@contextmanager
def _blaming_the_scene() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as fault:
        raise VerletError(f"cannot run a copy of the scene: {fault}") from fault


def _view_of(scene: Scene, field: Size) -> Transform:
    """The transform that centres a scene and shrinks it to fit, or the identity if it fits."""
    loose, fixed = _loose_boxes(scene), _fixed_boxes(scene)
    walls = np.array(() if scene.walls is None else scene.walls, np.float64).reshape(-1, 2, 2)
    walls = walls * scene._scale
    middles = (fixed[:, 0] + fixed[:, 1]) / 2
    marks = np.concatenate((middles, walls[~_are_endless(walls)].reshape(-1, 2)))
    nearest = np.clip(np.divide(field, 2), fixed[:, 0], fixed[:, 1])
    is_seen = _lie_in(field, loose, _OVERHANG) and _lie_in(field, nearest, _OVERHANG)
    if is_seen and _lie_in(field, marks, _FIXTURE_OVERHANG):
        return IDENTITY
    box = _with_fixtures(loose, np.concatenate((fixed, walls)))
    low, high = _with_paths(scene, box, max(*field, *(box[1] - box[0])))
    scale = 1 / max(1.0, *((high - low) / field / _FILLED).tolist())
    x, y = ((field - (low + high) * scale) / 2).tolist()
    return Transform(scale, (x, y))


def _shows_nothing(scene: Scene, field: Size) -> bool:
    """Whether the scene has bodies, and all of them are outside the field."""
    boxes = np.concatenate((_loose_boxes(scene), _fixed_boxes(scene)))
    is_seen = ((boxes[:, 1] > 0) & (boxes[:, 0] < field)).all(axis=1)
    return bool(len(boxes)) and not is_seen.any()


def _lie_in(field: Size, places: Floats, overhang: float) -> bool:
    return bool(((places >= -overhang) & (places <= np.add(field, overhang))).all())


def _are_endless(boxes: Floats) -> NDArray[np.bool_]:
    return np.asarray((boxes[:, 1] - boxes[:, 0] > _ENDLESS).any(axis=1))


def _with_fixtures(loose: Floats, fixed: Floats) -> Floats:
    """The box round the loose and the fixed boxes. An endless one adds only its nearest point."""
    is_endless = _are_endless(fixed)
    whole = np.concatenate((loose, fixed[~is_endless]))
    if not len(whole):
        return _around(fixed)
    box = _around(whole)
    nearest = np.clip((box[0] + box[1]) / 2, fixed[is_endless, 0], fixed[is_endless, 1])
    return _around(np.concatenate((box, nearest)))


def _with_paths(scene: Scene, box: Floats, leeway: float) -> Floats:
    """Grows a box to hold what swings or rolls nearby in a trial run, but not what flies off."""
    trial = deepcopy(scene)
    bodies = [b for b in trial.bodies if isinstance(b, Solid | Mesh) and not _is_fixed(b)]
    samples = []
    for step in range(_TRIAL_STEPS if bodies else 0):
        trial.step(1 / 60)
        if step % _STEPS_A_SAMPLE == 0:
            samples.append([_box_of(body) for body in bodies])
        if len(trial.positions()) * step > _TRIAL_POINT_STEPS:
            break
    if not samples:
        return box
    paths = np.array(samples) * scene._scale
    stays = ((paths >= box[0] - leeway) & (paths <= box[1] + leeway)).all(axis=(0, 2, 3))
    return _around(np.concatenate((box, paths[:, stays].reshape(-1, 2))))


def _loose_boxes(scene: Scene) -> Floats:
    """The boxes of what moves, and of the taps of liquids, as an array of (box, corner, axis)."""
    boxes = []
    for body in scene.bodies:
        if isinstance(body, Fluid):
            boxes += [_around(np.array(tap.at, np.float64)) for tap in body._taps]
        if not (isinstance(body, Water) or _is_fixed(body)) and _has_extent(body):
            boxes.append(_box_of(body))
    return np.array(boxes).reshape(-1, 2, 2) * scene._scale


def _fixed_boxes(scene: Scene) -> Floats:
    boxes = [_box_of(solid) for solid in scene.solids if is_immovable(solid)]
    boxes += [_around(body.surface()) for body in scene.bodies if isinstance(body, Water)]
    for joint in scene.joints:
        places = [end.place() for end in (joint.a, joint.b) if end.body is None]
        places += joint._route[1:3] if isinstance(joint, Pulley) else ()
        boxes += [_around(np.array(place)) for place in places]
    return np.array(boxes).reshape(-1, 2, 2) * scene._scale


def _is_fixed(body: object) -> bool:
    return isinstance(body, Solid) and is_immovable(body)


def _has_extent(body: Solid | Mesh | Fluid) -> bool:
    return isinstance(body, Solid) or bool(body.points.size)


def _box_of(body: Solid | Mesh | Fluid) -> Floats:
    """The box round a body, in the scene's own units."""
    if not isinstance(body, Solid):
        return _around(body.positions())
    shape = body._geometry
    if shape.is_ball:
        return np.add((body.x, body.y), [[-shape.bounding_radius], [shape.bounding_radius]])
    rings = [figure.rings[0] for figure in shape.figures] or [shape.outline]
    return _around(body._in_field(np.concatenate(rings)))


def _around(places: Floats) -> Floats:
    """The top left and the bottom right of the smallest box that holds these points."""
    places = places.reshape(-1, 2)
    return np.array((places.min(axis=0), places.max(axis=0)))
