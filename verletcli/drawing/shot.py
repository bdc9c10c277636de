"""All that is drawn in one frame."""

from collections.abc import Sequence
from typing import NamedTuple

from verletcli.drawing.shapes import Shape
from verletcli.drawing.transform import IDENTITY, Transform


class Shot(NamedTuple):
    shapes: Sequence[Shape]
    # From the world, in which the shapes lie, to the field.
    transform: Transform = IDENTITY
    # These lie in the field, over the rest, and stay put whatever the transform is.
    overlays: Sequence[Shape] = ()
