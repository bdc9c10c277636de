"""One step of a scene: what comes before the substeps, their number, and what comes after."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from verletcli.maths.portable import hypot
from verletcli.physics.bodies.body import kept
from verletcli.physics.bodies.mesh import Mesh, claim_easing
from verletcli.physics.bodies.points import motion_of
from verletcli.physics.bodies.solids import Solid, is_immovable
from verletcli.physics.bodies.water import Water, move_surface
from verletcli.physics.checking import numbers
from verletcli.physics.engine import advise_if_slow, kernel
from verletcli.physics.stepping.advice import Adviser
from verletcli.physics.stepping.buoyancy import add_buoyancy
from verletcli.physics.stepping.easing import ease
from verletcli.physics.stepping.grips import Grip
from verletcli.physics.stepping.readings import Hit, Readings
from verletcli.physics.stepping.sweeps import Sweeps
from verletcli.physics.stepping.wind import blow
from verletcli.physics.tables.inheritance import inherit
from verletcli.physics.tables.layout import Layout
from verletcli.physics.tables.mirror import Mirror
from verletcli.physics.tables.pairs import find_pairs, make_room_for_hits

# Substeps a second.
_FASTEST_RATE = 15_360.0
# Under reduced motion, what follows the hand gets this long to do so in each step.
_FOLLOW_SECONDS, _FOLLOW_RATE = 0.25, 120.0
_CONTACT_PASSES = 4


class Conditions(NamedTuple):
    dt: float
    gravity: tuple[float, float]
    attraction: float
    damping: float
    wind: tuple[float, float] | None
    waters: Sequence[Water]
    impact_spin: float
    substep_rate: float | None


class Stepper:
    def __init__(self) -> None:
        self._mirror: Mirror | None = None
        # Solids whose mass or surface the board has changed, by their ids.
        self._changed: dict[int, Solid] = {}
        self._sweeps = Sweeps()
        self._substeps, self._dt = 0, 0.0
        self._has_stepped = self._is_pushed = False
        self._adviser = Adviser()
        self.readings: Readings | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _changed={id(s): s for s in state["_changed"].values()})

    @property
    def layout(self) -> Layout | None:
        return self._mirror.layout if self._mirror else None

    def adopt(self, layout: Layout) -> None:
        old, self._mirror = self._mirror, Mirror(layout)
        if old:
            inherit(old, self._mirror)

    def before_move(self, solid: Solid) -> None:
        if (layout := self.layout) and solid in layout:
            layout.disturb(layout.row_of(solid))
            layout.forget_reactions(layout.row_of(solid))
        if is_immovable(solid) and (not self._has_stepped or (layout and solid in layout)):
            self._sweeps.note(solid)

    def contact_force(self, solid: Solid) -> tuple[float, float]:
        return self.readings.contact_force(solid) if self.readings else (0.0, 0.0)

    def keep_places(self) -> None:
        """Before the first step, moves that come before a body is added are part of building."""
        if not self._has_stepped:
            self._sweeps.forget()

    def before_material_change(self, solid: Solid) -> None:
        self._changed[id(solid)] = solid

    def wake(self, body: object) -> None:
        if (
            (layout := self.layout)
            and body in layout
            and not layout.bodies.fixed[layout.row_of(body)]
        ):
            layout.bodies.still_for[layout.row_of(body)] = 0.0

    def wake_all(self) -> None:
        if self.layout:
            self.layout.wake_all()

    def load_changes(self) -> Mirror:
        """Takes in what the board has done to its bodies."""
        mirror = self._mirror
        assert mirror, "a scene lays itself out before it does anything else"
        while self._changed:
            if (solid := self._changed.popitem()[1]) in mirror.layout:
                mirror.load_solid(solid)
        mirror.load_pushes()
        for body in mirror.layout.soft:
            mirror.load_soft(body)
            if isinstance(body, Mesh) and claim_easing(body) and ease(mirror.layout, body):
                mirror.store(body, motion_of(body).interval)
        return mirror

    def plan(self, conditions: Conditions) -> int:
        """How many substeps a step would take."""
        layout = self.load_changes().layout
        self._load_conditions(layout, conditions)
        return self._count_substeps(layout, conditions, 0.0)

    def step(
        self, conditions: Conditions, grip: Grip | None, is_reduced: bool, is_essential: bool
    ) -> None:
        mirror = self.load_changes()
        layout, dt = mirror.layout, conditions.dt
        layout.raw.follows_hand = int(follows := is_reduced and not is_essential)
        if follows:
            damping = grip.follow_damping if grip else 0.0
            conditions = conditions._replace(
                dt=_FOLLOW_SECONDS, gravity=(0.0, 0.0), attraction=0.0, damping=damping
            )
        else:
            for water in conditions.waters:
                move_surface(water, dt, layout.solids, makes_splashes=not is_reduced)
            if mirror.has_belts:
                rows = slice(layout.bodies.raw.first_mesh)
                layout.nodes.travelled[rows] += layout.bodies.belt[rows] * dt
        wet = self._load_conditions(layout, conditions)
        layout.hits.raw.count = 0
        grip = grip if grip and grip.body in layout else None
        if not follows or (grip and grip.is_ahead):
            if grip:
                layout.bodies.still_for[layout.row_of(grip.body)] = 0.0
                grip.steer(layout, conditions.dt)
            self._run(layout, conditions, _FOLLOW_RATE if follows else 0.0)
        self._sweeps.end(layout)
        if follows:
            layout.nodes.vx[:] = layout.nodes.vy[:] = layout.nodes.spin[:] = 0.0
        for body in layout.soft:
            mirror.store(body, dt)
        self._has_stepped = True
        were_wet = {(id(hit.a), id(hit.b)) for hit in self.readings.wet} if self.readings else set()
        entries = [hit for hit in wet if (id(hit.a), id(hit.b)) not in were_wet]
        self.readings = Readings(layout, dt, wet, entries)

    def _load_conditions(self, layout: Layout, conditions: Conditions) -> list[Hit]:
        """Returns the bodies that are in water."""
        raw, nodes, (gravity_x, gravity_y) = layout.raw, layout.nodes, conditions.gravity
        # A sleeper would not feel what attracts it draw nearer.
        if conditions.gravity != (raw.gravity_x, raw.gravity_y) or conditions.attraction:
            layout.wake_all()
        raw.gravity_x, raw.gravity_y, raw.attraction = gravity_x, gravity_y, conditions.attraction
        raw.gravity = pull = hypot(gravity_x, gravity_y)
        raw.down_x, raw.down_y = (gravity_x / pull, gravity_y / pull) if pull else (0.0, 1.0)
        raw.dt, raw.impact_spin = conditions.dt, conditions.impact_spin
        wet: list[Hit] = []
        if self._is_pushed:
            nodes.push_x[:] = nodes.push_y[:] = nodes.push_spin[:] = 0.0
        self._is_pushed = bool(conditions.wind or conditions.waters) and not raw.follows_hand
        if self._is_pushed:
            layout.wake_all()
            if conditions.wind:
                blow(layout, conditions.wind, conditions.dt)
            for water in conditions.waters:
                wet += add_buoyancy(layout, water, gravity_y, conditions.dt)
        for body in layout.soft:
            row, rows = layout.row_of(body), layout.nodes_of(body)
            if body.push is not None:
                push_x, push_y = numbers(motion_of(body).rows(body.push), "a push")
                nodes.push_x[rows] += push_x
                nodes.push_y[rows] += push_y
                layout.bodies.still_for[row], self._is_pushed = 0.0, True
            if isinstance(body, Mesh):
                # A running sum adds in a fixed order, and is far quicker than an exact one.
                x, y = (
                    float(push[rows].cumsum()[-1]) / len(push[rows]) if self._is_pushed else 0.0
                    for push in (nodes.push_x, nodes.push_y)
                )
                layout.bodies.pull[row] = hypot(x + gravity_x, y + gravity_y)
        return wet

    def _count_substeps(self, layout: Layout, conditions: Conditions, least_rate: float) -> int:
        dt, layout.raw.is_local = conditions.dt, int(bool(conditions.substep_rate))
        if conditions.substep_rate:
            count = max(math.ceil(conditions.substep_rate * dt - 1e-9), 1)
            layout.raw.h = dt / count
            find_pairs(layout)
            return count
        find_pairs(layout)
        rate = kernel("substep_rate")(layout.raw)
        self._adviser.watch(layout, min(rate, _FASTEST_RATE), dt)
        rate = max(rate, least_rate) if rate < _FASTEST_RATE else _FASTEST_RATE
        needed = max(math.ceil(rate * dt - 1e-9), 1)
        # A change of substep jolts whatever is stretched, so they grow fewer only by a lot.
        is_near = dt == self._dt and needed <= self._substeps < 1.6 * needed
        return self._substeps if is_near else needed

    def _run(self, layout: Layout, conditions: Conditions, least_rate: float) -> None:
        raw, dt = layout.raw, conditions.dt
        self._sweeps.begin(layout, dt)
        left = self._substeps = self._count_substeps(layout, conditions, least_rate)
        self._dt, raw.h = dt, dt / left
        raw.keep, raw.contact_passes = kept(conditions.damping, raw.h), _CONTACT_PASSES
        updates = 4 * raw.links.count + 25 * raw.particles.count + 40 * raw.contacts.count
        advise_if_slow(updates * left)
        raw.step_keep, advance = kept(conditions.damping, dt), kernel("advance")
        kernel("begin_step")(raw)
        raw.step_began = raw.clock
        make_room_for_hits(layout)
        while left := advance(raw, left):
            if raw.needs_pairs:
                find_pairs(layout)
            make_room_for_hits(layout)
        if raw.joints.unsolved_kind:
            kind = raw.joints.unsolved_kind
            raise NotImplementedError(f"kernels/joints.py does not solve joints of kind {kind}")
        self._sweeps.end(layout)
        kernel("update_sleep_timers")(raw)
        kernel("end_step")(raw)
