"""The flat tables that the kernels work on, and the rows that a scene's parts have in them.

The order of the rows is the order of solving. So a new part takes the first spare rows at the
end, and one that leaves only makes its rows vacant. Neither touches any other row. When the spare
rows run out, or most rows are vacant, the scene makes a new `Layout`. So it does when its walls
change, a mesh gets new links, or a whole fluid comes or goes.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verletcli import limits
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.backend import Table
from verletcli.physics.body import Spot
from verletcli.physics.elimination import Elimination, is_in_loop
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
Part = Solid | Mesh | Joint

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
_VACANT = {
    "is_vacant": 1, "fixed": 1, "asleep": 1, "is_round": 1, "is_sensor": 0, "still_for": HUGE,
    "size": 1.0, "mass": 0.0, "attracting_mass": 0.0,
    "is_chain": 0, "passes": 0, "has_soft_links": 0, "tear": 0.0, "pressure": 0.0,
}  # fmt: skip


@dataclass
class _Room:
    """A number of rows in each of the tables that a part takes rows in."""

    solids: int = 0
    pieces: int = 0
    vertices: int = 0
    meshes: int = 0
    points: int = 0
    links: int = 0
    joints: int = 0


class Layout:
    """The kernels' tables for one set of bodies, joints and walls."""

    def __init__(
        self,
        parts: Collection[Part],
        fluids: Sequence[Fluid],
        walls: Walls | None,
        growing: Collection[type],
        pixel: float,
    ) -> None:
        """Makes room for the parts, which are then put in one by one, and takes in the fluids.

        There is spare room for more of each kind in `growing`. A `pixel` is in the scene's unit.
        """
        self.fluids, self.walls, self.pixel = list(fluids), walls, pixel
        # By their rows, in rising order.
        self.solids: dict[int, Solid] = {}
        self.meshes: dict[int, Mesh] = {}
        self.joints_by_row: dict[int, Joint] = {}
        # The bodies that have left since the last step, whose hits can still be read.
        self.departed: dict[int, Solid | Mesh] = {}
        # For each mesh: its order of links and how it is solved, and its least thickness.
        self._made_for: dict[int, tuple[object, tuple[bool, bool]]] = {}
        self._thicknesses: dict[int, float] = {}
        bodies = len(fluids) + len([part for part in parts if not isinstance(part, Joint)])
        self._has_company = bodies > 1 or bool({Solid, Mesh} & {*growing})
        self._room = room = _with_spare(self._room_for(parts), growing)
        self._used, self._elimination = _Room(), Elimination()
        self._first_mesh = room.solids + 1
        self._first_fluid = self._first_mesh + room.meshes
        self._rows = {id(fluid): row for row, fluid in enumerate(fluids, self._first_fluid)}
        self._is_smallest_known = False
        self._solid_rows: Indices | None = None
        self.state = Table("SolverState")
        # The bodies that were near each other in the layout before, until this one has its own.
        self.inherited_pairs: Indices | None = None
        self.raw = self.state.raw
        self.raw.clock, self.raw.pixel = 1.0, pixel
        particles = len(self._particle_owners())
        self._lay_out_nodes(particles + (_spare(particles) if Fluid in growing else 0))
        self._lay_out_pieces()
        self._lay_out_joints()
        self._lay_out_fluids()
        self._lay_out_pairs([part for part in parts if isinstance(part, Mesh)])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"raw": None, "_solid_columns": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, raw=state["state"].raw)
        fluids = enumerate(self.fluids, self._first_fluid)
        bodies = *self.solids.items(), *self.meshes.items(), *fluids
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
        if row >= self._first_fluid:
            return self.fluids[row - self._first_fluid]
        present = self.solids if row < self._first_mesh else self.meshes
        return present[row] if row in present else self.departed[row]

    @property
    def soft(self) -> list[Mesh | Fluid]:
        return [*self.meshes.values(), *self.fluids]

    def solid_rows(self) -> Indices:
        if self._solid_rows is None:
            self._solid_rows = np.flatnonzero(self.bodies.is_vacant[1 : self._first_mesh] == 0) + 1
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
            for mesh, (order, ways) in zip(
                self.meshes.values(), self._made_for.values(), strict=True
            )
            if mesh._ordered() is not order or _ways_of(mesh) != ways
        ]

    def is_outgrown(self) -> bool:
        """Whether the board has changed how any mesh or fluid must be solved."""
        return bool(self.relinked_meshes()) or self._are_fluids_springy() != self.raw.is_springy

    def _are_fluids_springy(self) -> bool:
        return all(fluid.stiffness <= 1 for fluid in self.fluids)

    # Solids, meshes and joints come and go

    def has_room_for(self, parts: Iterable[Part]) -> bool:
        """Whether these fit in the spare rows, and most of the others are still in use."""
        more, used, room = self._room_for(parts), self._used, self._room
        # The spare points belong to the spare meshes' rows, so one of those must stay.
        more.meshes += more.meshes > 0
        taken = self._first_mesh - 1 + room.points - self.nodes.raw.vacancies
        return used.solids + used.points <= 2 * (taken + _LEAST_SPARE) and all(
            rows + vars(used)[name] <= vars(room)[name] for name, rows in vars(more).items()
        )

    def _room_for(self, parts: Iterable[Part]) -> _Room:
        room = _Room()
        for part in parts:
            if isinstance(part, Solid):
                room.solids += 1
                for piece in part._geometry.pieces:
                    room.pieces, room.vertices = room.pieces + 1, room.vertices + len(piece)
            elif isinstance(part, Mesh):
                room.meshes, room.points = room.meshes + 1, room.points + part._motion.count
                room.links += part._ordered().count + len(self._loose_points(part))
            else:
                room.joints += 1
        return room

    def put_solid(self, solid: Solid, serial: int) -> None:
        self._used.solids += 1
        row, self._solid_rows = self._used.solids, None
        self.solids[row] = solid
        self._occupy(row, solid, serial, 1)
        self.bodies.raw.vacancies -= 1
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
        nodes = self.nodes.raw
        nodes.inv_mass[row] = nodes.inv_inertia[row] = nodes.radius[row] = 0.0
        bodies.vacancies += 1
        self._vacate(row, 1)

    def put_mesh(self, mesh: Mesh, serial: int) -> None:
        bodies, links, used, order = self.bodies.raw, self.links, self._used, mesh._ordered()
        row, node, first = (
            self._first_mesh + used.meshes,
            self._first_mesh + used.points,
            used.links,
        )
        loose = self._loose_points(mesh)
        last = first + order.count + len(loose)
        order.fill(links, first, node)
        rest = np.sort(numbers(links.rest[first : first + order.count], "a link's length", 0))
        numbers(links.shortest[first:last], "a link's band", 0)
        self._thicknesses[row] = number(np.min(mesh.thickness), "a mesh's thickness")
        rows = slice(first + order.count, last)
        links.a[rows] = links.b[rows] = loose + node
        links.intact[rows] = 1
        used.meshes, used.points, used.links = (
            used.meshes + 1,
            used.points + mesh._motion.count,
            last,
        )
        bodies.first_node[row + 1], bodies.first_link[row + 1] = node + mesh._motion.count, last
        self.nodes.body[node : node + mesh._motion.count] = row
        bodies.size[row] = max(rest[len(rest) // 2], 0.01 * self.pixel) if len(rest) else HUGE
        bodies.full_area[row], bodies.is_chain[row] = mesh._full_area, int(is_chain(mesh))
        self.meshes[row], self._made_for[row] = mesh, (order, _ways_of(mesh))
        self._occupy(row, mesh, serial, mesh._motion.count)

    def _loose_points(self, mesh: Mesh) -> Indices:
        """Returns the points with no link, each of which collides as a link to itself."""
        is_loose = np.full(mesh._motion.count, self._has_company)
        is_loose[mesh._ordered().column("a")] = is_loose[mesh._ordered().column("b")] = False
        return np.flatnonzero(is_loose)

    def take_out_mesh(self, mesh: Mesh) -> None:
        rows, row = self.nodes_of(mesh), self._rows.pop(id(mesh))
        self.departed[row] = self.meshes.pop(row)
        del self._made_for[row], self._thicknesses[row]
        for name in ("x", "y", "vx", "vy", "inv_mass", "radius"):
            getattr(self.nodes, name)[rows] = 0.0
        self.links.intact[self.bodies.first_link[row] : self.bodies.first_link[row + 1]] = 0
        self._vacate(row, rows.stop - rows.start)

    def take_out_fluid(self, fluid: Fluid) -> None:
        """Wakes what it held. Its rows are freed only by the next layout."""
        self.outdate(fluid)
        self.bodies.is_vacant[self.row_of(fluid)] = 1

    def _occupy(self, row: int, body: Solid | Mesh, serial: int, nodes: int) -> None:
        bodies, self._rows[id(body)] = self.bodies.raw, row
        bodies.is_vacant[row] = bodies.asleep[row] = bodies.fixed[row] = bodies.is_round[row] = 0
        bodies.serial[row], bodies.still_for[row] = serial, 0.0
        self.nodes.raw.vacancies -= nodes
        self._is_smallest_known = False

    def _vacate(self, row: int, nodes: int) -> None:
        for name, value in _VACANT.items():
            getattr(self.bodies.raw, name)[row] = value
        self.nodes.raw.vacancies += nodes
        self.bodies.raw.is_disturbed[row] = self.raw.has_disturbed = 1
        self._is_smallest_known = False

    def put_joint(self, joint: Joint, serial: int) -> None:
        self._used.joints += 1
        row, table = self._used.joints, self.joints.raw
        self.joints_by_row[row] = joint
        joint._move_into_table({name: self.joints.column(name) for name in joint._columns}, row)
        table.kind[row], table.serial[row] = joint._KERNEL, serial
        table.a[row], table.b[row] = self.node_at(joint.a), self.node_at(joint.b)
        table.local_ax[row], table.local_ay[row] = joint.a.x, joint.a.y
        table.local_bx[row], table.local_by[row] = joint.b.x, joint.b.y
        table.last_length[row], table.collides[row] = (
            table.length[row],
            int(joint._collides_connected),
        )

    def take_out_joint(self, joint: Joint) -> None:
        if self.joints_by_row.get(row := joint._row) is joint:
            del self.joints_by_row[row]
            table = self.joints.raw
            table.kind[row], table.a[row], table.b[row] = UNUSED, GROUND, GROUND

    def exclude(self, passing: Floats) -> None:
        """Stops collisions between joined bodies, and between the pairs of serials given."""
        joints, rows = self.joints, self.solid_rows()
        ends = self.nodes.body[np.array((joints.a, joints.b))]
        is_parted = (joints.collides == 0) & (joints.broken == 0) & (ends != GROUND).all(axis=0)
        overlapping = rows[self.bodies.serial[rows].searchsorted(passing.T)]
        pairs = np.hstack((ends[:, is_parted], overlapping))
        own, other = pairs.ravel(), pairs[::-1].ravel().astype(np.intc)
        other = other[own.argsort(kind="stable")]
        self.bodies.first_excluded[1:] = np.bincount(own, minlength=self.bodies.raw.count).cumsum()
        self.state.put("excluded", np.append(other, np.intc(0)))

    def measure_smallest(self) -> None:
        """Finds the least size of anything that moves, if that may have changed."""
        if not self._is_smallest_known:
            rows = slice(self._first_mesh)
            sizes = self.bodies.size[rows][self.bodies.fixed[rows] == 0]
            others = *self._thicknesses.values(), *(fluid.spacing for fluid in self.fluids)
            least = min([float(sizes.min(initial=HUGE)), *others])
            self.raw.smallest = max(least, 2 * self.pixel) if least < HUGE else 10 * self.pixel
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
        # The kernels clear this only in the rows that are in use.
        nodes.raw.count, self.pivots.is_member[first:] = first + len(owners), 0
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
        return (np.arange(len(counts)) + self._first_fluid).repeat(counts)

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
        solids = ends * (is_loose & (ends < self._first_mesh))
        joints.is_in_loop[rows] = is_in_loop(solids, self._first_mesh)
        a, b = links.a[:-1], links.b[:-1]
        chains = np.array((a, b), np.intp)[:, (bodies.is_chain[nodes.body[a]] != 0) & (a != b)]
        order, counts, later, depths = self._elimination.pattern_of(
            np.hstack((ends[:, is_loose.all(axis=0)], chains)), pivots.raw.count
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
        if len(self.blocks.later) <= 9 * len(later):
            self.install("blocks", Table("Blocks", 12 * len(later)))
        self.blocks.later[: len(later)] = later

    def install(self, name: str, table: Table) -> Table:
        setattr(self, name, table)
        setattr(self.raw, name, table.raw)
        if hasattr(table.raw, "pixel"):
            table.raw.pixel = self.pixel
        return table

    # The empty tables

    def _lay_out_nodes(self, particles: int) -> None:
        first_mesh, first_fluid = self._first_mesh, self._first_fluid
        count, first_particle = first_fluid + len(self.fluids), first_mesh + self._room.points
        self.bodies = bodies = self.install("bodies", Table("Bodies", count))
        bodies.raw.first_mesh, bodies.raw.first_fluid = first_mesh, first_fluid
        bodies.first_node[:] = first_particle
        bodies.first_node[: first_mesh + 1] = np.arange(first_mesh + 1)
        self.nodes = nodes = self.install("nodes", Table("Nodes", rows=first_particle + particles))
        nodes.body[:first_mesh], nodes.body[first_mesh:] = np.arange(first_mesh), first_fluid - 1
        nodes.cos[:], nodes.rotated_to[:], nodes.grain[:] = 1.0, HUGE, self.pixel
        bodies.fixed[GROUND], bodies.still_for[GROUND] = 1, HUGE
        bodies.friction[GROUND] = bodies.restitution[GROUND] = UNSET
        bodies.raw.vacancies, nodes.raw.vacancies = first_mesh - 1, first_particle - 1
        for name, value in _VACANT.items():
            getattr(bodies, name)[1:first_fluid] = value
        self._solid_columns = {name: nodes.column(name) for name in SOLID_COLUMNS}
        self.links = self.install("links", Table("LinkTable", self._room.links))
        self.islands = self.install("islands", Table("Islands", count))
        self.install("manifold_cache", Table("ManifoldCache", first_mesh))
        self.install("stacks", Table("Stacks", first_mesh))
        self.install("restitution", Table("Restitution", first_mesh))

    def _lay_out_pieces(self) -> None:
        walls, room = _wall_pieces(self.walls, self.pixel) if self.walls else [], self._room
        room.pieces, room.vertices = room.pieces + len(walls), room.vertices + 4 * len(walls)
        self.pieces = self.install("pieces", Table("Pieces", room.pieces))
        self.vertices = self.install("vertices", Table("Vertices", room.vertices))
        self.pieces.is_vacant[:] = 1
        self._claim_pieces(GROUND, walls)
        self._put_pieces(0, walls, [Curve()] * len(walls))
        self.raw.has_walls = int(self.walls is not None)
        self.raw.left, self.raw.top, self.raw.right, self.raw.bottom = self.walls or (0.0,) * 4

    def _claim_pieces(self, row: int, shapes: Sequence[Floats]) -> None:
        """A spare row's run ends at 0, and so is empty."""
        pieces, used = self.pieces.raw, self._used
        for piece, shape in enumerate(shapes, used.pieces):
            used.vertices += len(shape)
            pieces.node[piece], pieces.is_vacant[piece] = row, 0
            pieces.first_vertex[piece + 1] = used.vertices
        used.pieces += len(shapes)
        self.bodies.raw.first_piece[row + 1] = used.pieces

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

    def _lay_out_joints(self) -> None:
        """Only the rows in use are ever given memory, and `find_pairs` grows the last three."""
        count = self._room.joints
        self.joints = self.install("joints", Table("Joints", count + 1))
        self.joints.breaks[0] = HUGE
        self.loads = self.install("loads", Table("Loads", count + 1 + self.links.raw.count))
        nodes = len(self.nodes.x) - 1
        self.pivots = self.install("pivots", Table("Pivots", nodes))
        self.install("freedoms", Table("Freedoms", 3 * nodes))
        self.install("mechanisms", Table("Mechanisms", rows=count + 1 + self._room.meshes))
        self.blocks = self.install("blocks", Table("Blocks"))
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
        self.raw.is_springy, self.raw.smoothing = self._are_fluids_springy(), self.pixel
        for fluid in self.fluids:
            self.raw.smoothing = (
                fluid.smoothing if self.raw.is_springy else _SUPPORT * fluid.spacing
            )
        grid.raw.cells_a_unit = 1 / self.raw.smoothing
        self.put_particles()

    def _lay_out_pairs(self, meshes: Sequence[Mesh]) -> None:
        meets_walls = self.walls and (self._first_mesh > 1 or any(map(is_chain, meshes)))
        collides = self._has_company or meets_walls or any(m.self_collision for m in meshes)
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


def _spare(count: int) -> int:
    """In proportion, so that the cost of the next layout is shared among as many additions."""
    return max(count // 2, _LEAST_SPARE)


def _with_spare(room: _Room, growing: Collection[type]) -> _Room:
    # Any large scene can take a few more at once.
    few = room.solids // 16
    room.joints += _spare(room.joints) if Joint in growing else few
    if spare := _spare(room.solids) if Solid in growing else few:
        room.solids += spare
        room.pieces += max(room.pieces // 2 * (Solid in growing), spare)
        room.vertices += max(room.vertices // 2, 4 * spare)
    if Mesh in growing:
        room.meshes += max(room.meshes // 2, _LEAST_SPARE // 8)
        room.points += _spare(room.points)
        room.links += _spare(room.links)
    return room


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


def _wall_pieces(walls: Walls, pixel: float) -> list[Floats]:
    left, top, right, bottom = walls
    x, y, thick = (left + right) / 2, (top + bottom) / 2, _WALL_THICKNESS * pixel
    upright, flat = (thick, bottom - top + 2 * thick), (right - left + 2 * thick, thick)
    boxes = [((left - thick / 2, y), upright), ((right + thick / 2, y), upright)]
    boxes += [((x, top - thick / 2), flat), ((x, bottom + thick / 2), flat)]
    return [box(*size).pieces[0] + (*centre, 0, 0) for centre, size in boxes]
