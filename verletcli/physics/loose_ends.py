"""The two halves of each rope that has snapped, which swing and fall but pull on nothing.

Each half is a short chain that hangs from its end of the joint, and lies on the walls and on fixed
solids. It is solved in one pass from that end, as in Müller, Kim and Chentanez's "Fast Simulation
of Inextensible Hair and Fur" (2012). The halves stay out of the solver's tables, so that they
change no bit of any body.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from verletcli.maths.geometry import lengths, normalised, normals, rolled
from verletcli.maths.portable import Floats, sin
from verletcli.physics.body import Unhashed, kept
from verletcli.physics.joints import Joint, Pulley, Rope
from verletcli.physics.layout import Walls
from verletcli.physics.solid import Solid

_LINKS, _RATE = 12, 120
# The share of its speed that a point keeps each 1/60 s, in the air and on a surface.
_IN_AIR, _SLIDING = 0.965, 0.6
# The share of a point's pull on its leader that the leader feels. At 1, the chain jitters.
_REACTION = 0.9
# A free end's speed as it springs back, in lengths of its half a second.
_RECOIL = 2.5
# In pixels: how far a point lies above a surface, and how far under one it is still put back.
_CLEARANCE, _SKIN = 1.25, 4.0


class LooseEnds:
    """A scene's snapped ropes."""

    def __init__(self) -> None:
        # By the joint's serial: the places and then the velocities, as (2, halves, points, 2).
        self._motions: dict[int, Floats] = {}
        self._ropes: dict[int, Rope | Pulley] = {}

    def __bool__(self) -> bool:
        return bool(self._ropes)

    def halves(self) -> Iterator[tuple[Rope | Pulley, Floats]]:
        """Yields each rope that is still in the scene, with the points of its two halves."""
        for serial, rope in self._ropes.items():
            if rope._host:
                points = self._motions[serial][0].copy()
                # A board may have moved an end since the step.
                points[:, 0] = rope.a.place(), rope.b.place()
                yield rope, points

    def take_in(self, joints: dict[int, Joint]) -> None:
        """Cuts the ropes that have just snapped, from among a scene's joints by serial."""
        for serial, joint in joints.items():
            if isinstance(joint, Rope | Pulley) and joint.broken and serial not in self._ropes:
                self._ropes[serial], self._motions[serial] = joint, _cut(joint)

    def step(
        self, dt: float, gravity: tuple[float, float], walls: Walls | None, fixed: Sequence[Solid]
    ) -> None:
        for serial in [serial for serial, rope in self._ropes.items() if not rope._host]:
            del self._ropes[serial], self._motions[serial]
        if not (ropes := list(self._ropes.values())):
            return
        points, velocities = np.concatenate(list(self._motions.values()), axis=1)
        ends = np.array([end.place() for rope in ropes for end in (rope.a, rope.b)])
        links = np.repeat([rope.length / (2 * _LINKS) for rope in ropes], 2)
        substeps, pixel = math.ceil(dt * _RATE), 1 / ropes[0]._scale
        h = dt / substeps
        for left in range(substeps, 0, -1):
            free = points + (velocities * kept(_IN_AIR, h) + np.array(gravity) * h) * h
            moved = _kept_out(points, free, walls, fixed, pixel)
            moved[:, 0] = points[:, 0] + (ends - points[:, 0]) / left
            is_sliding, pulls = (moved != free).any(axis=2), _follow_leader(moved, links)
            velocities = (moved - points) / h
            velocities[:, :-1] -= pulls[:, 1:] * (_REACTION / h)
            velocities[is_sliding] *= kept(_SLIDING, h)
            points = moved
        motions = np.split(np.stack((points, velocities)), len(ropes), axis=1)
        self._motions = dict(zip(self._ropes, motions, strict=True))

    def state(self) -> Floats:
        """Returns a row for each rope: its serial, and then its motion."""
        rows = [np.append(serial, motion) for serial, motion in self._motions.items()]
        return np.array(rows, np.float64).view(Unhashed)

    def restore(self, state: Floats, joints: dict[int, Joint]) -> None:
        self._ropes, self._motions = {}, {}
        for row in np.array(state):
            if isinstance(rope := joints.get(serial := int(row[0])), Rope | Pulley):
                self._ropes[serial], self._motions[serial] = rope, row[1:].reshape(2, 2, -1, 2)
        # One that was made since then is not restored, and stays broken.
        self.take_in(joints)


def _cut(rope: Rope | Pulley) -> Floats:
    """Returns the motion of a rope's halves as they spring apart."""
    corners = rope._route[1:3] if isinstance(rope, Pulley) else ()
    route = np.array([rope.a.place(), *corners, rope.b.place()])
    legs = np.diff(route, axis=0)
    spans, shares = lengths(legs), np.arange(_LINKS + 1) / _LINKS
    reached = np.append(0.0, spans.cumsum())
    along = np.array((shares / 2, 1 - shares / 2)) * reached[-1]
    leg = reached[1:-1].searchsorted(along)
    points = route[leg] + normalised(legs)[leg] * (along - reached[leg])[..., None]
    back = normalised(legs)[leg] * np.array((-1, 1))[:, None, None]
    # It snakes as it comes back, or an upright half would stay balanced on its end.
    recoil = back + normals(back) * sin(shares * 8)[:, None] * 0.8
    return np.stack((points, recoil * shares[:, None] * (_RECOIL * rope.length / 2)))


def _follow_leader(points: Floats, links: Floats) -> Floats:
    """Pulls each point to within a link of the one before it. Returns how far each was moved."""
    pulls = np.zeros_like(points)
    for index in range(1, _LINKS + 1):
        back = points[:, index - 1] - points[:, index]
        span = np.maximum(lengths(back), 1e-300)
        pulls[:, index] = back * (np.maximum(span - links, 0) / span)[:, None]
        points[:, index] += pulls[:, index]
    return pulls


def _kept_out(
    before: Floats, after: Floats, walls: Walls | None, fixed: Sequence[Solid], pixel: float
) -> Floats:
    """Returns where points get to, if each stops at any surface that it would cross."""
    starts, ends, clearance = before.reshape(-1, 2), after.reshape(-1, 2).copy(), _CLEARANCE * pixel
    low, high = np.minimum(starts, ends) - clearance, np.maximum(starts, ends) + clearance
    centres = np.array([(solid.x, solid.y) for solid in fixed]).reshape(-1, 1, 2)
    radii = np.array([solid.bounding_radius for solid in fixed]).reshape(-1, 1, 1)
    are_near = ((low < centres + radii) & (high > centres - radii)).all(axis=2)
    for index in np.flatnonzero(are_near.any(axis=1)).tolist():
        near = are_near[index]
        for corners, edges in _surface(fixed[index], starts[near]):
            ends[near] += _way_out(starts[near], ends[near], corners, edges, pixel)
    if walls:
        ends = ends.clip(np.add(walls[:2], clearance), np.subtract(walls[2:], clearance))
    return ends.reshape(after.shape)


def _surface(solid: Solid, near: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yields the corners and the edges of each of a solid's rings, for some points `near` it."""
    shape, centre = solid._geometry, np.array((solid.x, solid.y))
    if shape.is_ball:
        # Each point meets the tangent that is nearest to it.
        out = normalised(near - centre)[:, None] * shape.bounding_radius
        across = out[..., ::-1] * (-1, 1)
        yield centre + out - across, 2 * across
        return
    for ring in [ring for figure in shape.figures for ring in figure.rings] or [shape.outline]:
        corners = solid._in_field(ring)
        yield corners, rolled(corners, 1) - corners


def _way_out(starts: Floats, ends: Floats, corners: Floats, edges: Floats, pixel: float) -> Floats:
    """Returns how each point must move to undo the deepest of its crossings of some edges."""
    out, clearance = normals(edges), _CLEARANCE * pixel
    was, depth = (clearance - _dot(at[:, None] - corners, out) for at in (starts, ends))
    along = _dot(ends[:, None] - corners, edges)
    depth *= (depth > 0) & (was < _SKIN * pixel) & (along >= 0) & (along <= _dot(edges, edges))
    moves: Floats = (depth[..., None] * out)[np.arange(len(ends)), depth.argmax(axis=1)]
    return moves


def _dot(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]
