"""The flat tables that the kernels work on, and how they follow a scene's bodies and joints.

- `Layout` builds the tables, and is made again whenever a part is added or removed.
- `find_pairs` runs the broad phase, and grows the tables of contacts as they need it.
- `TableSync` loads what the board has changed. A solid's motion and a joint's numbers live in the
  tables and need no copying, while a mesh's or a fluid's points are stored after each step.
- `inherit` hands impulses and sleep timers from one layout to the next. So adding or removing a
  body does not make a pile slump, wakes only what is near it, and changes no bit of anything else.
- `snapshot` and `restore_snapshot` save a scene's state as arrays, and go back to it.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from verletcli import limits
from verletcli.maths.portable import Floats, Indices, hypot, total
from verletcli.physics.backend import Table, kernel
from verletcli.physics.body import Spot, Unhashed
from verletcli.physics.elimination import closes_loop, pattern_of
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import SETTINGS, Joint
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    MAX_RESTITUTION_SWEEPS,
    NO_ROW,
    SHAKE_RATE,
    SPRING,
    UNSET,
    SolverState,
)
from verletcli.physics.mesh import Mesh, Scheme, is_chain, scheme_of
from verletcli.physics.shapes import Curve, box, curves_of
from verletcli.physics.solid import MOTION, Solid, is_immovable
from verletcli.physics.validation import (
    friction_of,
    group_of,
    number,
    numbers,
    place,
    restitution_of,
)
from verletcli.physics.water import Water

Walls = tuple[float, float, float, float]

_WALL_THICKNESS = 2000.0
# The tables that grow with the mechanisms, and their kinds.
_OF_MECHANISMS = (("rows", "Rows"), ("later_rows", "Rows"), ("entries", "Entries"))
# In spacings: a liquid's smoothing radius, and its particles' radius in collisions. Springy ones
# crowd against a wall, so theirs is over a half.
_SUPPORT, _RADIUS, _SPRINGY_RADIUS = 3.0, 0.45, 0.62
# The room for each particle's neighbours.
_NEIGHBOURS_EACH = 48
# How often a substep relaxes the links of a mesh that is given no `passes`.
USUAL_PASSES = 8

# The columns that `inherit` copies, for each table.
_OF_BODIES = (
    "still_for", "asleep", "driven_for", "is_disturbed",
    "chain_load", "is_springy", "chain_strength",
    "last_vx", "last_vy", "last_speed", "last_gain_x", "last_gain_y",
)  # fmt: skip
_OF_NODES = (
    "vx", "vy", "reaction_x", "reaction_y", "reaction_spin", "rest_x", "rest_y", "rest_angle",
    "thrust_x", "thrust_y", "has_reaction", "bend_impulse",
)  # fmt: skip
_OF_JOINTS = (
    "last_length",
    "last_change",
    "spent",
    "main_impulse",
    "lower_impulse",
    "upper_impulse",
)
_OF_LOADS = ("last_force", "tension", "last_tension")
_OF_IMMERSIONS = ("lift_x", "lift_y", "lift_moment", "load_x", "load_y", "recoil_x", "recoil_y")
_IMPULSES = ("impulse1", "impulse2", "tangent_impulse")
_OF_CONTACTS = (*_IMPULSES, "nx", "ny", "touched_at", "bounced_at")
_OF_STATE = (
    "gravity_x",
    "gravity_y",
    "attraction",
    "quickest_orbit",
    "quickest_sway",
    "clock",
    "step_began",
)


class Layout:
    """The kernels' tables for one set of bodies, joints and walls."""

    def __init__(
        self,
        solids: Sequence[Solid],
        soft: Sequence[Mesh | Fluid],
        joints: Sequence[Joint],
        walls: Walls | None,
        passing: Sequence[tuple[Solid, Solid]],
    ) -> None:
        """Takes the meshes and then the fluids as `soft`. The pairs in `passing` do not collide."""
        self.solids, self.soft, self.walls = list(solids), list(soft), walls
        self.joint_list = list(joints)
        self.meshes = [body for body in soft if isinstance(body, Mesh)]
        self._rows = {id(body): row for row, body in enumerate([*solids, *soft], start=1)}
        self.state = Table("SolverState")
        # The bodies that were near each other in the layout before, until this one has its own.
        self.inherited_pairs: Indices | None = None
        self.raw = self.state.raw
        self.raw.clock = 1.0
        # The rows of the bodies that have left the scene, even if they have come back.
        self.gone: set[int] = set()
        self._lay_out_nodes()
        self._lay_out_pieces(walls)
        self._lay_out_links()
        self._lay_out_joints(joints)
        self._lay_out_excluded(passing)
        self._lay_out_mechanisms()
        self._lay_out_fluids()
        self._lay_out_body_pairs()
        self._make_room(walls is not None)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"raw": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, raw=state["state"].raw)
        self._rows = {id(body): row for row, body in enumerate([*self.solids, *self.soft], start=1)}
        for name in state.keys() & SolverState.__annotations__.keys():
            if isinstance(state[name], Table):
                self.install(name, state[name])

    def __contains__(self, body: object) -> bool:
        return id(body) in self._rows

    def row_of(self, body: object) -> int:
        """Returns a body's row in the bodies' table, which for a solid is its node too."""
        return self._rows[id(body)]

    def nodes_of(self, body: Mesh | Fluid) -> slice:
        row = self.row_of(body)
        return slice(self.bodies.raw.first_node[row], self.bodies.raw.first_node[row + 1])

    def node_at(self, spot: Spot) -> int:
        if spot.body is None:
            return GROUND
        return int(self.bodies.first_node[self.row_of(spot.body)]) + spot.point

    def forget_reactions(self, rows: int | slice) -> None:
        """Clears the support forces on nodes that the board has moved or thrown."""
        self.nodes.reaction_x[rows] = self.nodes.reaction_y[rows] = 0.0
        self.nodes.reaction_spin[rows] = self.nodes.has_reaction[rows] = 0

    def wake_all(self) -> None:
        self.bodies.still_for[1:] = 0.0

    def disturb(self, row: int) -> None:
        """Wakes a body, and marks it so that whatever may rest on it is woken too."""
        self.bodies.raw.still_for[row] = 0.0
        self.bodies.raw.is_disturbed[row] = self.raw.has_disturbed = 1

    def outdate(self, body: object) -> None:
        """Makes the next layout treat a body as a new one, which inherits nothing."""
        if body in self:
            self.disturb(self.row_of(body))
            self.bodies.is_outdated[self.row_of(body)] = 1

    def relinked_meshes(self) -> list[Mesh]:
        """Returns the meshes that have new links, or that now collide or are solved another way."""
        return [
            mesh
            for mesh, order, ways in zip(self.meshes, self._orders, self._ways, strict=True)
            if mesh._ordered() is not order or _ways_of(mesh) != ways
        ]

    def is_outgrown(self) -> bool:
        """Whether the board has changed how any mesh or fluid must be solved."""
        return bool(self.relinked_meshes()) or self.are_fluids_springy() != self.raw.is_springy

    def are_fluids_springy(self) -> bool:
        return all(body.stiffness <= 1 for body in self.soft if isinstance(body, Fluid))

    def order_pivots(self) -> None:
        """Lays out the joint solver's factor, which leaves out the solids that are fixed."""
        joints, links, nodes, bodies, pivots = (
            self.joints,
            self.links,
            self.nodes,
            self.bodies,
            self.pivots,
        )
        rows = np.flatnonzero((joints.kind[1:-1] != SPRING) & (joints.broken[1:-1] == 0)) + 1
        ends = np.array((joints.a[rows], joints.b[rows]), np.intp)
        is_loose = bodies.fixed[nodes.body[ends]] == 0
        # A mesh may be pinned, so a loop may run through it and the ground.
        joints.closes_loop[rows] = closes_loop(ends * (is_loose & (ends < bodies.raw.first_mesh)))
        a, b = links.a[:-1], links.b[:-1]
        chains = np.array((a, b), np.intp)[:, (bodies.is_chain[nodes.body[a]] != 0) & (a != b)]
        order, counts, later, depths = pattern_of(
            np.hstack((ends[:, is_loose.all(axis=0)], chains))
        )
        is_alone = np.ones(nodes.raw.count, bool)
        is_alone[order] = is_alone[GROUND] = False
        pivots.order[:-1] = np.concatenate((order, np.flatnonzero(is_alone), [GROUND]))
        pivots.rank[pivots.order[:-1]] = np.arange(nodes.raw.count)
        pivots.first_block[:] = pivots.last_block[:] = pivots.parent[:] = GROUND
        pivots.last_block[order], pivots.first_block[order] = (
            counts.cumsum(),
            counts.cumsum() - counts,
        )
        pivots.parent[order[counts > 0]] = later[pivots.first_block[order[counts > 0]]]
        pivots.depth[:], pivots.depth[order] = 1, depths
        limits.refuse_over(
            len(later), limits.NEAR_PAIRS, "pairs of jointed bodies", "use fewer joints"
        )
        self.install("blocks", Table("Blocks", 9 * len(later))).later[: len(later)] = later

    def install(self, name: str, table: Table) -> Table:
        setattr(self, name, table)
        setattr(self.raw, name, table.raw)
        return table

    def _lay_out_nodes(self) -> None:
        first_mesh = len(self.solids) + 1
        sizes = [1] * first_mesh + [body._motion.count for body in self.soft]
        limits.refuse_over(
            sum(int(size) for size in sizes) - 1, limits.ELEMENTS, "points in a scene", "use fewer"
        )
        self.bodies = bodies = self.install("bodies", Table("Bodies", len(sizes)))
        bodies.raw.first_mesh, bodies.raw.first_fluid = first_mesh, first_mesh + len(self.meshes)
        bodies.first_node[1:] = np.cumsum(sizes)
        bodies.fixed[GROUND], bodies.still_for[GROUND] = 1, HUGE
        bodies.friction[GROUND] = bodies.restitution[GROUND] = UNSET
        self.nodes = nodes = self.install("nodes", Table("Nodes", int(bodies.first_node[-1])))
        nodes.body[:-1], nodes.cos[:] = np.repeat(np.arange(len(sizes)), sizes), 1.0
        nodes.rotated_to[:] = HUGE
        shapes = [solid._geometry for solid in self.solids]
        nodes.radius[1:first_mesh] = [shape.bounding_radius for shape in shapes]
        bodies.size[1:first_mesh] = [shape.half_thickness for shape in shapes]
        bodies.is_round[1:first_mesh] = [shape.is_ball for shape in shapes]
        bodies.area_share[1:first_mesh] = [s.area / (s.area + s.shared_area) for s in shapes]
        for row, solid in enumerate(self.solids, start=1):
            solid._move_into_table(nodes.column, row)
        self.islands = self.install("islands", Table("Islands", len(sizes)))
        self.install("manifold_cache", Table("ManifoldCache", first_mesh))
        self.install("stacks", Table("Stacks", first_mesh))
        self.install("restitution", Table("Restitution", first_mesh))

    def _lay_out_pieces(self, walls: Walls | None) -> None:
        shapes = [
            _wall_pieces(walls) if walls else [],
            *(solid._geometry.pieces for solid in self.solids),
        ]
        each, every = (
            [len(shape) for shape in shapes],
            [piece for shape in shapes for piece in shape],
        )
        self.pieces = pieces = self.install("pieces", Table("Pieces", len(every)))
        pieces.node[:-1] = np.repeat(np.arange(len(shapes)), each)
        pieces.first_vertex[1:] = np.cumsum([len(piece) for piece in every])
        self.bodies.first_piece[1 : len(shapes) + 1] = np.cumsum(each)
        curves = [curve for solid in self.solids for curve in curves_of(solid._geometry)]
        for name, values in zip(Curve.__annotations__, zip(*curves, strict=True), strict=False):
            getattr(pieces, name)[each[0] : -1] = values
        columns = np.concatenate([np.empty((0, 4)), *every]).T
        vertices = self.install("vertices", Table("Vertices", columns.shape[1]))
        for name, column in zip(("x", "y", "nx", "ny"), columns, strict=True):
            getattr(vertices, f"local_{name}")[:-1] = column
        vertices.piece[:-1] = np.repeat(np.arange(len(every)), [len(piece) for piece in every])
        # Each vertex's edge ends at the next, or at its piece's first.
        ends = np.arange(1, columns.shape[1] + 1)
        ends[pieces.first_vertex[1:] - 1] = pieces.first_vertex[:-1]
        vertices.length[:-1] = hypot(*(columns[:2, ends] - columns[:2]))
        self.raw.has_walls = int(walls is not None)
        self.raw.left, self.raw.top, self.raw.right, self.raw.bottom = walls or (0.0,) * 4

    def _lay_out_links(self) -> None:
        self._orders = [mesh._ordered() for mesh in self.meshes]
        self._ways = [_ways_of(mesh) for mesh in self.meshes]
        # A point with no link collides as a link from itself to itself.
        loose = [
            np.setdiff1d(
                np.arange(mesh._motion.count), np.append(order.column("a"), order.column("b"))
            )
            if len(self._rows) > 1
            else np.empty(0, np.intp)
            for mesh, order in zip(self.meshes, self._orders, strict=True)
        ]
        counts = [
            order.count + len(points) for order, points in zip(self._orders, loose, strict=True)
        ]
        first_mesh, bodies = self.bodies.raw.first_mesh, self.bodies
        bodies.first_link[first_mesh + 1 : bodies.raw.first_fluid + 1] = np.cumsum(counts)
        self.links = links = self.install("links", Table("LinkTable", sum(int(n) for n in counts)))
        for row, (mesh, order, points) in enumerate(
            zip(self.meshes, self._orders, loose, strict=True), first_mesh
        ):
            first, last, node = (
                bodies.first_link[row],
                bodies.first_link[row + 1],
                bodies.first_node[row],
            )
            order.fill(links, first, node)
            rest = np.sort(numbers(links.rest[first : first + order.count], "a link's length", 0))
            numbers(links.shortest[first:last], "a link's band", 0)
            bodies.size[row] = max(rest[len(rest) // 2], 0.01) if len(rest) else HUGE
            rows = slice(first + order.count, last)
            links.a[rows] = links.b[rows] = points + node
            links.intact[rows] = 1
            bodies.full_area[row], bodies.is_chain[row] = mesh._full_area, is_chain(mesh)

    def _lay_out_joints(self, joints: Sequence[Joint]) -> None:
        self.joints = table = self.install("joints", Table("Joints", len(joints) + 1))
        table.breaks[0] = HUGE
        for row, joint in enumerate(joints, start=1):
            joint._move_into_table(table.column, row)
            table.kind[row] = joint._KERNEL
            table.a[row], table.b[row] = self.node_at(joint.a), self.node_at(joint.b)
            table.local_ax[row], table.local_ay[row] = joint.a.x, joint.a.y
            table.local_bx[row], table.local_by[row] = joint.b.x, joint.b.y
        table.last_length[:] = table.length

    def _lay_out_excluded(self, passing: Sequence[tuple[Solid, Solid]]) -> None:
        joined = [
            (joint.a.body, joint.b.body)
            for joint in self.joint_list
            if not (joint._collides_connected or joint.broken) and joint.a.body and joint.b.body
        ]
        rows = [(self.row_of(a), self.row_of(b)) for a, b in (*joined, *passing)]
        excluded = {*rows, *((b, a) for a, b in rows)}
        own, other = np.array(sorted(excluded), dtype=np.intc).reshape(-1, 2).T
        self.bodies.first_excluded[:] = own.searchsorted(np.arange(self.bodies.raw.count + 1))
        self.state.put("excluded", np.append(other, np.intc(0)))

    def _lay_out_mechanisms(self) -> None:
        """Only the rows in use are ever given memory, and `find_pairs` grows the last three."""
        self.loads = self.install(
            "loads", Table("Loads", self.joints.raw.count + self.links.raw.count)
        )
        self.pivots = self.install("pivots", Table("Pivots", self.nodes.raw.count))
        self.install("freedoms", Table("Freedoms", 3 * self.nodes.raw.count))
        self.install(
            "mechanisms", Table("Mechanisms", rows=self.joints.raw.count + len(self.meshes))
        )
        for name, kind in _OF_MECHANISMS:
            self.install(name, Table(kind))

    def _lay_out_fluids(self) -> None:
        fluids = [body for body in self.soft if isinstance(body, Fluid)]
        particles = self.nodes.raw.count - int(self.bodies.first_node[self.bodies.raw.first_fluid])
        self.install("particles", Table("Particles", particles))
        # Only the rows in use are ever given memory.
        self.install("neighbours", Table("Neighbours", rows=_NEIGHBOURS_EACH * particles))
        grid = self.install("particle_grid", _grid(particles / 3, particles))
        self.install("boundaries", Table("FluidBoundaries", 2 * particles))
        self.immersions = self.install(
            "immersions", Table("Immersions", self.bodies.raw.first_fluid)
        )
        self.install("gaps", Table("SeepageGaps", 4 * self.bodies.raw.first_fluid))
        self.install("depth_bins", Table("DepthBins", 4 * grid.raw.side * grid.raw.side))
        self.raw.is_springy = is_springy = self.are_fluids_springy()
        self.raw.smoothing = 1.0
        if fluids:
            self.raw.smoothing = fluids[0].smoothing if is_springy else _SUPPORT * fluids[0].spacing
        grid.raw.cells_a_pixel = 1 / self.raw.smoothing
        for row, fluid in enumerate(fluids, start=self.bodies.raw.first_fluid):
            rows = self.nodes_of(fluid)
            self.nodes.inv_mass[rows] = 1 / fluid.particle_mass
            self.nodes.radius[rows] = (_SPRINGY_RADIUS if is_springy else _RADIUS) * fluid.spacing
            self.bodies.size[row] = fluid.spacing
            self.bodies.mass[row] = fluid.particle_mass * (rows.stop - rows.start)
            self.bodies.lightest[row] = min(other.particle_mass for other in fluids)

    def _lay_out_body_pairs(self) -> None:
        bodies, count = self.bodies, self.bodies.raw.count
        sensors = [self.row_of(solid) for solid in self.solids if solid.sensor]
        limits.refuse_over(
            len(sensors) * count, limits.NEAR_PAIRS, "pairs of a sensor and a body", "use fewer"
        )
        # The bodies that have a block of the body pairs.
        self.watchers: Indices = np.array([*sensors, *range(bodies.raw.first_mesh, count)], np.intp)
        bodies.is_sensor[sensors], self.raw.has_sensors = 1, len(sensors)
        bodies.pair_block[self.watchers] = np.arange(len(self.watchers))
        self.body_pairs = self.install("body_pairs", Table("BodyPairs", len(self.watchers) * count))
        self.events = self.install("events", Table("ContactEvents"))

    def _make_room(self, has_walls: bool) -> None:
        meets_walls = has_walls and (self.solids or self.bodies.is_chain.any())
        collides = len(self._rows) > 1 or meets_walls or any(m.self_collision for m in self.meshes)
        proxies = self.pieces.raw.count + self.links.raw.count if collides else 0
        self.install("proxies", Table("Proxies", proxies))
        cells = max(2 * proxies, min(self.nodes.raw.count, 256))
        self.grid = self.install("grid", _grid(cells, 4 * cells + 6 * proxies))
        self.contacts = self.install("contacts", Table("Contacts", rows=4 * len(self.solids)))
        self.old_contacts = self.install(
            "old_contacts", Table("Contacts", rows=4 * len(self.solids))
        )
        self.particle_contacts = self.install(
            "particle_contacts", Table("ParticleContacts", rows=64)
        )
        self.old_particle_contacts = self.install(
            "old_particle_contacts", Table("ParticleContacts", rows=64)
        )
        sizes = [solid._geometry.half_thickness for solid in self.solids if not is_immovable(solid)]
        sizes += [
            body.spacing if isinstance(body, Fluid) else float(np.min(body.thickness))
            for body in self.soft
        ]
        self.raw.smallest = number(max(min(sizes, default=10.0), 2.0), "a mesh's thickness")


def _ways_of(mesh: Mesh) -> tuple[bool, bool]:
    return bool(mesh.self_collision), is_chain(mesh)


def _grid(cells: float, entries: int) -> Table:
    side = 4
    while side * side < cells:
        side *= 2
    grid = Table("Grid", rows=max(entries, side * side))
    grid.raw.side = side
    return grid


def _wall_pieces(walls: Walls) -> list[Floats]:
    left, top, right, bottom = walls
    x, y, thick = (left + right) / 2, (top + bottom) / 2, _WALL_THICKNESS
    upright, flat = (thick, bottom - top + 2 * thick), (right - left + 2 * thick, thick)
    boxes = [((left - thick / 2, y), upright), ((right + thick / 2, y), upright)]
    boxes += [((x, top - thick / 2), flat), ((x, bottom + thick / 2), flat)]
    return [box(*size).pieces[0] + (*centre, 0, 0) for centre, size in boxes]


def find_pairs(layout: Layout) -> None:
    """Runs the broad phase, and grows the tables until all that it finds fits."""
    _wake_neighbours(layout)
    layout.inherited_pairs = None
    for name in ("contacts", "particle_contacts"):
        old = getattr(layout, name)
        layout.install(name, getattr(layout, f"old_{name}"))
        layout.install(f"old_{name}", old)
    layout.pieces.old_first_contact[:] = layout.pieces.first_contact
    while not kernel("broad_phase")(layout.raw):
        for name in ("contacts", "particle_contacts", "grid"):
            table = getattr(layout, name).raw
            if (needed := table.count) > table.capacity:
                _grow(layout, name, needed)
    raw = layout.raw
    rows, entries = raw.mechanisms.rows_needed, raw.mechanisms.entries_needed
    if rows > raw.rows.capacity or entries > raw.entries.capacity:
        limits.refuse_over(int(rows), limits.NEAR_PAIRS, "constraints", "use fewer joints")
        limits.refuse_over(int(entries), 8 * limits.NEAR_PAIRS, "constraints", "use fewer joints")
        for (name, kind), needed in zip(_OF_MECHANISMS, (rows, rows, entries), strict=True):
            if needed > getattr(raw, name).capacity:
                layout.install(name, Table(kind, rows=int(1.5 * needed)))


def _near_bodies(layout: Layout) -> Indices:
    """Returns the pairs that the last broad phase found, as two rows of body numbers."""
    if layout.inherited_pairs is not None:
        return layout.inherited_pairs
    contacts, particle_contacts = layout.contacts, layout.particle_contacts
    solids, points = slice(contacts.raw.count), slice(particle_contacts.raw.count)
    owners = np.append(layout.pieces.node[:-1], layout.nodes.body[layout.links.a[:-1]])
    first = np.append(contacts.a[solids], layout.nodes.body[particle_contacts.a[points]])
    return np.array(
        (first, np.append(contacts.b[solids], owners[particle_contacts.proxy[points]])), np.intp
    )


def _wake_neighbours(layout: Layout) -> None:
    """Wakes what was near each disturbed body, which may by now be far away."""
    bodies = layout.bodies
    if layout.raw.has_disturbed:
        pairs = _near_bodies(layout)
        near = pairs[::-1][bodies.is_disturbed[pairs] != 0]
        bodies.still_for[near[bodies.fixed[near] == 0]] = 0.0
        bodies.is_disturbed[:] = layout.raw.has_disturbed = 0


def _grow(layout: Layout, name: str, needed: int) -> None:
    try:
        limits.refuse_over(needed, limits.NEAR_PAIRS, "pairs near each other", "spread them out")
    finally:
        # If the board carries on after that error, no count may lead past a table's end.
        layout.pieces.first_contact[:] = layout.contacts.raw.count = (
            layout.particle_contacts.raw.count
        ) = 0
    if name == "grid":
        layout.grid.put("entries", np.zeros(2 * needed, np.intc))
        layout.grid.raw.capacity = 2 * needed
    else:
        layout.install(name, Table(name.title().replace("_", ""), rows=needed * 3 // 2))


def make_room_for_events(layout: Layout) -> None:
    """Grows the events' table to hold all that one more substep could bring.

    Rows that are never used take no memory.
    """
    raw, old = layout.raw, layout.events
    bounces = 4 * raw.contacts.count + MAX_RESTITUTION_SWEEPS * min(raw.contacts.count, 16)
    body_pairs = (
        raw.particle_contacts.count
        + len(layout.soft) * len(layout.soft)
        + raw.has_sensors * raw.bodies.count
    )
    reserve, count = bounces + min(body_pairs, raw.body_pairs.count), old.raw.count
    if count + reserve > old.raw.capacity:
        new = layout.install("events", Table("ContactEvents", count, 2 * (count + reserve)))
        for name in old.column_names():
            getattr(new, name)[:count] = getattr(old, name)[:count]
    raw.events.reserve = reserve


class TableSync:
    """Copies what the board has changed into a layout, and the moved points back out."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # For each mesh and fluid by its row, what the tables last had of it.
        self._points: dict[int, tuple[bytes, bytes]] = {}
        self._materials: dict[int, list[object]] = {}
        self._torn: dict[int, int] = {}
        # The rows of the solids that have had a push.
        self._pushed: set[int] = set()
        self.has_belts = False
        # Whether a solid has been fixed or released since the pivots were put in order.
        self.needs_order = True
        for solid in layout.solids:
            self.load_solid(solid)

    def load_solid(self, solid: Solid) -> None:
        row, nodes, bodies = (
            self.layout.row_of(solid),
            self.layout.nodes.raw,
            self.layout.bodies.raw,
        )
        is_fixed = is_immovable(solid)
        self.needs_order |= is_fixed != bool(bodies.fixed[row])
        nodes.inv_mass[row] = 0.0 if is_fixed else 1 / solid.mass
        nodes.inv_inertia[row] = 0.0 if is_fixed or solid.fixed_rotation else 1 / solid.inertia
        bodies.fixed[row], bodies.mass[row] = int(is_fixed), 0.0 if is_fixed else float(solid.mass)
        bodies.attracting_mass[row] = float(solid.mass) if solid.mass < math.inf else 0.0
        bodies.belt[row] = float(solid.belt)
        self.has_belts |= bodies.belt[row] != 0.0
        if solid.push is not None:
            self._pushed.add(row)
        self._load_surface(row, solid)
        self.layout.raw.are_internal_edges_marked = 0

    def load_pushes(self) -> None:
        """Loads the solids' pushes. It runs at every step, as an array may change in place."""
        layout, nodes = self.layout, self.layout.nodes.raw
        for row in self._pushed:
            given = layout.solids[row - 1].push
            push = (0.0, 0.0) if given is None else place(given, "a solid's push")
            if push != (nodes.thrust_x[row], nodes.thrust_y[row]):
                nodes.thrust_x[row], nodes.thrust_y[row] = push
                layout.bodies.raw.still_for[row] = 0.0

    def load_soft(self, body: Mesh | Fluid) -> None:
        """Takes in whatever the board has changed since the last step."""
        row = self.layout.row_of(body)
        _notice_link_changes(body)
        self._load_points(row, body)
        if isinstance(body, Mesh) and not (body._masses.are_in_table and row in self._materials):
            self._load_masses(row, body)
        material = self._material_of(row, body)
        if material != self._materials.get(row):
            self._load_surface(row, body)
            if isinstance(body, Mesh):
                self._load_fabric(row, body)
            else:
                self._load_liquid(row, body)
            self._materials[row] = material

    def has_latest(self, body: Mesh | Fluid) -> bool:
        """Whether `load_soft` would find nothing new."""
        row, motion = self.layout.row_of(body), body._motion
        _notice_link_changes(body)
        return (
            (isinstance(body, Fluid) or body._masses.are_in_table)
            and self._points.get(row) == (motion.now.tobytes(), motion.before.tobytes())
            and self._materials.get(row) == self._material_of(row, body)
        )

    def store(self, body: Mesh | Fluid, dt: float) -> None:
        layout, motion = self.layout, body._motion
        row, rows, nodes = layout.row_of(body), layout.nodes_of(body), layout.nodes
        for axis, (at, speed) in enumerate(((nodes.x, nodes.vx), (nodes.y, nodes.vy))):
            motion.now[axis] = at[rows]
            motion.before[axis] = at[rows] - speed[rows] * dt
        motion.interval = dt
        self._points[row] = motion.now.tobytes(), motion.before.tobytes()
        if isinstance(body, Mesh) and layout.bodies.raw.torn[row] != self._torn.get(row, 0):
            self._torn[row] = layout.bodies.raw.torn[row]
            body._ordered().read_back(layout.links, layout.bodies.raw.first_link[row])
            # The table already has these, so they are no news.
            body._have_links_changed()

    def _material_of(self, row: int, body: Mesh | Fluid) -> list[object]:
        surface: list[object] = [body.friction, body.restitution, body.group]
        if isinstance(body, Fluid):
            return [*surface, body.viscosity, body.tension, body.stiffness]
        thickness, is_torn = np.asarray(body.thickness).tobytes(), self.layout.bodies.torn[row] > 0
        pressure = body.pressure, bool(body.pressure and body.torn)
        return [*surface, body.tear, pressure, body.passes, body.give, thickness, is_torn]

    def _load_points(self, row: int, body: Mesh | Fluid) -> None:
        motion, nodes, rows = body._motion, self.layout.nodes, self.layout.nodes_of(body)
        if self._points.get(row) != (latest := (motion.now.tobytes(), motion.before.tobytes())):
            nodes.x[rows], nodes.y[rows] = numbers(motion.now, "its points")
            velocity = (motion.now - motion.before) / motion.interval
            nodes.vx[rows], nodes.vy[rows] = numbers(velocity, "its velocities")
            self.layout.disturb(row)
            self.layout.forget_reactions(rows)
            self._points[row] = latest

    def _load_surface(self, row: int, body: Solid | Mesh | Fluid) -> None:
        bodies = self.layout.bodies.raw
        bodies.friction[row] = friction_of(body.friction)
        bodies.restitution[row] = restitution_of(body.restitution)
        bodies.group[row] = group_of(body.group)
        self.layout.disturb(row)

    def _load_masses(self, row: int, mesh: Mesh) -> None:
        layout, masses = self.layout, mesh._masses
        bodies, links = layout.bodies, layout.links
        first, last = bodies.raw.first_link[row], bodies.raw.first_link[row + 1]
        masses.are_in_table = False
        mesh._ordered().set_shares(links, first, masses, mesh.pins_pass_on)
        if not np.all(np.abs(links.share_a[first:last] + links.share_b[first:last] - 0.5) < 0.51):
            raise ValueError("in a scene, a link's stiffness must be from 0 to 1")
        self._load_compliance(row, mesh)
        free_inverse = numbers(masses.free_inverse, "a mesh's masses", 0)
        layout.nodes.inv_mass[layout.nodes_of(mesh)] = free_inverse
        unpinned = numbers(1 / masses.inverse[masses.inverse > 0], "a mesh's masses")
        pins = len(masses.inverse) - len(unpinned)
        bodies.mass[row], bodies.lightest[row] = total(unpinned), unpinned.min(initial=HUGE)
        # What its most loaded link carries: a pin's share, or of a loose heap one column's.
        columns = 1.0 if bodies.is_chain[row] else math.sqrt(len(unpinned))
        bodies.own_load[row] = bodies.mass[row] / (pins or columns)
        bodies.still_for[row] = 0.0

    def _load_compliance(self, row: int, mesh: Mesh) -> None:
        """Makes each soft link the spring that it would be with the usual passes."""
        stiffness, first = mesh._ordered().column("stiffness"), self.layout.bodies.first_link[row]
        is_soft, left = (stiffness > 1e-12) & (stiffness < 1), np.ones(len(stiffness))
        for _ in range(USUAL_PASSES):
            left = left * (1 - stiffness)
        links, rows = self.layout.links, slice(first, first + len(stiffness))
        compliance = left / (np.where(is_soft, 1 - left, 1) * SHAKE_RATE * SHAKE_RATE)
        links.compliance[rows], links.stiffness[rows] = compliance * is_soft, stiffness
        self.layout.bodies.has_soft_links[row] = is_soft.any()

    def _load_fabric(self, row: int, mesh: Mesh) -> None:
        layout, bodies = self.layout, self.layout.bodies.raw
        thickness = numbers(mesh.thickness, "thickness", 0)
        layout.nodes.radius[layout.nodes_of(mesh)] = thickness.ravel() / 2
        bodies.tear[row] = 0.0 if mesh.tear is None else float(mesh.tear)
        bodies.give[row] = float(mesh.give)
        self._load_self_collision(row, mesh, float(thickness.max()))
        uses_shake = scheme_of(mesh) is Scheme.SHAKE
        bodies.uses_shake[row] = int(uses_shake)
        bodies.passes[row] = int(mesh.passes or USUAL_PASSES)
        pressure = float(mesh.pressure)
        if pressure and abs(bodies.full_area[row]) < 1:
            raise ValueError("a mesh with a pressure must be a ring that encloses some area")
        # A ring that has torn holds no pressure.
        bodies.pressure[row] = 0.0 if mesh.torn else pressure

    def _load_self_collision(self, row: int, mesh: Mesh, thickness: float) -> None:
        """Sets which neighbours a point ignores, and how tightly the mesh may bend.

        Its tightest bend is round its own thickness. Points within half such a turn overlap.
        """
        if not mesh.self_collision:
            return
        bodies, order, points = self.layout.bodies.raw, mesh._ordered(), mesh._motion.count
        link, apart = bodies.size[row], np.abs(order.column("a") - order.column("b"))
        bodies.self_reach[row] = max(min(math.ceil(math.pi / 2 * thickness / link), points), 1)
        bodies.is_loop[row] = int(points > 2 and (apart == points - 1).any())
        if bodies.self_reach[row] > 1 and np.isin(apart, (1, points - 1)).all():
            share = min(link / thickness, 0.8)
            bodies.chord[row] = 2 * link * math.sqrt(1 - share * share)

    def _load_liquid(self, row: int, fluid: Fluid) -> None:
        bodies = self.layout.bodies.raw
        bodies.viscosity[row] = float(fluid.viscosity)
        bodies.tension[row] = float(fluid.tension)
        bodies.stiffness[row] = float(fluid.stiffness)


def _notice_link_changes(body: Mesh | Fluid) -> None:
    """Has a mesh's links loaded again if the board has cut any or changed their stiffness."""
    if isinstance(body, Mesh) and body._have_links_changed():
        body._masses.are_in_table = False


def inherit(old_sync: TableSync, sync: TableSync) -> None:
    """Copies what the solver has learnt from an old layout to a new one."""
    old, new = old_sync.layout, sync.layout
    for body in old.soft:
        if body in old.relinked_meshes() or not old_sync.has_latest(body):
            old.outdate(body)
    _wake_neighbours(old)
    remaining = _remaining_rows(old, new)
    rows = np.where(old.bodies.is_outdated[:-1], NO_ROW, remaining)
    for body in old.soft:
        if rows[old.row_of(body)] != NO_ROW:
            sync.load_soft(body)
    nodes = _surviving_runs(rows, old.bodies.first_node, new.bodies.first_node)
    _copy(_OF_BODIES, old.bodies, new.bodies, rows)
    _copy(_OF_NODES, old.nodes, new.nodes, nodes)
    _inherit_loads(old, new, rows)
    _copy(_OF_IMMERSIONS, old.immersions, new.immersions, rows[: old.bodies.raw.first_fluid])
    for name in _OF_STATE:
        setattr(new.raw, name, getattr(old.raw, name))
    # One that has only grown or been poured into goes on touching what it did.
    _copy(("moved_at", "last_h"), old.bodies, new.bodies, remaining)
    _inherit_contacts(old, new, remaining[: old.bodies.raw.first_mesh])
    _inherit_body_pairs(old, new, remaining)
    pairs = rows[_near_bodies(old)]
    new.inherited_pairs = pairs[:, (pairs != NO_ROW).all(axis=0)]
    if old.walls != new.walls:
        new.wake_all()


def _remaining_rows(old: Layout, new: Layout) -> Indices:
    """For each old body, its new row, or NO_ROW if it has gone."""
    rows = [GROUND if old.raw.has_walls == new.raw.has_walls else NO_ROW]
    for row, body in enumerate([*old.solids, *old.soft], start=1):
        rows.append(new.row_of(body) if body in new and row not in old.gone else NO_ROW)
    return np.array(rows, np.intp)


def _surviving_runs(rows: Indices, old_first: Indices, new_first: Indices) -> Indices:
    """Maps old rows to new ones, in a table where each body has a run of rows."""
    owners = np.repeat(np.arange(len(rows)), np.diff(old_first[: len(rows) + 1]))
    moved = np.arange(len(owners)) - old_first[owners] + new_first[rows[owners]]
    return np.where(rows[owners] == NO_ROW, NO_ROW, moved)


def _copy(columns: tuple[str, ...], old: Table, new: Table, rows: Indices) -> None:
    kept = np.flatnonzero(rows != NO_ROW)
    for name in columns:
        getattr(new, name)[rows[kept]] = getattr(old, name)[kept]


def _inherit_loads(old: Layout, new: Layout, bodies: Indices) -> None:
    row_of = {id(joint): row for row, joint in enumerate(new.joint_list, start=1)}
    joints = np.array([NO_ROW, *(row_of.get(id(joint), NO_ROW) for joint in old.joint_list)])
    _copy(_OF_JOINTS, old.joints, new.joints, joints)
    _copy(_OF_LOADS, old.loads, new.loads, joints)
    for row in np.flatnonzero(old.bodies.is_chain[:-1] & (bodies != NO_ROW)):
        first, last = old.bodies.first_link[row : row + 2] + old.joints.raw.count
        start = new.bodies.first_link[bodies[row]] + new.joints.raw.count
        # A point with no link has one of its own only when there are other bodies.
        count = min(last - first, np.diff(new.bodies.first_link)[bodies[row]])
        for name in _OF_LOADS:
            getattr(new.loads, name)[start : start + count] = getattr(old.loads, name)[
                first : first + count
            ]


def _inherit_contacts(old: Layout, new: Layout, solids: Indices) -> None:
    """Copies the contacts' impulses. Solids keep their order, so these stay sorted."""
    pieces = _surviving_runs(solids, old.bodies.first_piece, new.bodies.first_piece)
    old_first = np.repeat(np.arange(len(pieces)), np.diff(old.pieces.first_contact))
    old_second = old.contacts.piece_b[: len(old_first)]
    first, second = pieces[old_first], pieces[old_second]
    is_kept = (first != NO_ROW) & (second != NO_ROW)
    new.contacts = new.install("contacts", Table("Contacts", rows=old.contacts.raw.capacity))
    _copy(_OF_CONTACTS, old.contacts, new.contacts, np.where(is_kept, is_kept.cumsum() - 1, NO_ROW))
    new.contacts.piece_b[: np.count_nonzero(is_kept)] = second[is_kept]
    new.pieces.first_contact[:] = first[is_kept].searchsorted(np.arange(new.pieces.raw.count + 1))
    is_outdated = old.bodies.is_outdated[old.pieces.node]
    afresh = np.flatnonzero((is_outdated[old_first] | is_outdated[old_second])[is_kept])
    for name in _IMPULSES:
        getattr(new.contacts, name)[afresh] = 0.0


def _inherit_body_pairs(old: Layout, new: Layout, rows: Indices) -> None:
    met = np.flatnonzero(old.body_pairs.touched_at)
    block, other = np.divmod(met, len(rows))
    watcher, other = rows[old.watchers[block]], rows[other]
    is_kept = np.isin(watcher, new.watchers) & (other != NO_ROW)
    places = new.bodies.pair_block[watcher].astype(np.intp) * new.bodies.raw.count + other
    for name in ("touched_at", "force_x", "force_y"):
        getattr(new.body_pairs, name)[places[is_kept]] = getattr(old.body_pairs, name)[met[is_kept]]


class Roster(NamedTuple):
    """A scene's parts, by numbers that no others have had, so that a state can know them again."""

    solids: Floats
    joints: Floats
    others: Sequence[tuple[int, Mesh | Fluid | Water]]


def snapshot(layout: Layout, roster: Roster) -> list[Floats]:
    """Returns the state of a scene's parts as arrays."""
    rows = slice(1, len(layout.solids) + 1)
    motion = [getattr(layout.nodes, name)[rows] for name in MOTION if layout.solids]
    states = {serial: body.state() for serial, body in roster.others}
    # A setting shows in the hash by what it does to the bodies.
    unhashed = (
        [roster.solids, layout.nodes.travelled[rows]],
        [roster.joints, *(getattr(layout.joints, name)[1:-1] for name in SETTINGS)],
        [(serial, len(state)) for serial, state in states.items()],
    )
    others = [array for state in states.values() for array in state]
    return [*motion, *others, *(np.array(each, np.float64).view(Unhashed) for each in unhashed)]


def restore_snapshot(layout: Layout, roster: Roster, state: list[Floats]) -> bool:
    """Restores the parts that it had then and still has. Returns whether that mended a joint."""
    *arrays, (solids, travelled), (joints, *settings), counts = state
    left, broken = iter(arrays), layout.joints.broken.copy()
    _, now, then = np.intersect1d(roster.solids, solids, return_indices=True)
    for name in MOTION if len(solids) else ():
        getattr(layout.nodes, name)[now + 1] = next(left)[then]
    layout.nodes.travelled[now + 1] = travelled[then]
    others = dict(roster.others)
    for serial, length in counts.astype(np.intp).tolist():
        own = [next(left) for _ in range(length)]
        if serial in others:
            others[serial].restore(own)
    _, now, then = np.intersect1d(roster.joints, joints, return_indices=True)
    for name, values in zip(SETTINGS, settings, strict=True):
        getattr(layout.joints, name)[now + 1] = values[then]
    layout.joints.last_length[:], layout.joints.last_change[:] = layout.joints.length, 0.0
    layout.wake_all()
    return not np.array_equal(broken, layout.joints.broken)
