"""Reads a scene's solids and joints in pixels, whatever unit of length the scene counts in.

The renderers take places and lengths through here, so all of their own numbers are in pixels.
"""

import math

import numpy as np

from verletcli.maths.geometry import unit_circle
from verletcli.maths.portable import Floats
from verletcli.physics.body import Spot
from verletcli.physics.joints import Joint
from verletcli.physics.kernels.tables import HUGE
from verletcli.physics.shapes import Figure
from verletcli.physics.solid import Solid

# The sides of a polygon that stands for a ball's outline.
ROUND_SIDES = 48


def centre_of(solid: Solid) -> Floats:
    return np.array((solid.x * solid._scale, solid.y * solid._scale))


def radius_of(solid: Solid) -> float:
    return solid._geometry.bounding_radius * solid._scale


def half_thickness_of(solid: Solid) -> float:
    return solid._geometry.half_thickness * solid._scale


def figures_of(solid: Solid) -> list[Figure]:
    """Returns each part of a solid where it now is, with the colour that it asks for."""
    shape, scale = solid._geometry, solid._scale
    outline = unit_circle(ROUND_SIDES) * shape.bounding_radius if shape.is_ball else shape.outline
    return [
        Figure(
            [solid._in_field(ring) * scale for ring in rings],
            half_thickness * scale,
            solid.colour if asked is None else asked,
        )
        for rings, half_thickness, asked in shape.figures
        or [([outline], shape.half_thickness, None)]
    ]


def place_of(joint: Joint, end: Spot) -> Floats:
    x, y = end.place()
    return np.array((x * joint._scale, y * joint._scale))


def length_of(part: Solid | Joint, column: str) -> float:
    """Returns a length from a part's row of its table. A limit that is not set is infinite."""
    length = part._read(column)
    return length * part._scale if abs(length) < HUGE else length * math.inf
