"""The forces on a solid, by name, as a free-body diagram has them."""

from verletcli.maths.portable import hypot, log, total
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Joint, Pulley
from verletcli.physics.mesh import Mesh
from verletcli.physics.queries import Force, Readings
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.validation import place

# In pixels a second.
_SOFTEST_BLOW = 10.0
_JOINT_NAMES = {"rope": "tension", "pulley": "tension", "wheel": "axle"}


def forces_on(scene: Scene, solid: Solid) -> list[tuple[str, Force]]:
    """Returns the named forces on a solid in the last step. They add up to m times a."""
    forces: list[tuple[str, Force]] = []
    readings = scene._stepper.readings
    if not is_immovable(solid):
        push, slowing = solid.push, 60 * log(max(scene.damping, 1e-9))
        pulls = [
            ("weight", scene._gravity_vector()),
            ("push", (0.0, 0.0) if push is None else place(push, "push")),
            ("drag", (solid.vx * slowing, solid.vy * slowing)),
            *(readings.pulls_on(solid) if readings else ()),
        ]
        forces += [(name, (x * solid.mass, y * solid.mass)) for name, (x, y) in pulls]
    if readings:
        forces += _contact_forces(readings, solid)
        if scene._held_body() is solid:
            forces.append(("hand", readings.mouse_joint_force()))
    for joint in scene.joints:
        if solid is joint.a.body or solid is joint.b.body:
            forces.append((_JOINT_NAMES.get(joint.kind, joint.kind), _force_of(joint, solid)))
    return [(name, force) for name, force in forces if any(force)]


def _contact_forces(readings: Readings, solid: Solid) -> list[tuple[str, Force]]:
    forces = [
        named
        for normal, friction in readings.pressures_on(solid)
        for named in (("normal", normal), ("friction", friction))
    ]
    # What those leave unexplained came from a soft body or from a blow.
    x, y = readings.contact_force(solid)
    rest = (
        x - total([force[0] for _, force in forces]),
        y - total([force[1] for _, force in forces]),
    )
    touched = readings.touching(solid)
    if any(isinstance(body, Fluid) for body in touched):
        forces.append(("buoyancy", rest))
    elif any(isinstance(body, Mesh) for body in touched):
        forces.append(("contact", rest))
    elif any(
        hit.speed * solid._scale > _SOFTEST_BLOW
        for hit in readings.hits
        if solid is hit.a or solid is hit.b
    ):
        forces.append(("impact", rest))
    return forces


def _force_of(joint: Joint, solid: Solid) -> Force:
    x, y = joint._read("force_x"), joint._read("force_y")
    if solid is joint.a.body:
        return x, y
    if not isinstance(joint, Pulley):
        return -x, -y
    (over_x, over_y), (end_x, end_y) = joint._route[2], joint.b.place()
    share = hypot(x, y) / max(hypot(over_x - end_x, over_y - end_y), 1e-9)
    return (over_x - end_x) * share, (over_y - end_y) * share
