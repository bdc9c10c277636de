"""Where a sound is heard, from where it is in the picture."""

import math

from verletcli.maths.portable import clamp, hypot

# At 1, a sound at the edge would be in one ear alone, which is tiring on headphones.
_SPREAD = 0.9
# A sound this many pictures away from the picture has half its volume.
_HALVING_DISTANCE = 0.5


def sides_for(across: float, down: float) -> tuple[float, float]:
    """Its left and right volumes, of constant power. The picture runs from 0 to 1 each way."""
    seen_across, seen_down = clamp(across, 0, 1), clamp(down, 0, 1)
    distance = hypot(across - seen_across, down - seen_down) / _HALVING_DISTANCE
    nearness = 1 / (1 + distance * distance)
    right = 0.5 + _SPREAD * (seen_across - 0.5)
    return nearness * math.sqrt(1 - right), nearness * math.sqrt(right)
