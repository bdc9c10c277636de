"""Shows where a clip moves: the more gaps a pixel changed in, the hotter."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.images.pixels import Pixels, flatten, from_image

# From cool to hot, rising in lightness so that the order survives any colour blindness.
RAMP = np.array([(84, 40, 140), (186, 54, 122), (246, 110, 72), (253, 190, 70), (255, 248, 196)])
# Under a transparent picture, so that both black and white on it show.
_BACKING = (96, 96, 96, 255)


def heat_layer(heat: NDArray[np.uint32]) -> Pixels:
    """Colours each pixel by its count of changes. It is transparent wherever nothing changed."""
    most = max(int(heat.max()), 1)
    at = np.arange(most + 1) * (len(RAMP) - 1) / most
    table = np.empty((most + 1, 4), dtype=np.uint8)
    for channel in range(3):
        table[:, channel] = np.interp(at, np.arange(len(RAMP)), RAMP[:, channel]).round()
    table[:, 3] = 235
    table[0] = 0
    return table[heat]


def heatmap(heat: NDArray[np.uint32], picture: Pixels) -> Pixels:
    """The heat over a dimmed, grey copy of the picture."""
    dimmed = (
        Image.fromarray(flatten(picture, _BACKING))
        .convert("L")
        .point(lambda level: 12 + level // 3)
    )
    return from_image(
        Image.alpha_composite(dimmed.convert("RGBA"), Image.fromarray(heat_layer(heat)))
    )
