"""Which solids pass through each other because they overlapped as they were joined.

An assembly is the bodies that unbroken joints connect. A fixed solid belongs to each assembly that
is joined to it, but does not make them one, so two dolls that hang from a ceiling still collide.
One that is fixed only later goes on connecting, so a doll can be pinned up by its trunk.

Parts are known by their serials, which a copy of the scene and a state both keep.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from verletcli.maths.portable import Floats, total
from verletcli.physics import shapes
from verletcli.physics.joints import Joint
from verletcli.physics.solid import Solid, grain_of, is_immovable, placed_shape

Pair = tuple[int, int]
# For each joined body, the assemblies that it is in. Only a fixed solid can be in several.
Membership = defaultdict[int, set[int]]


class Assemblies:
    """A scene's record of the pairs of solids that overlapped when they became connected."""

    def __init__(self) -> None:
        self._overlapping = np.empty((0, 2))
        # As of the last update: the serials of each joined body's joints.
        self._joints_of: dict[int, set[int]] = {}
        # The joined solids that have been fixed all along.
        self._bases: dict[int, Solid] = {}
        self._is_restored = False

    def is_outdated(self) -> bool:
        """Whether a release or a rewind has changed the pairs, with no change to the joints."""
        return self._is_restored or not all(map(is_immovable, self._bases.values()))

    def known_bodies(self) -> set[int]:
        return {*self._joints_of, *self._overlapping[:, 0].astype(np.intp).tolist()}

    def update(
        self, bodies: set[int], their_joints: Mapping[int, Joint], serials: Mapping[int, int]
    ) -> None:
        """Follows a change among some bodies, which no joint connects to any other, or just did."""
        joints = {n: joint for n, joint in their_joints.items() if joint.a.body and joint.b.body}
        ends = {n: (serials[id(j.a.body)], serials[id(j.b.body)]) for n, j in joints.items()}
        joined = (end.body for joint in joints.values() for end in (joint.a, joint.b))
        solids = {serials[id(body)]: body for body in joined if isinstance(body, Solid)}
        whole = [n for n, joint in joints.items() if not joint.broken]
        old_bases = {body: self._bases.pop(body) for body in bodies if body in self._bases}
        old = {body: self._joints_of.pop(body) for body in bodies if body in self._joints_of}
        # A joint that a rewind has mended is not a new one.
        before = _membership([ends[n] for n in whole if n in old.get(ends[n][0], ())], old_bases)
        may_be_base = (body for body in solids if body in old_bases or body not in old)
        bases = {body: solids[body] for body in may_be_base if is_immovable(solids[body])}
        now = _membership([ends[n] for n in whole], bases)
        is_theirs = np.isin(self._overlapping[:, 0], list(bodies))
        pairs = [
            (a, b)
            for a, b in self._overlapping[is_theirs].astype(np.intp).tolist()
            if now[a] & now[b] and before[a] & before[b]
        ]
        pairs += _new_overlaps(solids, before, now)
        self._keep(self._overlapping[~is_theirs], np.array(pairs, np.float64).reshape(-1, 2))
        self._bases |= bases
        self._is_restored = False
        for serial, pair in ends.items():
            for body in pair:
                self._joints_of.setdefault(body, set()).add(serial)

    def state(self) -> Floats:
        """The serials of the pairs that pass through each other."""
        return self._overlapping

    def restore(self, state: Floats) -> None:
        """Adds the pairs that it had then. Later joints outlast a rewind, so their pairs do too."""
        count = len(self._overlapping)
        self._keep(self._overlapping, np.asarray(state))
        self._is_restored |= len(self._overlapping) > count

    def _keep(self, *pairs: Floats) -> None:
        # As complex numbers, pairs are sorted and compared at one go.
        self._overlapping = np.unique(np.vstack(pairs).view(complex)).view(float).reshape(-1, 2)


def _new_overlaps(
    solids: Mapping[int, Solid], before: Membership, now: Membership
) -> Iterator[Pair]:
    members = defaultdict(list)
    for body in sorted(solids):
        # A sensor pushes nothing, so it may as well go on sensing.
        for assembly in () if solids[body].sensor else now[body]:
            members[assembly].append(body)
    shape_of = cache(lambda body: placed_shape(solids[body]))
    for bodies in members.values():
        if len(bodies) < 2 or set.intersection(*(before[body] for body in bodies)):
            continue
        for first, second in _near_pairs([solids[body] for body in bodies]):
            a, b = bodies[first], bodies[second]
            grain = min(grain_of(solids[a]), grain_of(solids[b]))
            if not before[a] & before[b] and shapes.overlap(shape_of(a), shape_of(b), grain):
                yield a, b


def _membership(joints: Sequence[Pair], bases: Mapping[int, Solid]) -> Membership:
    """Floods each assembly from one of its bodies, whose serial then names it."""
    neighbours = defaultdict(list)
    for a, b in joints:
        neighbours[a].append(b)
        neighbours[b].append(a)
    membership: Membership = defaultdict(set)
    for first in neighbours:
        left = [] if first in bases or first in membership else [first]
        while left:
            if first not in membership[body := left.pop()]:
                membership[body].add(first)
                left += () if body in bases else neighbours[body]
    return membership


def _near_pairs(solids: Sequence[Solid]) -> Iterator[Pair]:
    """Sweeps and prunes the boxes round their bounding circles, along the less crowded axis."""
    circles = np.array([(solid.x, solid.y, solid.bounding_radius) for solid in solids]).T
    low, high = circles[:2] - circles[2], circles[:2] + circles[2]
    orders = low.argsort(axis=1)
    stops = np.array([low[n, order].searchsorted(high[n, order]) for n, order in enumerate(orders)])
    along = min((0, 1), key=lambda axis: total(stops[axis]))
    order = orders[along]
    low, high = low[1 - along, order], high[1 - along, order]
    for place, (first, stop) in enumerate(zip(order.tolist(), stops[along].tolist(), strict=True)):
        later = slice(place + 1, stop)
        for second in order[later][
            (low[later] < high[place]) & (high[later] > low[place])
        ].tolist():
            yield min(first, second), max(first, second)
