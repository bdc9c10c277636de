"""Lays a stored frame over the ones before it, as GIF, APNG and WebP all define it.

Pillow decodes each stored frame, but its own compositing differs from browsers', and from one
version to the next.
"""

from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import numpy as np
from PIL import Image

from verletcli.checks.values import Box, Size
from verletcli.formats.reading import LazyFrame, Stored, as_played, damaged
from verletcli.images.pixels import Pixels, from_image, is_opaque
from verletcli.images.stills import open_image, rgba

Disposal = Literal["keep", "clear", "restore"]


class Patch(NamedTuple):
    box: Box
    delay: Fraction
    blend: bool
    disposal: Disposal
    # Reads it from the open file, as a still image file of its own.
    extract: Callable[[BinaryIO], bytes]


def composited(path: Path, size: Size, patches: Sequence[Patch], plays: int) -> Stored:
    def decode() -> Generator[LazyFrame, None, None]:
        canvas = np.zeros((size[1], size[0], 4), dtype=np.uint8)
        with path.open("rb") as file:
            for patch in patches:
                with open_image(BytesIO(patch.extract(file)), path) as image:
                    if image.size != patch.box[2:]:
                        raise damaged(path, "a frame is not the size that it claims")
                    pixels = rgba(image)
                under = canvas[patch.box.region]
                pixels = pixels[: under.shape[0], : under.shape[1]]
                saved = under.copy() if patch.disposal == "restore" else 0
                if under.size:
                    under[:] = _over(pixels, under) if patch.blend else pixels
                yield canvas.copy
                if patch.disposal != "keep":
                    under[:] = saved

    return as_played(path, size, [patch.delay for patch in patches], decode, plays)


def _over(top: Pixels, under: Pixels) -> Pixels:
    if is_opaque(top):
        return top
    return from_image(Image.alpha_composite(Image.fromarray(under), Image.fromarray(top)))
