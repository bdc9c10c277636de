"""The sound of a collision: its timbre, pitch and volume, from the bodies and their speed.

A hit should sound as it looks, so sizes, speeds and gravity are in pixels here, whatever the scene
counts in. A mass is that of a body of the same density at the size that it is drawn.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from verletcli.maths.portable import PI, clamp, exp, log
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.queries import Hit, Member
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.water import Water
from verletcli.sound.synthesis import BUBBLE, CUSHION, WOOD, Timbre, Tone, in_tune

# A ball of this radius has this pitch, and one 2.5 times as large is an octave lower.
_USUAL_RADIUS, _USUAL_KNOCK_HERTZ, _DEEPENING = 16, 523, 0.75
# Small speakers play nothing much lower, and anything higher is shrill.
_LOWEST_KNOCK, _HIGHEST_KNOCK = 98, 2637
# A hit of this speed and mass has 70% of the greatest volume.
_HARD_SPEED, _USUAL_MASS = 700, 1000
# Things that settle jostle each other. A hit is silent if a fall this short would be as fast.
_SILENT_FALL, _SILENT_SPEED = 0.5, 10.0
# Few enough that each tone is made once and used again.
_BRIGHTNESSES = (0.45, 0.7, 1.0)


class Knock(NamedTuple):
    tone: Tone
    volume: float


def knock_of(hit: Hit, gravity: float) -> Knock | None:
    """The sound of a hit, or None if it is too gentle or is with a sensor."""
    speed = hit.speed * hit.a._scale - _jostling_speed(gravity)
    bodies = [hit.a] if hit.b is None else [hit.a, hit.b]
    if speed <= 0 or _is_sensed(hit):
        return None
    hardness = speed / _HARD_SPEED * _mass_factor(hit)
    volume = hardness / math.sqrt(1 + hardness * hardness)
    brightness = _BRIGHTNESSES[min(int(volume * 4), len(_BRIGHTNESSES) - 1)]
    return Knock(Tone(_timbre(bodies), _pitch(_ringing_radius(bodies)), brightness), volume)


def firmness_of(hit: Hit, gravity: float) -> float:
    """The share of its volume that a note played at a hit has: 0 at rest, and 1 for a real hit."""
    # Nothing settles on a sensor, so even a slow entry is meant.
    least = _jostling_speed(0 if _is_sensed(hit) else gravity)
    return clamp(hit.speed * hit.a._scale / least - 1, 0, 1)


@lru_cache(maxsize=4096)
def _pitch(radius: float) -> float:
    hertz = _USUAL_KNOCK_HERTZ * _power(_USUAL_RADIUS / radius, _DEEPENING)
    return in_tune(clamp(hertz, _LOWEST_KNOCK, _HIGHEST_KNOCK))


def _jostling_speed(gravity: float) -> float:
    return max(math.sqrt(2 * gravity * _SILENT_FALL), _SILENT_SPEED)


def _is_sensed(hit: Hit) -> bool:
    return any(isinstance(body, Solid) and body.sensor for body in (hit.a, hit.b))


def _mass_factor(hit: Hit) -> float:
    """Scales a hit by its mass, but weakly, or a marble could not be heard beside a crate."""
    scale = hit.a._scale
    # Water gives no impulse.
    mass = hit.impulse / hit.speed * scale * scale if hit.impulse > 0 else _USUAL_MASS
    return clamp(_power(mass / _USUAL_MASS, 1 / 8), 0.4, 2.0)


def _timbre(bodies: list[Member]) -> Timbre:
    if any(isinstance(body, Fluid | Water) for body in bodies):
        return BUBBLE
    return CUSHION if any(isinstance(body, Mesh) for body in bodies) else WOOD


def _ringing_radius(bodies: list[Member]) -> float:
    """The radius of the larger loose solid, so that the floor does not set every hit's pitch."""
    loose = [body for body in bodies if isinstance(body, Solid) and not is_immovable(body)]
    return max(map(_radius, loose or bodies[:1]))


def _radius(body: Member) -> float:
    if isinstance(body, Solid):
        return math.sqrt(body._geometry.area / PI) * body._scale
    if isinstance(body, Mesh):
        points = body.positions() * body._scale
        return max(float((points.max(axis=0) - points.min(axis=0)).max()) / 2, 1.0)
    return _USUAL_RADIUS


def _power(base: float, power: float) -> float:
    return exp(power * log(base))
