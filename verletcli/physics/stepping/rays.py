"""Finds the first thing along a line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verletcli.physics.bodies.water import Water
from verletcli.physics.engine import kernel
from verletcli.physics.kernels.tables import NO_ROW
from verletcli.physics.stepping.readings import Member
from verletcli.physics.tables.layout import Layout

Place = tuple[float, float]


class Sighting(NamedTuple):
    """What a ray met.

    Attributes:
        body: The body, or None for one of the scene's walls.
        x: How far right it met it.
        y: How far down it met it.
    """

    body: Member | None
    x: float
    y: float


def cast(layout: Layout, waters: Sequence[Water], start: Place, end: Place) -> Sighting | None:
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    row, least = kernel("cast_ray")(layout.raw, x, y, dx, dy)
    body: Member | None = None
    if row > len(layout.solids):
        body = layout.soft[row - 1 - len(layout.solids)]
    elif row > 0:
        body = layout.solids[row - 1]
    for water in waters:
        if (share := _share_to_surface(water, start, dx, dy)) < least:
            body, least = water, share
    return (
        None if row == NO_ROW and body is None else Sighting(body, x + dx * least, y + dy * least)
    )


def _share_to_surface(water: Water, start: Place, dx: float, dy: float) -> float:
    """Only from above, as a ray passes out of any body."""
    x, y = (water.surface() - start).T
    aside = x * dy - y * dx
    crosses = np.flatnonzero((aside[:-1] <= 0) & (aside[1:] > 0))
    between = aside[crosses] / (aside[crosses] - aside[crosses + 1])
    along = x * dx + y * dy
    shares = (along[crosses] + np.diff(along)[crosses] * between) / (dx * dx + dy * dy)
    return float(shares[(shares > 0) & (shares <= 1)].min(initial=np.inf))
