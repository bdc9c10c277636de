"""The flat tables that the kernels work on, and the rows that a scene's parts have in them.

The order of the rows is the order of solving. So a new solid or joint takes the first spare row at
the end, and one that leaves only makes its row vacant. Neither touches any other row. When the
spare rows run out, or most rows are vacant, the scene makes a new `Layout`, as it does for any
change to its meshes or its walls.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from verletcli import limits
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.backend import Table
from verletcli.physics.body import Spot
from verletcli.physics.elimination import closes_loop, pattern_of
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Joint
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    NO_EDGE,
    SPRING,
    UNSET,
    UNUSED,
    SolverState,
)
from verletcli.physics.mesh import Mesh, is_chain
from verletcli.physics.shapes import Curve, box, curves_of
from verletcli.physics.solid import SOLID_COLUMNS, Solid
from verletcli.physics.validation import (
    number,
    numbers,
)

Walls = tuple[float, float, float, float]

_WALL_THICKNESS = 2000.0
# The tables that grow with the mechanisms, and their kinds.
OF_MECHANISMS = (("rows", "Rows"), ("later_rows", "Rows"), ("entries", "Entries"))
# In spacings: a liquid's smoothing radius, and its particles' radius in collisions. Springy ones
# crowd against a wall, so theirs is over a half.
_SUPPORT, _RADIUS, _SPRINGY_RADIUS = 3.0, 0.45, 0.62
# The room for each particle's neighbours.
_NEIGHBOURS_EACH = 48
# The fewest spare rows for a kind of part that has been added to a running scene.
_LEAST_SPARE = 128
# A vacant row is a ball that is fixed and asleep, which most kernels pass over anyway.
_VACANT_BODY = {
    "is_vacant": 1, "fixed": 1, "asleep": 1, "is_round": 1, "is_sensor": 0, "still_for": HUGE,
    "size": 1.0, "mass": 0.0, "attracting_mass": 0.0,
}  # fmt: skip
_VACANT_NODE = {"inv_mass": 0.0, "inv_inertia": 0.0, "radius": 0.0}


class Layout:
    """The kernels' tables for one set of bodies, joints and walls."""

    def __init__(
        self,
        solids: Collection[Solid],
        soft: Sequence[Mesh | Fluid],
        joints: Collection[Joint],
        walls: Walls | None,
        growing: Collection[type],
    ) -> None:
        """Makes room for these, and spare room for more of each kind in `growing`.

        `soft` has the meshes and then the fluids. The solids and joints are then put in one by one.
        """
        self.soft, self.walls = list(soft), walls
        # By their rows, in rising order.
        self.solids: dict[int, Solid] = {}
        self.joints_by_row: dict[int, Joint] = {}
        # The solids that have left since the last step, whose hits can still be read.
        self.departed: dict[int, Solid] = {}
        self.meshes = [body for body in soft if isinstance(body, Mesh)]
        self.fluids = [body for body in soft if isinstance(body, Fluid)]
        # Any large scene can take a few more at once.
        few = len(solids) // 16
        spare = _spare(len(solids)) if Solid in growing else few
        self._first_mesh = len(solids) + spare + 1
        self._rows = {id(body): row for row, body in enumerate(soft, self._first_mesh)}
        self._next_solid = self._next_joint = 1
        self._next_piece = self._next_vertex = 0
        self._has_company = self._first_mesh + len(soft) > 2
        self._is_smallest_known = False
        self._solid_rows: Indices | None = None
        self.state = Table("SolverState")
        # The bodies that were near each other in the layout before, until this one has its own.
        self.inherited_pairs: Indices | None = None
        self.raw = self.state.raw
        self.raw.clock = 1.0
        particles = len(self._particle_owners())
        self._lay_out_nodes(_spare(particles) if Fluid in growing and particles else 0)
        self._lay_out_pieces(solids, spare)
        self._lay_out_links()
        self._lay_out_joints(len(joints) + (_spare(len(joints)) if Joint in growing else few))
        self._lay_out_fluids()
        self._lay_out_pairs()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"raw": None, "_solid_columns": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, raw=state["state"].raw)
        bodies = *self.solids.items(), *enumerate(self.soft, self._first_mesh)
        self._rows = {id(body): row for row, body in bodies}
        for name in state.keys() & SolverState.__annotations__.keys():
            if isinstance(state[name], Table):
                self.install(name, state[name])
        self._solid_columns = {name: self.nodes.column(name) for name in SOLID_COLUMNS}

    def __contains__(self, body: object) -> bool:
        return id(body) in self._rows

    def row_of(self, body: object) -> int:
        """Returns a body's row in the bodies' table, which for a solid is its node too."""
        return self._rows[id(body)]

    def body_at(self, row: int) -> Solid | Mesh | Fluid:
        if row >= self._first_mesh:
            return self.soft[row - self._first_mesh]
        return self.solids[row] if row in self.solids else self.departed[row]

    def solid_rows(self) -> Indices:
        if self._solid_rows is None:
            self._solid_rows = np.flatnonzero(self.bodies.is_vacant[1 : self._next_solid] == 0) + 1
        return self._solid_rows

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
        self.bodies.still_for[1:][self.bodies.is_vacant[1:] == 0] = 0.0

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
        return bool(self.relinked_meshes()) or self._are_fluids_springy() != self.raw.is_springy

    def _are_fluids_springy(self) -> bool:
        return all(fluid.stiffness <= 1 for fluid in self.fluids)

    # Solids and joints come and go

    def has_room_for(self, solids: Collection[Solid], joints: Collection[Joint]) -> bool:
        """Whether these fit in the spare rows, and most of the others are still in use."""
        pieces, vertices = _count_pieces(solids)
        return (
            self._next_solid + len(solids) <= self._first_mesh
            and self._next_piece + pieces <= self.pieces.raw.count
            and self._next_vertex + vertices <= self.vertices.raw.count
            and self._next_joint + len(joints) <= self.joints.raw.count
            and self._next_solid <= 2 * len(self.solids) + 2 * _LEAST_SPARE
        )

    def put_solid(self, solid: Solid, serial: int) -> None:
        row, bodies = self._next_solid, self.bodies.raw
        self._next_solid, self._solid_rows = row + 1, None
        self.solids[row], self._rows[id(solid)] = solid, row
        bodies.vacancies -= 1
        bodies.is_vacant[row] = bodies.asleep[row] = 0
        bodies.serial[row], bodies.still_for[row] = serial, 0.0
        solid._move_into_table(self._solid_columns, row)
        self._claim_pieces(row, solid._geometry.pieces)
        self.put_shape(solid)

    def put_shape(self, solid: Solid) -> None:
        """Writes a solid's shape, which must have as many pieces and vertices as it came with."""
        row, bodies, shape = self.row_of(solid), self.bodies.raw, solid._geometry
        self.nodes.raw.radius[row], bodies.size[row] = shape.bounding_radius, shape.half_thickness
        bodies.is_round[row], bodies.is_sensor[row] = int(shape.is_ball), int(bool(solid.sensor))
        bodies.area_share[row] = shape.area / (shape.area + shape.shared_area)
        self._put_pieces(bodies.first_piece[row], shape.pieces, curves_of(shape))
        self._is_smallest_known = False

    def take_out_solid(self, solid: Solid) -> None:
        row, bodies = self._rows.pop(id(solid)), self.bodies.raw
        self.departed[row], self._solid_rows = self.solids.pop(row), None
        if bodies.fixed[row]:
            self.raw.are_internal_edges_marked = 0
        for piece in range(bodies.first_piece[row], bodies.first_piece[row + 1]):
            self.pieces.raw.is_vacant[piece] = 1
        for column in self._solid_columns.values():
            column[row] = 0.0
        for table, values in ((bodies, _VACANT_BODY), (self.nodes.raw, _VACANT_NODE)):
            for name, value in values.items():
                getattr(table, name)[row] = value
        bodies.vacancies += 1
        bodies.is_disturbed[row] = self.raw.has_disturbed = 1
        self._is_smallest_known = False

    def take_out_soft(self, body: Mesh | Fluid) -> None:
        """Wakes what it held. Its rows are freed only by the next layout."""
        self.outdate(body)
        self.bodies.is_vacant[self.row_of(body)] = 1

    def put_joint(self, joint: Joint, serial: int) -> None:
        row, table = self._next_joint, self.joints.raw
        self._next_joint, self.joints_by_row[row] = row + 1, joint
        joint._move_into_table({name: self.joints.column(name) for name in joint._columns}, row)
        table.kind[row], table.serial[row] = joint._KERNEL, serial
        table.a[row], table.b[row] = self.node_at(joint.a), self.node_at(joint.b)
        table.local_ax[row], table.local_ay[row] = joint.a.x, joint.a.y
        table.local_bx[row], table.local_by[row] = joint.b.x, joint.b.y
        table.last_length[row] = table.length[row]

    def take_out_joint(self, joint: Joint) -> None:
        if self.joints_by_row.get(row := joint._row) is joint:
            del self.joints_by_row[row]
            table = self.joints.raw
            table.kind[row], table.a[row], table.b[row] = UNUSED, GROUND, GROUND

    def exclude(self, passing: Sequence[tuple[Solid, Solid]]) -> None:
        """Keeps joined bodies from colliding, and so too the pairs in `passing`."""
        joined = [
            (joint.a.body, joint.b.body)
            for joint in self.joints_by_row.values()
            if not (joint._collides_connected or joint.broken) and joint.a.body and joint.b.body
        ]
        rows = [(self.row_of(a), self.row_of(b)) for a, b in (*joined, *passing)]
        excluded = {*rows, *((b, a) for a, b in rows)}
        own, other = np.array(sorted(excluded), dtype=np.intc).reshape(-1, 2).T
        self.bodies.first_excluded[1:] = np.bincount(own, minlength=self.bodies.raw.count).cumsum()
        self.state.put("excluded", np.append(other, np.intc(0)))

    def measure_smallest(self) -> None:
        """Finds the least size of anything that moves, if that may have changed."""
        if not self._is_smallest_known:
            rows = slice(self._next_solid)
            sizes = self.bodies.size[rows][self.bodies.fixed[rows] == 0]
            least = min([float(sizes.min(initial=HUGE)), *self._soft_sizes])
            self.raw.smallest = max(least, 2.0) if least < HUGE else 10.0
            self._is_smallest_known = True

    # Particles come and go

    def has_room_for_particles(self, fluids: Sequence[Fluid]) -> bool:
        """Whether these are its fluids, and their particles fit without being lost in the room."""
        particles, room = len(self._particle_owners()), self.particles.raw.capacity
        return fluids == self.fluids and room // 4 - _LEAST_SPARE <= particles <= room

    def put_particles(self) -> None:
        """Gives each fluid as many rows as it now has particles."""
        bodies, nodes, owners = self.bodies, self.nodes, self._particle_owners()
        first = bodies.raw.first_node[bodies.raw.first_fluid]
        nodes.inv_mass[first + len(owners) :], nodes.body[first : first + len(owners)] = 0, owners
        nodes.raw.count = first + len(owners)
        self.particles.raw.count, self.boundaries.raw.count = len(owners), 2 * len(owners)
        side = self.particle_grid.raw.side = _grid_side(len(owners) / 3)
        self.depth_bins.raw.count = 4 * side * side
        for row, fluid in enumerate(self.fluids, bodies.raw.first_fluid):
            bodies.first_node[row + 1] = bodies.first_node[row] + fluid._motion.count
            rows = self.nodes_of(fluid)
            nodes.inv_mass[rows] = 1 / fluid.particle_mass
            nodes.radius[rows] = (
                _SPRINGY_RADIUS if self.raw.is_springy else _RADIUS
            ) * fluid.spacing
            bodies.size[row] = fluid.spacing
            bodies.mass[row] = fluid.particle_mass * fluid._motion.count
            bodies.lightest[row] = min(other.particle_mass for other in self.fluids)

    def _particle_owners(self) -> Indices:
        counts = np.array([fluid._motion.count for fluid in self.fluids], np.intp)
        return (np.arange(len(counts)) + self._first_mesh + len(self.meshes)).repeat(counts)

    # The joint solver's order

    def order_pivots(self) -> None:
        """Lays out the joint solver's factor, which leaves out the solids that are fixed."""
        joints, links, nodes, bodies, pivots = (
            self.joints,
            self.links,
            self.nodes,
            self.bodies,
            self.pivots,
        )
        kinds = joints.kind[1:]
        rows = np.flatnonzero((kinds != SPRING) & (kinds != UNUSED) & (joints.broken[1:] == 0)) + 1
        ends = np.array((joints.a[rows], joints.b[rows]), np.intp)
        is_loose = bodies.fixed[nodes.body[ends]] == 0
        # A mesh may be pinned, so a loop may run through it and the ground.
        joints.closes_loop[rows] = closes_loop(ends * (is_loose & (ends < bodies.raw.first_mesh)))
        a, b = links.a[:-1], links.b[:-1]
        chains = np.array((a, b), np.intp)[:, (bodies.is_chain[nodes.body[a]] != 0) & (a != b)]
        order, counts, later, depths = pattern_of(
            np.hstack((ends[:, is_loose.all(axis=0)], chains))
        )
        is_alone = np.ones(pivots.raw.count, bool)
        is_alone[order] = False
        # Particles come last, so the first of these are the nodes in use, however many those are.
        pivots.order[:-1] = np.concatenate((order, np.flatnonzero(is_alone)))
        pivots.rank[pivots.order[:-1]] = np.arange(pivots.raw.count)
        pivots.rank[GROUND] = pivots.raw.count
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

    # The empty tables

    def _lay_out_nodes(self, spare_particles: int) -> None:
        first_mesh, counts = self._first_mesh, [body._motion.count for body in self.soft]
        sizes = np.concatenate((np.ones(first_mesh, np.intp), np.array(counts, np.intp)))
        self.bodies = bodies = self.install("bodies", Table("Bodies", len(sizes)))
        bodies.raw.first_mesh, bodies.raw.first_fluid = first_mesh, first_mesh + len(self.meshes)
        bodies.first_node[1:] = sizes.cumsum()
        count = int(bodies.first_node[-1])
        self.nodes = nodes = self.install("nodes", Table("Nodes", count, count + spare_particles))
        nodes.body[:count], nodes.cos[:] = np.arange(len(sizes)).repeat(sizes), 1.0
        nodes.rotated_to[:] = HUGE
        bodies.fixed[GROUND], bodies.still_for[GROUND] = 1, HUGE
        bodies.friction[GROUND] = bodies.restitution[GROUND] = UNSET
        bodies.raw.vacancies = first_mesh - 1
        for name, value in _VACANT_BODY.items():
            getattr(bodies, name)[1:first_mesh] = value
        self._solid_columns = {name: nodes.column(name) for name in SOLID_COLUMNS}
        self.islands = self.install("islands", Table("Islands", len(sizes)))
        self.install("manifold_cache", Table("ManifoldCache", first_mesh))
        self.install("stacks", Table("Stacks", first_mesh))
        self.install("restitution", Table("Restitution", first_mesh))

    def _lay_out_pieces(self, solids: Collection[Solid], spare_solids: int) -> None:
        pieces, vertices = _count_pieces(solids)
        if spare_solids:
            pieces += max(pieces // 2, spare_solids)
            vertices += max(vertices // 2, 4 * spare_solids)
        walls = _wall_pieces(self.walls) if self.walls else []
        self.pieces = self.install("pieces", Table("Pieces", pieces + len(walls)))
        self.vertices = self.install("vertices", Table("Vertices", vertices + 4 * len(walls)))
        self.pieces.is_vacant[:] = 1
        self._claim_pieces(GROUND, walls)
        self._put_pieces(0, walls, [Curve()] * len(walls))
        self.raw.has_walls = int(self.walls is not None)
        self.raw.left, self.raw.top, self.raw.right, self.raw.bottom = self.walls or (0.0,) * 4

    def _claim_pieces(self, row: int, shapes: Sequence[Floats]) -> None:
        """A spare row's run ends at 0, and so is empty."""
        pieces = self.pieces.raw
        for piece, shape in enumerate(shapes, self._next_piece):
            self._next_vertex += len(shape)
            pieces.node[piece], pieces.is_vacant[piece] = row, 0
            pieces.first_vertex[piece + 1] = self._next_vertex
        self._next_piece += len(shapes)
        self.bodies.raw.first_piece[row + 1] = self._next_piece

    def _put_pieces(self, first: int, shapes: Sequence[Floats], curves: Sequence[Curve]) -> None:
        pieces, vertices = self.pieces.raw, self.vertices.raw
        for piece, (shape, curve) in enumerate(zip(shapes, curves, strict=True), first):
            pieces.radius[piece], pieces.inner[piece], pieces.outer[piece] = curve[:3]
            pieces.centre_x[piece], pieces.centre_y[piece] = curve[3:]
            corners, start = shape.tolist(), pieces.first_vertex[piece]
            for index, (x, y, nx, ny) in enumerate(corners):
                v, after = start + index, corners[index + 1 - len(corners)]
                vertices.piece[v], vertices.local_x[v], vertices.local_y[v] = piece, x, y
                vertices.local_nx[v], vertices.local_ny[v] = nx, ny
                vertices.length[v] = length = hypot(after[0] - x, after[1] - y)
                # Until the broad phase marks it otherwise, all of it is exposed.
                vertices.cone_to[v], vertices.exposed_to[v] = 1.0, length
                vertices.edge_before[v] = vertices.edge_after[v] = NO_EDGE

    def _lay_out_links(self) -> None:
        self._orders = [mesh._ordered() for mesh in self.meshes]
        self._ways = [_ways_of(mesh) for mesh in self.meshes]
        # A point with no link collides as a link from itself to itself.
        loose = [
            np.setdiff1d(
                np.arange(mesh._motion.count), np.append(order.column("a"), order.column("b"))
            )
            if self._has_company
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

    def _lay_out_joints(self, count: int) -> None:
        """Only the rows in use are ever given memory, and `find_pairs` grows the last three."""
        self.joints = self.install("joints", Table("Joints", count + 1))
        self.joints.breaks[0] = HUGE
        self.loads = self.install("loads", Table("Loads", count + 1 + self.links.raw.count))
        nodes = len(self.nodes.x) - 1
        self.pivots = self.install("pivots", Table("Pivots", nodes))
        self.install("freedoms", Table("Freedoms", 3 * nodes))
        self.install("mechanisms", Table("Mechanisms", rows=count + 1 + len(self.meshes)))
        for name, kind in OF_MECHANISMS:
            self.install(name, Table(kind))

    def _lay_out_fluids(self) -> None:
        first_fluid = self.bodies.raw.first_fluid
        room = len(self.nodes.x) - 1 - int(self.bodies.first_node[first_fluid])
        self.particles = self.install("particles", Table("Particles", rows=room))
        # Only the rows in use are ever given memory.
        self.install("neighbours", Table("Neighbours", rows=_NEIGHBOURS_EACH * room))
        self.particle_grid = grid = self.install("particle_grid", _grid(room / 3, room))
        self.boundaries = self.install("boundaries", Table("FluidBoundaries", 2 * room))
        self.immersions = self.install("immersions", Table("Immersions", first_fluid))
        self.install("gaps", Table("SeepageGaps", 4 * first_fluid))
        bins = 4 * grid.raw.side * grid.raw.side
        self.depth_bins = self.install("depth_bins", Table("DepthBins", bins))
        self.raw.is_springy, self.raw.smoothing = self._are_fluids_springy(), 1.0
        for fluid in self.fluids:
            self.raw.smoothing = (
                fluid.smoothing if self.raw.is_springy else _SUPPORT * fluid.spacing
            )
        grid.raw.cells_a_pixel = 1 / self.raw.smoothing
        self.put_particles()

    def _lay_out_pairs(self) -> None:
        meets_walls = self.walls and (self._first_mesh > 1 or self.bodies.is_chain.any())
        collides = self._has_company or meets_walls or any(m.self_collision for m in self.meshes)
        proxies = self.pieces.raw.count + self.links.raw.count if collides else 0
        self.install("proxies", Table("Proxies", proxies))
        cells = max(2 * proxies, min(self.nodes.raw.count, 256))
        self.grid = self.install("grid", _grid(cells, 4 * cells + 6 * proxies))
        self.contacts = self.install("contacts", Table("Contacts", rows=4 * self._first_mesh))
        self.install("old_contacts", Table("Contacts", rows=4 * self._first_mesh))
        self.particle_contacts = self.install(
            "particle_contacts", Table("ParticleContacts", rows=64)
        )
        self.install("old_particle_contacts", Table("ParticleContacts", rows=64))
        self.sensor_pairs = self.install("sensor_pairs", Table("SensorPairs"))
        self.body_pairs = self.install("body_pairs", Table("BodyPairs", 1))
        self.events = self.install("events", Table("ContactEvents"))
        self._soft_sizes = [
            number(np.min(mesh.thickness), "a mesh's thickness") for mesh in self.meshes
        ] + [fluid.spacing for fluid in self.fluids]


def _spare(count: int) -> int:
    """In proportion, so that the cost of the next layout is shared among as many additions."""
    return max(count // 2, _LEAST_SPARE)


def _count_pieces(solids: Collection[Solid]) -> tuple[int, int]:
    """Returns how many pieces and vertices some solids have."""
    pieces = vertices = 0
    for solid in solids:
        for piece in solid._geometry.pieces:
            pieces, vertices = pieces + 1, vertices + len(piece)
    return pieces, vertices


def _ways_of(mesh: Mesh) -> tuple[bool, bool]:
    return bool(mesh.self_collision), is_chain(mesh)


def _grid_side(cells: float) -> int:
    side = 4
    while side * side < cells:
        side *= 2
    return side


def _grid(cells: float, entries: int) -> Table:
    side = _grid_side(cells)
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
