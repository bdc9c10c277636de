"""One step of a scene: what comes before the substeps, their number, and what comes after."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from verletcli.maths.portable import Floats, hypot
from verletcli.physics.body import kept
from verletcli.physics.checking import numbers
from verletcli.physics.engine import advise_if_slow, kernel
from verletcli.physics.hand import Hand
from verletcli.physics.layout import Layout
from verletcli.physics.solids import MOTION, Solid
from verletcli.physics.water import Water
from verletcli.physics.wind import blow

# Substeps a second.
_FASTEST_RATE = 15_360.0
# Under reduced motion, what follows the hand gets this long to do so in each step.
_FOLLOW_SECONDS, _FOLLOW_RATE = 0.25, 120.0
# A fixed solid that the board moves faster than this, in pixels a second, has jumped.
_FASTEST_SWEEP = 6000.0
_CONTACT_PASSES = 4

Pose = tuple[float, float, float]


class Conditions(NamedTuple):
    dt: float
    gravity: float
    damping: float
    wind: tuple[float, float] | None
    waters: Sequence[Water]
    impact_spin: float


class Stepper:
    def __init__(self) -> None:
        self.layout: Layout | None = None
        # Solids whose mass or surface the board has changed, by their ids.
        self.refreshed: dict[int, Solid] = {}
        # Each fixed solid that the board has moved, and where the last step left it.
        self._moved: dict[int, tuple[Solid, Pose]] = {}
        self._substeps, self._dt = 0, 0.0
        self._has_stepped = self._is_pushed = False

    def disturb(self, solid: Solid) -> None:
        if self.layout and (row := self.layout.number.get(id(solid))):
            self.layout.bodies.still_for[row] = 0.0
            if solid._is_immovable and self._has_stepped:
                self._moved.setdefault(id(solid), (solid, (solid.x, solid.y, solid.angle)))

    def wake_all(self) -> None:
        if self.layout:
            self.layout.bodies.still_for[1:] = 0.0

    def load_changes(self, layout: Layout) -> None:
        """Takes in what the board has done to its bodies."""
        while self.refreshed:
            solid = self.refreshed.popitem()[1]
            if id(solid) in layout.number:
                layout.load_material(solid)
        for body in layout.soft:
            layout.load(body)

    def plan(self, layout: Layout, conditions: Conditions) -> int:
        """How many substeps a step would take."""
        self._load(layout, conditions)
        return self._survey(layout, conditions.dt, 0.0)

    def step(
        self,
        layout: Layout,
        conditions: Conditions,
        hand: Hand | None,
        is_reduced: bool,
        is_essential: bool,
    ) -> None:
        dt, raw = conditions.dt, layout.raw
        raw.follows_hand = int(follows := is_reduced and not is_essential)
        if follows:
            damping = hand.follow_damping if hand else 0.0
            conditions = conditions._replace(dt=_FOLLOW_SECONDS, gravity=0.0, damping=damping)
        else:
            for water in conditions.waters:
                water._move_surface(dt, layout.solids, makes_splashes=not is_reduced)
        self._load(layout, conditions)
        if not follows or (hand and hand.is_ahead):
            if hand:
                layout.bodies.still_for[layout.number[id(hand.body)]] = 0.0
                hand.steer(layout, conditions.dt)
            self._run(layout, conditions, _FOLLOW_RATE if follows else 0.0)
        if follows:
            layout.nodes.vx[:] = layout.nodes.vy[:] = layout.nodes.spin[:] = 0.0
        for body in layout.soft:
            layout.store(body, dt)
        self._moved.clear()
        self._has_stepped = True

    def _load(self, layout: Layout, conditions: Conditions) -> None:
        raw, nodes, gravity = layout.raw, layout.nodes, conditions.gravity
        if gravity != raw.gravity:
            self.wake_all()
        raw.dt, raw.gravity, raw.impact_spin = conditions.dt, gravity, conditions.impact_spin
        self.load_changes(layout)
        if self._is_pushed:
            nodes.push_x[:] = nodes.push_y[:] = nodes.push_spin[:] = 0.0
        self._is_pushed = bool(conditions.wind or conditions.waters) and not raw.follows_hand
        if self._is_pushed:
            self.wake_all()
            if conditions.wind:
                blow(layout, conditions.wind, conditions.dt)
            for water in conditions.waters:
                water._carry(layout, gravity, conditions.dt)
        for body in layout.soft:
            row, rows = layout.number[id(body)], layout.nodes_of(body)
            if body.push is not None:
                push_x, push_y = numbers(body._rows(body.push), "a push")
                nodes.push_x[rows] += push_x
                nodes.push_y[rows] += push_y
                layout.bodies.still_for[row], self._is_pushed = 0.0, True
            if row < raw.bodies.first_fluid and rows.stop > rows.start:
                # A running sum adds in a fixed order, and is far quicker than an exact one.
                x, y = (
                    float(push[rows].cumsum()[-1]) / len(push[rows]) if self._is_pushed else 0.0
                    for push in (nodes.push_x, nodes.push_y)
                )
                layout.bodies.pull[row] = hypot(x, y + gravity)

    def _survey(self, layout: Layout, dt: float, least_rate: float) -> int:
        layout.survey()
        rate = kernel("substep_rate")(layout.raw)
        rate = max(rate, least_rate) if rate < _FASTEST_RATE else _FASTEST_RATE
        needed = max(math.ceil(rate * dt - 1e-9), 1)
        # A change of substep jolts whatever is stretched, so they grow fewer only by a lot.
        is_near = dt == self._dt and needed <= self._substeps < 1.6 * needed
        return self._substeps if is_near else needed

    def _run(self, layout: Layout, conditions: Conditions, least_rate: float) -> None:
        raw, dt = layout.raw, conditions.dt
        swept = self._start_sweeps(layout, dt)
        left = self._substeps = self._survey(layout, dt, least_rate)
        self._dt, raw.h = dt, dt / left
        raw.keep, raw.contact_passes = kept(conditions.damping, raw.h), _CONTACT_PASSES
        updates = 4 * raw.links.count + 25 * raw.particles.count + 40 * raw.contacts.count
        advise_if_slow(updates * left)
        advance = kernel("advance")
        while left := advance(raw, left):
            layout.survey()
        for row, motion in swept.items():
            for column, value in zip(_motion_columns(layout), motion, strict=True):
                column[row] = value
        kernel("time_stillness")(raw)

    def _start_sweeps(self, layout: Layout, dt: float) -> dict[int, list[float]]:
        """Takes each moved solid back, with the speed to arrive. Returns how each must end."""
        swept, columns = {}, _motion_columns(layout)
        for solid, before in self._moved.values():
            if (row := layout.number.get(id(solid))) is None or not solid._is_immovable:
                continue
            motion = [float(column[row]) for column in columns]
            speeds = [(now - then) / dt for now, then in zip(motion[:3], before, strict=True)]
            rim = abs(speeds[2]) * solid.bounding_radius
            if 0 < hypot(speeds[0], speeds[1]) + rim < _FASTEST_SWEEP:
                swept[row], layout.bodies.still_for[row] = motion, 0.0
                for column, value in zip(columns, (*before, *speeds), strict=True):
                    column[row] = value
            elif any(speeds):
                # What lay on it is no longer near it, and must still fall.
                self.wake_all()
        return swept


def _motion_columns(layout: Layout) -> list[Floats]:
    return [getattr(layout.nodes, name) for name in MOTION]
