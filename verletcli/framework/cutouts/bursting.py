"""How the shards of a solid fly apart from the hit that broke it."""

import math
from collections.abc import Sequence

import numpy as np

from verletcli.maths.generator import Generator
from verletcli.maths.geometry import lengths, normalised, pairs
from verletcli.maths.portable import Floats, total
from verletcli.physics.bodies.solids import Solid, geometry_of, is_immovable
from verletcli.physics.stepping.readings import Hit

# A thing that breaks gives way, so this share of the hit's impulse is taken back.
_GIVING_WAY = 0.7
# The share of the hit's energy that throws the shards apart. More would make new energy.
_BURSTING = 0.4
# Shares of the hit's speed: the least and the most at which the shards part, on the whole.
_SLOWEST, _FASTEST = 0.1, 0.7
# In the field: how far each way a surface is felt, to find which way it faces.
_PROBE = 2.0


def give_way(solid: Solid, hit: Hit) -> None:
    """The two have already bounced apart, but what breaks a thing should go on through it."""
    other = hit.b if hit.a is solid else hit.a
    impulse = _inward(solid, hit) * hit.impulse * _GIVING_WAY
    if isinstance(other, Solid):
        other.kick(impulse)
    if isinstance(other, Solid | None):
        solid.kick(-impulse, (hit.x, hit.y))


def burst(solid: Solid, shards: Sequence[Solid], hit: Hit, random: Generator) -> None:
    """Each moves as its place in the solid did, and also away from the hit."""
    places = np.array([(shard.x, shard.y) for shard in shards])
    masses = np.array([shard.mass for shard in shards])
    mass, reach = total(masses), geometry_of(solid).bounding_radius
    # From a little outside, so that those beside the hit go forward as well as aside.
    away = places - (np.array((hit.x, hit.y)) - _inward(solid, hit) * reach / 8)
    scatter = np.array([[random.uniform(-1, 1) for _ in range(3)] for _ in shards])
    throws = (normalised(away) + 0.45 * scatter[:, :2]) / (1 + lengths(away) / reach)[:, None]
    # It swells too, or the near shards would only pile into the far ones.
    throws += (places - np.array((solid.x, solid.y))) * (0.7 / reach)
    if not is_immovable(solid):
        # Nothing holds it, so bursting adds nothing to its momentum.
        throws -= np.array([total(axis * masses) for axis in throws.T]) / mass
    usual = math.sqrt(total(masses * lengths(throws) * lengths(throws)) / mass)
    speed = math.sqrt(_BURSTING * hit.impulse * hit.speed / mass)
    throws *= min(max(speed, _SLOWEST * hit.speed), _FASTEST * hit.speed) / max(usual, 1e-6)
    carried = pairs(solid.y - places[:, 1], places[:, 0] - solid.x) * solid.spin
    velocities = carried + throws + np.array((solid.vx, solid.vy))
    spins = solid.spin + scatter[:, 2] * lengths(throws) * 3 / reach
    for shard, (vx, vy), spin in zip(shards, velocities.tolist(), spins.tolist(), strict=True):
        shard.vx, shard.vy, shard.spin = vx, vy, spin


def _inward(solid: Solid, hit: Hit) -> Floats:
    """The way into the solid, square to its surface at the hit."""
    slopes = [
        solid.distance_to(hit.x - dx, hit.y - dy) - solid.distance_to(hit.x + dx, hit.y + dy)
        for dx, dy in ((_PROBE, 0), (0, _PROBE))
    ]
    return normalised(np.array(slopes))
