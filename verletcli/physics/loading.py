"""Loads what a board has changed into the tables, and stores the points that they have moved.

A solid's motion and a joint's numbers live in the tables and need no copying.
"""

import math

import numpy as np

from verletcli.maths.portable import total
from verletcli.physics.fluid import Fluid
from verletcli.physics.kernels.tables import (
    HUGE,
    SHAKE_RATE,
)
from verletcli.physics.layout import Layout
from verletcli.physics.mesh import Mesh, Scheme, scheme_of
from verletcli.physics.solid import Solid, grain_of, is_immovable
from verletcli.physics.validation import (
    friction_of,
    group_of,
    numbers,
    place,
    restitution_of,
)

# How often a substep relaxes the links of a mesh that is given no `passes`.
USUAL_PASSES = 8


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
        # Whether the joints, or which solids are fixed, have changed since the pivots were ordered.
        self.needs_order = True

    def add_solid(self, solid: Solid, serial: int) -> None:
        """Nothing rests on a new solid, and it has no joint, so it upsets nothing else."""
        self.layout.put_solid(solid, serial)
        self._load_material(self.layout.row_of(solid), solid)

    def reload_fluids(self) -> None:
        """Takes in the fluids' new particles or densities."""
        layout, first = self.layout, self.layout.bodies.raw.first_fluid
        starts = layout.bodies.first_node[first:].tolist()
        layout.put_particles()
        for row, start in enumerate(starts[:-1], first):
            layout.bodies.raw.still_for[row] = 0.0
            if start != layout.bodies.raw.first_node[row]:
                self._points.pop(row, None)

    def load_solid(self, solid: Solid) -> None:
        layout, row = self.layout, self.layout.row_of(solid)
        self.needs_order |= is_immovable(solid) != bool(layout.bodies.raw.fixed[row])
        layout.put_shape(solid)
        layout.disturb(row)
        layout.raw.are_internal_edges_marked = 0
        self._load_material(row, solid)

    def _load_material(self, row: int, solid: Solid) -> None:
        nodes, bodies, is_fixed = self.layout.nodes.raw, self.layout.bodies.raw, is_immovable(solid)
        nodes.inv_mass[row] = 0.0 if is_fixed else 1 / solid.mass
        nodes.inv_inertia[row] = 0.0 if is_fixed or solid.fixed_rotation else 1 / solid.inertia
        bodies.fixed[row], bodies.mass[row] = int(is_fixed), 0.0 if is_fixed else float(solid.mass)
        bodies.attracting_mass[row] = float(solid.mass) if solid.mass < math.inf else 0.0
        bodies.belt[row], nodes.grain[row] = float(solid.belt), grain_of(solid)
        self.has_belts |= bodies.belt[row] != 0.0
        if solid.push is not None:
            self._pushed.add(row)
        self._load_surface(row, solid)
        if is_fixed or len(solid._geometry.pieces) > 1:
            self.layout.raw.are_internal_edges_marked = 0

    def load_pushes(self) -> None:
        """Loads the solids' pushes. It runs at every step, as an array may change in place."""
        layout, nodes = self.layout, self.layout.nodes.raw
        if self._pushed:
            self._pushed = {row for row in self._pushed if row in layout.solids}
        for row in self._pushed:
            given = layout.solids[row].push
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
            self.layout.disturb(row)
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
        if pressure and abs(bodies.full_area[row]) < layout.pixel * layout.pixel:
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
