"""Decodes bitmaps to sRGB with Pillow, within the size limit, and gives clear errors."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.images import colour_spaces
from verletcli.images.pixels import Pixels, from_image
from verletcli.support.text import refuse_lfs_pointer

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "AVIF")
# The EXIF tag that says which way up a picture is.
ORIENTATION = 0x0112
GZIP_SIGNATURE = b"\x1f\x8b"
# Enough of an AVIF to hold its description of its colours.
_AVIF_HEAD = 4096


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
            position = opened.tell()
            image.info.update(_colour_tags(opened, image))
            opened.seek(position)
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
    """An image's pixels as 8-bit RGBA in sRGB, whatever its mode, depth and colour space."""
    pixels, info = _stored_rgba(image), image.info
    if "code_points" in info:
        space = colour_spaces.from_code_points(*info["code_points"])
    elif isinstance(profile := info.get("icc_profile"), bytes):
        from verletcli.images.icc import with_profile

        return with_profile(image, pixels, profile)
    elif "gamma" in info and "srgb" not in info:
        space = colour_spaces.from_png_chunks(info["gamma"], info.get("chromaticity"))
    else:
        return pixels
    return pixels if space == colour_spaces.SRGB else colour_spaces.to_srgb(pixels, space)


def _colour_tags(file: IO[bytes], image: Image.Image) -> dict[str, Any]:
    """What a file says of its colours and Pillow does not pass on, as entries for `image.info`."""
    file.seek(0)
    if image.format == "AVIF" and "icc_profile" not in image.info:
        if found := re.search(b"colrnclx(....)", file.read(_AVIF_HEAD), re.DOTALL):
            return {"code_points": struct.unpack(">HH", found[1])}
    elif image.format == "PNG":
        file.seek(8)
        while len(header := file.read(8)) == 8 and header[4:] != b"IDAT":
            if header == b"\0\0\0\4cICP":
                return {"code_points": tuple(file.read(2))}
            file.seek(int.from_bytes(header[:4]) + 4, 1)
    elif image.format == "BMP" and len(header := file.read(134)) == 134:
        header_size, kind, offset, length = struct.unpack("<14xI52x4s52xII", header)
        if header_size >= 124 and kind == b"DEBM":
            file.seek(14 + offset)
            return {"icc_profile": file.read()[:length]}
    return {}


def _stored_rgba(image: Image.Image) -> Pixels:
    if not image.mode.startswith("I"):
        return from_image(image)
    # Pillow would clip 16-bit grey to 255 rather than scale it.
    deep = np.asarray(image)
    pixels = np.empty((*deep.shape, 4), dtype=np.uint8)
    pixels[..., :3] = (np.clip(deep, 0, 0xFFFF) >> 8)[..., None]
    pixels[..., 3] = np.where(deep == image.info.get("transparency", -1), 0, 255)
    return pixels
