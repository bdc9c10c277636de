"""How finely to draw a picture that can be drawn at any size."""

import math

from verletcli.checks.values import Size

# Up to these areas in pixels, a picture has three and two texels across each pixel.
_SMALL, _LARGE = 150_000, 3_000_000
# A picture that is shown larger than this, in area or on a side, is enlarged from it.
_MOST_TEXELS, _LONGEST = 24_000_000, 14_000


def rounded_up(value: float) -> float:
    """By at most an eighth, so that a picture that grows is not drawn again for every frame."""
    mantissa, exponent = math.frexp(value)
    return math.ldexp(math.ceil(mantissa * 16) / 16, exponent)


def texels_a_pixel(width: float, height: float) -> float:
    """For a picture that is shown at that size. More than one keeps it sharp at any offset."""
    area = width * height
    wanted = 3 if area <= _SMALL else 2 if area <= _LARGE else 1
    return min(wanted, math.sqrt(_MOST_TEXELS / area), _LONGEST / max(width, height))


def texels_for(width: float, height: float) -> Size:
    density = texels_a_pixel(width, height)
    return math.ceil(rounded_up(width * density)), math.ceil(rounded_up(height * density))
