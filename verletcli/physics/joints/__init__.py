"""A class for each kind of joint. The kernel that solves it has the same file name."""

from verletcli.physics.bodies.spots import Spot
from verletcli.physics.joints.base import Joint
from verletcli.physics.joints.hinges import Hinge
from verletcli.physics.joints.rods import Rod, Rope
from verletcli.physics.joints.springs import Spring

__all__ = ["Hinge", "Joint", "Rod", "Rope", "Spot", "Spring"]
