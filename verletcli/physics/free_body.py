"""The forces on a solid, by name, as a free-body diagram has them."""

from verletcli.maths.portable import hypot, log
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.rows import value_in
from verletcli.physics.bodies.solids import Solid, extra_of, is_immovable
from verletcli.physics.joints import Joint, Pulley
from verletcli.physics.joints.pulleys import first_route_of
from verletcli.physics.scene import Scene, gravity_of, readings_of

Force = tuple[float, float]

_JOINT_NAMES = {"rope": "tension", "pulley": "tension", "wheel": "axle"}


def forces_on(scene: Scene, solid: Solid) -> list[tuple[str, Force]]:
    """Their means over the last step. Together they are its mass times its acceleration."""
    forces: list[tuple[str, Force]] = []
    readings = readings_of(scene)
    if not is_immovable(solid):
        push, slowing = extra_of(solid, "push"), 60 * log(max(scene.damping, 1e-9))
        pulls = [
            ("weight", gravity_of(scene)),
            ("push", (0.0, 0.0) if push is None else (float(push[0]), float(push[1]))),
            ("drag", (solid.vx * slowing, solid.vy * slowing)),
            *(readings.pulls_on(solid) if readings else ()),
        ]
        forces += [(name, (x * solid.mass, y * solid.mass)) for name, (x, y) in pulls]
    if readings:
        (x, y), (grip_x, grip_y) = readings.contact_force(solid), readings.friction_on(solid)
        touched = readings.touching(solid)
        name = "buoyancy" if any(isinstance(body, Fluid) for body in touched) else "contact"
        is_plain = all(isinstance(body, Solid) for body in touched)
        forces += [
            ("normal" if is_plain else name, (x - grip_x, y - grip_y)),
            ("friction", (grip_x, grip_y)),
        ]
    for joint in scene.joints:
        if solid is joint.a.body or solid is joint.b.body:
            forces.append((_JOINT_NAMES.get(joint.kind, joint.kind), _force_of(joint, solid)))
    return [(name, force) for name, force in forces if any(force)]


def _force_of(joint: Joint, solid: Solid) -> Force:
    x, y = value_in(joint, "force_x"), value_in(joint, "force_y")
    if solid is joint.a.body:
        return x, y
    if not isinstance(joint, Pulley):
        return -x, -y
    (over_x, over_y), (end_x, end_y) = first_route_of(joint)[2], joint.b.place()
    share = hypot(x, y) / max(hypot(over_x - end_x, over_y - end_y), 1e-9)
    return (over_x - end_x) * share, (over_y - end_y) * share
