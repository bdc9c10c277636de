"""Contact between a point and the links of a mesh."""

import numpy as np

from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats, Indices

# A ball in the crook of a chain touches two or three links at once.
_MOST_CONTACTS = 3


def push_off_links(
    point: Floats,
    inverse_mass: float,
    mesh: Floats,
    inverse_masses: Floats,
    a: Indices,
    b: Indices,
    distance: float,
) -> None:
    """Moves `point` and the links from `a` to `b` apart, in place."""
    for _ in range(_MOST_CONTACTS if len(a) else 0):
        along, to_point = mesh[b] - mesh[a], point - mesh[a]
        projection = along[:, 0] * to_point[:, 0] + along[:, 1] * to_point[:, 1]
        span = np.maximum(along[:, 0] * along[:, 0] + along[:, 1] * along[:, 1], 1e-12)
        shares = np.clip(projection / span, 0, 1)
        away = to_point - along * shares[:, None]
        gaps = lengths(away)
        link = int(gaps.argmin())
        if not 0 < gaps[link] < distance:
            return
        t, first, second = shares[link], a[link], b[link]
        give = (
            inverse_mass
            + inverse_masses[first] * (1 - t) * (1 - t)
            + inverse_masses[second] * t * t
        )
        shove = away[link] * ((distance / gaps[link] - 1) / (give or np.inf))
        point += shove * inverse_mass
        mesh[first] -= shove * (inverse_masses[first] * (1 - t))
        mesh[second] -= shove * (inverse_masses[second] * t)
