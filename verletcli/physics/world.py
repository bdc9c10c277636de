"""Solids that fall and collide inside a box.

A solid keeps its velocity rather than its last place and angle. For a fixed step the two are the
same Verlet scheme, and this form lets an overlap be removed without adding speed.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

import numpy as np

from verletcli.maths.portable import Floats, clamp, hypot, total
from verletcli.physics.body import Body, kept
from verletcli.physics.contacts import Contact
from verletcli.physics.neighbours import close_pairs
from verletcli.physics.solids import Solid, Touch, touches, wall_touches

_TOP_SPEED = 2000.0
_TOP_SPIN = 40.0
# Substeps are short enough that this speed covers no more than the thinnest solid's half.
_TYPICAL_SPEED = 1100.0
_PASSES = 4
# Solids this near, as a share of their size, already count as a contact.
_MARGIN = 0.015
_HELD_SPIN_DAMPING = 0.8
# Up to this many solids, trying every pair is quicker than sorting them into a grid.
_FEW = 16
_LARGEST = 2


class World(Body):
    def __init__(
        self, solids: Iterable[Solid], left: float, top: float, right: float, bottom: float
    ) -> None:
        self.solids = list(solids)
        self._box = (left, top, right, bottom)
        self._walls = ((1.0, 0.0, left), (0.0, 1.0, top), (-1.0, 0.0, -right), (0.0, -1.0, -bottom))
        self._wall = Solid(0, 0, radius=1, density=math.inf)
        self._contacts: dict[tuple[int, int, int], Contact] = {}
        self._held: Solid | None = None
        self._hand = self._grip = (0.0, 0.0)

    def step(
        self,
        dt: float,
        *,
        gravity: float = 0.0,
        damping: float = 1.0,
        restitution: float = 0.5,
        friction: float = 0.4,
        impact_spin: float = 1.0,
        push: Callable[[float], None] | None = None,
    ) -> None:
        """`push` is called with each substep's length, to change velocities.

        `impact_spin` scales the spin that an off-centre hit gives; 1 is true to the inertia.
        """
        thinnest = min((min(s.half_width, s.half_height) for s in self.solids), default=math.inf)
        substeps = max(1, math.ceil(dt * _TYPICAL_SPEED / max(thinnest, 1.0)))
        interval = dt / substeps
        for left in range(substeps, 0, -1):
            if push:
                push(interval)
            self._accelerate(interval, gravity, kept(damping, interval))
            self._steer(interval, left)
            contacts = self._find_contacts(interval)
            spins = {solid: solid.spin for solid in self.solids}
            _solve(contacts, friction)
            for solid in self.solids:
                solid.x += solid.vx * interval
                solid.y += solid.vy * interval
                solid.angle += solid.spin * interval
            impacts = [contact for contact in contacts if contact.is_impact]
            for contact in impacts:
                contact.rebound(restitution)
            _solve(impacts, friction)
            if impact_spin != 1:
                _scale_spin(impacts, spins, impact_spin, restitution)
            for contact in contacts * 2:
                contact.separate()
            self._confine()

    def kinetic_energy(self) -> float:
        return total([
            (s.mass * (s.vx * s.vx + s.vy * s.vy) + s.inertia * s.spin * s.spin) / 2
            for s in self.solids
        ])  # fmt: skip

    def positions(self) -> Floats:
        return np.array([(solid.x, solid.y) for solid in self.solids]).reshape(-1, 2)

    def state(self) -> list[Floats]:
        return [np.array([(s.x, s.y, s.angle, s.vx, s.vy, s.spin) for s in self.solids])]

    def distance_to(self, x: float, y: float) -> float:
        return min((solid.nearest_surface(x, y)[2] for solid in self.solids), default=math.inf)

    def hold(self, x: float, y: float) -> None:
        self._held = held = min(self.solids, key=lambda solid: solid.nearest_surface(x, y)[2])
        self._hand, self._grip = (x, y), (held.x - x, held.y - y)

    def drag(self, x: float, y: float) -> None:
        self._hand = (x, y)

    def let_go(self, vx: float, vy: float) -> None:
        if self._held:
            self._held.vx, self._held.vy = vx, vy
        self._held = None

    def _accelerate(self, interval: float, gravity: float, keep: float) -> None:
        for solid in self.solids:
            solid.vx = clamp(solid.vx * keep, -_TOP_SPEED, _TOP_SPEED)
            solid.vy = clamp(solid.vy * keep + gravity * interval, -_TOP_SPEED, _TOP_SPEED)
            solid.spin = clamp(solid.spin * keep, -_TOP_SPIN, _TOP_SPIN)

    def _steer(self, interval: float, substeps_left: int) -> None:
        """A held solid heads for the hand but keeps its mass, so others can stop it."""
        if held := self._held:
            x, y = self._inside(held, self._hand[0] + self._grip[0], self._hand[1] + self._grip[1])
            dx, dy = x - held.x, y - held.y
            rate = min(1 / (interval * substeps_left), _TOP_SPEED / (hypot(dx, dy) or 1.0))
            held.vx, held.vy = dx * rate, dy * rate
            held.spin *= kept(_HELD_SPIN_DAMPING, interval)

    def _find_contacts(self, interval: float) -> list[Contact]:
        found: dict[tuple[int, int, int], Contact] = {}
        for first, second, touch in self._touches(interval):
            a = self._wall if first < 0 else self.solids[first]
            found[first, second, touch[5]] = Contact(a, self.solids[second], touch, interval)
        for key, contact in found.items():
            if last := self._contacts.get(key):
                contact.resume(last)
        self._contacts = found
        return list(found.values())

    def _touches(self, interval: float) -> Iterator[tuple[int, int, Touch]]:
        """Solids by number; walls are numbered below 0."""
        solids = self.solids
        travel = [
            (hypot(s.vx, s.vy) + (0 if s.round else abs(s.spin) * s.bounding_radius)) * interval
            + _MARGIN * s.bounding_radius
            for s in solids
        ]
        near = []
        # A solid that is hit in this substep may then travel as far as what hit it.
        knocked = travel.copy()
        for first, second in self._candidates():
            a, b = solids[first], solids[second]
            dx, dy = b.x - a.x, b.y - a.y
            limit = a.bounding_radius + b.bounding_radius + travel[first] + travel[second]
            if dx * dx + dy * dy < limit * limit:
                near.append((first, second))
                knocked[first] = max(knocked[first], travel[second])
                knocked[second] = max(knocked[second], travel[first])
        for first, second in near:
            for touch in touches(solids[first], solids[second], knocked[first] + knocked[second]):
                yield first, second, touch
        for number, solid in enumerate(solids):
            margin = knocked[number] + solid.bounding_radius / 8
            for wall, (nx, ny, level) in enumerate(self._walls):
                if solid.x * nx + solid.y * ny - level < solid.bounding_radius + margin:
                    for touch in wall_touches(solid, nx, ny, level, margin):
                        yield -1 - wall, number, touch

    def _candidates(self) -> list[tuple[int, int]]:
        count = len(self.solids)
        if count <= _FEW:
            return [(first, second) for first in range(count) for second in range(first + 1, count)]
        # The few largest are tried against all, so that they do not set the grid's pitch.
        by_size = sorted(range(count), key=lambda number: self.solids[number].bounding_radius)
        small, large = np.array(by_size[:-_LARGEST]), by_size[-_LARGEST:]
        x, y = self.positions()[small].T
        ends = [small[end] for end in close_pairs(x, y, 3 * self.solids[small[-1]].bounding_radius)]
        pairs = set(zip(np.minimum(*ends).tolist(), np.maximum(*ends).tolist(), strict=True))
        pairs.update((min(a, b), max(a, b)) for a in large for b in range(count) if a != b)
        return sorted(pairs)

    def _inside(self, solid: Solid, x: float, y: float) -> tuple[float, float]:
        left, top, right, bottom = self._box
        wide, tall = solid.extent(1.0, 0.0), solid.extent(0.0, 1.0)
        return clamp(x, left + wide, right - wide), clamp(y, top + tall, bottom - tall)

    def _confine(self) -> None:
        for solid in self.solids:
            solid.x, solid.y = self._inside(solid, solid.x, solid.y)


def _solve(contacts: list[Contact], friction: float) -> None:
    # The two ends of a face are listed together.
    partners = [
        after if after and after.b is one.b and after.a is one.a and after.nx == one.nx else None
        for one, after in zip_longest(contacts, contacts[1:])
    ]
    for contact, partner in list(zip(contacts, partners, strict=True)) * _PASSES:
        if partner:
            contact.solve_with(partner)
        contact.solve(friction)


def _scale_spin(
    impacts: list[Contact], before: dict[Solid, float], scale: float, restitution: float
) -> None:
    """Scales the spin that impacts added. Extra spin may use only the energy that they lost."""
    spare: dict[Solid, float] = {}
    for hit in impacts:
        lost = hit.pressed * hit.approach * (1 - restitution) / 2
        for solid in (hit.a, hit.b):
            spare[solid] = spare.get(solid, 0.0) + lost / 2
    for solid, energy in spare.items():
        if abs(solid.spin) > abs(before.get(solid, math.inf)):
            most = math.sqrt(solid.spin * solid.spin + 2 * energy / solid.inertia)
            solid.spin = clamp(before[solid] + (solid.spin - before[solid]) * scale, -most, most)
