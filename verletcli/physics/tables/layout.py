"""Builds the kernels' tables from a scene's bodies and joints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verletcli.checks import limits
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.bodies.fluid import Fluid, serials_of
from verletcli.physics.bodies.geometry import Curve, box, curves_of
from verletcli.physics.bodies.mesh import Mesh, full_area_of, order_of
from verletcli.physics.bodies.points import motion_of
from verletcli.physics.bodies.rows import move_into_table
from verletcli.physics.bodies.solids import Solid, extra_of, geometry_of, is_immovable
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import number, numbers
from verletcli.physics.engine import Table
from verletcli.physics.joints.base import Joint, collides_connected, kernel_of
from verletcli.physics.kernels.firmness import SPRINGY_RADIUS
from verletcli.physics.kernels.tables import GROUND, HUGE, UNSET, State

Walls = tuple[float, float, float, float]

_WALL_THICKNESS = 2000.0
_NEIGHBOURS_EACH = 48


class Layout:
    """It is made again whenever a body or a joint is added or removed."""

    def __init__(
        self,
        solids: Sequence[Solid],
        soft: Sequence[Mesh | Fluid],
        joints: Sequence[Joint],
        walls: Walls | None,
    ) -> None:
        """`soft` is the meshes, and then the fluids."""
        self.solids, self.soft, self.walls = list(solids), list(soft), walls
        self.joint_list = list(joints)
        self.meshes = [body for body in soft if isinstance(body, Mesh)]
        self._rows = {id(body): row for row, body in enumerate([*solids, *soft], start=1)}
        self.state = Table("State")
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
        self._lay_out_fluids()
        self._lay_out_meetings()
        self._make_room(walls is not None)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"raw": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, raw=state["state"].raw)
        self._rows = {id(body): row for row, body in enumerate([*self.solids, *self.soft], start=1)}
        for name in state.keys() & State.__annotations__.keys():
            if isinstance(state[name], Table):
                self.install(name, state[name])

    def __contains__(self, body: object) -> bool:
        return id(body) in self._rows

    def row_of(self, body: object) -> int:
        """Its row in the bodies' table, which for a solid is its node too."""
        return self._rows[id(body)]

    def nodes_of(self, body: Mesh | Fluid) -> slice:
        row = self.row_of(body)
        return slice(self.bodies.raw.first_node[row], self.bodies.raw.first_node[row + 1])

    def node_at(self, spot: Spot) -> int:
        if spot.body is None:
            return GROUND
        return int(self.bodies.first_node[self.row_of(spot.body)]) + spot.point

    def forget_reactions(self, rows: int | slice) -> None:
        """What the board has moved or thrown may no longer be held."""
        self.nodes.reaction_x[rows] = self.nodes.reaction_y[rows] = 0.0
        self.nodes.reaction_spin[rows] = 0.0

    def wake_all(self) -> None:
        self.bodies.still_for[1:] = 0.0

    def disturb(self, row: int) -> None:
        """It wakes, and so will whatever it has been near, which may have been resting on it."""
        self.bodies.raw.still_for[row] = 0.0
        self.bodies.raw.is_disturbed[row] = self.raw.has_disturbed = 1

    def outdate(self, body: object) -> None:
        """The next layout is to take it as a new body, if it is there at all."""
        if body in self:
            self.disturb(self.row_of(body))
            self.bodies.is_outdated[self.row_of(body)] = 1

    def relinked_meshes(self) -> list[Mesh]:
        """Those with new links, and those that have begun or ceased to collide with themselves."""
        return [
            mesh
            for mesh, order, folds in zip(self.meshes, self._orders, self._folding, strict=True)
            if order_of(mesh) is not order or bool(mesh.self_collision) != folds
        ]

    def install(self, name: str, table: Table) -> Table:
        setattr(self, name, table)
        setattr(self.raw, name, table.raw)
        return table

    def _lay_out_nodes(self) -> None:
        first_mesh = len(self.solids) + 1
        sizes = [1] * first_mesh + [motion_of(body).count for body in self.soft]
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
        shapes = [geometry_of(solid) for solid in self.solids]
        nodes.radius[1:first_mesh] = [shape.bounding_radius for shape in shapes]
        bodies.size[1:first_mesh] = [shape.half_thickness for shape in shapes]
        bodies.is_round[1:first_mesh] = [shape.is_ball for shape in shapes]
        bodies.area_share[1:first_mesh] = [s.area / (s.area + s.shared_area) for s in shapes]
        for row, solid in enumerate(self.solids, start=1):
            move_into_table(solid, nodes.column, row)
        self.islands = self.install("islands", Table("Islands", len(sizes)))
        self.install("heaps", Table("Heaps", first_mesh))
        self.install("stacks", Table("Stacks", first_mesh))
        self.install("impacts", Table("Impacts", first_mesh))

    def _lay_out_pieces(self, walls: Walls | None) -> None:
        shapes = [
            _wall_pieces(walls) if walls else [],
            *(geometry_of(solid).pieces for solid in self.solids),
        ]
        each, every = (
            [len(shape) for shape in shapes],
            [piece for shape in shapes for piece in shape],
        )
        self.pieces = pieces = self.install("pieces", Table("Pieces", len(every)))
        pieces.node[:-1] = np.repeat(np.arange(len(shapes)), each)
        pieces.first_vertex[1:] = np.cumsum([len(piece) for piece in every])
        self.bodies.first_piece[1 : len(shapes) + 1] = np.cumsum(each)
        curves = [curve for solid in self.solids for curve in curves_of(geometry_of(solid))]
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
        self._orders = [order_of(mesh) for mesh in self.meshes]
        self._folding = [bool(mesh.self_collision) for mesh in self.meshes]
        # A point with no link collides as a link from itself to itself.
        loose = [
            np.setdiff1d(
                np.arange(motion_of(mesh).count), np.append(order.column("a"), order.column("b"))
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
        self.links = links = self.install("links", Table("Links", sum(int(n) for n in counts)))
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
            bodies.full_area[row] = full_area_of(mesh)

    def _lay_out_joints(self, joints: Sequence[Joint]) -> None:
        self.joints = table = self.install("joints", Table("Joints", len(joints) + 1))
        table.breaks[0], excluded = HUGE, set()
        for row, joint in enumerate(joints, start=1):
            move_into_table(joint, table.column, row)
            table.kind[row] = kernel_of(joint)
            table.a[row], table.b[row] = self.node_at(joint.a), self.node_at(joint.b)
            table.local_ax[row], table.local_ay[row] = joint.a.x, joint.a.y
            table.local_bx[row], table.local_by[row] = joint.b.x, joint.b.y
            if not collides_connected(joint) and joint.a.body and joint.b.body:
                a, b = self.row_of(joint.a.body), self.row_of(joint.b.body)
                excluded |= {(a, b), (b, a)}
        own, other = np.array(sorted(excluded), dtype=np.intc).reshape(-1, 2).T
        self.bodies.first_excluded[:] = own.searchsorted(np.arange(self.bodies.raw.count + 1))
        self.state.put("excluded", np.append(other, np.intc(0)))

    def _lay_out_fluids(self) -> None:
        fluids = [body for body in self.soft if isinstance(body, Fluid)]
        particles = self.nodes.raw.count - int(self.bodies.first_node[self.bodies.raw.first_fluid])
        self.install("particles", Table("Particles", particles))
        # Only the rows in use are ever given memory.
        self.install("neighbours", Table("Neighbours", rows=_NEIGHBOURS_EACH * particles))
        grid = self.install("particle_grid", _grid(particles / 3, particles))
        self.install("shores", Table("Shores", 2 * particles))
        self.immersions = self.install(
            "immersions", Table("Immersions", self.bodies.raw.first_fluid)
        )
        self.install("gaps", Table("Gaps", 4 * self.bodies.raw.first_fluid))
        self.install("columns", Table("Columns", 4 * grid.raw.side * grid.raw.side))
        self.raw.smoothing = fluids[0].smoothing if fluids else 1.0
        grid.raw.cells_a_pixel = 1 / self.raw.smoothing
        for row, fluid in enumerate(fluids, start=self.bodies.raw.first_fluid):
            rows = self.nodes_of(fluid)
            self.nodes.inv_mass[rows] = 1 / fluid.particle_mass
            self.nodes.radius[rows] = SPRINGY_RADIUS * fluid.spacing
            self.nodes.serial[rows] = serials_of(fluid) % 2**30
            self.bodies.size[row] = fluid.spacing
            self.bodies.mass[row] = fluid.particle_mass * (rows.stop - rows.start)
            self.bodies.lightest[row] = min(other.particle_mass for other in fluids)

    def _lay_out_meetings(self) -> None:
        bodies, count = self.bodies, self.bodies.raw.count
        sensors = [self.row_of(solid) for solid in self.solids if extra_of(solid, "sensor")]
        limits.refuse_over(
            len(sensors) * count, limits.NEAR_PAIRS, "pairs of a sensor and a body", "use fewer"
        )
        # The bodies that have a block of the meetings.
        self.watchers: Indices = np.array([*sensors, *range(bodies.raw.first_mesh, count)], np.intp)
        bodies.is_sensor[sensors], self.raw.has_sensors = 1, len(sensors)
        bodies.watch[self.watchers] = np.arange(len(self.watchers))
        self.meetings = self.install("meetings", Table("Meetings", len(self.watchers) * count))
        self.hits = self.install("hits", Table("Hits"))

    def _make_room(self, has_walls: bool) -> None:
        collides = len(self._rows) > 1 or (has_walls and self.solids) or any(self._folding)
        targets = self.pieces.raw.count + self.links.raw.count if collides else 0
        self.install("targets", Table("Targets", targets))
        cells = max(2 * targets, min(self.nodes.raw.count, 256))
        self.grid = self.install("grid", _grid(cells, 4 * cells + 6 * targets))
        self.contacts = self.install("contacts", Table("Contacts", rows=4 * len(self.solids)))
        self.old_contacts = self.install(
            "old_contacts", Table("Contacts", rows=4 * len(self.solids))
        )
        self.touches = self.install("touches", Table("Touches", rows=64))
        sizes = [
            geometry_of(solid).half_thickness for solid in self.solids if not is_immovable(solid)
        ]
        sizes += [
            body.spacing if isinstance(body, Fluid) else float(np.min(body.thickness))
            for body in self.soft
        ]
        self.raw.smallest = number(max(min(sizes, default=10.0), 2.0), "a mesh's thickness")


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
