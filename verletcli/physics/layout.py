"""Lays a scene's bodies out in the kernels' tables, and keeps the two in step."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from verletcli.checks import limits
from verletcli.maths.portable import Floats, total
from verletcli.physics.checking import count, friction_of, group_of, number, numbers, restitution_of
from verletcli.physics.easing import ease
from verletcli.physics.engine import Table, kernel
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import KINDS, Joint, Spot
from verletcli.physics.kernels.tables import GROUND, HUGE, UNSET
from verletcli.physics.mesh import Mesh
from verletcli.physics.solids import MOTION, Solid

Walls = tuple[float, float, float, float]

_WALL_THICKNESS = 2000.0
USUAL_PASSES = 8
# As a share of the spacing. It is over a half because particles crowd against a wall, where they
# have fewer neighbours.
_PARTICLE_RADIUS = 0.62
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
        self.meshes = [body for body in soft if isinstance(body, Mesh)]
        self.number = {id(body): row for row, body in enumerate([*solids, *soft], start=1)}
        self.state = Table("State")
        self.raw = self.state.raw
        self._lay_out_nodes()
        self._lay_out_pieces(walls)
        self._lay_out_links()
        self._lay_out_joints(joints)
        self._lay_out_fluids()
        self._make_room(walls is not None)
        for solid in solids:
            self.load_material(solid)
        # For each mesh and fluid, its points and its material as the tables last had them.
        self._seen: dict[int, tuple[bytes, bytes]] = {}
        self._materials: dict[int, object] = {}

    def nodes_of(self, body: Mesh | Fluid) -> slice:
        row = self.number[id(body)]
        return slice(self.bodies.raw.first_node[row], self.bodies.raw.first_node[row + 1])

    def node_at(self, spot: Spot) -> int:
        if spot.body is None:
            return GROUND
        return int(self.bodies.first_node[self.number[id(spot.body)]]) + spot.point

    def is_current(self) -> bool:
        return all(
            mesh._order is order for mesh, order in zip(self.meshes, self._orders, strict=True)
        )

    def inherit_contacts(self, old: "Layout") -> None:
        """Keeps their impulses, so that a pile does not slump each time that a solid is added."""
        if old.solids == self.solids[: len(old.solids)] and old.raw.has_walls == self.raw.has_walls:
            self._install("contacts", old.contacts)
            pieces = old.pieces.raw.count
            self.pieces.first_contact[: pieces + 1] = old.pieces.first_contact
            self.pieces.first_contact[pieces:] = old.pieces.first_contact[pieces]

    def load_material(self, solid: Solid) -> None:
        row, nodes, bodies = self.number[id(solid)], self.nodes.raw, self.bodies.raw
        is_fixed = solid._is_immovable
        nodes.inv_mass[row] = 0.0 if is_fixed else 1 / solid.mass
        nodes.inv_inertia[row] = 0.0 if is_fixed else 1 / solid.inertia
        bodies.fixed[row], bodies.mass[row] = int(is_fixed), 0.0 if is_fixed else float(solid.mass)
        self._load_surface(row, solid)

    def load(self, body: Mesh | Fluid) -> None:
        """Takes in whatever the board has changed since the last step."""
        row, rows, nodes = self.number[id(body)], self.nodes_of(body), self.nodes
        if self._seen.get(row) != (body._now.tobytes(), body._before.tobytes()):
            nodes.x[rows], nodes.y[rows] = numbers(body._now, "its points")
            velocity = (body._now - body._before) / body._interval
            nodes.vx[rows], nodes.vy[rows] = numbers(velocity, "its velocities")
            self.bodies.still_for[row] = 0.0
        if isinstance(body, Mesh):
            material = [getattr(body, name) for name in ("tear", "pressure", "passes", "give")]
            material += [np.asarray(body.thickness).tobytes(), self.bodies.raw.torn[row] > 0]
            if not body._weighed or row not in self._materials:
                self._load_masses(row, body)
        else:
            material = [body.viscosity, body.tension, body.stiffness]
        material += [body.friction, body.restitution, body.group]
        if material != self._materials.get(row):
            self._load_surface(row, body)
            self._load_fabric(row, body) if isinstance(body, Mesh) else self._load_liquid(row, body)
            self._materials[row] = material
        if isinstance(body, Mesh) and not body._is_eased:
            body._is_eased, (first, last) = True, self.bodies.first_link[row : row + 2].tolist()
            size = self.bodies.raw.size[row]
            if body.passes is None and ease(
                nodes, self.links, self.joints, rows, slice(first, last), size
            ):
                self.store(body, body._interval)

    def store(self, body: Mesh | Fluid, dt: float) -> None:
        row, rows, nodes = self.number[id(body)], self.nodes_of(body), self.nodes
        for axis, (place, speed) in enumerate(((nodes.x, nodes.vx), (nodes.y, nodes.vy))):
            body._now[axis] = place[rows]
            body._before[axis] = place[rows] - speed[rows] * dt
        body._interval = dt
        self._seen[row] = body._now.tobytes(), body._before.tobytes()
        if isinstance(body, Mesh) and self.bodies.raw.torn[row] != self._torn.get(row, 0):
            self._torn[row] = self.bodies.raw.torn[row]
            body._ordered().read_back(self.links, self.bodies.raw.first_link[row])

    def survey(self) -> None:
        """Finds what is near what, and makes more room until all of it fits."""
        old = self.contacts
        self._install("contacts", self.old_contacts)
        self._install("old_contacts", old)
        self.pieces.old_first_contact[:] = self.pieces.first_contact
        while not kernel("survey")(self.raw):
            for name in ("contacts", "touches", "grid"):
                table = getattr(self, name).raw
                if (needed := table.count) > table.capacity:
                    self._grow(name, needed)

    def _grow(self, name: str, needed: int) -> None:
        try:
            limits.refuse_over(
                needed, limits.NEAR_PAIRS, "pairs near each other", "spread them out"
            )
        finally:
            # If the board carries on after that error, no count may lead past a table's end.
            self.pieces.first_contact[:] = self.contacts.raw.count = self.touches.raw.count = 0
        if name == "grid":
            self.grid.put("entries", np.zeros(2 * needed, np.intc))
            self.grid.raw.capacity = 2 * needed
        else:
            self._install(name, Table(name.capitalize(), rows=needed * 3 // 2))

    def _install(self, name: str, table: Table) -> Table:
        setattr(self, name, table)
        setattr(self.raw, name, table.raw)
        return table

    def _lay_out_nodes(self) -> None:
        first_mesh = len(self.solids) + 1
        sizes = [1] * first_mesh + [body._now.shape[1] for body in self.soft]
        limits.refuse_over(
            sum(int(size) for size in sizes) - 1, limits.ELEMENTS, "points in a scene", "use fewer"
        )
        self.bodies = bodies = self._install("bodies", Table("Bodies", len(sizes)))
        bodies.raw.first_mesh, bodies.raw.first_fluid = first_mesh, first_mesh + len(self.meshes)
        bodies.first_node[1:] = np.cumsum(sizes)
        bodies.fixed[GROUND], bodies.still_for[GROUND] = 1, HUGE
        bodies.friction[GROUND] = bodies.restitution[GROUND] = UNSET
        self.nodes = nodes = self._install("nodes", Table("Nodes", int(bodies.first_node[-1])))
        nodes.body[:-1], nodes.cos[:] = np.repeat(np.arange(len(sizes)), sizes), 1.0
        nodes.radius[1:first_mesh] = [solid.bounding_radius for solid in self.solids]
        bodies.size[1:first_mesh] = [solid._half_thickness for solid in self.solids]
        columns: dict[str, Any] = {name: getattr(nodes, name).data for name in MOTION}
        for row, solid in enumerate(self.solids, start=1):
            solid._move_to(columns, row)
        self.islands = self._install("islands", Table("Islands", len(sizes)))
        self._install("impacts", Table("Impacts", first_mesh))

    def _lay_out_pieces(self, walls: Walls | None) -> None:
        shapes = [_wall_pieces(walls) if walls else [], *(solid._pieces for solid in self.solids)]
        each, every = (
            [len(shape) for shape in shapes],
            [piece for shape in shapes for piece in shape],
        )
        self.pieces = pieces = self._install("pieces", Table("Pieces", len(every)))
        pieces.node[:-1] = np.repeat(np.arange(len(shapes)), each)
        pieces.first_vertex[1:] = np.cumsum([len(piece) for piece in every])
        self.bodies.first_piece[1 : len(shapes) + 1] = np.cumsum(each)
        columns = np.concatenate([np.empty((0, 4)), *every]).T
        vertices = self._install("vertices", Table("Vertices", columns.shape[1]))
        for name, column in zip(("x", "y", "nx", "ny"), columns, strict=True):
            getattr(vertices, f"local_{name}")[:-1] = column
        self.raw.has_walls = int(walls is not None)
        self.raw.left, self.raw.top, self.raw.right, self.raw.bottom = walls or (0.0,) * 4

    def _lay_out_links(self) -> None:
        self._orders = [mesh._ordered() for mesh in self.meshes]
        self._torn: dict[int, int] = {}
        # A point with no link collides as a link from itself to itself.
        loose = [
            np.setdiff1d(
                np.arange(mesh._now.shape[1]), np.append(order.column("a"), order.column("b"))
            )
            if len(self.number) > 1
            else np.empty(0, np.intp)
            for mesh, order in zip(self.meshes, self._orders, strict=True)
        ]
        counts = [
            order.count + len(points) for order, points in zip(self._orders, loose, strict=True)
        ]
        first_mesh, bodies = self.bodies.raw.first_mesh, self.bodies
        bodies.first_link[first_mesh + 1 : bodies.raw.first_fluid + 1] = np.cumsum(counts)
        self.links = links = self._install("links", Table("Links", sum(int(n) for n in counts)))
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
            bodies.full_area[row] = mesh._full_area

    def _lay_out_joints(self, joints: Sequence[Joint]) -> None:
        self.joints = table = self._install("joints", Table("Joints", len(joints) + 1))
        excluded = set()
        for row, joint in enumerate(joints, start=1):
            joint._move_to({name: getattr(table, name).data for name in joint._columns}, row)
            table.kind[row] = KINDS[joint.kind]
            table.a[row], table.b[row] = self.node_at(joint.a), self.node_at(joint.b)
            table.local_ax[row], table.local_ay[row] = joint.a.x, joint.a.y
            table.local_bx[row], table.local_by[row] = joint.b.x, joint.b.y
            table.lower[row], table.upper[row] = np.clip(joint._limits, -HUGE, HUGE)
            if joint._excludes and joint.a.body and joint.b.body:
                a, b = self.number[id(joint.a.body)], self.number[id(joint.b.body)]
                excluded |= {(a, b), (b, a)}
        own, other = np.array(sorted(excluded), dtype=np.intc).reshape(-1, 2).T
        self.bodies.first_excluded[:] = own.searchsorted(np.arange(self.bodies.raw.count + 1))
        self.state.put("excluded", np.append(other, np.intc(0)))

    def _lay_out_fluids(self) -> None:
        fluids = [body for body in self.soft if isinstance(body, Fluid)]
        particles = self.nodes.raw.count - int(self.bodies.first_node[self.bodies.raw.first_fluid])
        self._install("particles", Table("Particles", particles))
        # Only the rows in use are ever given memory.
        self._install("neighbours", Table("Neighbours", rows=_NEIGHBOURS_EACH * particles))
        grid = self._install("particle_grid", _grid(particles / 3, particles))
        self.raw.smoothing = fluids[0].smoothing if fluids else 1.0
        grid.raw.cells_a_pixel = 1 / self.raw.smoothing
        for row, fluid in enumerate(fluids, start=self.bodies.raw.first_fluid):
            rows = self.nodes_of(fluid)
            self.nodes.inv_mass[rows] = 1 / fluid.particle_mass
            self.nodes.radius[rows] = _PARTICLE_RADIUS * fluid.spacing
            self.bodies.mass[row] = fluid.particle_mass * (rows.stop - rows.start)
            self.bodies.lightest[row] = min(other.particle_mass for other in fluids)

    def _make_room(self, has_walls: bool) -> None:
        collides = len(self.number) > 1 or (has_walls and self.solids)
        targets = self.pieces.raw.count + self.links.raw.count if collides else 0
        self._install("targets", Table("Targets", targets))
        cells = max(2 * targets, min(self.nodes.raw.count, 256))
        self.grid = self._install("grid", _grid(cells, 4 * cells + 6 * targets))
        self.contacts = self._install("contacts", Table("Contacts", rows=4 * len(self.solids)))
        self.old_contacts = self._install(
            "old_contacts", Table("Contacts", rows=4 * len(self.solids))
        )
        self.touches = self._install("touches", Table("Touches", rows=64))
        sizes = [solid._half_thickness for solid in self.solids if not solid._is_immovable]
        sizes += [
            body.spacing if isinstance(body, Fluid) else float(np.min(body.thickness))
            for body in self.soft
        ]
        self.raw.smallest = number(max(min(sizes, default=10.0), 2.0), "a mesh's thickness")

    def _load_surface(self, row: int, body: Solid | Mesh | Fluid) -> None:
        bodies = self.bodies.raw
        bodies.friction[row] = friction_of(body.friction)
        bodies.restitution[row] = restitution_of(body.restitution)
        bodies.group[row], bodies.still_for[row] = group_of(body.group), 0.0

    def _load_masses(self, row: int, mesh: Mesh) -> None:
        rows, bodies = self.nodes_of(mesh), self.bodies
        mesh._weighed = False
        mesh._weigh(self.links, bodies.raw.first_link[row])
        links = slice(bodies.raw.first_link[row], bodies.raw.first_link[row + 1])
        if not np.all(np.abs(self.links.share_a[links] + self.links.share_b[links] - 0.5) < 0.51):
            raise ValueError("in a scene, a link's stiffness must be from 0 to 1")
        self.nodes.inv_mass[rows] = numbers(mesh._free_inverse_mass, "a mesh's masses", 0)
        masses = numbers(1 / mesh._inverse_mass[mesh._inverse_mass > 0], "a mesh's masses")
        pins = len(mesh._inverse_mass) - len(masses)
        bodies.mass[row], bodies.lightest[row] = total(masses), masses.min(initial=HUGE)
        # What its most loaded link carries: a pin's share, or of a loose heap one column's.
        bodies.own_load[row] = bodies.mass[row] / (pins or math.sqrt(len(masses)))
        bodies.still_for[row] = 0.0

    def _load_fabric(self, row: int, mesh: Mesh) -> None:
        bodies = self.bodies.raw
        self.nodes.radius[self.nodes_of(mesh)] = numbers(mesh.thickness, "thickness", 0).ravel() / 2
        bodies.tear[row] = 0.0 if mesh.tear is None else number(mesh.tear, "tear", 1, math.inf)
        bodies.give[row] = number(mesh.give, "give", 1e-6, 1000)
        bodies.keeps_energy[row] = int(mesh.passes is None)
        bodies.passes[row] = (
            USUAL_PASSES if mesh.passes is None else count(mesh.passes, "passes", 1, 1000)
        )
        pressure = number(mesh.pressure, "pressure", 0, 1e6)
        if pressure and abs(bodies.full_area[row]) < 1:
            raise ValueError("a mesh with a pressure must be a ring that encloses some area")
        # A ring that has torn holds no pressure.
        bodies.pressure[row] = 0.0 if mesh.torn else pressure

    def _load_liquid(self, row: int, fluid: Fluid) -> None:
        bodies = self.bodies.raw
        bodies.viscosity[row] = number(fluid.viscosity, "viscosity", 0, 1)
        bodies.tension[row] = number(fluid.tension, "tension", 0, 2)
        bodies.stiffness[row] = number(fluid.stiffness, "stiffness", 0.1, 1000)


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
    return [Solid(0, 0, size=size)._pieces[0] + (*centre, 0, 0) for centre, size in boxes]
