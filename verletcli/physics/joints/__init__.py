"""A class for each kind of joint. The kernel that solves it has the same file name."""

from verletcli.physics.bodies.spots import Spot
from verletcli.physics.joints.base import Joint
from verletcli.physics.joints.gears import Gear
from verletcli.physics.joints.hinges import Hinge
from verletcli.physics.joints.pulleys import Pulley
from verletcli.physics.joints.rods import Rod, Rope
from verletcli.physics.joints.sliders import Slider
from verletcli.physics.joints.springs import Spring
from verletcli.physics.joints.welds import Weld
from verletcli.physics.joints.wheels import Wheel

__all__ = [
    "Gear", "Hinge", "Joint", "Pulley", "Rod", "Rope", "Slider", "Spot", "Spring", "Weld", "Wheel",
]  # fmt: skip
