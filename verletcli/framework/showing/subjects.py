"""What a camera or an overlay can be pointed at."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verletcli.errors import quoted
from verletcli.maths.portable import Floats, mean
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.bodies.solids import Solid, geometry_of
from verletcli.physics.bodies.spots import Spot

Subject = Solid | Mesh | Fluid | Spot


def checked_subjects(subjects: Sequence[Any], owner: str) -> list[Subject]:
    """Each may also be a list of them."""
    flat = [
        each
        for given in subjects
        for each in (given if isinstance(given, list) or type(given) is tuple else [given])
    ]
    for each in flat or [None]:
        if not isinstance(each, Subject):
            raise TypeError(f"{owner} needs a solid, a mesh, a fluid or a spot, not {quoted(each)}")
    return flat


def body_of(subject: Subject) -> object:
    return subject.body if isinstance(subject, Spot) else subject


def place_of(subject: Subject) -> tuple[float, float]:
    """Its centre. That of an empty fluid is NaN."""
    if isinstance(subject, Solid):
        return subject.x, subject.y
    if isinstance(subject, Spot):
        return subject.place()
    return _mean_of(subject.positions())


def velocity_of(subject: Subject) -> tuple[float, float]:
    if isinstance(subject, Solid):
        return subject.vx, subject.vy
    if not isinstance(subject, Spot):
        return _mean_of(subject.velocities.reshape(-1, 2))
    body, (x, y) = subject.body, subject.place()
    if isinstance(body, Solid):
        return body.vx - body.spin * (y - body.y), body.vy + body.spin * (x - body.x)
    if isinstance(body, Mesh):
        return _mean_of(body.velocities.reshape(-1, 2)[[subject.point]])
    return 0.0, 0.0


def extremes_of(subject: Subject) -> Floats:
    """Points whose bounding box holds it."""
    if isinstance(subject, Solid):
        reach = geometry_of(subject).bounding_radius
        return np.add((subject.x, subject.y), [[-reach], [reach]])
    return np.array([subject.place()]) if isinstance(subject, Spot) else subject.positions()


def _mean_of(vectors: Floats) -> tuple[float, float]:
    return (mean(vectors[:, 0]), mean(vectors[:, 1])) if len(vectors) else (np.nan, np.nan)
