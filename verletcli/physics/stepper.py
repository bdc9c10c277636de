"""One step of a scene: what comes before the substeps, their number, and what comes after.

Before the kernels run, this file has new meshes eased (easing.py) and every mesh damped
(mesh_damping.py), adds the wind and the lift of `Water`, and gives a velocity to each fixed solid
that the board has moved. It also warns when a scene takes very many substeps. kernels/step.py has
the substeps themselves.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from verletcli.errors import notice
from verletcli.maths.portable import PI, Floats, hypot
from verletcli.physics.backend import advise_if_slow, kernel
from verletcli.physics.body import ScenePart, kept
from verletcli.physics.easing import prepare_mesh
from verletcli.physics.fluid import Fluid
from verletcli.physics.handover import inherit
from verletcli.physics.kernels.tables import MAX_RATE, MAX_SPEED, NO_ROW
from verletcli.physics.layout import Layout, Part
from verletcli.physics.loading import TableSync
from verletcli.physics.mesh import Mesh, is_chain
from verletcli.physics.mesh_damping import MeshDamper
from verletcli.physics.mouse_joint import Grip
from verletcli.physics.pairs import find_pairs, make_room_for_events
from verletcli.physics.queries import Hit, Member, Readings
from verletcli.physics.solid import MOTION, Solid, is_immovable
from verletcli.physics.water import Water

# Substeps a second: 25 times what a few solids take.
_WARNING_RATE = 6000.0
# A hard hit needs that many for a moment, which is no cause for a warning.
_WARNING_DELAY = 0.5

# A fixed solid that the board moves faster than this, in pixels a second, has jumped.
_TELEPORT_SPEED = 6000.0

Pose = tuple[float, float, float]

# The force on each pixel of width, for each pixel a second of wind.
_AIR_DRAG = 0.15

# The share of its lift that pushes a body down a wave's slope, and the most lift, in weights.
_SLOPE_PUSH = 0.16
_MOST_LIFT = 6.0
# A point goes from dry to sunken over at least this depth, so that a light rope does not chatter.
_SHALLOWEST = 12.0

# Under reduced motion, what follows the hand gets this long to do so in each step.
_FOLLOW_SECONDS, _FOLLOW_RATE = 0.25, 120.0
_CONTACT_PASSES = 4


class Conditions(NamedTuple):
    """The settings of a scene for one step, once they are checked."""

    dt: float
    gravity: tuple[float, float]
    attraction: float
    damping: float
    wind: tuple[float, float] | None
    waters: Sequence[Water]
    impact_spin: float
    substep_rate: float | None


class Stepper:
    """Steps a scene's present layout, and keeps what must outlast a change of layout."""

    def __init__(self) -> None:
        self._sync: TableSync | None = None
        # Solids whose mass or surface the board has changed, by their ids.
        self._changed: dict[int, Solid] = {}
        self._kinematic = _KinematicMoves()
        self._damper = MeshDamper()
        self._substeps, self._dt = 0, 0.0
        self._has_stepped = self._is_pushed = False
        self._substep_warning = _SubstepWarning()
        self.readings: Readings | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _changed={id(s): s for s in state["_changed"].values()})

    @property
    def layout(self) -> Layout | None:
        return self._sync.layout if self._sync else None

    def adopt(self, layout: Layout, parts: Mapping[int, Part]) -> None:
        """Moves to a new layout, and puts these parts in it, which are by their serials."""
        old, self._sync = self._sync, TableSync(layout)
        self._damper = MeshDamper()
        self.admit(parts)
        if old:
            inherit(old, self._sync)

    def admit(self, parts: Mapping[int, Part]) -> None:
        for serial, part in parts.items():
            if isinstance(part, Solid):
                self.sync.add_solid(part, serial)
            elif isinstance(part, Mesh):
                self.sync.layout.put_mesh(part, serial)
                self.sync.needs_order |= is_chain(part)
            else:
                self.sync.layout.put_joint(part, serial)

    @property
    def sync(self) -> TableSync:
        assert self._sync, "a scene lays itself out before it does anything else"
        return self._sync

    def before_move(self, solid: Solid) -> None:
        if (layout := self.layout) and solid in layout:
            layout.disturb(layout.row_of(solid))
            layout.forget_reactions(layout.row_of(solid))
        if is_immovable(solid) and (not self._has_stepped or (layout and solid in layout)):
            self._kinematic.note(solid)

    def contact_force(self, solid: Solid) -> tuple[float, float]:
        return self.readings.contact_force(solid) if self.readings else (0.0, 0.0)

    def keep_places(self) -> None:
        """Treats the moves so far as part of building, if the scene has not yet been stepped."""
        if not self._has_stepped:
            self._kinematic.forget()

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

    def load_changes(self) -> TableSync:
        """Takes in what the board has done to its bodies."""
        sync = self.sync
        while self._changed:
            if (solid := self._changed.popitem()[1]) in sync.layout:
                sync.load_solid(solid)
        if sync.needs_order:
            sync.layout.order_pivots()
            sync.needs_order = False
        sync.load_pushes()
        sync.layout.measure_smallest()
        for body in sync.layout.soft:
            sync.load_soft(body)
            if isinstance(body, Mesh) and prepare_mesh(sync.layout, body):
                sync.store(body, body._motion.interval)
        return sync

    def plan(self, conditions: Conditions) -> int:
        """Returns how many substeps a step would take."""
        layout = self.load_changes().layout
        self._load_conditions(layout, conditions)
        return self._count_substeps(layout, conditions, 0.0)

    def step(
        self, conditions: Conditions, grip: Grip | None, is_reduced: bool, is_essential: bool
    ) -> None:
        sync = self.load_changes()
        layout, dt = sync.layout, conditions.dt
        if (row := kernel("too_fast_body")(layout.raw)) != NO_ROW:
            name = _name(layout.body_at(row))
            raise ValueError(f"{name} is faster than the limit of {MAX_SPEED:,.0f} pixels a second")
        layout.raw.follows_pointer = int(follows := is_reduced and not is_essential)
        if follows:
            damping = grip.follow_damping if grip else 0.0
            conditions = conditions._replace(
                dt=_FOLLOW_SECONDS, gravity=(0.0, 0.0), attraction=0.0, damping=damping
            )
        else:
            for water in conditions.waters:
                solids = list(layout.solids.values())
                water._move_surface(dt, solids, layout.walls, makes_splashes=not is_reduced)
            if sync.has_belts:
                rows = slice(layout.bodies.raw.first_mesh)
                layout.nodes.travelled[rows] += layout.bodies.belt[rows] * dt
        wet = self._load_conditions(layout, conditions)
        layout.events.raw.count = 0
        layout.departed.clear()
        grip = grip if grip and grip.body in layout else None
        if not follows or (grip and grip.is_ahead):
            if grip:
                layout.bodies.still_for[layout.row_of(grip.body)] = 0.0
                grip.steer(layout, conditions.dt)
            self._run(layout, conditions, _FOLLOW_RATE if follows else 0.0)
        self._kinematic.end(layout)
        if follows:
            layout.nodes.vx[:] = layout.nodes.vy[:] = layout.nodes.spin[:] = 0.0
        for body in layout.soft:
            sync.store(body, dt)
        self._has_stepped = True
        were_wet = {(id(hit.a), id(hit.b)) for hit in self.readings.wet} if self.readings else set()
        entries = [hit for hit in wet if (id(hit.a), id(hit.b)) not in were_wet]
        self.readings = Readings(layout, dt, wet, entries)

    def _load_conditions(self, layout: Layout, conditions: Conditions) -> list[Hit]:
        """Loads gravity and the pushes. Returns a hit for each body in water."""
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
        self._is_pushed = bool(conditions.wind or conditions.waters) and not raw.follows_pointer
        if self._is_pushed:
            layout.wake_all()
            if conditions.wind:
                _add_wind(layout, conditions.wind, conditions.dt)
            for water in conditions.waters:
                wet += _add_buoyancy(layout, water, gravity_y, conditions.dt)
        for body in layout.soft:
            row, rows = layout.row_of(body), layout.nodes_of(body)
            if body.push is not None:
                push_x, push_y = body._motion.rows(body.push, "push")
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
        dt, layout.raw.isolate_islands = conditions.dt, int(bool(conditions.substep_rate))
        if conditions.substep_rate:
            count = max(math.ceil(conditions.substep_rate * dt - 1e-9), 1)
            layout.raw.h = dt / count
            find_pairs(layout)
            return count
        find_pairs(layout)
        rate = kernel("substep_rate")(layout.raw)
        self._substep_warning.watch(layout, min(rate, MAX_RATE), dt)
        rate = max(rate, least_rate) if rate < MAX_RATE else MAX_RATE
        needed = max(math.ceil(rate * dt - 1e-9), 1)
        # A change of substep jolts whatever is stretched, so they grow fewer only by a lot.
        is_near = dt == self._dt and needed <= self._substeps < 1.6 * needed
        # A crowd with no joints has nothing stretched, and can least afford to keep them.
        may_jolt = not layout.raw.is_crowd or layout.raw.mechanisms.count
        return self._substeps if is_near and may_jolt else needed

    def _run(self, layout: Layout, conditions: Conditions, least_rate: float) -> None:
        raw, dt = layout.raw, conditions.dt
        self._kinematic.begin(layout, dt)
        left = self._substeps = self._count_substeps(layout, conditions, least_rate)
        self._dt, raw.h = dt, dt / left
        raw.damping_factor, raw.contact_passes = kept(conditions.damping, raw.h), _CONTACT_PASSES
        updates = 4 * raw.links.count + 25 * raw.particles.count + 40 * raw.contacts.count
        advise_if_slow(updates * left)
        raw.step_damping_factor, advance = kept(conditions.damping, dt), kernel("advance")
        self._damper.apply(layout, conditions.damping, dt)
        kernel("begin_step")(raw)
        raw.step_began = raw.clock
        make_room_for_events(layout)
        while left := advance(raw, left):
            if raw.needs_pairs:
                find_pairs(layout)
            make_room_for_events(layout)
        if raw.joints.unsolved_kind:
            kind = raw.joints.unsolved_kind
            raise NotImplementedError(
                f"kernels/joint_rows.py has no rows for joints of kind {kind}"
            )
        self._kinematic.end(layout)
        kernel("update_sleep_timers")(raw)
        kernel("end_step")(raw)


class _SubstepWarning:
    """Warns once that a scene takes very many substeps, and names the cause and the cure."""

    def __init__(self) -> None:
        self._seconds, self._has_warned = 0.0, False

    def watch(self, layout: Layout, rate: float, dt: float) -> None:
        if rate <= _WARNING_RATE or self._has_warned:
            return
        self._seconds += dt
        if layout.raw.hardest_joint or layout.raw.hardest_body or self._seconds > _WARNING_DELAY:
            self._has_warned = True
            notice(
                f"this scene takes {rate:,.0f} substeps a second, and so runs slowly, because "
                f"{_cause_and_cure(layout)}, or choose the rate yourself with Scene(substep_rate=)"
            )


def _cause_and_cure(layout: Layout) -> str:
    if layout.raw.hardest_joint:
        joint = layout.joints_by_row[layout.raw.hardest_joint]
        name = f"the {joint.kind} at {_place(joint, *joint.a.place())}"
        return f"{name} is very stiff for its load; lower its stiffness or use a rod"
    if not layout.raw.hardest_body:
        loose = [solid for solid in layout.solids.values() if not is_immovable(solid)]
        thinnest = min(loose, key=lambda solid: solid._geometry.half_thickness, default=None)
        name = _name(thinnest or layout.soft[0]) if loose or layout.soft else "everything else"
        return f"something is moving very fast for the size of {name}; slow it down"
    body = layout.body_at(layout.raw.hardest_body)
    if isinstance(body, Mesh):
        return f"{_name(body)} is light for its load; give it a larger mass or a larger give"
    if isinstance(body, Fluid):
        return f"{_name(body)} is stiff for its spacing; lower its stiffness or widen its spacing"
    return f"{_name(body)} is in a very slender tower; make the tower lower or wider"


def _name(body: Solid | Mesh | Fluid) -> str:
    if isinstance(body, Solid):
        return (
            f"the solid '{body.name}'"
            if body.name
            else f"the solid at {_place(body, body.x, body.y)}"
        )
    motion = body._motion
    kind = type(body).__name__.lower()
    return f"the {kind} of {motion.count:,} points at {_place(body, *motion.now[:, 0])}"


def _place(part: ScenePart, x: float, y: float) -> str:
    """A place in the part's scene, to the nearest pixel or better."""
    digits = len(str(int(part._scale))) if part._scale > 1 else 0
    return f"({x:.{digits}f}, {y:.{digits}f})"


class _KinematicMoves:
    """Turns the board's moves of fixed solids into velocities, so that they push things."""

    def __init__(self) -> None:
        # By its id, each fixed solid that the board has moved, and where the last step left it.
        self._moved: dict[int, tuple[Solid, Pose]] = {}
        # By its row, the place and velocity that the board gave each one that is being moved.
        self._goals: dict[int, list[float]] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _moved={id(move[0]): move for move in state["_moved"].values()})

    def note(self, solid: Solid) -> None:
        """Records the pose of a solid that the board is about to move."""
        self._moved.setdefault(id(solid), (solid, (solid.x, solid.y, solid.angle)))

    def forget(self) -> None:
        """Drops the moves so far, which only put things in their places."""
        self._moved.clear()

    def begin(self, layout: Layout, dt: float) -> None:
        """Puts each solid back, with the velocity that takes it to its new pose in `dt`."""
        self._goals.clear()
        columns = [getattr(layout.nodes, name) for name in MOTION]
        for solid, before in self._moved.values():
            if solid not in layout or not is_immovable(solid):
                continue
            row = layout.row_of(solid)
            goal = [float(column[row]) for column in columns]
            dx, dy, turn = (now - then for now, then in zip(goal[:3], before, strict=True))
            # The short way round, since a board may keep its angles within one turn.
            turn -= round(turn / (2 * PI)) * (2 * PI)
            speeds = [dx / dt, dy / dt, turn / dt]
            if any(speeds) and hypot(speeds[0], speeds[1]) < _TELEPORT_SPEED * layout.pixel:
                self._goals[row], layout.bodies.still_for[row] = goal, 0.0
                for column, value in zip(columns, (*before, *speeds), strict=True):
                    column[row] = value

    def end(self, layout: Layout) -> None:
        """Leaves each solid exactly as the board set it."""
        for row, goal in self._goals.items():
            for name, value in zip(MOTION, goal, strict=True):
                getattr(layout.nodes, name)[row] = value
        self._moved.clear()
        self._goals.clear()


def _add_wind(layout: Layout, wind: tuple[float, float], dt: float) -> None:
    """Adds the drag of moving air to every node's push."""
    nodes, bodies = layout.nodes, layout.bodies
    width = 2 * nodes.radius
    for mesh in layout.meshes.values():
        # A point stands for a link's length of its mesh.
        if mesh.links:
            width[layout.nodes_of(mesh)] = bodies.size[layout.row_of(mesh)]
    # No more than would bring it to the wind's speed within the step.
    rate = np.minimum(_AIR_DRAG * layout.pixel * width * nodes.inv_mass, 0.5 / dt)
    nodes.push_x[:] += (wind[0] - nodes.vx) * rate
    nodes.push_y[:] += (wind[1] - nodes.vy) * rate


def _add_buoyancy(layout: Layout, water: Water, gravity: float, dt: float) -> list[Hit]:
    """Adds the lift and drag of water to the pushes, and returns a hit for each wet body.

    The forces are taken as they will be in mid-step, so that they add no energy.
    """
    wet = []
    nodes, lift = layout.nodes.raw, gravity * float(water.strength)
    slowing = (1 - kept(float(water.drag), dt)) / dt
    for row, solid in layout.solids.items():
        share, lever, slope = water._immersion(solid, dt / 2)
        if share > 0 and not is_immovable(solid):
            wet.append(_entry(solid, water, solid.x, solid.vy, dt))
            rise = lift * min(share * solid._geometry.area / solid.mass, _MOST_LIFT)
            drag = slowing * math.sqrt(share)
            nodes.push_x[row] += rise * slope * _SLOPE_PUSH - drag * solid.vx
            nodes.push_y[row] -= rise + drag * solid.vy
            nodes.push_spin[row] -= rise * lever * solid.mass / solid.inertia + drag * solid.spin
    for body in layout.soft:
        shares = _lift_points(layout, water, body, lift, slowing, dt)
        if shares.any():
            deepest = layout.nodes_of(body).start + int(shares.argmax())
            wet.append(_entry(body, water, nodes.x[deepest], nodes.vy[deepest], dt))
    return wet


def _entry(body: Member, water: Water, x: float, vy: float, dt: float) -> Hit:
    return Hit(body, water, x, water.height(x), max(vy, 0.0), 0.0, dt / 2)


def _lift_points(
    layout: Layout, water: Water, body: Mesh | Fluid, lift: float, slowing: float, dt: float
) -> Floats:
    """Adds the lift and drag on a soft body's points, and returns the wet share of each."""
    nodes, rows = layout.nodes, layout.nodes_of(body)
    width = 2 * nodes.radius[rows]
    if isinstance(body, Fluid):
        area = np.full_like(width, body.spacing * body.spacing)
    elif body.pressure:
        area = np.full_like(width, abs(body._full_area) / len(width))
    else:
        area = width * (layout.bodies.size[layout.row_of(body)] if body.links else width)
    depth = nodes.y[rows] + nodes.vy[rows] * (dt / 2) - water._heights_near(nodes.x[rows])
    share: Floats = np.clip(depth / np.maximum(width, _SHALLOWEST * layout.pixel) + 0.5, 0, 1)
    rise = lift * share * np.minimum(area * nodes.inv_mass[rows], _MOST_LIFT)
    nodes.push_x[rows] -= slowing * np.sqrt(share) * nodes.vx[rows]
    nodes.push_y[rows] -= rise + slowing * np.sqrt(share) * nodes.vy[rows]
    return share
