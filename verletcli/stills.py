"""Reads one picture file as a viewer shows it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.pixels import Pixels, from_image
from verletcli.values import Size

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "AVIF")
_ORIENTATION = 0x0112
_SIDEWAYS = (5, 6, 7, 8)


def read_still(path: Path) -> Pixels:
    with open_image(path, path) as image:
        # Pillow decodes a PNG whose last bytes are missing; this notices.
        image.verify()
    with open_image(path, path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return rgba(image)


def still_size(path: Path) -> Size:
    with open_image(path, path) as image:
        sideways = image.getexif().get(_ORIENTATION) in _SIDEWAYS
        return (image.height, image.width) if sideways else image.size


def looks_like_picture(path: Path) -> bool:
    try:
        with open_image(path, path):
            return True
    except VerletError:
        return False


def rgba(image: Image.Image) -> Pixels:
    if not image.mode.startswith("I"):
        return from_image(image)
    # Pillow would clip 16-bit grey to 255 rather than scale it.
    deep = np.asarray(image)
    pixels = np.empty((*deep.shape, 4), dtype=np.uint8)
    pixels[..., :3] = (np.clip(deep, 0, 0xFFFF) >> 8)[..., None]
    pixels[..., 3] = np.where(deep == image.info.get("transparency", -1), 0, 255)
    return pixels


@contextmanager
def open_image(file: Path | IO[bytes], name: object) -> Iterator[Image.Image]:
    """Whatever goes wrong in decoding, inside the block too, becomes an error about `name`."""
    Image.init()
    formats = [known for known in _FORMATS if known in Image.OPEN]
    try:
        with warnings.catch_warnings():
            # Ours is the stricter limit on size, and broken metadata does not alter pixels.
            warnings.filterwarnings("ignore", module="PIL")
            with Image.open(file, formats=formats) as image:
                limits.check_size(*image.size, str(name))
                yield image
    except VerletError:
        raise
    except UnidentifiedImageError:
        empty = isinstance(file, Path) and not file.stat().st_size
        cause = (
            "is empty" if empty else "is damaged, or is not a picture or video in a known format"
        )
        raise VerletError(f"{name} {cause}") from None
    except Image.DecompressionBombError:
        raise VerletError(f"{name} is over the limit of {limits.PIXELS:,} pixels") from None
    except Exception as error:  # Pillow's decoders raise a dozen unrelated types.
        if isinstance(error, OSError) and error.errno:
            raise VerletError(f"cannot read {name}: {error.strerror}") from None
        raise VerletError(f"{name} is truncated or damaged: {error}") from None
