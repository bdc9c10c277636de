"""Keeps the tables and the bodies in step with each other.

A solid's motion and a joint's numbers live in the tables, and need no copying. Everything else is
loaded when the board has changed it, and a mesh's or a fluid's points are stored after each step.
"""

import math

import numpy as np

from verletcli.maths.portable import total
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh, Scheme, masses_of, order_of, scheme_of
from verletcli.physics.bodies.points import motion_of
from verletcli.physics.bodies.solids import Solid, extra_of, is_immovable
from verletcli.physics.checking import (
    count,
    friction_of,
    group_of,
    number,
    numbers,
    place,
    restitution_of,
)
from verletcli.physics.kernels.substeps import SWINGING_RATE
from verletcli.physics.kernels.tables import HUGE
from verletcli.physics.tables.layout import Layout

USUAL_PASSES = 8


class Mirror:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # For each mesh and fluid by its row, what the tables last had of it.
        self._points: dict[int, tuple[bytes, bytes]] = {}
        self._materials: dict[int, list[object]] = {}
        self._torn: dict[int, int] = {}
        # The rows of the solids that have had a push.
        self._pushed: set[int] = set()
        self.has_belts = False
        for solid in layout.solids:
            self.load_solid(solid)

    def load_solid(self, solid: Solid) -> None:
        row, nodes, bodies = (
            self.layout.row_of(solid),
            self.layout.nodes.raw,
            self.layout.bodies.raw,
        )
        is_fixed = is_immovable(solid)
        nodes.inv_mass[row] = 0.0 if is_fixed else 1 / solid.mass
        nodes.inv_inertia[row] = (
            0.0 if is_fixed or extra_of(solid, "fixed_rotation") else 1 / solid.inertia
        )
        bodies.fixed[row], bodies.mass[row] = int(is_fixed), 0.0 if is_fixed else float(solid.mass)
        bodies.attracting_mass[row] = float(solid.mass) if solid.mass < math.inf else 0.0
        bodies.belt[row] = float(extra_of(solid, "belt") or 0.0)
        self.has_belts |= bodies.belt[row] != 0.0
        if extra_of(solid, "push") is not None:
            self._pushed.add(row)
        self._load_surface(row, solid)
        self.layout.raw.are_seams_marked = 0

    def load_pushes(self) -> None:
        """At every step, since a board may change an array in place."""
        layout, nodes = self.layout, self.layout.nodes.raw
        for row in self._pushed:
            given = extra_of(layout.solids[row - 1], "push")
            push = (0.0, 0.0) if given is None else place(given, "a solid's push")
            if push != (nodes.thrust_x[row], nodes.thrust_y[row]):
                nodes.thrust_x[row], nodes.thrust_y[row] = push
                layout.bodies.raw.still_for[row] = 0.0

    def load_soft(self, body: Mesh | Fluid) -> None:
        """Takes in whatever the board has changed since the last step."""
        row = self.layout.row_of(body)
        self._load_points(row, body)
        if isinstance(body, Mesh) and not (masses_of(body).are_in_table and row in self._materials):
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
        row, motion = self.layout.row_of(body), motion_of(body)
        return (
            (isinstance(body, Fluid) or masses_of(body).are_in_table)
            and self._points.get(row) == (motion.now.tobytes(), motion.before.tobytes())
            and self._materials.get(row) == self._material_of(row, body)
        )

    def store(self, body: Mesh | Fluid, dt: float) -> None:
        layout, motion = self.layout, motion_of(body)
        row, rows, nodes = layout.row_of(body), layout.nodes_of(body), layout.nodes
        for axis, (at, speed) in enumerate(((nodes.x, nodes.vx), (nodes.y, nodes.vy))):
            motion.now[axis] = at[rows]
            motion.before[axis] = at[rows] - speed[rows] * dt
        motion.interval = dt
        self._points[row] = motion.now.tobytes(), motion.before.tobytes()
        if isinstance(body, Mesh) and layout.bodies.raw.torn[row] != self._torn.get(row, 0):
            self._torn[row] = layout.bodies.raw.torn[row]
            order_of(body).read_back(layout.links, layout.bodies.raw.first_link[row])

    def _material_of(self, row: int, body: Mesh | Fluid) -> list[object]:
        surface: list[object] = [body.friction, body.restitution, body.group]
        if isinstance(body, Fluid):
            return [*surface, body.viscosity, body.tension, body.stiffness]
        thickness, is_torn = np.asarray(body.thickness).tobytes(), self.layout.bodies.torn[row] > 0
        return [*surface, body.tear, body.pressure, body.passes, body.give, thickness, is_torn]

    def _load_points(self, row: int, body: Mesh | Fluid) -> None:
        motion, nodes, rows = motion_of(body), self.layout.nodes, self.layout.nodes_of(body)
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
        layout, masses = self.layout, masses_of(mesh)
        bodies, links = layout.bodies, layout.links
        first, last = bodies.raw.first_link[row], bodies.raw.first_link[row + 1]
        masses.are_in_table = False
        order_of(mesh).set_shares(links, first, masses, mesh.pins_pass_on)
        if not np.all(np.abs(links.share_a[first:last] + links.share_b[first:last] - 0.5) < 0.51):
            raise ValueError("in a scene, a link's stiffness must be from 0 to 1")
        self._load_compliance(row, mesh)
        free_inverse = numbers(masses.free_inverse, "a mesh's masses", 0)
        layout.nodes.inv_mass[layout.nodes_of(mesh)] = free_inverse
        unpinned = numbers(1 / masses.inverse[masses.inverse > 0], "a mesh's masses")
        pins = len(masses.inverse) - len(unpinned)
        bodies.mass[row], bodies.lightest[row] = total(unpinned), unpinned.min(initial=HUGE)
        # What its most loaded link carries: a pin's share, or of a loose heap one column's.
        bodies.own_load[row] = bodies.mass[row] / (pins or math.sqrt(len(unpinned)))
        bodies.still_for[row] = 0.0

    def _load_compliance(self, row: int, mesh: Mesh) -> None:
        """A soft link is the spring that its stiffness makes with the usual substeps and passes."""
        stiffness, first = order_of(mesh).column("stiffness"), self.layout.bodies.first_link[row]
        is_soft, left = (stiffness > 1e-12) & (stiffness < 1), np.ones(len(stiffness))
        for _ in range(USUAL_PASSES):
            left = left * (1 - stiffness)
        links, rows = self.layout.links, slice(first, first + len(stiffness))
        compliance = left / (np.where(is_soft, 1 - left, 1) * SWINGING_RATE * SWINGING_RATE)
        links.compliance[rows], links.stiffness[rows] = compliance * is_soft, stiffness
        self.layout.bodies.has_soft_links[row] = is_soft.any()

    def _load_fabric(self, row: int, mesh: Mesh) -> None:
        layout, bodies = self.layout, self.layout.bodies.raw
        thickness = numbers(mesh.thickness, "thickness", 0)
        layout.nodes.radius[layout.nodes_of(mesh)] = thickness.ravel() / 2
        bodies.tear[row] = 0.0 if mesh.tear is None else number(mesh.tear, "tear", 1, math.inf)
        bodies.give[row] = number(mesh.give, "give", 1e-6, 1000)
        self._load_folding(row, mesh, float(thickness.max()))
        uses_shake = scheme_of(mesh) is Scheme.SHAKE
        bodies.uses_shake[row] = int(uses_shake)
        bodies.passes[row] = USUAL_PASSES if uses_shake else count(mesh.passes, "passes", 1, 1000)
        pressure = number(mesh.pressure, "pressure", 0, 1e6)
        if pressure and abs(bodies.full_area[row]) < 1:
            raise ValueError("a mesh with a pressure must be a ring that encloses some area")
        # A ring that has torn holds no pressure.
        bodies.pressure[row] = 0.0 if mesh.torn else pressure

    def _load_folding(self, row: int, mesh: Mesh, thickness: float) -> None:
        """Its tightest bend is round its own thickness. Points within half such a turn overlap."""
        if not mesh.self_collision:
            return
        bodies, order, points = self.layout.bodies.raw, order_of(mesh), motion_of(mesh).count
        link, apart = bodies.size[row], np.abs(order.column("a") - order.column("b"))
        bodies.self_reach[row] = max(min(math.ceil(math.pi / 2 * thickness / link), points), 1)
        bodies.is_loop[row] = int(points > 2 and (apart == points - 1).any())
        if bodies.self_reach[row] > 1 and np.isin(apart, (1, points - 1)).all():
            share = min(link / thickness, 0.8)
            bodies.chord[row] = 2 * link * math.sqrt(1 - share * share)

    def _load_liquid(self, row: int, fluid: Fluid) -> None:
        bodies = self.layout.bodies.raw
        bodies.viscosity[row] = number(fluid.viscosity, "viscosity", 0, 1)
        bodies.tension[row] = number(fluid.tension, "tension", 0, 2)
        bodies.stiffness[row] = number(fluid.stiffness, "stiffness", 0.1, 1000)
