"""Opens bitmaps with Pillow, within the size limit, and turns its failures into clear errors."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, from_image
from verletcli.support.text import refuse_lfs_pointer

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "AVIF")
# The EXIF tag that says which way up a picture is.
ORIENTATION = 0x0112
GZIP_SIGNATURE = b"\x1f\x8b"


@contextmanager
def open_image(file: Path | IO[bytes], name: Path | str) -> Iterator[Image.Image]:
    """Opens a bitmap. Any fault in decoding, inside the block too, is an error about `name`."""
    if isinstance(file, Path):
        refuse_lfs_pointer(file)
    Image.init()
    formats = [known for known in _FORMATS if known in Image.OPEN]
    with decoding(name), ExitStack() as stack:
        # Given a name, Pillow maps an uncompressed TIFF, and scrambles one that lies sideways.
        opened = stack.enter_context(file.open("rb")) if isinstance(file, Path) else file
        if not opened.read(1):
            raise VerletError(f"{name} is empty")
        with Image.open(opened, formats=formats) as image:
            limits.check_size(*image.size, str(name))
            yield image


@contextmanager
def decoding(name: Path | str) -> Iterator[None]:
    """Turns whatever Pillow raises into an error about `name`."""
    try:
        with warnings.catch_warnings():
            # Ours is the stricter limit on size, and broken metadata does not alter pixels.
            warnings.filterwarnings("ignore", module="PIL")
            yield
    except VerletError:
        raise
    except UnidentifiedImageError:
        raise VerletError(
            f"{name} is damaged, or is not a picture or video in a known format"
        ) from None
    except Image.DecompressionBombError:
        raise VerletError(f"{name} is over the limit of {limits.PIXELS:,} pixels") from None
    except Exception as error:  # Pillow's decoders raise a dozen unrelated types.
        if isinstance(error, OSError) and error.errno:
            raise VerletError(f"cannot read {name}: {error.strerror}") from None
        raise VerletError(f"{name} is truncated or damaged: {error}") from None


def upright(image: Image.Image) -> Pixels:
    """An image's pixels, rotated and flipped as its EXIF orientation says."""
    ImageOps.exif_transpose(image, in_place=True)
    return rgba(image)


def rgba(image: Image.Image) -> Pixels:
    """An image's pixels as 8-bit RGBA, whatever its mode and depth."""
    if not image.mode.startswith("I"):
        return from_image(image)
    # Pillow would clip 16-bit grey to 255 rather than scale it.
    deep = np.asarray(image)
    pixels = np.empty((*deep.shape, 4), dtype=np.uint8)
    pixels[..., :3] = (np.clip(deep, 0, 0xFFFF) >> 8)[..., None]
    pixels[..., 3] = np.where(deep == image.info.get("transparency", -1), 0, 255)
    return pixels
