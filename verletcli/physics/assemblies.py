"""Which solids pass through each other because they overlapped as they were joined.

An assembly is the bodies that unbroken joints connect. A fixed solid belongs to each assembly that
is joined to it, but does not make them one, so two dolls that hang from a ceiling still collide.
One that is fixed only later goes on connecting, so a doll can be pinned up by its trunk.

Parts are known by their serials, which a copy of the scene and a state both keep.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from verletcli.maths.portable import Floats, total
from verletcli.physics import shapes
from verletcli.physics.joints import Joint
from verletcli.physics.solid import Solid, is_immovable, placed_shape

Pair = tuple[int, int]
# For each joined body, the assemblies that it is in. Only a fixed solid can be in several.
Membership = defaultdict[int, set[int]]


class Assemblies:
    """A scene's record of the pairs of solids that overlapped when they became connected."""

    def __init__(self) -> None:
        self._overlapping: set[Pair] = set()
        # As of the last update: the two bodies of every joint, and which joints were unbroken.
        self._ends: dict[int, Pair] = {}
        self._whole: list[int] = []
        # The joined solids that have been fixed all along.
        self._bases: dict[int, Solid] = {}
        self._is_restored = False

    def is_outdated(self) -> bool:
        """Whether a release or a rewind has changed the pairs, with no change to the joints."""
        return self._is_restored or not all(map(is_immovable, self._bases.values()))

    def update(
        self, every_joint: Iterable[Joint], serials: Mapping[int, int]
    ) -> list[tuple[Solid, Solid]]:
        """Follows the scene's joints, and returns the pairs that pass through each other."""
        joints = [joint for joint in every_joint if joint.a.body and joint.b.body]
        whole = [serials[id(joint)] for joint in joints if not joint.broken]
        bodies = (end.body for joint in joints for end in (joint.a, joint.b))
        by_serial = {serials[id(body)]: body for body in bodies if isinstance(body, Solid)}
        if whole != self._whole or self.is_outdated():
            ends = {
                serials[id(joint)]: (serials[id(joint.a.body)], serials[id(joint.b.body)])
                for joint in joints
            }
            self._reconnect(by_serial, ends, whole)
        return [(by_serial[a], by_serial[b]) for a, b in self._overlapping]

    def state(self) -> Floats:
        return np.array(sorted(self._overlapping), np.float64).reshape(-1, 2)

    def restore(self, state: Floats) -> None:
        """Adds the pairs that it had then. Later joints outlast a rewind, so their pairs do too."""
        if lost := {(a, b) for a, b in state.astype(np.intp).tolist()} - self._overlapping:
            self._overlapping |= lost
            self._is_restored = True

    def _reconnect(self, solids: dict[int, Solid], ends: dict[int, Pair], whole: list[int]) -> None:
        # A joint that a rewind has mended is not a new one.
        before = _membership([ends[joint] for joint in whole if joint in self._ends], self._bases)
        connecting = {body for pair in self._ends.values() for body in pair} - self._bases.keys()
        joined = {body for pair in ends.values() for body in pair} & solids.keys()
        bases = {body: solids[body] for body in joined - connecting if is_immovable(solids[body])}
        now = _membership([ends[joint] for joint in whole], bases)
        self._overlapping = {
            (a, b) for a, b in self._overlapping if now[a] & now[b] and before[a] & before[b]
        }
        members = defaultdict(list)
        for body in sorted(joined):
            # A sensor pushes nothing, so it may as well go on sensing.
            for assembly in () if solids[body].sensor else now[body]:
                members[assembly].append(body)
        shape_of = cache(lambda body: placed_shape(solids[body]))
        for bodies in members.values():
            if set.intersection(*(before[body] for body in bodies)):
                continue
            for first, second in _near_pairs([solids[body] for body in bodies]):
                a, b = bodies[first], bodies[second]
                if not before[a] & before[b] and shapes.overlap(shape_of(a), shape_of(b)):
                    self._overlapping.add((a, b))
        self._ends, self._whole, self._bases, self._is_restored = ends, whole, bases, False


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
