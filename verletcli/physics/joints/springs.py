"""A damped spring."""

from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.spots import distance_between
from verletcli.physics.joints.rods import Tie
from verletcli.physics.kernels.springs import SPRING


class Spring(Tie):
    kind, _KERNEL = "spring", SPRING

    stiffness = Cell("Its force for each pixel of stretch.", 0)
    damping = Cell("Its force for each pixel a second that it stretches.", 0)


def stored_energy(spring: Spring) -> float:
    stretch = distance_between(spring.a, spring.b) - spring.length
    return spring.stiffness * stretch * stretch / 2
